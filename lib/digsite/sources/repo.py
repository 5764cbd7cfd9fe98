"""A git object store, read by object id through plumbing that no setting can change."""

import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple

from digsite.errors import Hindered, InputError, Unavailable

SYMLINK = "120000"
SUBMODULE = "160000"

_READING = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.devnull,
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would otherwise fetch what it lacks, blob by blob, into the user's folder.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}
# Set by git for its hooks, and each would redirect a command to another repository.
REDIRECTING = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
)


class GitFailed(Hindered):
    """git exited with an error."""


class Entry(NamedTuple):
    mode: str
    oid: str


class Commit(NamedTuple):
    id: str
    date: str
    subject: str


@contextmanager
def git(
    arguments: Sequence[str],
    env: dict[str, str | None],
    stdin: BinaryIO | None = None,
) -> "Iterator[subprocess.Popen[bytes]]":
    """Start git. No handle outlives the block, so none can cross a fork or a thread."""
    try:
        from git import Git
    except ImportError:
        raise Unavailable("git was not found. Install it and put it on PATH.") from None
    wanted = dict.fromkeys(REDIRECTING) | env
    # GitPython can add to the environment, but cannot take from it.
    unset = [f"-u{name}" for name, value in wanted.items() if value is None and name in os.environ]
    handle: Any = Git().execute(
        [*(["env", *unset] if unset else []), "git", *arguments],
        istream=stdin or subprocess.DEVNULL,
        as_process=True,
        env={name: value for name, value in wanted.items() if value is not None},
    )
    with handle.proc as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass(frozen=True)
