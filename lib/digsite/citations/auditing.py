"""`audit`: a verdict for every citation of some documents, and an inventory of their diagrams."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from digsite.citations import verdicts
from digsite.citations.checking import Checked, check_all
from digsite.citations.ledger import Ledgers
from digsite.citations.repositories import Repositories
from digsite.citations.saved import Documents, Saved, gather
from digsite.citations.verdicts import Verdict
from digsite.config.site import Site
from digsite.errors import InputError, count
from digsite.trees import Tree

if TYPE_CHECKING:
    import pandas


class Citation(NamedTuple):
    """One cited range, or one path without lines."""

    doc: str
    line: int
    #: As it is written; of a link, its URL.
    text: str
    path: str | None
    start: int | None
    end: int | None
    verdict: Verdict
    reason: str
    #: The right place, as `path:lines`, where one is known.
    suggestion: str | None
    #: What it was checked against.
    pin: str | None
    revision: str | None

    @property
    def where(self) -> str:
        """What it cites, as briefly as will say it."""
        if self.path is None:
            return self.text
        lines = "" if self.start is None else f":{verdicts.spell(self.start, self.end or 0)}"
        return f"{self.path or '/'}{lines}"

    def __str__(self) -> str:
        return f"{self.doc}:{self.line}: {self.verdict}: {self.where}: {self.reason}"


class Reviewed(NamedTuple):
    """A diagram, with the verdict of the backlog items whose target it is."""

    doc: str
    number: int
    line: int
    verdict: str

    def __str__(self) -> str:
        return f"{self.doc}:{self.line}: {self.verdict}: diagram #{self.number}"


@dataclass(frozen=True, repr=False)
class Audit:
    documents: tuple[str, ...]
    citations: tuple[Citation, ...]
    diagrams: tuple[Reviewed, ...]
    #: Whether its text lists the citations that are `ok` too.
    everything: bool = False

    def __iter__(self) -> Iterator[Citation]:
        return iter(self.citations)

    def __len__(self) -> int:
        return len(self.citations)

    @property
    def counts(self) -> dict[str, int]:
        """How many citations have each verdict."""
        found = Counter(citation.verdict for citation in self)
        return {verdict: found[verdict] for verdict in get_args(Verdict)}

    @property
    def faults(self) -> list[Citation]:
        """The citations that are `off` or `broken`."""
        return [citation for citation in self if citation.verdict in ("off", "broken")]

    @property
    def exit_status(self) -> int:
        return int(bool(self.faults))

    @property
    def summary(self) -> str:
        said = f"{count(len(self), 'citation')} in {count(len(self.documents), 'document')}"
        said += f": {tally(self.counts)}."
        if self.diagrams:
            found = Counter(diagram.verdict for diagram in self.diagrams)
            said += f" {count(len(self.diagrams), 'diagram')}: {tally(found)}."
        return said

    def __repr__(self) -> str:
        """A line for each citation that is not `ok` and each diagram, and then the summary."""
        order = {doc: number for number, doc in enumerate(self.documents)}
        shown: list[Citation | Reviewed] = [c for c in self if self.everything or c.verdict != "ok"]
        shown = sorted([*shown, *self.diagrams], key=lambda each: (order[each.doc], each.line))
        return "\n".join([*(" ".join(str(each).splitlines()) for each in shown), self.summary])

    def as_json(self) -> dict[str, Any]:
        return {
            "documents": list(self.documents),
            "counts": self.counts,
            "citations": [citation._asdict() for citation in self],
            "diagrams": [diagram._asdict() for diagram in self.diagrams],
        }

    def frame(self) -> "pandas.DataFrame":
        import pandas

        frame = pandas.DataFrame(self.citations, columns=list(Citation._fields))
        return frame.astype({"start": "Int64", "end": "Int64"})


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())


def audit(
    *paths: Documents,
    pin: str | Tree | None = None,
    diagrams: Callable[[Site], Mapping[tuple[str, int], str]] | None = None,
    site: Site | None = None,
) -> Audit:
    """Check the citations in Markdown files, folders of them, or the Markdown of a tree.

    `pin` is what plain citations are about. `diagrams` gives the verdict of each diagram that a
    site has reviewed, by its document's path in the site and its number.
    """
    site = site or Site.enclosing()
    documents = documents_of(paths, site)
    citations = [
        citation
        for resolver, checked in check_all(documents, Repositories(pin, site), Ledgers())
        for each in checked
        if resolver.saved.wants((citation := as_citation(resolver.saved, each)).line)
    ]
    drawn = any(saved.document.diagrams for saved in documents)
    reviewed = diagrams(site) if diagrams and site and drawn else {}
    inventory = [
        Reviewed(
            saved.name, number, line, reviewed.get((_in_site(saved, site), number), "unreviewed")
        )
        for saved in documents
        for number, line, _ in saved.document.diagrams
        if saved.wants(line)
    ]
    return Audit(tuple(saved.name for saved in documents), tuple(citations), tuple(inventory))


def documents_of(paths: tuple[Documents, ...], site: Site | None) -> list[Saved]:
    """The documents given, or else those that the site has under review."""
    if paths:
        return gather(paths)
    if site and site.documents:
        return gather(site.root / path for path in site.documents)
    raise InputError("No document was given. Name Markdown files or their folder.")


def as_citation(saved: Saved, checked: Checked) -> Citation:
    mention, cited, target, finding = checked
    snapshot = target.layout.tree.snapshot if target.layout else None
    return Citation(
        saved.name,
        saved.document.line_at(mention.at),
        mention.text,
        target.path,
        cited and cited.start,
        cited and cited.end,
        finding.verdict,
        finding.reason,
        finding.instead and f"{target.path}:{verdicts.spell(*finding.instead)}",
        snapshot.pin if snapshot else None,
        snapshot.revision.name if snapshot else None,
    )


def _in_site(saved: Saved, site: Site | None) -> str:
    if isinstance(saved.home, Tree):
        return saved.name if saved.home.pin == "." else ""
    return Path(os.path.relpath(saved.home, site.root)).as_posix() if site else ""
