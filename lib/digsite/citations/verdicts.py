"""Whether some lines of a file are what a citation says that they are."""

from typing import Literal, NamedTuple

from digsite.citations import quotes
from digsite.citations.clues import Clues, is_coined
from digsite.citations.code import Code, words
from digsite.citations.mentions import Mention, Quote, Range
from digsite.citations.quotes import Lines, Match
from digsite.errors import count

Verdict = Literal["ok", "off", "broken", "unchecked"]


class Finding(NamedTuple):
    verdict: Verdict
    reason: str
    #: The right lines, where they are known.
    instead: Lines | None = None


THERE = Finding("ok", "the lines exist")


def spell(start: int, end: int) -> str:
    return f"{start}-{end}" if end != start else str(start)


def _at(start: int, end: int) -> str:
    return f"line{'s' * (end != start)} {spell(start, end)}"


def bounds(cited: Range, code: Code) -> Finding | None:
    """What is wrong with a range as a range of this file, if anything is."""
    if not 1 <= cited.start <= cited.end:
        return Finding("broken", "lines count from 1, and a range must end after it starts")
    # An editor shows one more line, an empty one, after the last line feed.
    if cited.start > code.count or cited.end > code.count + code.text.endswith("\n"):
        return Finding("broken", f"the file has {count(code.count, 'line')}")
    return None


def content(mention: Mention, clues: Clues, path: str, code: Code) -> Finding:
    """The verdict on the quoted and named code. It may be in any one of the cited ranges."""
    if not mention.quotes and not clues.says_anything:
        return THERE
    cited = [(each.start, min(each.end, code.count)) for each in mention.ranges]
    named = _named(clues, code, cited) or _phrased(clues, code, cited)
    found = [
        finding for quote in mention.quotes if (finding := _quoted(quote, path, code, cited, named))
    ]
    return min(found, key=lambda finding: finding.verdict != "ok", default=named or THERE)


def shown(mention: Mention, path: str, code: Code) -> Finding | None:
    """The verdict on code that is given with a file and no lines. A fence may be code to add."""
    if mention.symbol:
        lacking = [name for name in words(mention.symbol) if not code.names(name)]
        if lacking:
            return Finding("broken", f"`{lacking[0]}` is not in the file")
        return Finding("ok", f"`{mention.symbol}` is there")
    for quote in mention.quotes:
        snippet = quotes.match(quote, code)
        if snippet.is_verbatim:
            return Finding("ok", "the quoted code is there")
        if quotes.in_its_language(quote, path) and snippet.share(1, code.count) < 0.5:
            return Finding("unchecked", "the file exists, but the code under its name is not in it")
    return None


def _named(clues: Clues, code: Code, cited: list[Lines]) -> Finding | None:
    for name in clues.names:
        if any(code.is_at(name, *lines) for lines in cited):
            return Finding("ok", f"`{name}` is there")
    # A citation that ends a statement is for all of it, whichever name happens to come last.
    if not clues.names or any(code.is_at(n, *lines) for n in clues.earlier for lines in cited):
        return None
    for name in clues.names:
        if declared := code.declarations(name):
            line = min(declared, key=lambda number: abs(number - cited[0][0]))
            return Finding("off", f"`{name}` is declared at line {line}", (line, line))
    if not clues.leads or not all(map(clues.is_code, clues.names)):
        return None
    for name in clues.names:
        if uses := code.uses(name):
            line = min(uses, key=lambda number: abs(number - cited[0][0]))
            return Finding("off", f"`{name}` is at line {line}", (line, line))
    return Finding("broken", f"`{clues.names[0]}` is not in the file")


def _phrased(clues: Clues, code: Code, cited: list[Lines]) -> Finding | None:
    places = [place for said in clues.sayings + clues.expressions for place in code.find(said)]
    reaches = [code.reach(*lines) for lines in cited] if places else []
    if any(first <= end and start <= last for first, last in places for start, end in reaches):
        return Finding("ok", "the quoted words are there")
    if len(places) == 1 and (clues.sayings or clues.leads):
        return Finding("off", f"the quoted words are at {_at(*places[0])}", places[0])
    return None


