"""What a span and a set of spans share: being searched, and being edited for a control."""

import re
import textwrap
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from digsite.config import limits
from digsite.errors import CouldNotLook, InputError
from digsite.trees.files import File
from digsite.trees.ranges import Ranges
from digsite.trees.scope import Found, Scope

if TYPE_CHECKING:
    from digsite.trees.results import Spans
    from digsite.trees.spans import Span
    from digsite.trees.tree import Tree

#: From where, to where, and the text to put there.
Edit = tuple[int, int, str]


class Stretches(Scope):
    __slots__ = ()

    def replaced(self, old: str, new: str | None = None) -> "Tree":
        """The tree with this text in place of each span; given two, `new` for `old` within it."""
        if new is None:
            return self.rewritten(lambda span: [(*span.offsets, old)])
        if not any(old in span.text for span in self._members()):
            raise CouldNotLook(f"{self.label} does not hold {old!r}, so nothing is replaced.")
        return self.rewritten(lambda span: [(*span.offsets, span.text.replace(old, new))])

    def removed(self) -> "Tree":
        """The tree without the spans' text."""
        return self.replaced("")

    def inserted(self, text: str) -> "Tree":
        """The tree with a new line before each span's first."""
        return self.rewritten(
            lambda span: [(at := span.line_offsets[0], at, f"{_indented(text, span)}\n")]
        )

    def appended(self, text: str) -> "Tree":
        """The tree with a new line after each span's last."""
        return self.rewritten(
            lambda span: [(at := span.line_offsets[1], at, f"\n{_indented(text, span)}")]
        )

    def rewritten(self, edits_of: "Callable[[Span], list[Edit]]") -> "Tree":
        """The tree with each span's edits made. One inside an earlier edit is dropped."""
        edits: dict[File, set[Edit]] = {}
        for span in self._members():
            edits.setdefault(span.file, set()).update(edits_of(span))
        if len({file.key[:2] for file in edits}) > 1:
            raise InputError("These spans come from several trees. Edit one tree at a time.")
        texts = {}
        for file, each in edits.items():
            parts, done = [], 0
            for lo, hi, text in sorted(each, key=lambda edit: (edit[0], -edit[1], edit[2])):
                if lo >= done:
                    parts += [file.text[done:lo], text]
                done = max(done, hi)
            texts[file.path] = "".join([*parts, file.text[done:]])
        return next(iter(edits)).tree.edited(texts)

    @property
    @abstractmethod
    def label(self) -> str:
        """What to call this scope in a message."""

    @property
    @abstractmethod
    def _extent(self) -> Mapping[File, Ranges]: ...

    def _members(self) -> "list[Span]":
        if members := list(self._spans()):
            return members
        raise CouldNotLook(f"Nothing matches {self.label}, so there is nothing to look in.")

    def _all_files(self) -> list[File]:
        return list(dict.fromkeys(span.file for span in self._members()))

    def _search(self, regex: str) -> Found:
        files = self._all_files()
        skipped = {file.path: file.skipped for file in files if file.blob and file.skipped}
        if len(skipped) == len(files):
            raise CouldNotLook(f"{self.label} has no text to search, only binary files or links.")
        hits: dict[File, Sequence[int]] = {}
        for snapshot in {file.tree.snapshot for file in files}:
            own = [file for file in files if file.tree.snapshot is snapshot]
            snapshot.reads.files.update(file.path for file in own)
            found = snapshot.store.search(regex, [file.oid for file in own], limits.MATCHES)
            hits |= {file: found[file.oid] for file in own if file.oid in found}
        return Found([(f, hits[f]) for f in files if f in hits and not f.skipped], skipped)

    def _ranges(self, file: File) -> Ranges:
        return self._extent.get(file) or Ranges([])

    def _result(self, spans: "list[Span]", question: str, skipped: Mapping[str, str]) -> "Spans":
        from digsite.trees.results import Spans

        return Spans(spans, f"{question} in {self.label}", skipped, searched=self._spans)


def _indented(text: str, span: "Span") -> str:
    """Text with no margin of its own takes the span's, without which Python would not parse."""
    margin = re.split(r"[^ \t]", span.lines, maxsplit=1)[0]
    return text if text.startswith((" ", "\t")) else textwrap.indent(text, margin)
