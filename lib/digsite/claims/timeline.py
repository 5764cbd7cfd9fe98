"""A claim through history: every revision where its verdict or value changed."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from digsite.claims.checks import Check, Verdict
from digsite.claims.evaluation import Question, unknown
from digsite.claims.records import speaks
from digsite.errors import DigsiteError, Unavailable, count
from digsite.trees.reads import Reads, recording
from digsite.trees.walk import Walk

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Change:
    #: The full commit id or, for a release, the version.
    commit: str
    short: str
    #: How many revisions come before it in the timeline.
    index: int
    date: str
    subject: str
    permalink: str
    verdict: Verdict
    value: Any
    reason: str


@dataclass(frozen=True, repr=False)
class Timeline:
    name: str
    text: str
    pin: str
    #: The number of revisions, and the name of the last.
    commits: int
    last: str
    #: How many times the claim had to be evaluated.
    evaluations: int
    #: The first is the state at the start.
    changes: Sequence[Change]

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Timeline":
        fields = {name: record[name] for name in cls.__dataclass_fields__}
        fields["changes"] = [Change(**change) for change in record["changes"]]
        return cls(**fields)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(map(asdict, self.changes))

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    def __repr__(self) -> str:
        changes = count(len(self.changes) - 1, "change")
        revisions = count(self.commits, "revision")
        lines = [f"{self.name}: {self.text}", f"  {changes} in {revisions}, up to {self.last}"]
        for change in self.changes:
            about = f"{change.short:<10}  {change.date}  {change.subject}".rstrip()
            detail = repr(change.value) if speaks(change.value) else change.reason
            lines += [f"  {change.verdict:<8} {about}", f"{'':11}{detail}"]
            lines += [f"{'':11}{change.permalink}"] * change.permalink.startswith("http")
        return "\n".join(lines)


def trace(name: str, text: str, question: Question, first: str, last: str | None) -> Timeline:
    tree, first = question.tree_for(first)
    at = tree.whole.at
    walk = Walk(at(first), at(last.removeprefix(f"{tree.pin}@")) if last else tree)
    changes: list[Change] = []
    reads: Reads | None = None
    obstacles: list[Unavailable] = []
    evaluations = 0
    for index, revision in enumerate(walk):
        if reads and not walk.touches(reads):
            continue
        with recording(tree.pin) as reads:
            try:
                check = _ask(question.replacing(tree, walk.tree()))
            except Unavailable as error:
                obstacles.append(error)
                check, reads.revision = unknown(error), True
        evaluations += 1
        if not changes or (check.verdict, check.value) != (changes[-1].verdict, changes[-1].value):
            where = revision.name, revision.short, index, revision.date, revision.subject
            link = revision.source.permalink(revision)
            changes.append(Change(*where, link, check.verdict, check.value, check.reason))
    if len(obstacles) == evaluations:
        raise obstacles[0]  # What is in the way at every revision, as a missing Node is.
    end = walk.revisions[-1].short
    return Timeline(name, text, tree.pin, len(walk.revisions), end, evaluations, changes)


def _ask(question: Question) -> Check:
    """A claim written for today's code may trip over yesterday's, and then it cannot tell."""
    try:
        check = question.ask()
        for span in check.evidence:
            span.tree.snapshot.refuse_floating()
    except Unavailable:
        raise
    except DigsiteError as error:
        return unknown(error)
    except Exception as error:
        return Check("unknown", f"{type(error).__name__}: {error}")
    return check
