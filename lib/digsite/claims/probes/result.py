"""What a probe saw, with all that it takes to see it again."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from digsite.config.files import digest
from digsite.errors import CouldNotLook, some


class NotReported(CouldNotLook, KeyError):
    """A probe did not report the value asked for. It is a KeyError so that `in` and `get` work."""

    __str__ = CouldNotLook.__str__


@dataclass(frozen=True, repr=False, eq=False)
class Probe(Mapping[str, Any]):
    """The values that a script reported, by name."""

    result: dict[str, Any]
    #: As the author wrote it.
    script: str
    options: dict[str, Any]
    #: `node` or `python`.
    language: str
    #: The pinned packages, and those released with them, each with its installed version.
    packages: dict[str, str]
    siblings: dict[str, str]
    #: The files of the tree that were edited for this run.
    edits: tuple[str, ...]
    #: What the script printed. It may differ between machines, so it is never tracked.
    output: str
    #: The script with its options, which runs without digsite under this file name.
    program: str
    filename: str
    #: The shell commands that install the packages, and that run the program.
    commands: tuple[str, str]

    def __getitem__(self, name: str) -> Any:
        if name not in self.result:
            raise NotReported(
                f"The probe did not report {name!r}, only {some(map(repr, self.result), 8)}. "
                "A value that is undefined is not reported."
            )
        return self.result[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.result)

    def __len__(self) -> int:
        return len(self.result)

    @property
    def reproduction(self) -> str:
        """A shell script that repeats the probe in an empty folder, and prints what it reports."""
        install, run = self.commands
        # No line of the program can be its own hash, so none can end the quotation early.
        end = f"PROBE_{digest(self.program)[:8]}" if "PROBE" in self.program else "PROBE"
        edits = "".join(f"# Repeat the edit to {path!a} here.\n" for path in self.edits)
        return f"{install}\n{edits}cat > {self.filename} <<'{end}'\n{self.program}{end}\n{run}\n"

    def __repr__(self) -> str:
        versions = ", ".join(f"{n} {v}" for n, v in (self.packages | self.siblings).items())
        lines = [f"Probe of {versions}"]
        lines += [f"  with {name} = {_shown(value)}" for name, value in self.options.items()]
        lines += [f"  with {path} edited" for path in self.edits]
        lines += [f"  {name}: {_shown(value)}" for name, value in self.result.items()]
        return "\n".join(lines)


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
