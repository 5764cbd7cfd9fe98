"""Controls: showing that a verdict could have been the other one."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from digsite.claims.checks import Check, Verdict
from digsite.claims.evaluation import Question, unknown
from digsite.errors import DigsiteError, InputError, Unavailable, some
from digsite.trees import Span, Spans, Tree

#: An edit of the claim's trees, a revision, or other keywords for the claim's function.
Named = Callable[..., Tree | Sequence[Tree]] | str | Mapping[str, object]
Kind = Literal["default", "edit", "revision", "options"]


@dataclass(frozen=True)
class Control:
    kind: Kind
    #: What was changed, in words that quote no source.
    text: str
    #: The claim's result under the control.
    check: Check
    flipped: bool
    #: The tree that was edited, and the same after the edit.
    before: Tree | None = None
    tree: Tree | None = None

    @property
    def verdict(self) -> Verdict:
        return self.check.verdict


def check_named(named: object) -> None:
    if not (named is None or isinstance(named, str | Mapping) or callable(named)):
        raise InputError(
            f"A control cannot be a {type(named).__name__}. Give a function from the tree to an "
            "edited tree (`lambda tree: ...`), a revision, or a dict of keywords for the claim."
        )


def try_controls(question: Question, check: Check, named: Named | None) -> Control | None:
    """The first control that flips the verdict; failing that, the named one."""
    tried = None if named is None else _try(question, check, named)
    if tried and tried.flipped:
        return tried
    for removal in _removals(check):
        control = _try(question, check, removal)
        if control.flipped:
            text = "with its evidence removed"
            return Control("default", text, control.check, True, control.before, control.tree)
    return tried


def _try(question: Question, check: Check, named: Named) -> Control:
    kind: Kind
    before = after = None
    try:
        if isinstance(named, str):
            kind, text = "revision", f"at {named}"
            result = question.at(named).ask()
        elif isinstance(named, Mapping):
            kind, text = "options", "with " + ", ".join(f"{k}={v!r}" for k, v in named.items())
            result = question.ask(**named)
        else:
            kind, text = "edit", "with an edit"
            edited = _trees(named(*question.trees))
            after = next((tree for tree in edited if tree.edits), edited[0])
            before = next((tree for tree in question.trees if tree.pin == after.pin), None)
            text = f"with {some(sorted(after.edits))} edited" if after.edits else f"at {after}"
            result = question.about(*edited).ask()
    except Unavailable:
        raise
    except DigsiteError as error:
        result = unknown(error)
    except Exception as error:
        # The reason reaches a tracked file, and the message may hold source or a local path.
        print(f"The control raised {error!r}", file=sys.stderr)
        result = Check("unknown", f"It raised {type(error).__name__}.")
    flipped = {check.verdict, result.verdict} == {"holds", "refuted"}
    return Control(kind, text, result, flipped, before, after)


def _trees(result: object) -> list[Tree]:
    trees: list[Any] = list(result) if isinstance(result, list | tuple) else [result]
    if not trees or not all(isinstance(tree, Tree) for tree in trees):
        raise InputError("It returns no tree. End it with an edit, such as .replaced(...).")
    return trees


def _removals(check: Check) -> Iterator[Named]:
    """Ways to take the evidence away. A probe's control must be its own."""
    if check.exhibits or not check.found:
        return
    by_tree: dict[object, list[Span]] = {}
    for span in check.found:
        by_tree.setdefault(span.file.key[:2], []).append(span)
    groups = [Spans(spans) for spans in by_tree.values()]
    # Taking only what matched leaves the code round it able to parse.
    if any(span.marks for span in check.found):
        yield lambda *_: [
            group.rewritten(lambda span: [(*mark, "") for mark in span.marks or [span.offsets]])
            for group in groups
        ]
    yield lambda *_: [_removed(group) for group in groups]
    # An expression leaves a hole that does not parse, and 0 fills one in every language.
    yield lambda *_: [group.replaced("0") for group in groups]


def _removed(spans: Spans) -> Tree:
    files = [span.path for span in spans if span.is_file]
    parts = spans.where(lambda span: not span.is_file)
    return (parts.removed() if parts else spans[0].tree).edited(dict.fromkeys(files))