class Repo:
    git_dir: Path

    @classmethod
    def at(cls, folder: Path) -> "Repo":
        """The repository whose root is this folder, bare or not."""
        if (folder / ".git").exists():
            return cls((folder / ".git").resolve())
        if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
            return cls(folder.resolve())
        problem = "is not the root of a git repository" if folder.exists() else "does not exist"
        raise Unavailable(f"{folder} {problem}. Clone the repository there, or correct the path.")

    @contextmanager
    def stream(self, *arguments: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
        """A command's output, which the caller reads to its end."""
        unset = {name: None for name in os.environ if name.startswith("GIT_")}
        with tempfile.TemporaryFile() as request:
            request.write(stdin)
            request.seek(0)
            command = [f"--git-dir={self.git_dir}", "-c", "advice.graftFileDeprecated=false"]
            with git([*command, *arguments], unset | _READING, request) as process:
                assert process.stdout and process.stderr
                complaint = _listen(process.stderr)
                yield process.stdout
                if process.wait():
                    # This can reach a receipt, which holds no local path.
                    said = complaint().replace(str(self.git_dir), ".git")
                    raise GitFailed(f"git {arguments[0]} failed: {said}")

    def run(self, *arguments: str, stdin: bytes = b"") -> str:
        with self.stream(*arguments, stdin=stdin) as output:
            return output.read().decode(errors="backslashreplace")

    def resolve(self, rev: str) -> str | None:
        """The commit that a revision names. A commit id wins over a tag spelled like one."""
        if not rev or rev.startswith(("-", "^")) or not rev.isprintable():
            raise InputError(f"{rev!r} is not a revision. Give a commit id, a tag or a branch.")
        if re.fullmatch(r"[0-9a-fA-F]{7,39}", rev):
            objects = self.run("rev-parse", f"--disambiguate={rev.lower()}").split()
            commits = {commit for oid in objects if (commit := self._peel(oid))}
            if len(commits) > 1:
                raise InputError(f"Several commits start with {rev}. Give more of the id.")
            if commits:
                return commits.pop()
        return self._peel(rev)

    def _peel(self, rev: str) -> str | None:
        try:
            return self.run("rev-parse", "--verify", "--quiet", f"{rev}^{{commit}}").strip()
        except GitFailed:
            return None

    def refs(self, *under: str) -> list[str]:
        return self.run("for-each-ref", "--format=%(refname:lstrip=2)", *under).split()

    @property
    def shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository").strip() == "true"

    @property
    def damaged(self) -> bool:
        return not self._succeeds("fsck", "--no-dangling", "--no-progress")

    def holds(self, commit: str) -> bool:
        """Whether a commit's folders can be listed."""
        return self._succeeds("ls-tree", "-r", "-d", commit)

    def _succeeds(self, *arguments: str) -> bool:
        try:
            self.run(*arguments)
        except GitFailed:
            return False
        return True

    def entries(self, commit: str) -> Iterator[tuple[str, str, str]]:
        """The path, mode and object id of everything in a commit, in path order."""
        for record in self.run("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]:
            about, _, path = record.partition("\t")
            yield path, about[:6], about[about.rindex(" ") + 1 :]

    def blobs(self, oids: Sequence[str], most: int) -> Iterator[tuple[str, bytes | int | None]]:
        """Each blob's bytes; its size instead, if over `most`; or None if it is missing."""
        done = 0
        while done < len(oids):
            request = "".join(f"{oid}\n" for oid in oids[done:]).encode()
            try:
                with self.stream("cat-file", "--batch", "--buffer", stdin=request) as output:
                    for content in _batch(output, most):
                        yield oids[done], content
                        done += 1
            except GitFailed:
                # git dies, where it might have said "missing", at a blob that a partial clone
                # lacks or that is damaged, and its buffered answers die with it.
                present = self._present(oids[done:])
                if len(present) == len(oids) - done:
                    raise
                yield from ((oid, None) for oid in oids[done:] if oid not in present)
                oids, done = [oid for oid in oids[done:] if oid in present], 0

    def _present(self, oids: Iterable[str]) -> set[str]:
        listing = ("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        return set(oids).intersection(self.run(*listing).split())

    def log(self, *selection: str) -> list[Commit]:
        """The commits that `rev-list` selects, newest first."""
        lines = self.run(
            "rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%H %cs %s", *selection
        ).split("\n")[:-1]
        return [Commit(*line.split(" ", 2)) for line in lines]

    def steps(self, commits: Sequence[str]) -> list[dict[str, Entry | None]]:
        """For each commit after the first, what it changes from the one before it in the list."""
        pairs = "".join(f"{new} {old}\n" for old, new in pairwise(commits))
        options = ("--stdin", "--always", "-r", "-z", "--no-renames", "--ignore-submodules=none")
        fields = iter(self.run("diff-tree", *options, stdin=pairs.encode()).split("\0")[:-1])
        steps: list[dict[str, Entry | None]] = []
        for field in fields:
            if field.startswith(":"):
                _, mode, _, oid, status = field.split()
                steps[-1][next(fields)] = None if status == "D" else Entry(mode, oid)
            else:
                steps.append({})
        return steps

    def renames(self, old: str, new: str) -> dict[str, str]:
        """The files that moved between two commits, old path to new."""
        options = ("-r", "-z", "-M", "-l20000", "--diff-filter=R", "--name-status")
        fields = self.run("diff-tree", *options, old, new).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def line_history(self, commit: str, path: str, start: int, end: int) -> list[str]:
        """The commits that changed some lines, newest first."""
        options = ("--no-patch", "--no-show-signature", "--no-color", "--format=%H", "-M")
        return self.run("log", *options, f"-L{start},{end}:{path}", commit).split()

    def blame(self, commit: str, path: str, start: int, end: int) -> list[str]:
        """The commit that last changed each line."""
        options = ("--porcelain", "--no-textconv", "--no-ignore-revs-file", f"-L{start},{end}")
        told = self.run("blame", *options, commit, "--", path)
        return re.findall(r"^([0-9a-f]{40,64}) \d+ \d+", told, re.MULTILINE)


def _listen(pipe: IO[bytes]) -> Callable[[], str]:
    """Gives the last line. Of a damaged store git says more than a pipe holds, and would wait."""
    heard = []

    def hear(descriptor: int) -> None:
        with open(descriptor, "rb", buffering=0) as own:
            heard.append(own.read())

    def last_line() -> str:
        listener.join()
        return b"".join(heard).decode(errors="replace").strip().rpartition("\n")[2]

    listener = threading.Thread(target=hear, args=[os.dup(pipe.fileno())], daemon=True)
    listener.start()
    return last_line


def _batch(output: IO[bytes], most: int) -> Iterator[bytes | int | None]:
    while (header := output.readline()).endswith(b"\n"):
        if header.endswith(b" missing\n"):
            yield None
            continue
        size = int(header[header.rindex(b" ") :])
        if size > most:
            for done in range(0, size, most):
                output.read(min(most, size - done))
        content = size if size > most else output.read(size)
        if not output.read(1):
            return
        yield content
