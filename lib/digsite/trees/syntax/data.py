"""JSON, YAML and TOML as entries that know both their value and their place in the text."""

from __future__ import annotations

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from threading import Lock
from typing import Any

from ast_grep_py import SgNode
from cachetools import LRUCache, cached

from digsite.trees.syntax import regions
from digsite.trees.syntax.languages import JSON
from digsite.trees.syntax.source import CACHED_CHARACTERS, Extent, Source, extent, parts


class Malformed(ValueError):
    """The text is not valid in its format."""


@dataclass(eq=False)
class Entry:
    """A key with its value, an item of a list, or a whole document."""

    key: str
    lo: int
    hi: int
    value: Any
    entries: list[Entry] = field(default_factory=list)

    @cached_property
    def by_extent(self) -> dict[Extent, list[tuple[str, Entry]]]:
        """All that is within it, by where it is written."""
        index = defaultdict(list)
        for path, entry in find(self, ["**"]):
            index[entry.lo, entry.hi].append((path, entry))
        return index


def documents(oid: str, text: str, suffix: str) -> list[Entry]:
    return _read(oid, text, suffix)[1]


@cached(
    LRUCache(CACHED_CHARACTERS, getsizeof=lambda read: read[0] + 200),
    key=lambda oid, text, suffix: (oid, suffix),
    lock=Lock(),
)
def _read(oid: str, text: str, suffix: str) -> tuple[int, list[Entry]]:
    try:
        return len(text), READERS[suffix](text)
    except RecursionError:
        raise Malformed("it is nested too deeply") from None


def find(root: Entry, keys: list[str], path: str = "") -> Iterator[tuple[str, Entry]]:
    """The entries at a key path, each with its own. `*` is any key, and `**` any depth."""
    pending = [(root, path, 0)]
    seen = set()  # an alias in YAML can make one entry reachable in countless ways
    while pending:
        entry, path, done = pending.pop()
        if (entry, done) in seen:
            continue
        seen.add((entry, done))
        if done == len(keys):
            if entry is not root:
                yield path, entry
            continue
        for inner in reversed(entry.entries):
            inside = f"{path}.{inner.key}" if path else inner.key
            # A key may itself hold dots, and so take up several steps of the path.
            steps = inner.key.count(".") + 1
            if keys[done] == "**":
                pending.append((inner, inside, done))
            elif steps > 1 and keys[done : done + steps] == inner.key.split("."):
                pending.append((inner, inside, done + steps))
            elif fnmatchcase(inner.key, keys[done].replace("[", "[[]")):
                pending.append((inner, inside, done + 1))
        if keys[done] == "**":
            pending.append((entry, path, done + 1))


def at(roots: list[Entry], lo: int, hi: int, name: str) -> tuple[str, Entry] | None:
    """The entry that a span is. Its name tells a list's item from that item's only key."""
    there = [each for root in roots for each in root.by_extent.get((lo, hi), [])]
    named = (each for each in there if name in (each[0], each[1].key))
    return next(named, there[0] if there else None)


def _json(text: str) -> list[Entry]:
    source = Source(text, JSON)
    if errors := regions.errors(source.root):
        raise Malformed(f"there is a syntax error at line {errors[0].range().start.line + 1}")

    def entry(key: str, whole: SgNode, node: SgNode) -> Entry:
        if node.kind() == "array":
            items = [entry(str(number), each, each) for number, each in enumerate(parts(node))]
            return Entry(key, *extent(whole), [each.value for each in items], items)
        if node.kind() == "object":
            pairs = [entry(scalar(parts(p)[0]), p, parts(p)[1]) for p in parts(node)]
            last = {each.key: each for each in pairs}
            return Entry(
                key, *extent(whole), {k: e.value for k, e in last.items()}, [*last.values()]
            )
        return Entry(key, *extent(whole), scalar(node))

    def scalar(node: SgNode) -> Any:
        try:
            return json.loads(source.of(node), strict=False)
        except ValueError:
            raise Malformed(f"line {node.range().start.line + 1} has an invalid value") from None

    return [entry("", node, node) for node in parts(source.root)]


