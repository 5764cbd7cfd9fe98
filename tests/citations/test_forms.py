"""Every way of writing a citation is found, and what only looks like one is not."""

import random

import pytest

from course import HOME, Subject, scribble
from digsite.citations.diagrams import diagrams
from digsite.citations.documents import parse

OVEN = "packages/fire/src/oven.ts"


@pytest.mark.parametrize(
    ("text", "ranges"),
    [
        (f"`{OVEN}:15-21`", "15-21"),
        (f"see {OVEN}:15.", "15"),
        (f"逻辑在{OVEN}：15–21里", "15-21"),
        (f"**{OVEN}:L15-L21**", "15-21"),
        (f"`./{OVEN}#L15`", "15"),
        (f"`{OVEN}:15:3`", "15"),
        ("`packages\\fire\\src\\oven.ts:15`", "15"),
        (f"`/home/me/kiln/{OVEN}:15`", "15"),
        (f"`kiln!{OVEN}:15` and `kiln:{OVEN}:16`", "15 16"),
        ("`src/oven.ts:7,25-30`", "7 25-30"),
        ("`oven.ts:1/5/9`", "1 5 9"),
        ("`oven.ts:7、9`", "7 9"),
        ("`oven.ts:7, 9`", "7 9"),
        ("oven.ts:7, 3 times over", "7"),
        ("`oven.ts:7`、`9`", "7 9"),
        ("oven.ts:8 (limit), 15-21 (warming)", "8 15-21"),
        ("`fire/oven.ts:8` and `.../src/oven.ts:11`", "8 11"),
        ("`oven.ts:8`, then `:11`，和（:15）", "8 11 15"),
        ("`oven.ts` 第 14 到 17 行", "14-17"),
        ("`oven.ts`（第 14、17 行）", "14 17"),
        ("`oven.ts` (line 18)", "18"),
        ("`oven.ts`, lines 18 to 20", "18-20"),
        ("lines 3 and 8 of `oven.ts`", "3 8"),
        ("`oven.ts` L8-L11", "8-11"),
        ("`oven.ts` has a limit (line 8).", "8"),
        (f"```ts\n// {OVEN}:8\nMAX_HEAT = 1300\n// :12\nheat = 20\n```", "8 12"),
        (f'```ts filename="{OVEN}:8"\nexport const MAX_HEAT = 1300\n```', "8"),
        ("```ts\n// oven.ts:11\nclass Oven {\n  coolDown(): void  // :23\n}\n```", "11 23"),
        (f"| File | Lines |\n|---|---|\n| `{OVEN}` | 15-21 |\n| `{OVEN}` | 8 |", "15-21 8"),
        (f"[x](BLOB/{OVEN}#L15-L21)", "15-21"),
        (f'[x](BLOB/{OVEN}#L15-L21 "A (long) \\"title\\" with y.ts:3")', "15-21"),
        (f"[`oven.ts:15-21`](BLOB/{OVEN}#L15-L21)", "15-21"),
        (f"[`oven.ts:8,15-21`](BLOB/{OVEN}#L8)", "8 15-21"),
        (f"[`oven.ts:8`](BLOB/{OVEN})", "8"),
        (f"[x](BLOB/{OVEN}) (line 8)", "8"),
        (f"[x](BLOB/{OVEN}?plain=1#L15C3-L21C9)", "15-21"),
        (f"<BLOB/{OVEN}#L8>, BLOB/{OVEN}#L11。", "8 11"),
        (f'<a class="x" href="BLOB/{OVEN}#L8"><code>oven.ts:8</code></a>', "8"),
        (f"[`oven.ts:8`][limit]\n\n[limit]: BLOB/{OVEN}#L8 'Title'", "8"),
        (f"[x]({HOME}/blob/main/{OVEN}#L8)", "8"),
        (f"[x](../../{OVEN}#L8-L11) [`oven.ts:12`](../{OVEN})", "8-11 12"),
        # A rendering parser drops what follows a bar inside code.
        (f"| a | b |\n|---|---|\n| `x | y` | [z](BLOB/{OVEN}#L8) |", "8"),
    ],
)
def test_a_form_is_found(course, text, ranges):
    found = [(each.verdict, each.where) for each in course.audit(text) if each.start]
    assert found == [("ok", f"{OVEN}:{lines}") for lines in ranges.split()]


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/ACME/Kiln/blob/SHORT/PATH#L8",
        "https://www.github.com/acme/kiln/raw/COMMIT/PATH#L8",
        "https://github.com/acme/kiln/blame/COMMIT/PATH#L8",
        "https://raw.githubusercontent.com/acme/kiln/COMMIT/PATH#L8",
        "https://github.com/someone/fork-of-kiln/blob/COMMIT/PATH#L8",
        "https://gitlab.com/acme/group/kiln/-/blob/COMMIT/PATH#L8",
        "https://bitbucket.org/acme/kiln/src/COMMIT/PATH#lines-8",
        "COMMIT:PATH#L8",
        "https://codeberg.org/acme/kiln/src/commit/COMMIT/PATH#L8",
    ],
)
def test_a_permalink_of_any_host_is_known_by_its_commit(course, url):
    url = url.replace("SHORT", course.commit[:8]).replace("COMMIT", course.commit)
    url = url.replace("PATH", OVEN)
    [found] = course.audit(f"[here]({url})")
    assert (found.text, found.where, found.verdict) == (url, f"{OVEN}:8", "ok")


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("`docs/指南.md:2`", "docs/指南.md"),
        ("[x](BLOB/docs/%E6%8C%87%E5%8D%97.md#L2)", "docs/指南.md"),
        ("`app/[id].ts:2`", "app/[id].ts"),
        ("`Makefile:2`", "Makefile"),
        ("`why-clay.md:3`", "docs/2024-01-05-why-clay.md"),
        ("`2024-...-clay.md:3`", "docs/2024-01-05-why-clay.md"),
        ("`packages/fire/`", "packages/fire"),
        ("[x](TREE/packages/fire)", "packages/fire"),
        ("`packages/{fire,wet-glaze}/src`", "packages/{fire,wet-glaze}/src"),
        ("`packages/*/src`", "packages/*/src"),
        ('```ts filename="packages/fire/src/gauge.ts"\n```', "packages/fire/src/gauge.ts"),
    ],
)
def test_a_path_is_found(course, text, path):
    assert [(each.path, each.verdict) for each in course.audit(text)] == [(path, "ok")]


