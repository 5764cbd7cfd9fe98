"""From what a notebook reported to its item's receipt: does the conclusion still stand?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from digsite.backlog import lineage
from digsite.backlog.inputs import MISSING, is_tracked
from digsite.backlog.receipts import Receipt, Status
from digsite.claims.records import Record
from digsite.config.pins import Pin
from digsite.config.site import Site

if TYPE_CHECKING:
    from digsite.backlog.execution import Execution


def judge(site: Site, execution: "Execution", earlier: Receipt | None) -> Receipt:
    """The receipt of a notebook that ran to its end."""
    row = execution.row
    own = [record for record in execution.records if record.get("item") == row.id]
    claims = list({each["name"]: each for each in own if each["kind"] == "claim"}.values())
    conclusion = next((each for each in reversed(own) if each["kind"] == "conclusion"), None)
    inputs = {name: value for name, value in execution.inputs.items() if is_tracked(name)}
    reasons = list(objections(claims, conclusion, row.target, inputs))
    status = status_of(conclusion, reasons)
    history = earlier.lineage if earlier else []
    # A conclusion that does not stand never displaces one that once did.
    shown = (status == "reopened" and lineage.last_settled(history)) or conclusion or {}
    read = sorted(name for name in site.pins if f"pin:{name}" in inputs)
    receipt = Receipt(
        id=row.id,
        status=status,
        disposition=shown.get("disposition", ""),
        summary=shown.get("summary", ""),
        reasons=reasons,
        pins={name: _revision(site.pins[name], claims) for name in read},
        claims=claims,
        conclusion=conclusion,
        inputs=inputs,
    )
    return lineage.extended(receipt, history)


def _revision(pin: Pin, claims: list[Record]) -> str:
    """Where the pin is, unless every claim about it names another revision."""
    named = [claim["pins"][pin.name] for claim in claims if pin.name in claim["pins"]]
    return pin.rev if not named or pin.rev in named else str(named[0])


def failed(execution: "Execution", earlier: Receipt | None) -> Receipt:
    """The receipt of a notebook that failed: the earlier one, with the failure."""
    assert execution.fault
    row = execution.row
    earlier = earlier or Receipt(
        row.id,
        disposition=row.generated.get("disposition", ""),
        summary=row.generated.get("summary", ""),
    )
    inputs = {name: value for name, value in execution.inputs.items() if is_tracked(name)}
    return replace(earlier, status="error", failure=execution.fault.sentence, inputs=inputs)


def status_of(conclusion: Record | None, reasons: list[str]) -> Status:
    return "open" if not conclusion else "reopened" if reasons else "settled"


def objections(
    claims: list[Record], conclusion: Record | None, target: str, inputs: Mapping[str, str]
) -> Iterator[str]:
    """Each reason why the conclusion does not stand."""
    if not conclusion:
        return
    found = {claim["name"]: claim for claim in claims}
    # A claim that comes after the conclusion has to hold as well.
    for name, needed in (dict.fromkeys(found, "holds") | conclusion["rests"]).items():
        rests = f"the conclusion rests on its {'holding' if needed == 'holds' else 'being refuted'}"
        if name not in found:
            yield f"The claim {name} left no verdict, but {rests}."
        elif (verdict := found[name]["verdict"]) != needed:
            stands = verdict if verdict == "holds" else f"is {verdict}"
            why = f" ({found[name]['reason'].rstrip('.')})" if found[name]["reason"] else ""
            yield f"The claim {name} {stands}{why}, but {rests}."
    if target:
        yield from _about_target(target, inputs.get("target", MISSING), conclusion["reviewed"])


def _about_target(target: str, now: str, reviewed: str | None) -> Iterator[str]:
    if now == MISSING:
        yield f"The target {target} does not exist. Restore it, or correct the row."
    elif reviewed != now:
        fault = "has changed since it was reviewed" if reviewed else "has not been reviewed"
        yield f'The target {target} {fault}. Read it, then conclude with reviewed="{now}".'
