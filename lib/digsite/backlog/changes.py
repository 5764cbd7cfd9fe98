"""How an item's claims differ between a pin and another revision, with the diff of the evidence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from digsite.backlog.runs import Change
from digsite.claims.records import Record, unquoted
from digsite.config.site import Site
from digsite.errors import DigsiteError
from digsite.trees import diff, open_tree

_FILES = 20
# The lines of a hunk that are kept on either side of the evidence.
_AROUND = 5

Ranges = dict[str, list[range]]


@dataclass(frozen=True, repr=False)
class _Excerpt(diff.Change):
    """A file's change, as far as it touches these lines on its old and its new side."""

    before: Sequence[range] = ()
    after: Sequence[range] = ()

    @cached_property
    def hunks(self) -> list[list[diff.Line]]:
        kept = []
        for hunk in diff.Change(self.old, self.new).hunks:
            if cited := [index for index, line in enumerate(hunk) if self._cites(line)]:
                kept.append(hunk[max(cited[0] - _AROUND, 0) : cited[-1] + _AROUND + 1])
        return [hunk for hunk in kept if any(line.sign != " " for line in hunk)]

    def _cites(self, line: diff.Line) -> bool:
        return any(line.old in r for r in self.before) or any(line.new in r for r in self.after)


@dataclass(frozen=True)
class Comparer:
    site: Site
    pin: str
    revision: str

    def changes(self, here: Sequence[Record], there: Sequence[Record]) -> Iterator[Change]:
        """The claims whose verdict or value differs."""
        old = {claim["name"]: claim for claim in here}
        for new in there:
            before = old.get(new["name"])
            if not before or _outcome(before) != _outcome(new):
                yield Change(new["name"], new["text"], before, new, self.evidence([(before, new)]))

    def evidence(self, claims: Iterable[tuple[Record | None, Record | None]]) -> str:
        """One diff of the evidence of these claims, each as it was and as it is."""
        ranges: tuple[Ranges, Ranges] = defaultdict(list), defaultdict(list)
        for old, new in claims:
            sides = self._cited(old, self.site.pin(self.pin).rev), self._cited(new, self.revision)
            before, after = (set(map(_identity, side)) for side in sides)
            # Evidence that is the same on both sides is of interest only if there is no other.
            ignored = set() if before == after else before & after
            for side, lines in zip(sides, ranges, strict=True):
                for each in side:
                    if _identity(each) not in ignored:
                        lines[each["path"]].append(range(each["start"], each["end"] + 1))
        return self._excerpts(*ranges)

    def _excerpts(self, before: Ranges, after: Ranges) -> str:
        try:
            excerpts = (
                _Excerpt(each.old, each.new, before[each.old_path], after[each.path])
                # What decides the new verdict comes before what has only ceased to.
                for each in sorted(self._files, key=lambda each: not after[each.path])
                if before[each.old_path] or after[each.path]
            )
            shown = (each.text for each in excerpts if each.hunks or each.status == "renamed")
            return "\n".join(islice(shown, _FILES))
        except DigsiteError as error:
            return f"No diff can be shown: {error}"

    @cached_property
    def _files(self) -> diff.Diff:
        pinned = open_tree(self.pin, self.site.pin(self.pin).rev, site=self.site)
        return pinned.diff(self.revision)

    def _cited(self, claim: Record | None, revision: str) -> list[Record]:
        evidence = claim["evidence"] if claim else []
        return [
            each for each in evidence if (each["pin"], each["revision"]) == (self.pin, revision)
        ]


def _identity(evidence: Record) -> tuple[str, str]:
    return evidence["path"], evidence["hash"]


def _outcome(claim: Record) -> tuple[str, object]:
    """A receipt holds a hash where a value was source text, so compare both in that form."""
    return claim["verdict"], unquoted(claim["value"])
