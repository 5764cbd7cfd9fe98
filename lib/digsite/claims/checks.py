"""What a claim returns: a verdict, with what was seen and where."""

import sys
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from digsite.claims.differences import AGREE, difference
from digsite.claims.records import unquoted, written
from digsite.errors import CouldNotLook, Hindered, InputError, count
from digsite.trees import Span, Spans, Tree
from digsite.trees.compare import Comparison

Verdict = Literal["holds", "refuted", "unknown"]


@dataclass(frozen=True, repr=False)
class Check:
    verdict: Verdict
    #: A sentence or two, which quote no source.
    reason: str
    #: What was seen and what was expected, as JSON values.
    value: Any = None
    expected: Any = None
    evidence: tuple[Span, ...] = ()
    #: Evidence that is not source, such as a probe's result or a comparison.
    exhibits: tuple[object, ...] = ()
    #: The part of the evidence that was found, and not merely searched in vain.
    found: tuple[Span, ...] = ()
    #: Whether it is unknown for a reason that may pass, so that the next run should try again.
    hindered: bool = False
    #: The texts that its author typed. Any other in its values may be source, even one expected.
    own: frozenset[str] = frozenset()

    def __and__(self, other: "Check") -> "Check":
        """Both. The evidence of a refutation is that of the parts which fail."""
        both = (self, other)
        verdicts = {check.verdict for check in both}
        verdict = next(each for each in ("refuted", "unknown", "holds") if each in verdicts)
        deciding = [check for check in both if check.verdict == verdict]
        return _Both(
            deciding[0].verdict,
            " ".join(dict.fromkeys(check.reason for check in deciding)),
            [value for check in both for value in check._parts(check.value)],
            [value for check in both for value in check._parts(check.expected)],
            tuple(dict.fromkeys(span for check in deciding for span in check.evidence)),
            tuple({id(each): each for check in both for each in check.exhibits}.values()),
            tuple(span for check in deciding for span in check.found),
            any(check.hindered for check in deciding),
            self.own | other.own,
        )

    def __bool__(self) -> bool:
        raise InputError("A check has three verdicts, so `and` cannot join two. Use `a & b`.")

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {self.reason}"]
        told = isinstance(self.value, bool) or f" {self.value!r}, " in self.reason
        if self.value != self.expected and not told:
            lines += [f"  saw       {self.value!r}", f"  expected  {self.expected!r}"]
        lines += repr(Spans(self.evidence)).split("\n")[1:]
        return "\n".join([*lines, *map(repr, self.exhibits)])

    def _parts(self, value: Any) -> list[Any]:
        return [value]


class _Both(Check):
    def _parts(self, value: Any) -> list[Any]:
        return list(value)


def present(spans: Span | Spans) -> Check:
    """Holds if the query found anything."""
    return _existence(_as_spans(spans, "present"), True)


def absent(spans: Span | Spans) -> Check:
    """Holds if the query found nothing. Its evidence is then the place that was searched."""
    return _existence(_as_spans(spans, "absent"), False)


def equals(value: object, expected: object, *, evidence: object = ()) -> Check:
    """Holds if the values are equal. A set that is expected ignores order and repeats."""
    if isinstance(expected, Set) and isinstance(value, list | tuple):
        value = set(value)
    elif isinstance(value, Set) and isinstance(expected, list | tuple):
        expected = set(expected)
    seen, wanted = plain(value), plain(expected)
    spans, exhibits = _sorted_out(evidence)
    same = seen == wanted
    own = frozenset(written(sys._getframe(1).f_code))
    reason = AGREE if same else difference(*unquoted([seen, wanted], own))
    return Check(_verdict(same), reason, seen, wanted, spans, exhibits, spans, own=own)


