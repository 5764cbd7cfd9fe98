"""A claim: a sentence, and a pure function of a tree that says whether it is true."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from digsite.claims import records
from digsite.claims.checks import Check, Verdict
from digsite.claims.controls import Control, Named, try_controls
from digsite.claims.evaluation import Question
from digsite.trees import Tree

if TYPE_CHECKING:
    from digsite.claims.timeline import Timeline

MARKS = {"holds": "✓", "refuted": "✗", "unknown": "?"}


@dataclass(frozen=True, repr=False, eq=False)
class Claim:
    item: str
    text: str
    question: Question
    check: Check
    control: Control | None = None
    #: Whether it was judged at its pins, which is the only place where controls run.
    at_pin: bool = False

    def controlled(self, named: Named | None) -> "Claim":
        check = self.check
        control = None if check.verdict == "unknown" else try_controls(self.question, check, named)
        if control and not control.flipped:
            outcome = {
                "holds": "it holds too, so that shows nothing.",
                "refuted": "it is refuted too, so that shows nothing.",
                "unknown": f"it cannot be judged. {control.check.reason}",
            }[control.verdict]
            state = "holds" if check.verdict == "holds" else "is refuted"
            reason = (
                f"{check.reason} So it {state}, but under its control, {control.text}, {outcome}"
            )
            hindered = control.check.hindered
            check = replace(check, verdict="unknown", reason=reason, hindered=hindered)
        return replace(self, check=check, control=control, at_pin=True)

    @property
    def name(self) -> str:
        return self.question.function.__name__

    @property
    def verdict(self) -> Verdict:
        return self.check.verdict

    @property
    def value(self) -> object:
        return self.check.value

    @property
    def uncontrolled(self) -> bool:
        return self.at_pin and not self.control and self.verdict != "unknown"

    def __call__(self, *trees: Tree, **options: object) -> Check:
        """The claim's own function, so that one claim can build on another."""
        return self.question.function(*trees, **options)

    def at(self, rev: str) -> "Claim":
        """The same claim at `REV` or `NAME@REV`. It is shown, and not put on record."""
        question = self.question.at(rev)
        return Claim(self.item, self.text, question, question.ask())

    def on(self, *trees: Tree) -> "Claim":
        """The same claim about other trees of its pins, or about any tree if it takes just one."""
        if len(trees) == len(self.question.trees) == 1:
            kept = self.question.trees[0].selection
            question = Question(self.question.function, [Tree(trees[0].snapshot, kept)])
        else:
            question = self.question.about(*trees)
        return Claim(self.item, self.text, question, question.ask())

    def trace(self, first: str, last: str | None = None) -> "Timeline":
        """Every change of verdict or value from one revision to another, by default the pin."""
        from digsite.claims.timeline import trace

        return trace(self.name, self.text, self.question, first, last)

    def record(self) -> records.Record:
        check, control = self.check, self.control
        evidence = check.evidence[: records.EVIDENCE]
        values = [check.value, check.expected]
        if self.at_pin:  # Only a run at the pin reaches a tracked file.
            values = records.unquoted(values, check.own)
        return {
            "kind": "claim",
            "item": self.item,
            "name": self.name,
            "text": self.text,
            "verdict": check.verdict,
            "reason": check.reason,
            "value": values[0],
            "expected": values[1],
            "pins": {tree.pin: tree.snapshot.revision.name for tree in self.question.trees[::-1]},
            "evidence": [records.place(span) for span in evidence],
            "evidence_count": len(check.evidence),
            "control": control
            and {
                "kind": control.kind,
                "text": control.text,
                "verdict": control.verdict,
                "flipped": control.flipped,
            },
        }

    def __repr__(self) -> str:
        head = f"{MARKS[self.verdict]} {self.verdict.upper()}  {self.text}"
        lines = [head, repr(self.check).removeprefix(f"{self.verdict}: ")]
        if self.control:
            lines.append(f"Control: {self.control.verdict} {self.control.text}.")
        elif self.uncontrolled:
            bare = not self.check.evidence and not self.check.exhibits
            fix = "evidence= or control=" if bare else "control="
            lines.append(f"Uncontrolled: nothing shows that it could go the other way. Add {fix}.")
        return "\n".join(lines)
