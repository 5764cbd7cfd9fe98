"""How an item's claims differ between a pin and another revision, with the diff of the evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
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
                yield Change(new["name"], new["text"], before, new, self._diff(before, new))

    def _diff(self, old: Record | None, new: Record) -> str:
        before = self._cited(old, self.site.pin(self.pin).rev)
        after = self._cited(new, self.revision)
        # Evidence that is the same on both sides is of interest only if there is no other.
        same = set(map(_identity, before)) & set(map(_identity, after))
        ignored = set() if same.issuperset(map(_identity, [*before, *after])) else same
        return self._excerpts(_ranges(before, ignored), _ranges(after, ignored))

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


def _ranges(evidence: list[Record], ignored: set[tuple[str, str]]) -> Ranges:
    ranges: Ranges = defaultdict(list)
    for each in evidence:
        if _identity(each) not in ignored:
            ranges[each["path"]].append(range(each["start"], each["end"] + 1))
    return ranges


def _outcome(claim: Record) -> tuple[str, object]:
    """A receipt holds a hash where a value was source text, so compare both in that form."""
    return claim["verdict"], unquoted(claim["value"], claim["expected"])
