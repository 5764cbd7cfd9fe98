"""Where a name is called, mentioned or written."""

import re
from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode

from digsite.trees.syntax import literals, sought, spelling, symbols
from digsite.trees.syntax.imports import imports_of
from digsite.trees.syntax.source import Found, Source, child, climb, extent, has_token

# In brackets, what looks like a type rather than an index.
_TYPE_ARGUMENT = re.compile(r"\[\*?(?:[\w.]*\b[A-Z]\w*|u?int\d*|str(?:ing)?|any)\]$")


def _calls(source: Source, mention: str = "") -> list[Found]:
    """The calls, or at least those whose callee matches a regex."""
    language, mentioned = source.language, re.compile(mention).search
    found = [Found(call.lo, call.hi, call.name) for call in language.token_calls(source)]
    for node in source.all(language.calls):
        written = child(node, language.calls[node.kind()][0])
        if written and mentioned(source.of(written)) and (target := callee(source, node)):
            lo = extent(node if target == written else target)[0]
            found.append(Found(lo, extent(node)[1], called(source, target)))
    return found


def callee(source: Source, call: SgNode) -> SgNode | None:
    target = child(call, source.language.calls[call.kind()][0])
    # The grammars read `await f<T>()` as `(await f)<T>()`, and `*a.f()` as `(*a.f)()`.
    while target and target.kind() in source.language.prefixes:
        target = child(target, -1)
    return target


def called(source: Source, target: SgNode) -> str:
    """The name of a callee."""
    name = spelling.dotted(source, target)
    generic = source.language.generics_in_brackets and _TYPE_ARGUMENT.search(target.text())
    return name.removesuffix("[]") if generic else name


def calls(source: Source, names: Sequence[str], *, resolve: bool = False) -> Iterator[Found]:
    likes = [spelling.is_like(name) for name in names]
    for call in _calls(source, "" if resolve or not names else sought.names(names).mention):
        spellings = [call.name, *(_origins(source, call.name) if resolve else ())]
        if not likes or any(like.search(each) for like in likes for each in spellings):
            yield call


def _origins(source: Source, name: str) -> Iterator[str]:
    """What a name is called in the module that it was imported from."""
    first = re.split(r"\W", name, maxsplit=1)[0] or name
    rest = name.removeprefix(first)
    for found in imports_of(source):
        for binding in found.bindings:
            if binding.local == first:
                member = "" if binding.member == "default" else binding.member
                yield ".".join(filter(None, [found.module, member])) + rest
                package = re.split(r"/|::", re.sub(r"[/.]v\d+$", "", found.module))[-1]
                yield (member or package) + rest
            elif binding.local == "*":
                yield f"{found.module}.{name}"


def references(source: Source, name: str) -> Iterator[Found]:
    """Each mention in code of a path that ends with `name`, other than its definition."""
    language = source.language
    like = spelling.is_like(name, anchored=False)
    last = spelling.is_like(re.split(r"\.|::", name)[-1])
    defined = {written for symbol in symbols.symbols(source) for written in symbol.names}
    for node in source.all(language.names | frozenset(language.subscripts)):
        if node.kind() in language.subscripts:
            index = child(node, language.subscripts[node.kind()][1])
            if not (index and literals.string(source, index)):
                continue
        elif (
            not last.search(source.of(node))
            or extent(node) in defined
            or _is_parameter(source, node)
        ):
            continue
        if like.search((found := _path_to(source, node)).name):
            yield found


def _is_parameter(source: Source, name: SgNode) -> bool:
    """Whether this is where a function declares the name."""
    for ancestor, inner in climb(name):
        kind = ancestor.kind()
        if kind.endswith(("parameters", "parameter_list")):
            return name.kind() == "identifier"
        if child(ancestor, source.language.keys.get(kind, "parameter")) != inner:
            break
        if kind in source.language.role("function"):
            return True
    return False


def _path_to(source: Source, name: SgNode) -> Found:
    """The whole `a.b`, given its `b`."""
    parent = name.parent() or name
    if parent.kind() in source.language.tokens:
        first = name
        while (dot := first.prev()) and dot.text() in (".", "::") and (base := dot.prev()):
            first = base
        lo, hi = extent(first)[0], extent(name)[1]
        return Found(lo, hi, "".join(source.text[lo:hi].split()))
    selector = source.language.selectors.get(parent.kind())
    whole = parent if selector and child(parent, selector[1]) == name else name
    return Found(*extent(whole), spelling.dotted(source, whole))


def writes(source: Source, name: str, *, deep: bool = False) -> Iterator[Found]:
    """Each assignment to a path that ends with `name`; if `deep`, each change within it too."""
    language = source.language
    like = spelling.is_like(name, anchored=False)

    def concerns(path: str) -> bool:
        ends = [step.start() for step in re.finditer(r"\.|\[\]", path)] if deep else []
        return any(like.search(path[:end]) for end in [len(path), *ends])

    for node in source.all(language.writes):
        paths = (spelling.dotted(source, target) for target in _written(source, node))
        if path := next(filter(concerns, paths), None):
            lo, hi = extent(node)
            body = node.field("body")
            yield Found(*source.trimmed(lo, extent(body)[0] if body else hi), path)
    for call in _calls(source) if deep else ():
        receiver, _, method = call.name.rpartition(".")
        if method in language.mutators and concerns(receiver):
            yield call


def _written(source: Source, node: SgNode) -> Iterator[SgNode]:
    language, kind = source.language, node.kind()
    if kind == "unary_expression" and not has_token(node, "delete"):
        return
    # A declaration without a value writes nothing.
    if kind in language.values and child(node, language.values[kind]) is None:
        return
    where = language.writes[kind]
    targets = node.field_children(where) if isinstance(where, str) else [child(node, where)]
    for target in filter(None, targets):
        yield from symbols.targets(source, target)
