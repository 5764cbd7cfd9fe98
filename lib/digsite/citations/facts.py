"""Checking a stated size, name or version against the tree."""

import json
import re
import tomllib
from collections import Counter, defaultdict
from contextlib import suppress
from functools import lru_cache
from posixpath import basename, splitext
from typing import Any, NamedTuple

from digsite.citations.layout import UNDERSTOOD, Layout
from digsite.citations.mentions import Fact, Mention
from digsite.citations.targets import Target
from digsite.citations.verdicts import Finding
from digsite.errors import CouldNotLook, count

#: How far a number that is marked as rough may be from the truth.
ROUGHLY = 0.25
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml")
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__|spec|e2e)/|[._](?:test|spec|e2e)\.|/test_[^/]*$")
_NOT_CODE = {
    "",
    ".md",
    ".mdx",
    ".txt",
    ".rst",
    ".json",
    ".jsonl",
    ".yml",
    ".yaml",
    ".toml",
    ".lock",
}


_NOUNS = {"lines": "line count", "files": "file count", "name": "name", "version": "version"}
# The column is headed "Name", but does not hold packages' names.
_NO_NAME = Finding("ok", "it exists")


class Trial(NamedTuple):
    fact: Fact
    #: The ways of reading the statement that make it true, such as counting only code.
    readings: set[str]
    #: What the tree says, for each way of reading it.
    truth: dict[str, Any]
    #: Whether it is false however it is read.
    refuted: bool

    def correction(self, reading: str) -> str:
        kind, value, truth = self.fact.kind, self.fact.value, self.truth.get(reading, 0)
        if kind in ("name", "version"):
            return f"its {kind} is {truth}, not {value}"
        return f"it has {count(truth, kind[:-1])}, not {value}"


def try_out(fact: Fact, target: Target) -> Trial:
    layout, path = target.layout, target.path
    assert layout and path is not None
    if fact.kind in ("name", "version"):
        value = _manifest(layout, path).get(fact.kind)
        if not isinstance(value, str):
            raise CouldNotLook(f"there is no manifest with a {fact.kind} there")
        right = fact.value.removeprefix("v" * (fact.kind == "version")) == value
        # A column of names may hold short ones, and only its other rows can say so.
        plain = fact.kind == "version" or fact.value.startswith("@")
        return Trial(fact, {""} if right else set(), {"": value}, plain and not right)
    stated = int(fact.value.replace(",", ""))
    if path in layout.files and fact.kind == "lines":
        code = layout.code(path)
        # `wc -l` counts line feeds, and splitting at them gives one more.
        truth = {"": code.count, "wc": code.text.count("\n"), "split": code.text.count("\n") + 1}
        certain = not fact.column or not re.search(
            r"(?i)sloc|\w+ (?:lines|loc)|.行[数數]", fact.column[1]
        )
    else:
        truth = _totals(fact, layout, target.members or layout.under(path) or [path], path)
        only = len(set(truth.values()) - {0}) == 1 and not _is_qualified(fact)
        certain = only or stated > truth[""] * (1 + ROUGHLY * fact.rough)
    slack = ROUGHLY if fact.rough else 0
    readings = {name for name, value in truth.items() if abs(stated - value) <= slack * value}
    return Trial(fact, readings, truth, certain and not readings)


def outdated(fact: Fact, before: Target, after: Target) -> str:
    """What is now wrong with a statement that was true, if anything is."""
    was, now = try_out(fact, before).readings, try_out(fact, after)
    return now.correction(min(was)) if was and not was & now.readings else ""


def _is_qualified(fact: Fact) -> bool:
    plain = (
        r"(?i)(?:total )?(?:lines|files|line count|file count|loc)|总?(?:行|文件|檔案)[数數]?量?"
    )
    return bool(fact.column and not re.fullmatch(plain, fact.column[1]))


def _totals(fact: Fact, layout: Layout, paths: list[str], folder: str) -> dict[str, int]:
    """A folder's size under each usual way of saying what counts."""
    sizes = dict.fromkeys(paths, 1)
    if fact.kind == "lines":
        layout.tree.load(paths)
        sizes = {path: layout.tree.file(path).line_count for path in paths}
    totals = {"": 0, "tests": 0, "tests code": 0}
    for path, size in sizes.items():
        for reading in _counted_in(path[len(folder) :]):
            totals[reading] = totals.get(reading, 0) + size
    return totals


@lru_cache(4096)
def _counted_in(inner: str) -> set[str]:
    """The readings under which a file counts, given its path within the folder."""
    suffix = splitext(inner)[1]
    places = ["", "tests" if _TEST.search(inner) else "not tests"]
    places += ["src"] * any(f"/{name}/" in inner for name in UNDERSTOOD)
    places += ["top"] * (inner.count("/") == 1)
    kinds = ["", *(["code", suffix, suffix[:3]] if suffix not in _NOT_CODE else [])]
    return {f"{place} {kind}".strip() for place in places for kind in kinds}


def _manifest(layout: Layout, path: str) -> dict[str, Any]:
    paths = [path] if basename(path) in _MANIFESTS else [f"{path}/{name}" for name in _MANIFESTS]
    for each in filter(layout.files.__contains__, (each.lstrip("/") for each in paths)):
        with suppress(ValueError):
            text = layout.code(each).text.removeprefix("\ufeff")
            data = json.loads(text) if each.endswith(".json") else tomllib.loads(text)
            if isinstance(data, dict) and not each.endswith(".json"):
                data = (
                    data.get("project") or data.get("package") or data.get("tool", {}).get("poetry")
                )
            if isinstance(data, dict):
                return data
    return {}


def judge(stated: list[tuple[Mention, Target]]) -> dict[Mention, list[Finding]]:
    """The findings on one document's facts. A column means what makes most of its rows true."""
    findings: dict[Mention, list[Finding]] = {mention: [] for mention, _ in stated}
    trials: list[tuple[Mention, Trial]] = []
    for mention, target in stated:
        for fact in mention.facts:
            try:
                trials.append((mention, try_out(fact, target)))
            except CouldNotLook as error:
                unread = _NO_NAME if fact.kind == "name" else Finding("unchecked", str(error))
                findings[mention].append(unread)
    rows = Counter(trial.fact.column for _, trial in trials)
    votes: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for _, trial in trials:
        if trial.fact.column:
            votes[trial.fact.column].update(sorted(trial.readings))
    for mention, trial in trials:
        fact = trial.fact
        # "Source files" can be meant in so many ways that nearly every other row must agree.
        needed = (0.9 if _is_qualified(fact) else 0.5) * (rows[fact.column] - 1)
        agreed = next((name for name, n in votes[fact.column].most_common(1) if n >= needed), None)
        findings[mention].append(_finding(trial, agreed))
    return findings


def _finding(trial: Trial, reading: str | None) -> Finding:
    if trial.readings:
        return Finding("ok", f"the {_NOUNS[trial.fact.kind]} is right")
    if trial.refuted or reading is not None:
        return Finding("broken", trial.correction(reading or ""))
    if trial.fact.kind == "name":
        return _NO_NAME
    return Finding("unchecked", f"{trial.correction('')}, but the number may be of only some")
