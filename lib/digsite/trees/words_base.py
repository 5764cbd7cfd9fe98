"""What the syntax words need of a scope, and the two ways in which they go through one."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from digsite.config import limits
from digsite.errors import CouldNotLook, InputError, some
from digsite.trees.store import too_many
from digsite.trees.syntax import languages, reading, regions
from digsite.trees.syntax.sought import Sought
from digsite.trees.syntax.source import Extent, Found, Source

if TYPE_CHECKING:
    from digsite.trees.files import File
    from digsite.trees.ranges import Ranges
    from digsite.trees.results import Spans
    from digsite.trees.spans import Span


class WordsBase(ABC):
    __slots__ = ()

    @property
    @abstractmethod
    def label(self) -> str:
        """What to call this scope in a message."""

    @abstractmethod
    def _files(self, holding: str | None = None) -> list[File]:
        """Its files that have a line which matches, loaded."""

    @abstractmethod
    def _all_files(self) -> list[File]:
        """Its files, not loaded."""

    @abstractmethod
    def _ranges(self, file: File) -> Ranges | None:
        """The parts of one of its files that it has, or None for the whole file."""

    @abstractmethod
    def _spans(self) -> Iterable[Span]:
        """Its own members."""

    @abstractmethod
    def _result(self, spans: list[Span], question: str, skipped: Mapping[str, str]) -> Spans:
        """These spans, as the answer to a question about this scope."""

    def _inward(
        self,
        question: str,
        sought: Sought,
        find: Callable[[Source, File], Iterable[Found]],
        files: Iterable[File] | None = None,
        read: Callable[[File], Source | None] = reading.code_of,
    ) -> Spans:
        """Search the code in this scope, and refuse if an answer could have been missed."""
        spans: list[Span] = []
        for file in self._files(sought.line) if files is None else files:
            if languages.holds_no_code(file.path, file.text) or not sought.may_be_in(
                file.text, file.path
            ):
                continue
            if reading.suffix(file) not in languages.CODE:
                if self._first_inside(file, reading.uncommented(file, sought.mentions(file.text))):
                    raise reading.unknown_language(file)
            elif re.search(sought.shape, file.text) and (source := read(file)):
                spans += self._checked(file, source, sought, list(find(source, file)))
            if len(spans) > limits.MATCHES:
                raise too_many(question)
        return self._answer(spans, question)

    def _checked(
        self, file: File, source: Source, sought: Sought, answers: Sequence[Found]
    ) -> list[Span]:
        """The answers that lie in this scope, unless a syntax error there could hide another."""
        if hidden := self._first_inside(file, sought.hidden(source, answers)):
            raise reading.syntax_error(file, hidden[0])
        return self._in_scope(file, answers)

    def _in_scope(self, file: File, answers: Iterable[Found]) -> list[Span]:
        ranges = self._ranges(file)
        return [span_of(file, a) for a in answers if ranges is None or ranges.hold(a.lo, a.hi)]

    def _first_inside(self, file: File, places: Iterable[Extent]) -> Extent | None:
        ranges = self._ranges(file)
        return next((place for place in places if ranges is None or ranges.hold(*place)), None)

    def _each(self, question: str, find: Callable[[Span], Iterable[Found]]) -> Spans:
        """Ask something of each of this scope's own spans. The answers may lie outside it."""
        return self._answer((span_of(s.file, f) for s in self._spans() for f in find(s)), question)

    def _answer(self, spans: Iterable[Span], question: str) -> Spans:
        unique = {(span.key, span.name): span for span in spans}
        return self._result([unique[key] for key in sorted(unique)], question, {})

    def _only(self, spans: Spans, what: str, hint: Callable[[], str], fix: str) -> Span:
        """The one span that a lookup must find."""
        if not spans:
            raise CouldNotLook(f"There is no {what} in {self.label}.{hint() or ' Check the name.'}")
        if len(spans) > 1:
            places = some((f"{span.name} ({span.citation})" for span in spans), 5)
            raise CouldNotLook(f"The {what} is ambiguous in {self.label}: {places}. {fix}")
        return spans[0]


def span_of(file: File, found: Found) -> Span:
    captures = {name: span_of(file, each) for name, each in found.captures.items()}
    return file.span(found.lo, found.hi, found.name, captures)


def source_of(span: Span) -> Source:
    """The syntax of the file that a span is in, if it can be trusted around that span."""
    source = reading.code_of(span.file)
    if source is None:
        raise reading.unknown_language(span.file)
    lo, hi = span.focus
    if any(start <= lo and hi <= end for start, end in regions.damaged(source)):
        raise reading.syntax_error(span.file, lo)
    return source


def check_name(name: object, example: str) -> None:
    if not isinstance(name, str) or not name.strip() or "\n" in name:
        raise InputError(f"{name!r} is not a name. Give text on one line, such as {example!r}.")


def check_choice(given: str | None, choices: Sequence[str]) -> None:
    if given is not None and given not in choices:
        raise InputError(f"The kind {given!r} is unknown. Use one of: {', '.join(choices)}.")
