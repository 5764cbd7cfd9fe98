"""Words for what is not code: Markdown, settings and package manifests."""

from __future__ import annotations

import copy
import re
from collections.abc import Container, Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from digsite.errors import CouldNotLook, InputError, suggest
from digsite.trees.patterns import literal
from digsite.trees.syntax import anatomy, data, languages, literals, prose, reading
from digsite.trees.syntax.source import Found
from digsite.trees.words_base import WordsBase, check_name, source_of

if TYPE_CHECKING:
    from digsite.trees.files import File
    from digsite.trees.results import Spans
    from digsite.trees.spans import Span

_SCRIPTS = ("JavaScript", "TypeScript")
# For each kind of manifest: the code that it is for, and the key paths or regex of its name.
_MANIFESTS: dict[str, tuple[tuple[str, ...], list[str] | str]] = {
    "package.json": (_SCRIPTS, ["name"]),
    "pyproject.toml": (("Python",), ["project.name", "tool.poetry.name"]),
    "setup.cfg": (("Python",), r"^name\s*=\s*(\S+)"),
    "setup.py": (("Python",), r"""(?:^\s*|setup\()name\s*=\s*["']([\w.-]+)["']"""),
    "Cargo.toml": (("Rust",), ["package.name"]),
    "go.mod": (("Go",), r'^module\s+"?([^\s"]+)"?'),
}


class DocumentWords(WordsBase):
    __slots__ = ()

    def sections(self, heading: str | None = None) -> Spans:
        """The sections with this heading, or all. `*` is any text; case is ignored."""
        if heading is not None:
            check_name(heading, "Usage > Options")
        longest = max(re.findall(r"[^\W_]+", heading or ""), key=len, default="")
        holding = longest and f"(?i){longest}"
        spans: list[Span] = []
        for file in self._readable(holding, prose.HEADINGS, "Markdown or reStructuredText"):
            spans += self._in_scope(file, prose.sections(file.text, reading.suffix(file), heading))
        return self._answer(spans, f"sections {heading or ''}".rstrip())

    def section(self, heading: str) -> Span:
        """The one section with this heading, from the heading to its last subsection."""

        def hint() -> str:
            return suggest(heading, self.sections().names)

        fix = "Write 'Outer > Inner', or select() one file."
        return self._only(self.sections(heading), f"section {heading!r}", hint, fix)

    def phrase(self, words: str) -> Spans:
        """Where these words are written, in prose or comments, however the lines are wrapped."""
        check_name(" ".join(words.split()) if isinstance(words, str) else words, "is not retried")
        longest = max(re.findall(r"[^\W_]+", words), key=len, default="")
        # A run of CJK characters may itself be wrapped.
        files = self._files(
            f"(?i){longest if longest.isascii() else longest[0]}" if longest else None
        )
        spans = (s for f in files for s in self._in_scope(f, prose.phrases(f.text, words)))
        return self._answer(spans, f"the phrase {words!r}")

    def values(self, *path: str | int) -> Spans:
        """The entries of JSON, YAML or TOML at a key path. `*` is any key, and `**` any depth."""
        keys = _keys(path)
        longest = max(
            (k for key in keys for k in re.findall(r"[^\W\d]\w*", key)), key=len, default=""
        )
        files = self._readable(literal(longest), data.READERS, "JSON, YAML or TOML")
        spans = (span for file in files for span in self._entries(file, keys))
        return self._answer(spans, f"values at {'.'.join(keys)}")

    def value(self, *path: str | int) -> Span:
        """The one entry at a key path, such as `engines.node`. Its value is `.parsed`."""
        keys = _keys(path)

        def hint() -> str:
            return suggest(".".join(keys), self.values(*keys[:-1], "*").names)

        fix = "Use values(), or select() one file."
        return self._only(self.values(*path), f"value at {'.'.join(keys)}", hint, fix)

    def _entries(self, file: File, keys: list[str]) -> Iterator[Span]:
        """From an entry, a path leads on from there. Otherwise it starts at the document's top."""
        documents = reading.documents_of(file) or []
        own = [] if self._ranges(file) is None else [s for s in self._spans() if s.file == file]
        starts = [data.at(documents, *s.offsets, s.name) for s in own if not s.is_file]
        for path, entry in filter(None, starts):
            for name, inner in data.find(entry, keys, path):
                yield file.span(inner.lo, inner.hi, name)
        if not any(starts):
            found = (each for document in documents for each in data.find(document, keys))
            yield from self._in_scope(file, (Found(e.lo, e.hi, name) for name, e in found))

    def _readable(self, holding: str, suffixes: Container[str], what: str) -> list[File]:
        """The files of one format that may hold an answer. The scope must have that format."""
        files = [f for f in self._files(holding or None) if reading.suffix(f) in suffixes]
        if not files and not any(languages.suffix(f.path) in suffixes for f in self._all_files()):
            raise CouldNotLook(f"There is no {what} in {self.label}. Check the path.")
        return files

    @property
    def parsed(self) -> Any:
        """The Python value of an entry of data, or of constant code. Of several spans, a list."""
        spans = list(self._spans())
        values = [_parsed(span) for span in spans]
        return values[0] if spans and spans[0] is self else values

    def packages(self) -> Spans:
        """For each file, the line that names its package in the nearest manifest above it."""
        files = dict.fromkeys(span.file for span in self._spans())
        return self._answer(map(_package, files), "packages")

    def package(self) -> Span:
        """The one package that this is in."""
        return self._only(self.packages(), "package", str, "Use packages().")


