"""A tree, the differences between two, and the history of a span."""

from collections import Counter
from collections.abc import Iterable, Sequence
from posixpath import commonpath, dirname, splitext

from digsite.errors import count
from digsite.reports import parts
from digsite.reports.highlight import Run, language_of, language_title
from digsite.reports.parts import Inline, View
from digsite.reports.views import spans
from digsite.trees import Span, Tree
from digsite.trees.compare import STATES, Comparison
from digsite.trees.diff import Change, Diff, Line
from digsite.trees.history import Log

_BARS = 8
_ROWS = 50
_QUOTED_FILES = 5
_LINES = 120


def tree(tree: Tree) -> View:
    paths, revision = tree.paths, tree.snapshot.revision
    top = commonpath({dirname(path) for path in paths} or {""})
    depth = len(top) + bool(top)
    folders = (path[: path.find("/", depth) + 1] or f"{top or '.'}/" for path in paths)
    title = parts.link(parts.code(str(tree)), revision.source.permalink(revision))
    return parts.card(
        "",
        [title, parts.styled("soft", f" · {count(len(paths), 'file')}")],
        parts.beside(
            _commonest("Language", (language_title(splitext(path)[1]) for path in paths)),
            _commonest("Folder", folders),
        ),
    )


def diff(diff: Diff) -> View:
    return parts.stack(parts.note(diff.summary), *changes(diff.changes))


def changes(changes: Sequence[Change]) -> list[View | None]:
    """A few changes are quoted. Many are listed, which reads no file."""
    if len(changes) <= _QUOTED_FILES:
        return [change(each, _LINES // min(len(changes), 3)) for each in changes]
    rows = ([_title(each), each.status] for each in changes[:_ROWS])
    return [parts.table(["File", "Change"], rows), parts.left_out(len(changes) - _ROWS, "file")]


def change(change: Change, most: int = _LINES) -> View:
    language, chunks, room = language_of(change.path), [], most
    for hunk in change.hunks:
        if room > 0:
            chunks.append(_hunk(change, hunk[:room]))
        room -= len(hunk)
    size = f"+{change.count('+'):,} −{change.count('-'):,}"
    shown = parts.source(_title(change), f"{change.status} · {size}", language, chunks)
    return parts.stack(shown, parts.left_out(-room, "line"))


def comparison(comparison: Comparison) -> View:
    def names(paths: Sequence[str]) -> Inline:
        more = f"and {len(paths) - _ROWS:,} more" * (len(paths) > _ROWS)
        return parts.joined([*map(parts.code, paths[:_ROWS]), more], ", ")

    groups = {state: getattr(comparison, state) for state in STATES}
    differences = changes(comparison.diff.changes)
    return parts.card(
        "",
        [parts.code(str(comparison.here)), " beside ", parts.code(str(comparison.there))],
        parts.facts(
            *((f"{len(paths):,} {state}", names(paths)) for state, paths in groups.items())
        ),
        parts.fold("The differences", *differences) if differences else None,
    )


def log(log: Log) -> View:
    entries = log.entries[:_ROWS]
    header = ["Commit", "Date", "Subject"]
    rows: list[list[Inline]] = []
    for entry in entries:
        commit = parts.link(parts.code(entry.commit[:10]), entry.permalink)
        blamed: list[Inline] = [str(entry.line), parts.code(entry.text)] if entry.line else []
        rows.append([commit, parts.unbroken(entry.date), parts.quoted(entry.subject), *blamed])
    header += ["Line", "Text"] * any(entry.line for entry in entries)
    rest = parts.left_out(len(log) - _ROWS, "row")
    return parts.card("", log.title, parts.table(header, rows), rest)


def _commonest(what: str, names: Iterable[str]) -> View:
    tally = Counter(names)
    common = tally.most_common(_BARS)
    rest = tally.total() - sum(files for _, files in common)
    return parts.bars(
        (what, "Files"), common + [(f"{len(tally) - _BARS:,} more", rest)] * (rest > 0)
    )


def _title(change: Change) -> Inline:
    sides = [side for side in (change.old, change.new) if side]
    links = {side.citation: parts.link(parts.code(side.citation), side.permalink) for side in sides}
    return parts.joined(links.values(), " → ")


def _hunk(change: Change, lines: list[Line]) -> list[View]:
    old = _coloured(change.old, [line.old for line in lines if line.old])
    new = _coloured(change.new, [line.new for line in lines if line.new])
    return [
        parts.line(line.old, old[line.old] + _ending(line), "removed")
        if line.sign == "-"
        else parts.line(
            line.new, new[line.new] + _ending(line), "added" if line.sign == "+" else "context"
        )
        for line in lines
    ]


def _ending(line: Line) -> list[Run]:
    """How a changed line ends, where that may be all that has changed."""
    odd = " ␍" if line.text.endswith("\r") else " (no newline)" if "\n" in line.text else ""
    return [(odd, "comment", False)] if odd and line.sign != " " else []


def _coloured(side: Span | None, numbers: list[int]) -> dict[int, list[Run]]:
    if not side or not numbers:
        return {}
    if side.file.skipped:
        return {numbers[0]: [(side.lines, "comment", False)]}
    return dict(zip(numbers, spans.coloured(side.file, numbers[0], numbers[-1]), strict=True))
