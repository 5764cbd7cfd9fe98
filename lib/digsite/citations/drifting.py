"""`drift`: where each citation's text is at another revision, and rewriting those that are safe."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from digsite.citations import fixing, verdicts
from digsite.citations.auditing import Citation, as_citation, documents_of, tally
from digsite.citations.checking import Checked, check_all
from digsite.citations.fixing import Fix
from digsite.citations.following import Fate, Place
from digsite.citations.layout import Layout
from digsite.citations.ledger import Ledgers
from digsite.citations.repositories import Repositories
from digsite.citations.resolving import Resolver
from digsite.citations.saved import Documents
from digsite.citations.trail import Trail, diff
from digsite.config.cache import cache_dir
from digsite.config.site import Site
from digsite.errors import InputError, Unavailable, count, some
from digsite.trees import Span, Spans, Tree

if TYPE_CHECKING:
    import pandas


class Drifted(NamedTuple):
    """A citation as `audit` found it, and what has become of what it cites."""

    citation: Citation
    fate: Fate
    to: Place | None
    reason: str
    #: How the cited lines were edited.
    diff: str
    #: Whether `--fix` can carry it over to the new revision.
    fixable: bool

    def as_json(self) -> dict[str, Any]:
        cited = self.citation._asdict()
        own = {
            key: cited[key] for key in ("doc", "line", "text", "path", "start", "end", "verdict")
        }
        return own | {
            "fate": self.fate,
            "to": self.to and self.to._asdict(),
            "reason": self.reason,
            "diff": self.diff,
            "fixable": self.fixable,
        }

    def __str__(self) -> str:
        cited, to = self.citation, ""
        if self.to and self.fate != "same":
            lines = f":{verdicts.spell(self.to.start, self.to.end or 0)}" if self.to.start else ""
            to = f" -> {self.to.path * (self.to.path != cited.path or not lines)}{lines}"
        head = f"{cited.doc}:{cited.line}: {self.fate}: {cited.where}{to}"
        shown = [f"{head}: {self.reason}" if self.reason else head]
        return "\n".join(shown + [f"    {line}" for line in self.diff.splitlines()])


@dataclass(frozen=True, repr=False)
class Drift:
    pin: str
    #: The revision that the citations were followed to.
    to: str
    documents: tuple[str, ...]
    citations: tuple[Drifted, ...]
    #: How many citations are of other repositories, or of none that could be told.
    others: int
    #: The documents that were rewritten; None if no fix was asked for.
    rewritten: tuple[str, ...] | None = None
    ledgers: tuple[str, ...] = ()
    #: Whether its text lists the citations that are the `same` too.
    everything: bool = False

    def __iter__(self) -> Iterator[Drifted]:
        return iter(self.citations)

    def __len__(self) -> int:
        return len(self.citations)

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(each.fate for each in self)
        return {fate: found[fate] for fate in get_args(Fate)}

    @property
    def left(self) -> list[Drifted]:
        """The citations that need a person."""
        return [each for each in self if not each.fixable]

    @property
    def exit_status(self) -> int:
        stale = self.rewritten is None and self.counts["moved"] > 0
        return int(stale or any(each.citation.verdict != "unchecked" for each in self.left))

    @property
    def summary(self) -> str:
        said = f"{count(len(self), 'citation')} in {count(len(self.documents), 'document')}"
        said += f", at {self.to[:12]}: {tally(self.counts)}."
        if unsound := sum(each.citation.verdict != "ok" for each in self):
            said += f" Of the ambiguous, {unsound:,} did not pass the audit and were not followed."
        if self.others:
            said += f" Not of {self.pin}, and left out: {self.others:,}."
        if self.rewritten is not None:
            said += f"\nRewrote {count(len(self.rewritten), 'document')}."
            said += f" Left for you: {count(len(self.left), 'citation')}." * bool(self.left)
            said += f" Commit {some(self.ledgers)} with the documents." * bool(self.ledgers)
        return said

    def __repr__(self) -> str:
        shown = (
            each for each in self if self.everything or each.fate != "same" or not each.fixable
        )
        return "\n".join([*map(str, shown), self.summary])

    def as_json(self) -> dict[str, Any]:
        return {
            "pin": self.pin,
            "to": self.to,
            "documents": list(self.documents),
            "counts": self.counts,
            "others": self.others,
            "rewritten": list(self.rewritten or ()),
            "citations": [each.as_json() for each in self],
        }

    def frame(self) -> "pandas.DataFrame":
        import pandas

        places = [f"to_{name}" for name in Place._fields]
        rows = [each.as_json() | dict(zip(places, each.to or (), strict=False)) for each in self]
        columns = ["doc", "line", "text", "path", "start", "end", "fate", *places, "reason"]
        numbers = dict.fromkeys(("start", "end", *places[1:]), "Int64")
        return pandas.DataFrame(rows, columns=columns).astype(numbers)


def drift(
    *paths: Documents,
    to: str | Tree,
    pin: str | Tree | None = None,
    fix: bool = False,
    site: Site | None = None,
) -> Drift:
    """Follow the citations of a pin to another revision of it, and on request rewrite them."""
    site = site or Site.enclosing()
    if fix and any(isinstance(each, Tree | Span | Spans) for each in paths):
        raise InputError("The documents of a tree cannot be rewritten. Give their paths on disk.")
    if isinstance(to, str) and site and to.rpartition("@")[0] in site.pins:
        pin, to = pin or to.rpartition("@")[0], to.rpartition("@")[2]
    with _exclusively() if fix else nullcontext():
        documents, ledgers = documents_of(paths, site), Ledgers()
        repositories = Repositories(pin, site)
        audited = check_all(documents, repositories, ledgers)
        pinned = (repositories.chosen or _only_pin(audited)).tree
        new = Layout(to.whole if isinstance(to, Tree) else pinned.at(to))
        tag = to if isinstance(to, str) and to in new.tree.revision.repo.refs("refs/tags") else ""
        trail = Trail(new)
        fixes = [
            Fix(resolver.saved, new, tag, pinned.revision.name, trail.follow(_of(pinned, checked)))
            for resolver, checked in audited
        ]
        if fix:
            _refuse_unsafe([resolver for resolver, _ in audited], new)
        books = fixing.save(fixes, ledgers) if fix else []
    return Drift(
        pinned.pin,
        new.tree.revision.name,
        tuple(saved.name for saved in documents),
        tuple(found for each in fixes for found in _drifted(each)),
        sum(len(checked) for _, checked in audited) - sum(len(each.moves) for each in fixes),
        tuple(each.saved.name for each in fixes if each.text != each.saved.text) if fix else None,
        tuple(map(os.path.relpath, books)),
    )


def _of(pinned: Tree, checked: list[Checked]) -> list[Checked]:
    return [c for c in checked if c.target.layout and c.target.layout.tree.pin == pinned.pin]


def _refuse_unsafe(resolvers: list[Resolver], new: Layout) -> None:
    if new.tree.edits:
        raise InputError("An edited tree has no revision to record. Fix to a revision.")
    for resolver in resolvers:
        if resolver.lacking:
            raise Unavailable(f"{resolver.saved.name} cannot be fixed: {resolver.lacking}")


def _exclusively() -> AbstractContextManager[Any]:
    """Two fixes at once would each write a ledger that lacks the other's rows."""
    from filelock import FileLock

    return FileLock(cache_dir() / "fix.lock")


def _only_pin(audited: list[tuple[Resolver, list[Checked]]]) -> Layout:
    homes = {resolver.home for resolver, _ in audited if isinstance(resolver.home, Layout)}
    if len(homes) != 1:
        raise InputError("The site has several pins. Say which one to follow with --pin NAME.")
    return homes.pop()


def _drifted(fix: Fix) -> Iterator[Drifted]:
    for move in fix.moves:
        citation, (fate, to, reason) = as_citation(fix.saved, move.checked), move.followed
        fixable = move.unit in fix.carried
        if move.to and not fixable:
            reason = "it shares its path or its link with lines that went another way"
        if fix.saved.wants(citation.line):
            yield Drifted(citation, fate, to, reason, diff(move, fix.new), fixable)
