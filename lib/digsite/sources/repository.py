"""A git repository as a source: read in place if it is local, or else cloned into the cache."""

import os
from pathlib import Path

from digsite.config.pins import Pin, source_variable
from digsite.errors import Hindered, InputError, Unavailable, suggest
from digsite.sources import urls
from digsite.sources.base import Kind, NoSuchRevision, Revision
from digsite.sources.repo import Repo


class Repository:
    kind: Kind = "repository"

    def __init__(self, pin: Pin, root: Path) -> None:
        self._pin = pin
        self.address = urls.web_address(pin.url or pin.source)
        self._local: Path | None = None
        if chosen := os.environ.get(source_variable(pin.name)):
            self._local = Path(chosen).expanduser().absolute()
        elif not urls.is_url(pin.source):
            self._local = root / Path(pin.source).expanduser()

    def revision(self, rev: str, *, fresh: bool = False) -> Revision:
        if self._local:
            repo = Repo.at(self._local)
            commit = repo.resolve(rev)
        else:
            from digsite.sources.clones import Clone

            clone = Clone(self._pin.source)
            repo, commit = clone.repo, clone.resolve(rev, fresh=fresh)
        if commit:
            return Revision(self, repo, commit, commit)
        where = self._local or urls.without_credentials(self._pin.source)
        if rev == self._pin.rev:
            raise Unavailable(f"{where} lacks the pinned commit {rev[:10]}. Fetch it there.")
        hint = suggest(rev, repo.refs("refs/heads", "refs/tags"))
        if repo.shallow:
            hint = " The clone is shallow: run `git fetch --unshallow` in it."
        # A control's error reaches the receipt, which holds no local path.
        name = self._pin.name or Path(where).name
        raise NoSuchRevision(f"{name} has no revision {rev!r}. Give a commit, tag or branch.{hint}")

    def between(self, first: Revision, last: Revision) -> list[Revision]:
        line = last.repo.log("--first-parent", last.commit, "--")
        ids = [commit.id for commit in line]
        if first.commit in ids:
            return [
                Revision(self, last.repo, commit.id, commit.id, commit.date, commit.subject)
                for commit in line[ids.index(first.commit) :: -1]
            ]
        if last.repo.shallow:
            raise Hindered(
                f"The clone is shallow, and has no line from {first.short} to {last.short}. "
                "Run `git fetch --unshallow` in it."
            )
        raise InputError(
            f"{first.short} is not an ancestor of {last.short} on its first-parent line. "
            f"Start from a commit that `git log --first-parent {last.short}` lists."
        )

    def pinned(self, name: str, revision: Revision) -> Pin:
        source = urls.without_credentials(self._pin.source)
        return Pin(name, source, revision.commit, url=self._pin.url)

    def permalink(self, revision: Revision, path: str = "", start: int = 0, end: int = 0) -> str:
        return urls.permalink(self.address, revision.commit, path, start, end)

    def repair(self) -> bool:
        from digsite.sources.clones import Clone

        return not self._local and Clone(self._pin.source).repair()