def _yaml(text: str) -> list[Entry]:
    import yaml

    made: dict[int, Entry] = {}

    def entry(key: str, node: yaml.Node, key_node: yaml.Node | None = None) -> Entry:
        lo = (key_node or node).start_mark.index
        if earlier := made.get(id(node)):
            alias = key_node and re.compile(r"\*[^\s,\]}]+").search(text, key_node.end_mark.index)
            return Entry(
                key, lo, alias.end() if alias else earlier.hi, earlier.value, earlier.entries
            )
        hi = lo + len(text[lo : node.end_mark.index].rstrip())
        if isinstance(node, yaml.ScalarNode):
            made[id(node)] = Entry(key, lo, hi, _yaml_scalar(node.value, node.tag, node.style))
            return made[id(node)]
        assert isinstance(node, yaml.CollectionNode)
        is_list = isinstance(node, yaml.SequenceNode)
        this = made[id(node)] = Entry(key, lo, hi, [] if is_list else {})
        if is_list:
            own = [entry(str(number), each) for number, each in enumerate(node.value)]
            this.entries += own
            this.value += [each.value for each in own]
        else:
            own = [entry(str(k.value), value, k) for k, value in node.value]
            this.entries += _merged(own)
            this.value |= {each.key: each.value for each in this.entries}
        if not node.flow_style:  # its end mark is that of whatever comes next
            this.hi = max(lo, *(each.hi for each in own))
        return this

    class Untyped(yaml.SafeLoader):
        yaml_implicit_resolvers = {}  # noqa: RUF012

        def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
            return "?"

    try:
        roots = list(yaml.compose_all(text, Untyped))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise Malformed(
            f"there is a syntax error{f' at line {mark.line + 1}' if mark else ''}"
        ) from None
    return [entry("", root) for root in roots]


def _merged(entries: list[Entry]) -> list[Entry]:
    """A mapping's entries, with those that `<<` brings in."""
    merges = [each for each in entries if each.key == "<<"]
    bases = [base for m in merges for base in (m.entries if isinstance(m.value, list) else [m])]
    ordered = [each for base in reversed(bases) for each in base.entries] + entries
    return list({each.key: each for each in ordered if each.key != "<<"}.values())


def _yaml_scalar(text: str, tag: str, style: str | None) -> Any:
    """By YAML 1.2. PyYAML follows 1.1, where `on`, `no`, `22:22` and dates are not strings."""
    if style or tag != "?":
        return text
    if re.fullmatch(r"|~|null|Null|NULL", text):
        return None
    if re.fullmatch(r"true|True|TRUE|false|False|FALSE", text):
        return text.lower() == "true"
    if re.fullmatch(r"[-+]?[0-9]{1,999}|0o[0-7]+|0x[0-9a-fA-F]+", text):
        return int(text, 0 if text[:2] in ("0o", "0x") else 10)
    if re.fullmatch(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", text):
        return float(text)
    return text


_TOML_KEY = re.compile(r"""\[*((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'=\]])+)""")


def _toml(text: str) -> list[Entry]:
    """tomllib gives the values, and the statements that they come from give their places."""
    try:
        root = _unplaced("", tomllib.loads(text.removeprefix("\ufeff")))
    except tomllib.TOMLDecodeError as error:
        raise Malformed(str(error)) from None
    table = [root]
    for lo, hi in _statements(text):
        header = text[lo] == "["
        trail = [root] if header else list(table)
        keys = tomllib.loads(f"{next(_TOML_KEY.finditer(text, lo))[1]} = 0")
        while keys:
            [(key, keys)] = keys.items()
            trail.append(next(each for each in trail[-1].entries if each.key == key))
            if header and isinstance(trail[-1].value, list):
                placed = sum(bool(each.hi) for each in trail[-1].entries)
                trail.append(trail[-1].entries[placed - 1 if keys else placed])
        for each in trail:
            each.lo, each.hi = each.lo if each.hi else lo, hi
        if header:
            table = trail
        else:
            _place_inline(trail[-1], text, text.index("=", lo))
    return [root]


def _unplaced(key: str, value: Any) -> Entry:
    inner = dict(enumerate(value)) if isinstance(value, list) else value
    pairs = inner.items() if isinstance(inner, dict) else ()
    return Entry(key, 0, 0, value, [_unplaced(str(k), v) for k, v in pairs])


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """Each header, and each key with its value, however many lines that takes."""
    lo = hi = depth = 0
    for token in re.finditer(rf"{regions.SETTINGS}|[^\s\ufeff]|\n|\Z", text):
        if token[0] in ("\n", "") and not depth:
            if hi:
                yield lo, hi
            hi = 0
        elif token[0].strip() and not token["comments"]:
            depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
            lo, hi = lo if hi else token.start(), token.end()


def _place_inline(entry: Entry, text: str, start: int) -> None:
    """Give each part of an inline value its own text, or failing that the whole statement."""
    for inner in entry.entries:
        inner.lo, inner.hi = entry.lo, entry.hi
        if isinstance(inner.value, str):
            with suppress(ValueError):
                found = text.index(inner.value, start, entry.hi)
                inner.lo, inner.hi = found - 1, (start := found + len(inner.value)) + 1
        _place_inline(inner, text, start)


READERS = {
    **dict.fromkeys(["json", "jsonc", "jsonl", "webmanifest"], _json),
    **dict.fromkeys(["yaml", "yml"], _yaml),
    "toml": _toml,
}
