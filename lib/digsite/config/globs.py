"""Git-style globs over a tree's paths."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from digsite.errors import InputError

Globs = str | Iterable[str]


def flat(*globs: Globs) -> tuple[str, ...]:
    return tuple(glob for each in globs for glob in ([each] if isinstance(each, str) else each))


@lru_cache(256)
def matcher(glob: str) -> Callable[[str], bool]:
    """`*` stays in one folder and `**` crosses them. `*.ts` is at any depth; `src` is all in it."""
    from wcmatch import _wcparse
    from wcmatch import glob as wc

    tidy = re.sub(r"^\.?/+|/+$", "", glob)
    if not glob:
        raise InputError('A glob is empty. Use "**" for every file.')
    if tidy in ("", "."):
        forms = ["**"]
    elif not re.search(r"[*?]", tidy.rpartition("/")[2]):
        forms = [tidy, f"{tidy}/**"]
    elif glob.endswith("/"):
        forms = [f"{tidy}/**"]
    else:
        forms = [tidy if "/" in glob else f"**/{tidy}"]
    try:
        flags = wc.GLOBSTAR | wc.BRACE | wc.DOTGLOB | wc.CASE | wc.FORCEUNIX
        pattern = re.compile("|".join(wc.translate(forms, flags=flags)[0]))
    except _wcparse.PatternLimitException:
        raise InputError(f"The glob {glob!r} has too many alternatives. Use fewer.") from None
    return cache(lambda path: bool(pattern.match(path)))


def as_named(glob: str) -> str:
    """The glob with its brackets standing for themselves, as in `[id].ts`."""
    return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", glob)


def _anywhere(glob: str) -> str:
    """As in .gitignore, a bare name is left out wherever it is."""
    return glob if not glob or "/" in glob.rstrip("/") else f"**/{glob}"


@dataclass(frozen=True)
class Selection:
    """Successive narrowings, each to what matches one of `include` and none of `exclude`."""

    steps: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...] = ()

    def then(self, include: tuple[str, ...], exclude: tuple[str, ...] = ()) -> "Selection":
        return Selection((*self.steps, (include, exclude)))

    def filter(self, paths: Iterable[str]) -> list[str]:
        kept = list(paths)
        for include, exclude in self.steps:
            if include:
                wanted = {path for glob in include for path in filter(matcher(glob), kept)}
                kept = [path for path in kept if path in wanted]
            for unwanted in map(matcher, map(_anywhere, exclude)):
                kept = [path for path in kept if not unwanted(path)]
        return kept

    def __str__(self) -> str:
        return ", then ".join(
            " ".join(
                [", ".join(include), *(["except", ", ".join(exclude)] * bool(exclude))]
            ).strip()
            for include, exclude in self.steps
        )
