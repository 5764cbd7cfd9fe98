"""Everything in one revision, by path, with any edits made in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from digsite.errors import CouldNotLook
from digsite.sources import Revision
from digsite.sources.repo import SUBMODULE, SYMLINK, Repo
from digsite.trees import reads
from digsite.trees.reads import Reads
from digsite.trees.store import Store, store_of


@dataclass(frozen=True, eq=False)
class Snapshot:
    pin: str
    #: What opens its source again: the pin's name or, where it has none, a path or an address.
    origin: str
    revision: Revision
    store: Store
    #: Each path's object id.
    oids: Mapping[str, str]
    #: The modes of the paths that are symbolic links or submodules.
    links: Mapping[str, str]
    edits: Mapping[str, str | None] = field(default_factory=dict)
    #: Whether it was asked for by the pin's name alone, and so stands for wherever the pin is.
    floating: bool = False

    @classmethod
    def of(
        cls, pin: str, revision: Revision, *, origin: str = "", floating: bool = False
    ) -> "Snapshot":
        store = store_of(revision)
        listing = store.ask(lambda: _listing(revision.repo, revision.commit))
        return cls(pin, origin or pin, revision, store, *listing, floating=floating)

    def edited(self, edits: Mapping[str, str | None]) -> "Snapshot":
        oids = {path: oid for path, oid in self.oids.items() if path not in edits}
        oids |= {path: self.store.add(text) for path, text in edits.items() if text is not None}
        links = {path: mode for path, mode in self.links.items() if path not in edits}
        return replace(self, oids=oids, links=links, edits={**self.edits, **edits})

    @property
    def fixed(self) -> bool:
        """Whether it is a pin at a revision that was named, which is not what the pin means."""
        return self.origin == self.pin != "." and not self.floating

    @property
    def reads(self) -> Reads:
        """Where to note a read of this snapshot. Unless its pin is being traced, nobody looks."""
        self.refuse_floating()
        ledger = reads.current.get()
        return ledger if ledger and ledger.pin == self.pin else Reads()

    def refuse_floating(self) -> None:
        """While its pin is traced, a tree that stays at the pin would give a wrong timeline."""
        if self.floating and (ledger := reads.current.get()) and ledger.pin == self.pin:
            raise CouldNotLook(
                "The claim uses a tree that was opened outside it, which stays at the pin. "
                "Look things up in the tree that the claim is given."
            )

    def __str__(self) -> str:
        name = self.revision.short if self.pin == "." else f"{self.pin}@{self.revision.short}"
        return f"{name} (edited)" if self.edits else name


@lru_cache(8)
def _listing(repo: Repo, commit: str) -> tuple[dict[str, str], dict[str, str]]:
    entries = list(repo.entries(commit))
    links = {path: mode for path, mode, _ in entries if mode in (SYMLINK, SUBMODULE)}
    return {path: oid for path, _, oid in entries}, links
