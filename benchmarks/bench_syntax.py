"""Syntax queries beside the ast-grep command, for names that have not been asked before."""

import json
import random
import re
from collections.abc import Callable, Iterator

from benchmarks.harness import Bench, Row, output
from digsite.trees import Spans
from digsite.trees.syntax.source import parse

CASES = 15
# Path, line and text.
Answers = set[tuple[str, int, str]]


def benchmarks(bench: Bench) -> Iterator[Row]:
    scope = bench.subject.tree().select("**/*.ts")
    checkout = bench.checkout

    def sample(regex: str) -> list[str]:
        """Names drawn from the uses in the tree, so that common ones are as common as they are."""
        uses = [name for line in scope.grep(regex) for name in re.findall(regex, line.text)]
        random.Random(0).shuffle(uses)
        return list(dict.fromkeys(uses))[:CASES]

    def compare(word: str, names: list[str], ask: Callable[[str], Spans], pattern: str) -> Row:
        def ours(name: str) -> Answers:
            return {(span.path, span.start, span.text) for span in ask(name)}

        def theirs(name: str) -> Answers:
            command = "ast-grep", "run", "--lang=ts", "--no-ignore=hidden", "--no-ignore=vcs"
            printed = output(*command, "--json=stream", "-p", pattern % name, cwd=checkout)
            matches = map(json.loads, printed.splitlines())
            return {(m["file"], m["range"]["start"]["line"] + 1, m["text"]) for m in matches}

        return bench.compare(
            f"`{word}`, with nothing parsed yet",
            "`ast-grep run` on a checkout",
            5,
            ours,
            theirs,
            cases=names,
            before=lambda _: parse.cache_clear(),
            # digsite also finds `a?.b<T>()`, `require("m")` and the like, which a pattern does not.
            agree=lambda ours, theirs: {a for a in theirs if a[0].endswith(".ts")} <= ours,
        )

    modules = sample(r"^import .* from '([^'.][^']*)'")
    yield compare("imports", modules, lambda m: scope.imports(m, types=True), "import $A from '%s'")
    callees = sample(r"(?:= |await )([a-z]\w+(?:\.\w+)*)\(")
    yield compare("calls", callees, scope.calls, "%s($$$)")