@pytest.mark.parametrize(
    "text",
    [
        "On localhost:3080 at 12:30, 1:1, or 127.0.0.1:80, or example.com:8080.",
        "It listens on `:3080`.",
        "Events such as `agent/start` and `turn/*`, read/write, `ctx.fire`, Node.js, </td>.",
        "    at Oven.warmUp (packages/fire/src/oven.ts:99:7)",
        "```\nError: cold\n    at run (/app/packages/fire/src/oven.ts:99:7)\n```",
        '```\n  at Oven.run(Oven.java:12)\n```\n\n    File "tools/clay/knead.py", line 90, in x',
        "```console\npackages/fire/src/oven.ts:99:7 - error TS2304\n```",
        "```ts\nimport { x } from './missing.ts'\nconst y = a ? b :12\n```",
        "`packages/fire/dist/index.js:900` and `node_modules/x/index.js:3`",
        f"{HOME}/blob/<sha>/x.ts, {HOME}/blob/COMMIT/x.ts#L1 and {HOME}/blob/abc1234/x.ts",
        f"[an issue]({HOME}/issues/12) and [the next chapter](02-glaze.md)",
        "My own `lab/try.ts:400`.",
    ],
)
def test_what_is_no_citation_is_passed_over(course, text):
    course.write("let x\n", "lab/try.ts")
    assert course.verdicts(text) == []


DOCUMENT = f"""\
# Warming

`warmUp()` (`{OVEN}:3`) and
`gauge.ts:9`.

```ts
// {OVEN}:15-16
warmUp(target: number, rate: number): number {{
  const ceiling = Math.min(target, MAX_HEAT)
```

```mermaid
graph TD
  A --> B
```
"""


def indented(text, margin):
    return "".join(margin + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("saved", "shift"),
    [
        (DOCUMENT.replace("\n", "\r\n"), 0),
        (DOCUMENT.replace("\n", "\r"), 0),
        ("\ufeff" + DOCUMENT, 0),
        ("---\ntitle: 'Part 1: heat'\nnote: |\n  ```\n---\n" + DOCUMENT, 5),
        ("\ufeff+++\r\ntitle = 'Heat'\r\n+++\r\n" + DOCUMENT, 3),
        (f"::: tip Note\n{DOCUMENT}:::\n", 1),
        (DOCUMENT.replace("```ts", "```ts{1,2}:line-numbers [Warming]"), 0),
        (DOCUMENT.replace("```ts", '``` ts title="Warming" hl_lines="1 2"'), 0),
        ('!!! note "Heat"\n\n' + indented(DOCUMENT, "    "), 2),
        (indented(DOCUMENT, "> "), 0),
        (DOCUMENT.replace("```", "~~~~"), 0),
        ("\x0c\u2028" + DOCUMENT, 0),
    ],
)
def test_the_way_a_document_is_saved_changes_nothing(course, saved, shift):
    found = course.audit(saved)
    assert [(each.line - shift, each.verdict) for each in found] == [
        (3, "off"),
        (4, "broken"),
        (7, "ok"),
    ]
    assert diagrams(saved) == [(1, 12 + shift, "graph TD\n  A --> B\n")]


def test_a_diagram_that_is_only_quoted_or_commented_out_is_none():
    text = (
        "````md\n```mermaid\na\n```\n````\n<!--\n```mermaid\nb\n```\n-->\n- ```mermaid\n  c\n  ```"
    )
    assert diagrams(text) == [(1, 11, "c\n")]


def test_a_very_long_path_is_looked_up_in_one_pass(course):
    assert course.audit("a/" * 1_000_000 + "b.ts:3").counts["unchecked"] == 1


def test_random_documents_are_audited_and_fixed_once(tmp_path):
    subject, chance = Subject(tmp_path), random.Random(1)
    for _ in range(60):
        subject.survives(scribble(chance, 80))


@pytest.mark.parametrize(
    "unit",
    [
        "[",
        "[a](",
        "`",
        "a/",
        "a.",
        "1,",
        "{a,",
        "<a ",
        "> ",
        "|",
        "第 1",
        " ",
        "*",
        "\\",
        "x.ts:1(",
    ],
)
def test_a_long_run_is_read_in_one_pass(unit):
    """At this length, a pattern that took quadratic time would not finish."""
    assert parse(unit * (200_000 // len(unit)) + "\n\nx.ts:3").mentions[-1].text == "x.ts:3"
