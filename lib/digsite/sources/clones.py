"""The cache's bare clone of a remote repository: the only git that uses the network."""

import io
import re
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from digsite.config.cache import SOURCES, cache_dir
from digsite.config.files import digest
from digsite.config.pins import COMMIT
from digsite.errors import Unavailable
from digsite.sources import network
from digsite.sources.commits import build_in_place
from digsite.sources.repo import GitFailed, Repo, git
from digsite.sources.urls import without_credentials

_EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
# Where upstream's HEAD is kept, since its default branch may become another.
_DEFAULT = "refs/upstream/HEAD"


class Clone:
    def __init__(self, url: str) -> None:
        self._url = url
        self.shown = without_credentials(url)
        name = re.sub(r"\W+", "-", self.shown.rstrip("/").rpartition("/")[2])[:40]
        self._folder = cache_dir(SOURCES) / f"{name}-{digest(self.shown)}"
        self._lock = FileLock(f"{self._folder}.lock")
        self.repo = Repo(self._folder)

    def resolve(self, rev: str, *, fresh: bool) -> str | None:
        """Only a branch, something that the clone lacks, or a tag if `fresh`, asks the network."""
        try:
            return self._resolve(rev, fresh)
        except GitFailed:
            self.repair()
            return self._resolve(rev, fresh)

    def repair(self) -> bool:
        """Say whether the clone was damaged. It goes only once a new one is ready."""
        with self._lock:
            if damaged := self.repo.damaged:
                build_in_place(self._folder, self._clone)
            return damaged

    def _resolve(self, rev: str, fresh: bool) -> str | None:
        with self._lock:
            if new := not (self._folder / "HEAD").is_file():
                build_in_place(self._folder, self._clone)
        commit = self.repo.resolve(rev)
        name = re.sub(r"^(refs/)?(heads/|tags/)?|[~^].*", "", rev)
        if not new and (not commit or self._can_move(name, fresh)):
            try:
                self._update(head=name == "HEAD")
            except Unavailable as error:
                if not commit or (fresh and self._can_move(name, tags=False)):
                    raise
                print(f"{error}\nUsing {rev} as last fetched, {commit[:10]}.", file=sys.stderr)
            commit = self.repo.resolve(rev)
        if not commit and COMMIT.fullmatch(rev):
            # It may be on no branch, as a pull request's head is.
            with suppress(Unavailable):
                self._fetch(f"{rev}:refs/pins/{rev}")
            commit = self.repo.resolve(rev)
        return commit

    def _can_move(self, name: str, tags: bool) -> bool:
        kinds = ["refs/heads", *["refs/tags"] * tags]
        return not COMMIT.fullmatch(name) and name in ("HEAD", *self.repo.refs(*kinds))

    def _update(self, *, head: bool) -> None:
        try:
            self._fetch(*_EVERYTHING, *[f"+HEAD:{_DEFAULT}"] * head)
        except Unavailable:
            # If upstream answers, the fault may be the clone's.
            self._talk(["ls-remote", "--", self._url, "HEAD"])
            if not self.repair():
                raise
        else:
            if head:
                with self._lock:
                    self.repo.run("symbolic-ref", "HEAD", _DEFAULT)

    def _clone(self, folder: Path) -> None:
        network.require()
        print(f"Cloning {self.shown}", file=sys.stderr)
        self._talk(["clone", "--bare", "--progress", "--template=", "--", self._url, str(folder)])
        repo = Repo(folder)
        for remote in repo.run("remote").split():
            repo.run("config", "--remove-section", f"remote.{remote}")
        # A pinned commit must outlive a force-push upstream.
        repo.run("config", "gc.auto", "0")
        repo.run("config", "maintenance.auto", "false")

    def _fetch(self, *refspecs: str) -> None:
        with self._lock:
            for abandoned in self._folder.glob("**/*.lock"):
                abandoned.unlink()
            options = ("--progress", "--prune", "--", self._url)
            self._talk([f"--git-dir={self._folder}", "fetch", *options, *refspecs])

    def _talk(self, arguments: list[str]) -> None:
        """Run git with the user's own settings and logins, passing on its progress."""
        network.require()
        said = []
        env: dict[str, str | None] = {} if sys.stderr.isatty() else {"GIT_TERMINAL_PROMPT": "0"}
        with git(arguments, env) as process:
            assert process.stderr
            for line in io.TextIOWrapper(process.stderr, "utf-8", "replace", newline=""):
                if "%" not in line:
                    said.append(line.replace(self._url, self.shown).strip())
                elif line.endswith("\n") or sys.stderr.isatty():
                    print(line, end="", file=sys.stderr, flush=True)
            if process.wait():
                cause = next((line for line in said if line.startswith("fatal:")), " ".join(said))
                raise Unavailable(
                    f"Cannot fetch {self.shown} ({cause.removeprefix('fatal: ')}). Check the "
                    "address, the network and the disk, "
                    "or point DIGSITE_SOURCE_<NAME> at a local clone."
                )
