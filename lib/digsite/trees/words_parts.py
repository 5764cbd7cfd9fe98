"""Words that go from each span to its parts, or out to what is around it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from digsite.errors import CouldNotLook, InputError, suggest
from digsite.trees.syntax import anatomy, data, following, reading, surroundings
from digsite.trees.syntax.languages import holds_no_code
from digsite.trees.syntax.literals import shown
from digsite.trees.syntax.source import Found, Source
from digsite.trees.words_base import WordsBase, check_choice, source_of, span_of

if TYPE_CHECKING:
    from digsite.trees.results import Spans
    from digsite.trees.spans import Span

Part = Callable[[Source, int, int], list[Found] | None]


class PartWords(WordsBase):
    __slots__ = ()

    def members(self, *names: str) -> Spans:
        """The members of a class, type, enum, object, list, import or file; or those so named."""

        def find(span: Span) -> Iterable[Found]:
            if (documents := reading.documents_of(span.file)) is not None:
                own = data.at(documents, *span.offsets, span.name)
                holders = [own[1]] if own else documents
                found = [Found(e.lo, e.hi, e.key) for each in holders for e in each.entries]
            elif span.is_file:
                found = anatomy.top_level(source_of(span))
            else:
                found = _parts(span, anatomy.members, "a class, type, object, list or import")
            return _chosen(found, names)

        return self._each(_titled("members", names), find)

    def member(self, name: str) -> Span:
        """The one member of this name."""
        return self._one_of(self.members, "member", name)

    def _one_of(self, parts: Callable[..., Spans], noun: str, which: int | str) -> Span:
        def hint() -> str:
            return suggest(str(which), parts().names)

        return self._only(parts(which), f"{noun} {which}", hint, f"Use {noun}s().")

    def parameters(self, *which: int | str) -> Spans:
        """The parameters of each function; or those at these places, or with these names."""
        return self._each(
            _titled("parameters", which),
            lambda span: _chosen(_parts(span, anatomy.parameters, "a function"), which),
        )

    def parameter(self, which: int | str) -> Span:
        """The one parameter at this place, or with this name."""
        return self._one_of(self.parameters, "parameter", which)

    def argument(self, which: int | str) -> Span:
        """The one argument at this place, or with this keyword."""
        return self._one_of(self.arguments, "argument", which)

    def arguments(self, *which: int | str) -> Spans:
        """The arguments of each call; or those at these places, or with these keywords."""
        return self._each(
            _titled("arguments", which),
            lambda span: _chosen(_parts(span, anatomy.arguments, "a call"), which),
        )

    def given(self, *first: object, **options: object) -> Spans:
        """Those of the calls whose first arguments have these names or values; `...` is any.

        An option is a keyword argument, or an entry of an object that is passed.
        """

        def fits(call: Span) -> bool:
            passed = [each.name for each in _parts(call, anatomy.arguments, "a call")]
            named = anatomy.options(source_of(call), *call.focus)
            return (
                len(passed) >= len(first)
                and all(shown(want) in ("…", has) for want, has in zip(first, passed, strict=False))
                and all(
                    key in named and shown(want) in ("…", named[key])
                    for key, want in options.items()
                )
            )

        asked = [*map(shown, first), *(f"{key}={shown(want)}" for key, want in options.items())]
        return self._answer(filter(fits, self._spans()), f"those given {', '.join(asked)}")

    def assigned(self) -> Spans:
        """The value that each declaration, assignment, entry, default or `return` gives."""
        return self._each("values", lambda s: anatomy.assigned(source_of(s), *s.focus))

    def origins(self) -> Spans:
        """Each span, or its value if it names a variable of its file that is set only once."""

        def origin(span: Span) -> Span:
            value = following.origin(source_of(span), Found(*span.focus, span.name))
            return span_of(span.file, value) if value else span

        return self._answer(map(origin, self._spans()), "origins")

    def reach(self) -> Spans:
        """Each span, with the functions of its own file that it calls, however indirectly."""
        return self._each(
            "the reach", lambda s: following.reach(source_of(s), Found(*s.offsets, s.name))
        )

    def bases(self) -> Spans:
        """What each class or interface extends or implements."""
        return self._each("bases", lambda s: _parts(s, anatomy.bases, "a class or interface"))

    def decorators(self) -> Spans:
        """The decorators or attributes of each definition, named by their paths."""
        return self._each("decorators", lambda s: _parts(s, anatomy.decorators, "a definition"))

    def returns(self) -> Spans:
        """The `return` statements, named by what they return. Not those of nested functions."""
        return self._each("returns", lambda s: anatomy.exits(source_of(s), *s.offsets, "return"))

    def throws(self) -> Spans:
        """The `throw` or `raise` statements. Not those of nested functions."""
        return self._each("throws", lambda s: anatomy.exits(source_of(s), *s.offsets, "throw"))

    def doc(self) -> Spans:
        """The docstring of each span, or the comment directly above it, named by its words."""
        return self._each("documentation", lambda s: anatomy.doc(source_of(s), *s.offsets))

    def enclosing(self, kind: str = "symbol") -> Spans:
        """The nearest symbol, condition, `catch` or the like around each span that has one."""
        check_choice(kind, surroundings.KINDS)

        def find(source: Source, lo: int, hi: int) -> Iterable[Found]:
            return filter(None, [surroundings.enclosing(source, lo, hi, kind)])

        return self._each(f"the enclosing {kind}", _in_code(find))

    def guards(self) -> Spans:
        """Every test that decides whether each span is reached, early exits included."""
        return self._each("guards", _in_code(surroundings.guards))

    def awaited(self) -> Spans:
        """Those of the spans that are awaited."""
        kept = (s for s in self._spans() if surroundings.is_awaited(source_of(s), *s.focus))
        return self._answer(kept, "what is awaited")


def _in_code(
    find: Callable[[Source, int, int], Iterable[Found]],
) -> Callable[[Span], Iterable[Found]]:
    """Ask at a span's focus. Prose and data have no code around them."""
    return lambda span: (
        () if holds_no_code(span.path, span.file.text) else find(source_of(span), *span.focus)
    )


def _parts(span: Span, part: Part, what: str) -> list[Found]:
    found = part(source_of(span), *span.focus)
    if found is None:
        raise CouldNotLook(f"{span.citation} is not {what}. Narrow the query to one that is.")
    return found


def _chosen(found: list[Found], which: tuple[int | str, ...]) -> list[Found]:
    return [
        each
        for place, each in enumerate(found)
        if not which or {place, place - len(found), each.name} & set(which)
    ]


def _titled(noun: str, which: tuple[int | str, ...]) -> str:
    for each in which:
        if not isinstance(each, int | str):
            raise InputError(f"Choose {noun} by a name in quotes, or by a place; not by {each!r}.")
    return f"{noun} {', '.join(map(str, which))}".rstrip()