def ordered(*steps: Span | Spans) -> Check:
    """Holds if everything that each query found comes before everything that the next one did."""
    groups = [_as_spans(step, "ordered") for step in steps]
    if len(groups) < 2:
        raise InputError("ordered() compares positions. Give it two queries or more.")
    for group in groups:
        if not group:
            raise CouldNotLook(f"There is no order to check: {group.summary}.")
    spans = tuple(span for group in groups for span in group)
    if len({span.file for span in spans}) > 1:
        raise CouldNotLook("The spans lie in several files, so they have no order. Narrow them.")
    for first, then in pairwise(groups):
        late, early = max(first, key=_position), min(then, key=_position)
        if _position(late) >= _position(early):
            reason = (
                f"Line {late.start} ({first.question}) does not come before "
                f"line {early.start} ({then.question})."
            )
            return Check("refuted", reason, False, True, (*first, *then))
    return Check("holds", f"All {len(groups)} come in this order.", True, True, spans)


def every(spans: Span | Spans, test: Span | Spans | Callable[[Span], object]) -> Check:
    """Holds if each span is among the others, or passes the test. The rest are counterexamples."""
    spans = _as_spans(spans, "every")
    if not spans:
        raise CouldNotLook(f"There is nothing to say it of: {spans.summary}.")
    against = spans.where(_fails(test)) if callable(test) else spans - test
    if against:
        reason = f"{count(len(against), 'counterexample')} among {spans.summary}."
        if not callable(test) and not spans & test and not spans.outside(test):
            reason += " All lie inside the others; to ask that, pass spans.within(others)."
        return Check("refuted", reason, False, True, tuple(against), found=tuple(against))
    return Check("holds", f"No counterexample among {spans.summary}.", True, True, tuple(spans))


def plain(value: object) -> Any:
    """A value as JSON, the same on every machine."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if abs(value) < float("inf") else str(value)
        case Span() | Spans() | Tree() | Check():
            raise InputError(
                f"equals() compares values, and was given a {type(value).__name__}. "
                "Pass its len(), .names or .paths, and the spans as evidence=."
            )
        case Mapping():
            return {str(key): plain(value[key]) for key in sorted(value, key=str)}
        case Set():
            return sorted(map(plain, value), key=repr)
        case _ if hasattr(value, "tolist"):
            return plain(value.tolist())
        case Iterable() if not isinstance(value, bytes):
            return [plain(each) for each in value]
    raise InputError(
        f"equals() cannot record a {type(value).__name__}. "
        "Compare numbers, text, or lists, sets and dicts of them."
    )


def _verdict(holds: bool) -> Verdict:
    return "holds" if holds else "refuted"


def _position(span: Span) -> int:
    return span.focus[0]


def _existence(spans: Spans, expected: bool) -> Check:
    found = tuple(spans)
    reason = f"{spans.summary[0].upper()}{spans.summary[1:]}."
    evidence = found or tuple(spans.searched())
    return Check(
        _verdict(bool(found) == expected), reason, bool(found), expected, evidence, (), found
    )


def _fails(test: Callable[[Span], object]) -> Callable[[Span], bool]:
    def fails(span: Span) -> bool:
        result = test(span)
        if isinstance(result, Check) and result.verdict == "unknown":
            raise (Hindered if result.hindered else CouldNotLook)(result.reason)
        return result.verdict == "refuted" if isinstance(result, Check) else not result

    return fails


def _as_spans(spans: object, check: str) -> Spans:
    if isinstance(spans, Spans):
        return spans
    if isinstance(spans, Span):
        return Spans([spans], spans.label)
    if isinstance(spans, list | tuple) and all(isinstance(each, Span) for each in spans):
        return Spans(spans)
    raise InputError(
        f"{check}() takes what a query returns, and was given a {type(spans).__name__}. "
        "For a value, use equals()."
    )


def _sorted_out(evidence: object) -> tuple[tuple[Span, ...], tuple[object, ...]]:
    """The spans in some evidence, and whatever else it holds."""
    if isinstance(evidence, Tree):
        evidence = evidence.files()
    if isinstance(evidence, Comparison):
        return tuple(evidence.files), (evidence,)
    if isinstance(evidence, Span | Spans):
        return tuple(_as_spans(evidence, "equals")), ()
    if isinstance(evidence, list | tuple):
        parts = [_sorted_out(each) for each in evidence]
        spans = dict.fromkeys(span for spans, _ in parts for span in spans)
        return tuple(spans), tuple(each for _, exhibits in parts for each in exhibits)
    return (), () if evidence is None else (evidence,)
