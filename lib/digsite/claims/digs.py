"""One item's investigation: its claims, and the author's conclusion."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from digsite.claims import records
from digsite.claims.claim import Claim
from digsite.claims.controls import Named, check_named
from digsite.claims.evaluation import Function, Question
from digsite.config import inputs
from digsite.config.site import DISPOSITIONS, Site
from digsite.errors import InputError, count, suggest
from digsite.trees import Tree, open_tree
from digsite.trees.opening import AT

#: The environment variable that asks for every claim's timeline, as JSON: [pin, first, last].
TRACE = "DIGSITE_TRACE"


@dataclass(frozen=True, repr=False)
class Conclusion:
    item: str
    disposition: str
    #: What the site calls the disposition.
    label: str
    summary: str
    claims: tuple[Claim, ...]
    #: The verdict that each claim must have.
    rests: Mapping[str, str]
    reviewed: str | None

    @property
    def differing(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.verdict != self.rests[claim.name]]

    @property
    def status(self) -> str:
        return "reopened" if self.differing else "settled"

    def record(self) -> records.Record:
        names = ("item", "disposition", "summary", "rests", "reviewed")
        return {"kind": "conclusion", **{name: getattr(self, name) for name in names}}

    def __repr__(self) -> str:
        lines = [f"{self.item} is {self.status}: {self.label}", self.summary]
        for claim in self.differing:
            needs = self.rests[claim.name]
            lines.append(f"  {claim.name}: {claim.verdict}, where the conclusion needs {needs}.")
        return "\n".join(lines)


class Dig:
    """The claims that one item makes about its pin."""

    def __init__(self, item: str, pin: str | Tree) -> None:
        self.item = str(item)
        self._site = Site.enclosing()
        #: The pin's tree, to explore.
        self.tree = self._open(pin)
        self.claims: dict[str, Claim] = {}
        self.conclusion: Conclusion | None = None

    def claim(
        self,
        text: str,
        *,
        control: Named | None = None,
        pins: Sequence[str | Tree] | None = None,
    ) -> Callable[[Function], Claim]:
        """Decorate a function of the tree that returns a check: evaluate it now, and show it."""
        if not isinstance(text, str) or not text.strip():
            raise InputError('A claim needs its statement: write @dig.claim("What is so").')
        check_named(control)
        wanted = [pins] if isinstance(pins, str) else pins
        trees = [self._open(pin) for pin in wanted] if wanted else [self.tree]

        def define(function: Function) -> Claim:
            question = Question(function, trees)
            self.claims.pop(function.__name__, None)
            claim = Claim(self.item, text, question, question.ask())
            if not os.environ.get(AT) and not os.environ.get(TRACE):
                claim = claim.controlled(control)
            if claim.check.hindered:
                inputs.note("hindered", claim.name)
            self.claims[claim.name] = claim
            records.show(claim, claim.record())
            if asked := os.environ.get(TRACE):
                self._trace(claim, *json.loads(asked))
            return claim

        return define

    def conclude(
        self,
        disposition: str,
        summary: str,
        *,
        refuted: Claim | Iterable[Claim | str] = (),
        reviewed: str | None = None,
    ) -> None:
        """Rest a disposition on every claim holding, but for the `refuted`, which must be false."""
        labels = self._site.dispositions if self._site else {name: name for name in DISPOSITIONS}
        if disposition not in labels:
            raise InputError(
                f"{disposition!r} is no disposition. Use one of {', '.join(labels)}, or add it "
                f"under [dispositions] in digsite.toml.{suggest(str(disposition), labels)}"
            )
        if not isinstance(summary, str) or not summary.strip():
            raise InputError("A conclusion needs its summary. Say in a sentence what is true.")
        if not self.claims and not reviewed:
            raise InputError("A conclusion rests on claims, and there is none. Make one first.")
        given = [refuted] if isinstance(refuted, Claim | str) else refuted
        false = [each.name if isinstance(each, Claim) else str(each) for each in given]
        for name in false:
            if name not in self.claims:
                raise InputError(
                    f"refuted= lists {name}, which is no claim of {self.item}. "
                    f"Define it first.{suggest(name, self.claims)}"
                )
        rests = {name: "refuted" if name in false else "holds" for name in self.claims}
        claims = tuple(self.claims.values())
        self.conclusion = Conclusion(
            self.item, disposition, labels[disposition], summary, claims, rests, reviewed
        )
        records.show(self.conclusion, self.conclusion.record())

    def __repr__(self) -> str:
        return f"{self.item} on {self.tree}: {count(len(self.claims), 'claim')}"

    def _trace(self, claim: Claim, pin: str, first: str, last: str) -> None:
        """A release has no commits, so a claim about the item's can be traced in a repository."""
        trees = claim.question.trees
        if len(trees) == 1 and trees[0] is self.tree and _kind(self.tree) == "release":
            other = self._open(pin)
            if _kind(other) != "release":
                claim = replace(claim, question=Question(claim.question.function, [other]))
        if any(tree.pin == pin and tree.snapshot.floating for tree in claim.question.trees):
            timeline = claim.trace(f"{pin}@{first}", last)
            records.show(timeline, {"kind": "timeline", **timeline.as_json()})

    def _open(self, pin: str | Tree) -> Tree:
        return pin if isinstance(pin, Tree) else open_tree(pin, site=self._site)


def _kind(tree: Tree) -> str:
    return tree.snapshot.revision.source.kind
