"""Making commits. The same files give the same commit id on every machine."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from digsite.sources.repo import GitFailed, Repo

# 2000-01-01, the date of every commit that digsite makes unless it is given another.
EPOCH = 946_684_800


def build_in_place(folder: Path, build: Callable[[Path], object]) -> None:
    """Make a folder beside its place and move it there whole. Hold a lock around the call."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.parent.glob(f"{folder.name}.*.draft"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(".draft", f"{folder.name}.", folder.parent) as scratch:
        build(Path(scratch, "new"))
        shutil.rmtree(folder, ignore_errors=True)
        os.rename(Path(scratch, "new"), folder)


def init(git_dir: Path) -> Repo:
    """A new bare repository."""
    repo = Repo(git_dir)
    git_dir.mkdir(parents=True, exist_ok=True)
    repo.run("init", "--bare", "--quiet", "--template=", "--initial-branch=main")
    return repo


def commit(
    repo: Repo,
    ref: str,
    files: Iterable[tuple[str, bytes]],
    message: str,
    *,
    parent: str | None = None,
    when: int = EPOCH,
) -> str:
    """Point `ref` at a new commit that holds exactly these files, and return its id."""
    script = [
        f"commit {ref}\ncommitter digsite <> {when} +0000\n".encode(),
        _data(message.encode()),
    ]
    if parent:
        script.append(f"from {parent}\ndeleteall\n".encode())
    for path, content in files:
        quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        script += [os.fsencode(f'M 100644 inline "{quoted}"\n'), _data(content)]
    repo.run("fast-import", "--quiet", "--force", stdin=b"".join(script))
    return repo.run("rev-parse", ref).strip()


def keep(repo: Repo, ref: str, files: Collection[tuple[str, bytes]], message: str) -> str:
    """Commit to a repository of the cache, which may be new or damaged. Hold a lock meanwhile."""

    def attempt() -> str:
        if not (repo.git_dir / "HEAD").is_file():
            build_in_place(repo.git_dir, init)
        (repo.git_dir / f"{ref}.lock").unlink(missing_ok=True)
        return commit(repo, ref, files, message)

    with suppress(GitFailed):
        if repo.holds(made := attempt()):
            return made
    discard_if_damaged(repo)
    return attempt()


def discard_if_damaged(repo: Repo) -> bool:
    if damaged := repo.damaged:
        shutil.rmtree(repo.git_dir, ignore_errors=True)
    return damaged


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
