"""The pages' own words in the site's language. What authors and programs wrote is left alone."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

#: Each file of phrases, and the language tags that it serves.
_CATALOGUES = {"zh.toml": re.compile(r"zh([-_](cn|sg|hans\b.*))?", re.IGNORECASE)}
# The keys of a view that lead to words, and the kinds whose text is not words.
_WORDED = {
    *("text", "title", "summary", "label", "mark", "aside", "header", "rows", "pairs", "blocks"),
    *("stretches", "kicker"),
}
_UNWORDED = {"code", "listing", "unbroken", "image"}
_CLAUSE = re.compile(r"(.+?)(?:([.,:;])(?: |\Z)|\Z)", re.DOTALL)


class Language:
    def __init__(self, phrases: Mapping[str, str]) -> None:
        """In an English phrase `{n}` is a number, `{}` is any text, and `(s)` may be left out."""
        self._phrases = phrases
        self._patterns = [
            (re.compile(_pattern(english)), translated)
            for english, translated in phrases.items()
            if "{" in english
        ]
        self.say = cache(self._say)

    def view(self, view: Any) -> Any:
        if not self._phrases:
            return view
        if isinstance(view, str):
            return self.say(view)
        if isinstance(view, list | tuple):
            return [self.view(each) for each in view]
        if not isinstance(view, dict) or "verbatim" in view or view.get("kind") in _UNWORDED:
            return view
        return view | {key: self.view(view[key]) for key in view.keys() & _WORDED}

    def _say(self, text: str) -> str:
        """As one phrase, or clause by clause; and as it is, rather than half translated."""
        core = text.strip()
        if whole := self._phrase(core):
            return text.replace(core, whole)
        clauses = [(self._phrase(words), stop) for words, stop in _CLAUSE.findall(core)]
        if not clauses or not all(words for words, _ in clauses):
            return text
        return text.replace(core, "".join(words + self._phrase(stop) for words, stop in clauses))

    def _phrase(self, english: str) -> str:
        if english in self._phrases:
            return self._phrases[english]
        for pattern, translated in self._patterns:
            if found := pattern.fullmatch(english):
                return translated.format(*map(self._word, found.groups()))
        return ""

    def _word(self, text: str) -> str:
        """A gap may hold a disposition."""
        return self._phrases.get(text, text)


@cache
def language(tag: str) -> Language:
    """One that has no phrases keeps to English."""
    name = next((name for name, tags in _CATALOGUES.items() if tags.fullmatch(tag)), None)
    text = files("digsite.reports").joinpath("phrases", name).read_text("utf-8") if name else ""
    return Language(tomllib.loads(text))


def _pattern(english: str) -> str:
    gaps = {"{n}": r"([\d,]+)", "{}": r"((?:(?![.;:] ).)+)", "(s)": "s?"}
    pieces = re.split(r"(\{n?\}|\(s\))", english)
    return "".join(gaps.get(piece) or re.escape(piece) for piece in pieces)
