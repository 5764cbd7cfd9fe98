"""What `equals` says of two values. A display that shows them both can leave it unsaid."""

from typing import Any

from digsite.errors import some

AGREE = "The value is as expected."
DIFFER = "The value is not as expected."

#: The longest value that a reason spells out.
_SPELLED = 60


def difference(seen: Any, wanted: Any) -> str:
    if seen == wanted:
        return AGREE
    if max(len(repr(seen)), len(repr(wanted))) <= _SPELLED:
        return f"The value is {seen!r}, not {wanted!r}."
    if isinstance(seen, list) and isinstance(wanted, list):
        ours, theirs = dict.fromkeys(map(repr, seen)), dict.fromkeys(map(repr, wanted))
        odd = {
            "also has": [each for each in ours if each not in theirs],
            "lacks": [each for each in theirs if each not in ours],
        }
        parts = [f"{verb} {some(members)}" for verb, members in odd.items() if members]
        if parts and all(len(each) <= 2 * _SPELLED for part in odd.values() for each in part):
            return f"The value {', and '.join(parts)}."
    return DIFFER
