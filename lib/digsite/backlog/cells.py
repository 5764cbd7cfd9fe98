"""What the cells of backlog.csv mean. Each reader raises an InputError that names the fix."""

import json
import keyword
import posixpath
import re
import unicodedata

from digsite.errors import InputError

ID = re.compile(r"\w(?:[\w.-]{0,58}\w)?")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "blocking", "是", "wahr", "vrai"}
_NO = {"", "no", "n", "false", "0", "-", "non-blocking", "否", "falsch", "faux"}
# Quotes before the sign are matched too, so that `guarded` can be undone exactly.
_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")
_PARAMETER = re.compile(
    r"""(?P<name>\w++) \s*+ = [ ]*+
    (?: "(?P<double>[^"]*+)" | '(?P<single>[^']*+)' | “(?P<curly>[^”]*+)”
      | (?P<bare> (?: [^;；,，\s]++ | [,， \t]++ (?!\w++[ ]*+=|[;；\r\n]|$) )*+ ) )
    (?: [;；,，\s]++ | $ )""",
    re.VERBOSE,
)


def check_id(item: str) -> None:
    """An id names files, so it must be a plain file name on every system."""
    if not ID.fullmatch(item) or ".." in item or _DEVICE.fullmatch(item):
        raise InputError(
            f"{item[:70]!r} cannot be an id. Use up to 60 letters, digits and _, "
            "with - or . between them, and no device name such as CON."
        )


def looks_like_id(cell: str) -> bool:
    """Whether a cell that is alone in its row is an id, as `Q7` is, or a heading, as `Tools` is."""
    return bool(ID.fullmatch(cell) and re.search(r"[-_]|\d$|^[A-Za-z]+\d", cell))


def folded(item: str) -> str:
    """An id as a case-blind disk sees it."""
    return unicodedata.normalize("NFKC", item).casefold()


def site_path(column: str, cell: str) -> str:
    """A path inside the site, with forward slashes."""
    path = cell and posixpath.normpath(cell.replace("\\", "/"))
    if re.match(r"/|\.\.(?:/|$)|[A-Za-z]:", path) or "\0" in path:
        raise InputError(f"The {column} {cell!r} is outside the site. Give a path inside it.")
    return path


def blocking(cell: str) -> bool:
    if cell.lower() not in _YES | _NO:
        raise InputError(f"`blocking` is {cell!r}. Write yes or no, or leave it empty.")
    return cell.lower() in _YES


def parameters(cell: str) -> dict[str, object]:
    """`name=value; name=value`, where every value is text; or a JSON object, for other types."""
    pairs = _json_pairs(cell) if cell.startswith("{") else _typed_pairs(cell)
    found: dict[str, object] = {}
    for name, value in pairs:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise InputError(f"The parameter {name!r} is not a Python name. Rename it.")
        if name in ("item", "pin") or name in found:
            raise InputError(f"The row gives the parameter {name} twice. Remove it once.")
        found[name] = value
    return found


def _typed_pairs(cell: str) -> list[tuple[str, object]]:
    pairs: list[tuple[str, object]] = []
    at = 0
    while at < len(cell):
        if not (pair := _PARAMETER.match(cell, at)):
            raise InputError(
                f"Cannot read the parameters at {cell[at : at + 40]!r}. "
                'Write name=value; other="a value; with a semicolon".'
            )
        pairs.append((pair["name"], pair[pair.lastgroup or "bare"]))
        at = pair.end()
    return pairs


def _json_pairs(cell: str) -> list[tuple[str, object]]:
    try:
        return list(json.loads(cell).items())
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The parameters are not valid JSON ({error}). Correct them, or write name=value."
        ) from None


def one_line(value: object) -> str:
    """The text that a generated cell holds for a value."""
    return " ".join(str(value).replace("\0", " ").split())


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that stops it."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
