"""Spans as highlighted, numbered source. The work depends on what is shown, not on the rest."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from digsite.errors import count
from digsite.reports import parts
from digsite.reports.highlight import Range, Run, highlight, language_of
from digsite.reports.parts import Inline, View
from digsite.trees import Span, Spans, Tree
from digsite.trees.files import File

_SPAN_LINES = 200
_RESULT_LINES = 60
_RESULT_FILES = 15
_LISTED_FILES = 40
# Of a claim's evidence: the files in view, the lines that one span may take, and all lines.
_OPEN_FILES = 3
_EVIDENCE_SPAN_LINES = 30
_EVIDENCE_LINES = 90
# With so few spans, each short one gets the lines around it.
_FEW = 3
_CONTEXT = 2


def span(span: Span) -> View:
    pasted = parts.facts(
        ("Citation", parts.code(span.citation)),
        ("Permalink", parts.link(parts.code(span.permalink), span.permalink)),
    )
    return parts.stack(_excerpts([span], _SPAN_LINES, 0), pasted)


def results(spans: Spans) -> View:
    blocks, shown = _by_file(spans, _RESULT_LINES // min(len(spans) or 1, 5), _RESULT_LINES, 0)
    rest = len(spans) - shown
    more = f"{count(rest, 'more match', 'more matches')} not shown; .frame() has them all."
    summary = spans.summary
    return parts.stack(
        parts.note(summary[0].upper() + summary[1:]), *blocks, parts.note(more) if rest else None
    )


def evidence(spans: Sequence[Span]) -> list[View | None]:
    """The first few files in view, and some more in a fold."""
    context = _CONTEXT if len(spans) <= _FEW else 0
    blocks, shown = _by_file(spans, _EVIDENCE_SPAN_LINES, _EVIDENCE_LINES, context)
    rest = parts.left_out(len(spans) - shown, "place")
    if len(blocks) <= _OPEN_FILES + 1:
        return [*blocks, rest]
    more = parts.fold(
        f"More evidence: {count(len(spans), 'place')} in all", *blocks[_OPEN_FILES:], rest
    )
    return [*blocks[:_OPEN_FILES], more]


def coloured(file: File, first: int, last: int, marks: Sequence[Range] = ()) -> list[list[Run]]:
    return highlight(file.text, language_of(file.path), file.blob.offsets(first, last), marks)


def origin(tree: Tree) -> str:
    """Which revision something was read at, and whether that is a published package."""
    release = tree.snapshot.revision.source.kind == "release"
    return f"{tree.snapshot} release" if release else str(tree.snapshot)


def _by_file(spans: Iterable[Span], each: int, budget: int, context: int) -> tuple[list[View], int]:
    """As many spans as fit in `budget` lines, and how many that is. Whole files are only named."""
    quoted: dict[object, list[Span]] = {}
    whole: list[Span] = []
    for span in spans:
        if span.is_file:
            if len(whole) == _LISTED_FILES:
                break
            whole.append(span)
        elif budget <= 0 or (len(quoted) == _RESULT_FILES and span.file not in quoted):
            break
        else:
            quoted.setdefault(span.file, []).append(span)
            budget -= min(span.line_count, each)
    blocks = [_excerpts(group, each, context) for group in quoted.values()]
    return [*blocks, *_named(whole)], len(whole) + sum(map(len, quoted.values()))


def _named(files: list[Span]) -> Iterator[View]:
    for where, group in groupby(files, lambda file: origin(file.tree)):
        names = [parts.link(parts.code(file.path), file.permalink) for file in group]
        listed = parts.source(parts.joined(names, parts.BREAK), where, "text", [])
        yield listed if len(names) <= 6 else parts.fold(f"{len(names)} files of {where}", listed)


def _excerpts(spans: list[Span], most: int, context: int) -> View:
    """Spans of one file, each with at most `most` of its lines."""
    first = spans[0]
    file, language = first.file, language_of(first.path)
    if not file.blob.line_count or file.skipped:
        return parts.source(_places(spans), file.skipped or "empty", language, [])
    cited = {n for span in spans for n in range(span.start, min(span.end + 1, span.start + most))}
    near = {
        number
        for span in spans
        if span.line_count <= 2 * context
        for number in range(span.start - context, span.end + context + 1)
        if 1 <= number <= file.blob.line_count
    }
    marks = [mark for span in spans for mark in _marks(span)]
    chunks = []
    for _, run in groupby(enumerate(sorted(cited | near)), lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in run]
        lines = coloured(file, numbers[0], numbers[-1], marks)
        chunks.append(
            [
                parts.line(number, runs, "" if number in cited else "context")
                for number, runs in zip(numbers, lines, strict=True)
            ]
        )
    cut = sum(max(span.line_count - most, 0) for span in spans)
    shown = parts.source(_places(spans), origin(first.tree), language, chunks)
    return parts.stack(shown, parts.left_out(cut, "line")) if cut else shown


def _marks(span: Span) -> Sequence[Range]:
    """What `grep` matched; or, of a syntax node that is part of one line, the node."""
    part_of_a_line = span.line_count == 1 and span.text.strip() != span.lines.strip()
    return span.marks or [span.offsets] * part_of_a_line


def _places(spans: list[Span]) -> Inline:
    """Such as `a.ts:3, 10-12`, each part a permalink."""
    links = {span.citation: span.permalink for span in spans}
    return parts.joined(
        (
            parts.link(parts.code(cited.rpartition(":")[2] if later else cited), address)
            for later, (cited, address) in enumerate(links.items())
        ),
        ", ",
    )
