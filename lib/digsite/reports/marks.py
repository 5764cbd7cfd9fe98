"""The badge of each verdict, status and disposition: a sign and a word, besides a colour."""

from digsite.reports import parts
from digsite.reports.parts import Tone, View

_KINDS: dict[tuple[Tone, str], tuple[str, ...]] = {
    ("good", "✓"): ("holds", "confirmed", "by-design", "settled", "pass", "ok", "same", "equal"),
    ("good", "→"): ("moved",),
    ("bad", "✗"): ("refuted", "fail", "broken", "gone"),
    ("bad", "!"): ("bug", "error"),
    ("warn", "!"): ("gap", "undocumented", "advisory", "off", "changed", "uncontrolled"),
    ("warn", "?"): ("unknown", "ambiguous"),
    ("warn", "↻"): ("reopened", "out of date"),
    ("info", "¶"): ("doc-lag", "doc-suggestion"),
    ("plain", "?"): ("unverifiable", "unchecked"),
    ("plain", "○"): ("open", "never run", "not-run", "pending", "unreviewed"),
}
_LOOKS = {name: look for look, names in _KINDS.items() for name in names}


def mark(name: str, label: str = "") -> View:
    """A disposition that a site added has a neutral look."""
    return parts.badge(label or name, *_LOOKS.get(name.lower(), ("info", "●")))
