"""ast-grep patterns: checked before use, and matched however a formatter wrote the code."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any

from ast_grep_py import SgNode

from digsite.errors import CouldNotLook, InputError
from digsite.trees.ranges import Ranges
from digsite.trees.syntax import languages, regions, spelling
from digsite.trees.syntax.rules import HOLE, Language
from digsite.trees.syntax.source import Found, Source, extent, is_aside, repaired

_VARIABLE = re.compile(r"\$\$\$(?:[A-Z_][A-Z_\d]*)?|\$\$?[A-Z_][A-Z_\d]*")
_MOST_SPELLINGS = 64


def names(pattern: str) -> list[str]:
    """The words and dotted names that any match must hold."""
    return re.findall(r"(?<![\w$\\])(?!\d)[\w$]+(?:\.(?!\d)[\w$]+)*", _VARIABLE.sub(" ", pattern))


@lru_cache(maxsize=512)
def rules(pattern: str, language: Language) -> list[Any]:
    """The ast-grep rules for a pattern; none if it is not valid in this language."""
    pattern = repaired(pattern, language)
    found: list[Any] = []
    usual = False
    for context, kinds in language.contexts:
        if usual and not kinds:
            continue
        before, _, after = context.partition("…")
        node = _read(before, pattern.strip(), after, language)
        if node is None or (kinds and node.kind() not in kinds):
            continue
        usual = usual or not kinds
        for spelled in _spellings(node, language):
            text = spelled.replace(HOLE, "$")
            selected = {"context": before + text + after, "selector": node.kind()}
            rule = {"pattern": selected if before else text}
            if _is_accepted(rule, language):
                found.append(rule)
    return found


def check(pattern: str, paths: Iterable[str]) -> None:
    """Refuse a pattern that is valid in none of these files' languages.

    Nearly any text is valid YAML or shell, so those count only where there is nothing else.
    """
    suffixes = sorted({languages.suffix(path) for path in paths})
    for table in (languages.CODE, languages.OTHER, languages.DATA):
        if present := list(dict.fromkeys(table[each] for each in suffixes if each in table)):
            break
    else:
        raise CouldNotLook("No file here is in a language that ast-grep can parse. Use grep().")
    if not any(rules(pattern, language) for language in present):
        names = " or ".join(dict.fromkeys(language.name for language in present))
        raise InputError(
            f"The pattern {pattern!r} is not valid {names}. Write one whole expression, statement "
            "or member, with $NAME for any one node and $$$ for any number of them."
        )


def _read(before: str, pattern: str, after: str, language: Language) -> SgNode | None:
    """The one node that a pattern is in these surroundings, if it parses there."""
    pattern = _VARIABLE.sub(lambda variable: variable[0].replace("$", HOLE), pattern)
    # A variable may stand where the grammar wants a string.
    strict = re.sub(rf"(?<=from ){HOLE}\w+(?=;?$)", lambda v: f"'{v[0][2:]}'", pattern)
    source = Source(before + strict + after, language)
    end = len(before) + len(pattern)
    if not pattern or not all(_is_harmless(error, end) for error in regions.errors(source.root)):
        return None
    root, *inner = (node for node in source.descent(len(before), end) if node.is_named())
    if not inner or source.trimmed(*extent(inner[-1])) not in [
        (len(before), end),
        (len(before), end + (after[:1] == ";")),
    ]:
        return None
    if before and root.find(kind=inner[-1].kind()) != inner[-1]:
        return None
    return inner[-1] if strict == pattern else Source(pattern, language).root.children()[0]


def _is_harmless(error: SgNode, end: int) -> bool:
    """Whether it is a variable where the grammar wants more than a name, or no last semicolon."""
    if error.kind() == "ERROR":
        return bool(re.fullmatch(rf"(?:[\s,]*{HOLE}[{HOLE}\w]*)+[\s,]*", error.text()))
    previous = error.prev()
    after_variable = bool(previous and re.search(rf"{HOLE}\w*$", previous.text()))
    return error.kind() == ";" and (extent(error)[0] >= end or after_variable)


def _spellings(node: SgNode, language: Language) -> list[str]:
    """The node as written, and as formatters might write it."""
    text, start = node.text(), extent(node)[0]
    children = [] if node.kind() in language.strings else node.children()
    choices: list[list[str]] = []
    done = 0
    for inner in children:
        lo, hi = (offset - start for offset in extent(inner))
        choices += [[text[done:lo]], _spellings(inner, language)]
        done = hi
    choices.append([text[done:]])
    # Past the limit, keep the spellings that make the same choice throughout.
    uniform = ["".join(c[min(n, len(c) - 1)] for c in choices) for n in range(2)]
    mixed = map("".join, islice(product(*choices), _MOST_SPELLINGS))
    plain = list(dict.fromkeys([*uniform, *mixed]))
    others = [other for each in plain for other in language.respell(node, each)]
    return list(dict.fromkeys([*plain, *others]))[:_MOST_SPELLINGS]


def _is_accepted(rule: Any, language: Language) -> bool:
    try:
        Source("", language).root.find(**rule)
    except RuntimeError:
        return False
    return True


def matches(source: Source, pattern: str) -> Iterator[Found]:
    language = source.language
    # In some places a comment stops a pattern from matching.
    if not Source(pattern, language).all(language.comments):
        source = _uncommented(source)
    yield from _matches(source, pattern)
    if unparsed := [extent(node) for node in source.all(language.tokens)]:
        inside = Ranges((lo + 1, hi - 1) for lo, hi in unparsed)
        opened = Source(source.text, language, language.as_code(source.parsed))
        yield from (each for each in _matches(opened, pattern) if inside.hold(each.lo, each.hi))


def _matches(source: Source, pattern: str) -> Iterator[Found]:
    variables = {
        v: v.lstrip("$") for v in _VARIABLE.findall(pattern) if v.lstrip("$")[:1].isalpha()
    }
    for node in source.root.find_all(any=rules(pattern, source.language)):
        captures = {
            name: got for v, name in variables.items() if (got := _capture(source, node, v))
        }
        name = regions.prose(source.of(node)) if is_aside(node) else spelling.name(source, node)
        yield Found(*source.trimmed(*extent(node)), name, captures)


def _uncommented(source: Source) -> Source:
    text, pieces, done = source.parsed, [], 0
    for lo, hi in map(extent, source.all(source.language.comments)):
        pieces += [text[done:lo], "\n".join(" " * len(line) for line in text[lo:hi].split("\n"))]
        done = hi
    return Source(source.text, source.language, "".join([*pieces, text[done:]])) if done else source


def _capture(source: Source, match: SgNode, variable: str) -> Found | None:
    if not variable.startswith("$$$"):
        node = match.get_match(variable.lstrip("$"))
        return spelling.named(source, node) if node else None
    nodes = [
        n for n in match.get_multiple_matches(variable[3:]) if n.is_named() and not is_aside(n)
    ]
    if not nodes:
        end = extent(match)[1]
        return Found(end, end)
    name = ", ".join(spelling.code(source, node) for node in nodes)
    return Found(extent(nodes[0])[0], extent(nodes[-1])[1], name)
