"""Who changed a span, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from digsite.errors import CouldNotLook
from digsite.sources import Revision
from digsite.trees.spans import Span

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Entry:
    commit: str
    date: str
    subject: str
    permalink: str
    #: In a blame, the line that the commit last changed.
    line: int = 0
    text: str = ""


@dataclass(frozen=True, repr=False)
class Log:
    title: str
    entries: Sequence[Entry]

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __getitem__(self, index: int) -> Entry:
        return self.entries[index]

    def frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(map(asdict, self.entries))

    def __repr__(self) -> str:
        lines = (
            f"{e.commit[:10]}  {e.date}  " + (f"{e.line:>5}  {e.text}" if e.line else e.subject)
            for e in self.entries
        )
        return "\n".join([self.title, *lines])


def history(span: Span) -> Log:
    revision = _with_history(span)
    ids = revision.repo.line_history(revision.commit, span.path, span.start, span.end)
    known = _entries(revision, ids)
    return Log(f"History of {span.citation}", [Entry(*known[commit]) for commit in ids])


def blame(span: Span) -> Log:
    revision = _with_history(span)
    ids = revision.repo.blame(revision.commit, span.path, span.start, span.end)
    known = _entries(revision, ids)
    lines = enumerate(zip(ids, span.lines.split("\n"), strict=True), span.start)
    entries = [Entry(*known[commit], number, text) for number, (commit, text) in lines]
    return Log(f"Blame of {span.citation}", entries)


def _with_history(span: Span) -> Revision:
    revision = span.tree.revision
    if revision.source.kind != "repository" or span.path in span.tree.edits:
        raise CouldNotLook(
            f"{span.tree} has no commits behind it. Use a git pin, or trace a claim."
        )
    if revision.repo.shallow:
        raise CouldNotLook(
            "The clone is shallow, so git would credit old lines to its first commit. "
            "Run `git fetch --unshallow` in it."
        )
    return revision


def _entries(revision: Revision, ids: list[str]) -> dict[str, tuple[str, str, str, str]]:
    source, repo = revision.source, revision.repo
    return {
        each.id: (*each, source.permalink(Revision(source, repo, each.id, each.id)))
        for each in repo.log("--no-walk", *set(ids), "--")
    }
