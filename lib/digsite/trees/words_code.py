"""Words that search the code in a scope."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from digsite.errors import InputError, suggest
from digsite.trees.patterns import literal
from digsite.trees.syntax import (
    imports,
    languages,
    literals,
    patterns,
    reading,
    regions,
    sought,
    symbols,
    uses,
)
from digsite.trees.syntax.rules import Place
from digsite.trees.syntax.sought import Sought
from digsite.trees.syntax.source import Found, Source, parse
from digsite.trees.words_base import WordsBase, check_choice, check_name

if TYPE_CHECKING:
    from digsite.trees.files import File
    from digsite.trees.results import Spans
    from digsite.trees.spans import Span

_PATH = re.compile(r"(?:[\w$#*!?./@-]|::|\(\)|\[\])+")
_ASSIGNS = r"\s*(?:[-+*/%&|^]|<<|>>)?=(?![=>])"
# How many files are parsed to suggest a symbol that may have been meant.
_FILES_FOR_HINTS = 40


class CodeWords(WordsBase):
    __slots__ = ()

    def imports(self, *modules: str, types: bool = False) -> Spans:
        """The run-time imports of these modules, or of any. `types` adds the type-only ones."""
        for module in modules:
            check_name(module, "child_process")
        wanted = imports.sought(modules)
        files = dict.fromkeys(self._files(wanted.line))
        for module in modules:
            if relative := imports.relative(module):
                near = (f for f in self._files(relative) if imports.is_near(f.path, module))
                files |= dict.fromkeys(near)

        def read(file: File) -> Source | None:
            return imports.enough(file.oid, file.path, file.text, modules)

        def find(source: Source, file: File) -> Iterator[Found]:
            place = Place(file.path, file.tree.whole.__contains__)
            return imports.imports(source, place, modules, types)

        question = f"imports of {_either(modules)}" if modules else "imports"
        return self._inward(question, wanted, find, files, read)

    def calls(self, *names: str, resolve: bool = False) -> Spans:
        """The calls of these dotted names, or all calls. `*.name` is a method of anything.

        With `resolve`, an imported name also counts under the name that its module gives it.
        """
        _check_paths(names, "ctx.commands.register")
        last = [re.split(r"\.|::", name)[-1] for name in names]
        wanted = sought.names(last) if resolve else sought.callees(names)
        question = f"calls of {_either(names)}" if names else "calls"
        return self._inward(question, wanted, lambda s, _: uses.calls(s, names, resolve=resolve))

    def references(self, name: str) -> Spans:
        """Each use in code of a name, or of a path that ends with it. Not its definition."""
        _check_paths([name], "process.env")
        return self._inward(
            f"references to {name}", sought.names([name]), lambda s, _: uses.references(s, name)
        )

    def writes(self, name: str, *, deep: bool = False) -> Spans:
        """Each assignment to a variable or field. `deep` adds `name[k] = v` and `name.push(v)`."""
        _check_paths([name], "this.state")
        wanted = sought.names([name])

        def find(source: Source, file: File) -> Iterator[Found]:
            in_macros = sought.in_tokens(source, rf"(?<=\.)(?:{wanted.mention}){_ASSIGNS}")
            if hidden := self._first_inside(file, in_macros):
                raise reading.syntax_error(file, hidden[0])
            return uses.writes(source, name, deep=deep)

        return self._inward(f"writes to {name}", wanted, find)

    def literals(self, *values: str | float | bool | None) -> Spans:
        """The strings, numbers and constants in code and in types; or those with these values."""
        if not all(isinstance(value, str | int | float | None) for value in values):
            raise InputError("literals() takes strings, numbers, booleans and None, one by one.")
        plain = [v for v in values if isinstance(v, str) and re.fullmatch(r"[\w ./:@-]+", v)]
        line = "|".join(map(literal, plain)) if values and len(plain) == len(values) else None
        question = f"the literal {' or '.join(map(repr, values))}" if values else "literals"
        wanted = Sought(line, line or r"\w+", quoted=True)
        return self._inward(question, wanted, lambda s, _: literals.literals(s, values))

    def comments(self) -> Spans:
        """The comments, each named by its words."""
        spans: list[Span] = []
        for file in self._files():
            openers = (found.span() for found in re.finditer(r"//|/\*|#", file.text))
            ranges = self._ranges(file)
            places = [place for place in openers if ranges is None or ranges.hold(*place)]
            if kinds := reading.regions_of(file, places):
                spans += self._in_scope(file, regions.comments(file.text, kinds))
        return self._answer(spans, "comments")

    def symbols(self, name: str | None = None, *, kind: str | None = None) -> Spans:
        """The definitions whose qualified name ends with `name`; or all but local variables."""
        return self._symbols(name, kind, lambda file: True)

    def symbol(self, name: str, *, kind: str | None = None) -> Span:
        """The one definition of this name, such as `Fiber._unload`."""
        check_name(name, "Fiber._unload")
        # A definition that is there is not put in doubt by a mention in another language.
        found = self._symbols(name, kind, lambda file: reading.suffix(file) in languages.CODE)
        found = found or self.symbols(name, kind=kind)
        if len(found) > 1:
            best = min(_distance(span, name) for span in found)
            found = found.where(lambda span: _distance(span, name) == best)
        fix = "Qualify the name, give its kind=, or select() one file."
        return self._only(found, f"{kind or 'symbol'} {name}", lambda: self._nearest(name), fix)

    def _symbols(self, name: str | None, kind: str | None, among: Callable[[File], bool]) -> Spans:
        if name is not None:
            check_name(name, "Fiber._unload")
            name = re.sub(r"\(\*?(\w+)\)\.", r"\1.", name)  # Go's `(*Type).Method`
        check_choice(kind, symbols.KINDS)

        def find(source: Source, file: File) -> Iterator[Found]:
            for symbol in symbols.called(source, name, kind, file.path):
                if self._first_inside(file, [(symbol.lo, symbol.hi)]):
                    for lo, hi in regions.unbalanced(source):
                        if symbol.lo <= hi and lo <= symbol.hi:
                            raise reading.syntax_error(file, max(lo, symbol.lo))
                    yield symbol.found

        wanted = sought.names([name] if name else [], together=False)
        question = " named ".join(filter(None, [f"{kind or 'symbol'} definitions", name]))
        return self._inward(question, wanted, find, filter(among, self._files(wanted.line)))

    def _nearest(self, name: str) -> str:
        """Suggest symbols from the files that hold most of the name."""
        steps = re.findall(r"\w+", name)
        pieces = {p for step in steps for p in (step, step[:5], step[-5:]) if len(p) > 2}
        files = [
            f
            for f in self._files("|".join(sorted(pieces)) or None)
            if reading.suffix(f) in languages.CODE
        ]
        files.sort(key=lambda file: -sum(len(piece) for piece in pieces if piece in file.text))
        known = [
            ".".join(symbol.qualified.split(".")[-len(steps) :])
            for file in files[:_FILES_FOR_HINTS]
            if (source := reading.code_of(file))
            for symbol in symbols.called(source, None)
            if self._first_inside(file, [(symbol.lo, symbol.hi)])
        ]
        return " There is one of another kind." if name in known else suggest(name, known)

    def match(self, pattern: str) -> Spans:
        """The code that fits an ast-grep pattern. `$NAME` is one node, and `$$$NAME` any number."""
        if not isinstance(pattern, str) or not pattern.strip():
            raise InputError("The pattern is empty. Give one such as 'ctx.on($EVENT, $$$)'.")
        wanted = sought.every(patterns.names(pattern))
        spans: list[Span] = []
        read_as_code = False
        for file in self._files(wanted.line):
            if not wanted.may_be_in(file.text):
                continue
            language = languages.grammar_of(file.path, file.text)
            no_code = languages.holds_no_code(file.path, file.text)
            if language and patterns.rules(pattern, language):
                source = parse(file.oid, file.text, language)
                answers = list(patterns.matches(source, pattern))
                if no_code:
                    spans += self._in_scope(file, answers)
                else:
                    spans += self._checked(file, source, wanted, answers)
                    read_as_code = read_as_code or reading.suffix(file) in languages.CODE
            elif not (language or no_code) and self._first_inside(file, wanted.mentions(file.text)):
                raise reading.unknown_language(file)
        if not read_as_code:
            patterns.check(pattern, [file.path for file in self._all_files()])
        return self._answer(spans, f"`{pattern}`")

    def captured(self, name: str) -> Spans:
        """What `$NAME` or `$$$NAME` stood for in each result of `match`."""
        name = name.lstrip("$")
        for span in self._spans():
            if name not in span.captures:
                has = ", ".join(span.captures) or "none, since only match() makes them"
                raise InputError(f"{self.label} has no capture {name}. It has: {has}.")
        return self._answer((span.captures[name] for span in self._spans()), f"${name}")


def _distance(span: Span, name: str) -> tuple[bool, bool, bool]:
    """A definition outside any function comes first, and then one whose whole name is given."""
    source = reading.code_of(span.file)
    symbol = source and symbols.at(source, *span.offsets)
    name = name.replace("::", ".")
    return bool(symbol and symbol.local), span.name != name, not span.name.endswith(name)


def _check_paths(names: tuple[str, ...] | list[str], example: str) -> None:
    for name in names:
        check_name(name, example)
        if not _PATH.fullmatch(name) or name.startswith(".") or name.endswith((".", "()")):
            raise InputError(
                f"{name!r} is not a dotted name. Write it like {example!r}, or '*.name' for a "
                "member of anything; match() takes code."
            )


def _either(names: tuple[str, ...]) -> str:
    return " or ".join(names)
