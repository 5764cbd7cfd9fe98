"""What every kind of source offers."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from digsite.config.pins import Pin
from digsite.errors import InputError
from digsite.sources.repo import Repo

Kind = Literal["repository", "release", "site"]


class NoSuchRevision(InputError):
    """The source has no such revision, as far as this machine can see it today."""


@dataclass(frozen=True)
class Revision:
    """One state of a source, as a commit that can be read now."""

    source: "Source" = field(compare=False)
    repo: Repo
    commit: str
    #: What names it to people and in receipts: a full commit id, or a release's version.
    name: str
    #: Set on the revisions that `Source.between` gives.
    date: str = field(default="", compare=False)
    subject: str = field(default="", compare=False)
    #: Why one of those could not be fetched. It then has no commit.
    fault: str = field(default="", compare=False)

    @property
    def short(self) -> str:
        return self.name[:10] if self.name == self.commit else self.name


class Source(Protocol):
    kind: Kind
    #: Where it comes from, fit to publish: no credentials, and empty for a local path.
    address: str

    def revision(self, rev: str, *, fresh: bool = False) -> Revision:
        """Find a revision, fetching it if need be.

        `fresh` asks upstream even about a git tag, and takes no earlier answer for a moving name.
        """

    def between(self, first: Revision, last: Revision) -> list[Revision]:
        """Every revision from `first` to `last`, both included, oldest first."""

    def pinned(self, name: str, revision: Revision) -> Pin:
        """What digsite.toml records to hold this revision."""

    def permalink(self, revision: Revision, path: str = "", start: int = 0, end: int = 0) -> str:
        """The address of a revision, a file or some lines. It is a web page where one exists."""

    def repair(self) -> bool:
        """Rebuild the cached copy if it is damaged, and say whether it was."""


def lines_fragment(start: int, end: int) -> str:
    return "" if not start else f"#L{start}" if end <= start else f"#L{start}-L{end}"