def _quoted(
    quote: Quote, path: str, code: Code, cited: list[Lines], named: Finding | None
) -> Finding | None:
    snippet = quotes.match(quote, code)
    captioned = quote.bond == "caption"
    if captioned and (invented := snippet.invented()):
        return Finding("broken", f'the file does not say "{" ".join(invented)}"')
    if captioned and quotes.in_its_language(quote, path) and (lacking := snippet.lacking()):
        return Finding("broken", f"the quoted code uses `{lacking[0]}`, which is not in the file")
    if snippet.is_verbatim:
        place = snippet.place(cited[0][0])
        if any(_agrees(snippet, place, *lines) for lines in cited):
            return Finding("ok", "the quoted code is there")
        if len(cited) > 1 and any(snippet.weight(*lines) for lines in cited):
            return None
        overlaps = any(place[0] <= end and start <= place[1] for start, end in cited)
        if captioned or overlaps or (quote.bond == "introduction" and not named):
            return Finding("off", f"the quoted code is at {_at(*place)}", place)
    elif captioned and quotes.in_its_language(quote, path) and snippet.size >= 3:
        slack = 3 * len(quote.lines) + 20
        near = [(start - 5, max(end, start + slack)) for start, end in cited]
        if any(snippet.weight(*lines) > 3 or snippet.share(*lines) >= 0.5 for lines in near):
            return None
        if snippet.share(1, code.count) < 0.5:
            return Finding("broken", "the quoted code is not in the file")
        return Finding("unchecked", "the quoted code is too unlike the file's to be placed")
    return None


def _agrees(snippet: Match, place: Lines, start: int, end: int) -> bool:
    code, (first, last) = snippet.code, place
    if start != end:
        # Either may hold the other, but neither may be shifted against it, comments aside.
        if first <= start and end <= last:
            return True
        if snippet.weight(start, end) == snippet.weight(1, code.count):
            return True
        if last < start or end < first:
            return False
        beyond = [*range(first, start), *range(end + 1, last + 1)]
        unquoted = [*range(start, first), *range(last + 1, end + 1)]
        mostly = 2 * snippet.weight(start, end) >= snippet.weight(first, last)
        return not _any_code(code, beyond) or (mostly and not _any_code(code, unquoted))
    if first <= start <= last or snippet.weight(start, start) > 2:
        return True
    opening = code.statement(start)
    if first <= opening <= last or (start < first and not _any_code(code, [*range(start, first)])):
        return True
    # The line may open the declaration that the snippet is taken from, or be quoted in other words.
    if code.declared_on(opening) and opening < first <= code.reach(start, start)[1]:
        return True
    line = set(words(code.lines[opening - 1]))
    altered = (piece for piece in snippet.pieces if not piece.places and not piece.comment)
    return any(
        2 * len(line.intersection(piece.words)) >= len(set(piece.words)) for piece in altered
    )


def _any_code(code: Code, numbers: list[int]) -> bool:
    return any(not code.is_aside(n) and words(code.lines[n - 1]) for n in numbers)


def support(mention: Mention, clues: Clues, code: Code) -> float:
    """How strongly the words round a citation point to these lines of this file."""
    cited = [(each.start, min(each.end, code.count)) for each in mention.ranges[:5]]
    score = 0.0
    for quote in mention.quotes:
        snippet = quotes.match(quote, code)
        if snippet.is_verbatim:
            score += 3
        slack = 2 * len(quote.lines)
        score += 2 * any(snippet.weight(start - 3, end + slack) > 3 for start, end in cited)
    shown = [(start - 1, max(end, code.statement(start)) + 2) for start, end in cited]
    for name in filter(code.names, clues.names[:3]):
        worth = 3 if is_coined(name) else 2
        if any(code.names(name, *lines) for lines in shown):
            score += worth
        elif any(code.is_at(name, *lines) for lines in cited) or code.declarations(name):
            score += worth / 2
    if clues.leads and clues.names and not any(map(code.names, clues.names)):
        score -= 2.5 * is_coined(clues.names[0])
    hints = [hint for hint in clues.hints if hint not in clues.names and code.names(hint)]
    close = [
        hint for hint in hints if any(code.names(hint, start - 3, end + 8) for start, end in shown)
    ]
    score += min(3, sum(1 if is_coined(hint) else 0.5 for hint in close))
    return score + min(1, 0.25 * sum(map(is_coined, hints)))
