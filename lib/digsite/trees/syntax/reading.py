"""From a file to its syntax, and refusing where an answer could be hidden."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from digsite.errors import CouldNotLook
from digsite.trees.ranges import Ranges
from digsite.trees.syntax import data, languages, regions
from digsite.trees.syntax.source import Extent, Source, is_aside, parse

if TYPE_CHECKING:
    from digsite.trees.files import File


def suffix(file: File) -> str:
    return languages.suffix(file.path, file.text)


def code_of(file: File) -> Source | None:
    """The file's syntax, if its language has a table of rules."""
    language = languages.CODE.get(suffix(file))
    return parse(file.oid, file.text, language) if language else None


def documents_of(file: File) -> list[data.Entry] | None:
    """The file's values, if it is JSON, YAML or TOML."""
    if suffix(file) not in data.READERS:
        return None
    try:
        return data.documents(file.oid, file.text, suffix(file))
    except data.Malformed as cause:
        raise CouldNotLook(f"Cannot read {file.path}: {cause}. {_fix(file.path)}") from None


def regions_of(file: File, places: Sequence[Extent]) -> regions.Regions | None:
    """Which of a file's text is code, if that can be told at these places. Prose has none."""
    ending = suffix(file)
    if language := languages.CODE.get(ending) or languages.DATA.get(ending):
        source = parse(file.oid, file.text, language)
        doubtful = Ranges(regions.mislexed(source) if ending in languages.CODE else [])
        if place := next((place for place in places if doubtful.hold(*place)), None):
            raise syntax_error(file, place[0])
        return regions.regions(source)
    if ending in languages.SETTINGS:
        return regions.of_settings(file.text)
    if languages.holds_no_code(file.path, file.text):
        return None
    raise unknown_language(file)


def keep(file: File, marks: Sequence[Extent], only: str) -> list[Extent]:
    """The marks that lie in code, in comments or in strings."""
    kinds = regions_of(file, marks)
    return [mark for mark in marks if kinds and kinds.holds(file.text, mark, only)]


def uncommented(file: File, places: Iterable[Extent]) -> Iterator[Extent]:
    """In a language without a table, the places that its grammar does not show to be comments."""
    language = languages.grammar_of(file.path, file.text)
    for place in places:
        if not (
            language and any(map(is_aside, parse(file.oid, file.text, language).descent(*place)))
        ):
            yield place


def unknown_language(file: File) -> CouldNotLook:
    ending = file.path.rpartition(".")[2]
    glob = f"**/*.{ending}" if suffix(file) == ending.lower() else file.path
    known = ", ".join(dict.fromkeys(each.name for each in languages.CODE.values()))
    return CouldNotLook(
        f"Cannot parse {file.path}, which may hold a match: it is none of {known}. "
        f"Use plain grep() on it, or leave it out with select(exclude={glob!r})."
    )


def syntax_error(file: File, offset: int) -> CouldNotLook:
    return CouldNotLook(
        f"Cannot parse {file.path} around line {file.line_at(offset)}, where a match could be "
        f"hidden. {_fix(file.path)}"
    )


def _fix(path: str) -> str:
    return f"Use plain grep() on it, or leave it out with select(exclude={path!r})."