def _keys(path: tuple[str | int, ...]) -> list[str]:
    """One string is split at its dots, and `a[0]` is `a.0`. Several are the keys themselves."""
    if not path or path == ("",):
        raise InputError("The key path is empty. Give one such as 'engines.node'.")
    if len(path) > 1:
        return list(map(str, path))
    return re.sub(r"\[(\d+|\*)\]", lambda m: "." * bool(m.start()) + m[1], str(path[0])).split(".")


def _parsed(span: Span) -> Any:
    documents = reading.documents_of(span.file)
    if documents is None:
        source = source_of(span)
        try:
            return literals.evaluate(source, anatomy.content(source, *span.focus))
        except (literals.NotConstant, RecursionError):
            raise CouldNotLook(
                f"{span.citation} is not made of literals alone. Ask for its members(), or for "
                "the name of what is assigned()."
            ) from None
    if span.is_file:
        whole = [document.value for document in documents]
        return copy.deepcopy(whole[0] if len(whole) == 1 else whole)
    if not (entry := data.at(documents, *span.offsets, span.name)):
        raise CouldNotLook(f"{span.citation} is not one entry. Find it with value().")
    return copy.deepcopy(entry[1].value)


def _package(file: File) -> Span:
    language = languages.CODE.get(languages.suffix(file.path))
    kinds = [k for k, (serves, _) in _MANIFESTS.items() if not language or language.name in serves]
    tree = file.tree.whole
    for folder in PurePosixPath(file.path).parents:
        for kind in kinds:
            path = str(folder / kind)
            if path in tree and (name := _name_in(tree.file(path).file, _MANIFESTS[kind][1])):
                return name
    # A wheel lists its files in RECORD, and has its name beside that.
    for record in tree.files("*.dist-info/RECORD"):
        if re.search(rf'(?m)^"?{re.escape(file.path)}"?,', record.text):
            metadata = tree.file(record.path.removesuffix("RECORD") + "METADATA")
            if name := _name_in(metadata.file, r"^Name: *(\S+)"):
                return name
    raise CouldNotLook(
        f"{file.path} is in no package: no {' or '.join(kinds)} above it gives a name. "
        "Leave it out with select(exclude=...)."
    )


def _name_in(manifest: File, where: list[str] | str) -> Span | None:
    if isinstance(where, str):
        line = re.search(where, manifest.text, re.MULTILINE)
        return manifest.span(*line.span(1), line[1]) if line else None
    for document in reading.documents_of(manifest) or []:
        for path in where:
            for _, entry in data.find(document, path.split(".")):
                return manifest.span(entry.lo, entry.hi, str(entry.value))
    return None
