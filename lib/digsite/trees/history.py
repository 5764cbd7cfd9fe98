"""Who changed a span, and when."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from digsite.errors import CouldNotLook, Hindered
from digsite.sources import Revision
from digsite.sources.repo import Repo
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
    return Log(f"History of {span.citation}", _entries(span, Repo.line_history))


def blame(span: Span) -> Log:
    lines = enumerate(zip(_entries(span, Repo.blame), span.lines.split("\n"), strict=True))
    entries = [replace(entry, line=span.start + at, text=text) for at, (entry, text) in lines]
    return Log(f"Blame of {span.citation}", entries)


def _entries(span: Span, commits: Callable[[Repo, str, str, int, int], list[str]]) -> list[Entry]:
    revision = span.tree.revision
    source, repo = revision.source, revision.repo
    if source.kind != "repository" or span.path in span.tree.edits:
        raise CouldNotLook(
            f"{span.tree} has no commits behind it. Use a git pin, or trace a claim."
        )
    if repo.shallow:
        raise Hindered(
            "The clone is shallow, so git would credit old lines to its first commit. "
            "Run `git fetch --unshallow` in it."
        )
    ids = span.tree.snapshot.store.ask(
        lambda: commits(repo, revision.commit, span.path, span.start, span.end)
    )
    known = {
        each.id: Entry(*each, source.permalink(Revision(source, repo, each.id, each.id)))
        for each in repo.log("--no-walk", *set(ids), "--")
    }
    return [known[commit] for commit in ids]
