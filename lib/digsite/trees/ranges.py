"""Some stretches of one file, which may nest or overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate


class Ranges:
    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        ordered = sorted(ranges)
        self._starts = [lo for lo, _ in ordered]
        ends = [hi for _, hi in ordered]
        self._furthest = list(accumulate(ends, max))
        self._nearest = list(accumulate(reversed(ends), min))[::-1]

    def hold(self, lo: int, hi: int) -> bool:
        """Whether one of them has all of this stretch."""
        before = bisect_right(self._starts, lo)
        return before > 0 and self._furthest[before - 1] >= hi

    def touch(self, lo: int, hi: int) -> bool:
        return self.hold(hi, lo)

    def any_within(self, lo: int, hi: int) -> bool:
        """Whether this stretch has all of one of them."""
        after = bisect_left(self._starts, lo)
        return after < len(self._starts) and self._nearest[after] <= hi
