"""The backlog, its gate and one item, for a notebook and for the published pages."""

from collections import Counter
from collections.abc import Callable, Iterator

from digsite.backlog.items import Item
from digsite.backlog.review import Gate
from digsite.backlog.status import Backlog
from digsite.reports import parts
from digsite.reports.marks import mark
from digsite.reports.parts import Inline, View

#: Names an item. On the published site the name is a link.
Naming = Callable[[Item], Inline]

_ROWS = 100
_BLOCKERS = 60


def backlog(backlog: Backlog) -> View:
    rows = (
        [parts.unbroken(each.id), question(each, parts.sentence(each.title)), outcome(each)]
        for each in backlog.items[:_ROWS]
    )
    return parts.stack(
        parts.note(backlog.overview),
        parts.table(["Item", "Question and answer", "Outcome"], rows),
        parts.left_out(len(backlog) - _ROWS, "item"),
        gate(backlog.gate),
    )


def gate(gate: Gate, name: Naming = lambda item: item.id) -> View:
    held: dict[str, list[Inline]] = {}
    for each, why in gate.blockers[:_BLOCKERS]:
        held.setdefault(why[0].upper() + why[1:], []).append(name(each))
    return parts.card(
        mark(gate.verdict),
        "Review gate",
        parts.paragraph(gate.reason),
        parts.facts(*((why, parts.joined(names, ", ")) for why, names in held.items())),
        parts.left_out(len(gate.blockers) - _BLOCKERS, "blocking item"),
    )


def item(item: Item) -> View:
    rows = [[mark(each["verdict"]), parts.sentence(each["text"])] for each in item.claims]
    return parts.card(
        outcome(item),
        parts.sentence(f"{item.id}: {item.title}"),
        *warnings(item),
        parts.paragraph(parts.sentence(item.summary)) if item.summary else None,
        parts.table(["Verdict", "Claim"], rows) if rows else None,
    )


def standing(item: Item) -> View:
    """An item's one badge. It is the disposition only while that is settled and current."""
    if item.outdated:
        return mark("out of date")
    if item.status == "settled":
        return mark(item.disposition, item.label)
    return mark("never run" if item.never_run else item.status)


def is_sound(item: Item) -> bool:
    return item.status == "settled" and item.current


def outcome(item: Item, separator: Inline = parts.BREAK) -> Inline:
    """The badge, and beside one that is not a disposition, what the item was before."""
    earlier = item.label if item.status == "settled" or not item.outdated else item.status
    was = parts.styled("soft", f" was {earlier}") if earlier and item.receipt else ""
    return standing(item) if is_sound(item) else parts.joined([standing(item), was], separator)


def question(item: Item, title: Inline) -> Inline:
    answer = ["" if is_sound(item) else "Earlier answer: ", parts.sentence(item.summary)]
    return [title, parts.BREAK, parts.styled("soft", answer)] if item.summary else title


def severity(item: Item) -> Inline:
    blocking = parts.styled("soft", " blocking") if item.row.blocking else ""
    return parts.joined([parts.quoted(item.row.severity), blocking], parts.BREAK)


def warnings(item: Item) -> Iterator[View]:
    """Why an item's result cannot be taken at its word."""
    if item.outdated:
        earlier = " What follows is from an earlier run." if item.receipt else ""
        yield parts.notice("warn", "Out of date.", " ".join(item.outdated) + earlier)
    if item.never_run:
        yield parts.notice("plain", "Never run.", "Nothing here has been checked.")
    elif item.status == "error":
        yield parts.printed(parts.notice("bad", "The last run failed.", " ".join(item.reasons)))
    elif item.status == "reopened":
        yield parts.notice("warn", "Reopened.", parts.sentence(" ".join(item.reasons)))
    elif item.status == "open" and item.receipt:
        yield parts.notice("plain", "Open.", "The notebook has run, and draws no conclusion yet.")


def dispositions(backlog: Backlog) -> View:
    badges = {badge["text"]: badge for badge in map(standing, backlog)}
    tally = Counter(standing(each)["text"] for each in backlog)
    return parts.bars(("Outcome", "Items"), ((badges[text], n) for text, n in tally.most_common()))
