"""The cache's bare clone of a remote repository: the only git that uses the network."""

import io
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from digsite.config.cache import SOURCES, cache_dir
from digsite.config.files import digest
from digsite.errors import Unavailable
from digsite.sources.commits import build_in_place
from digsite.sources.repo import GitFailed, Repo, git
from digsite.sources.urls import without_credentials

EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")


class Clone:
    def __init__(self, url: str) -> None:
        self._url = url
        self.shown = without_credentials(url)
        name = re.sub(r"\W+", "-", self.shown.rstrip("/").rpartition("/")[2])[:40]
        self._folder = cache_dir(SOURCES) / f"{name}-{digest(self.shown)}"
        self._lock = FileLock(f"{self._folder}.lock")
        self.repo = Repo(self._folder)

    def ensure(self) -> bool:
        """Clone unless that has been done, and say whether it happened now."""
        with self._lock:
            if (self._folder / "HEAD").is_file():
                return False
            print(f"Cloning {self.shown}", file=sys.stderr)
            build_in_place(self._folder, self._clone)
            return True

    def _clone(self, folder: Path) -> None:
        self._talk(["clone", "--bare", "--progress", "--template=", "--", self._url, str(folder)])
        repo = Repo(folder)
        for remote in repo.run("remote").split():
            repo.run("config", "--remove-section", f"remote.{remote}")
        # A pinned commit must outlive a force-push upstream.
        repo.run("config", "gc.auto", "0")
        repo.run("config", "maintenance.auto", "false")

    def fetch(self, refspecs: Sequence[str] = EVERYTHING) -> None:
        with self._lock:
            for abandoned in self._folder.glob("refs/**/*.lock"):
                abandoned.unlink()
            self._talk(
                [f"--git-dir={self._folder}", "fetch", "--progress", "--", self._url, *refspecs]
            )

    def repair(self) -> bool:
        """Clone again if the clone is damaged, and say whether it was."""
        with self._lock:
            try:
                self.repo.run("fsck", "--no-dangling", "--no-progress")
            except GitFailed:
                shutil.rmtree(self._folder, ignore_errors=True)
            return self.ensure()

    def _talk(self, arguments: list[str]) -> None:
        """Run git with the user's own settings and logins, passing on its progress."""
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
                    "address and the network, or point DIGSITE_SOURCE_<NAME> at a local clone."
                )
