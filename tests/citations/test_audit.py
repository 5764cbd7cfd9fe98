"""The verdicts: paths, lines, names, quotes and tables; and the command that prints them."""

import json

import pytest

import digsite
from course import FILES, HOME, numbered
from digsite.citations.auditing import audit
from digsite.config import inputs
from digsite.errors import CouldNotLook, InputError
from support import Upstream, command, pin_toml, write

OVEN = "packages/fire/src/oven.ts"
FIRE, GLAZE = "packages/fire/src/index.ts", "packages/wet-glaze/src/index.ts"


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        (f"`{OVEN}:31`", "ok", "exist"),
        (f"`{OVEN}:32`", "broken", "has 31 lines"),
        (f"`{OVEN}:20-40`", "broken", "has 31 lines"),
        (f"`{OVEN}:0`", "broken", "count from 1"),
        (f"`{OVEN}:9-3`", "broken", "end after it starts"),
        ("`packages/fire/src/ovens.ts:3`", "broken", "Did you mean oven.ts"),
        ("`packages/fire/src/ovens.ts`", "broken", "no such path"),
        ("`packages/fire/src/{oven,stove}.ts`", "broken", "no such path"),
        ("Create `packages/fire/src/stove.ts` first.", "unchecked", "may itself say"),
        ("`packages/wheel/src/spin.ts:3`", "unchecked", "another repository"),
        ("`spin.ts:3`", "unchecked", "another repository"),
        ("`wheel!src/oven.ts:3`", "unchecked", "no pin is named wheel"),
        ("`clay/knead.py::knead`", "ok", "`knead` is there"),
        ("`knead.py::Lump.roll`", "broken", "`Lump` is not in the file"),
        ("`docs/指南.md#one`", "ok", "exists"),
        ("[x](pkg:pypi/wheel@1.0#spin.py:3)", "unchecked", "no pin is of pkg:pypi/wheel"),
        ("`index.ts:3`", "unchecked", "any of 2 files"),
        ("It is at (:3).", "unchecked", "which file"),
        ("`assets/logo.png:3`", "unchecked", "binary"),
        ("[x](BLOB/packages/wheel/src/spin.ts)", "broken", "no such path"),
        (f"[`oven.ts:3`](BLOB/{OVEN}#L15-L21)", "off", "label says 3"),
        (f"[`gauge.ts:8`](BLOB/{OVEN}#L8)", "off", "label says gauge.ts"),
        (f"[x]({HOME}/blob/{'5e' * 20}/{OVEN})", "unchecked", "no revision 5e5e"),
        ("[x](https://github.com/acme/wheel/blob/main/spin.ts)", "unchecked", "acme/wheel"),
        (f"[x]({HOME}/blob/v0.1/packages/fire/src/early.ts#L2)", "ok", "exist"),
        (f"[x]({HOME}/blob/v0.1/{OVEN})", "broken", "no such path"),
    ],
)
def test_a_path_and_its_lines(course, text, verdict, reason):
    [found] = course.audit(text)
    assert found.verdict == verdict
    assert reason in found.reason


def test_a_permalink_is_checked_at_its_own_commit(course, kiln_repository):
    link = f"{HOME}/blob/{kiln_repository[1]}/packages/fire/src/early.ts"
    text = f"[x]({link}#L2) [y]({link}#L4), and plainly `packages/fire/src/early.ts:1`"
    assert course.verdicts(text) == ["ok early.ts:2", "broken early.ts:4", "unchecked early.ts:1"]


@pytest.mark.parametrize(
    ("text", "path", "verdict"),
    [
        (f"`{FIRE}:1` and `{GLAZE}:1`, then `index.ts:3`", GLAZE, "ok"),
        (f"`{OVEN}:8`, exported by `index.ts:3`", FIRE, "ok"),
        ("| `packages/wet-glaze` | `src/index.ts:3` |", GLAZE, "ok"),
        ("## acme-wet-glaze\n\nIt starts at `index.ts:3`.", GLAZE, "ok"),
        ("`index.ts:3`, in `packages/fire`", FIRE, "ok"),
        ("`glazeStep3` (`index.ts:3`)", GLAZE, "ok"),
        (f"`{GLAZE}:1`. But `fireStep3` (`index.ts:3`)", FIRE, "ok"),
        ("`index.ts:35`", GLAZE, "ok"),
        (f"`{FIRE}:1` and `index.ts:35`", FIRE, "broken"),
        (f"`{FIRE}:1` and `:35`", FIRE, "broken"),
        (f"`{FIRE}:1` serves `:8080`", FIRE, "unchecked"),
        (f"`{GLAZE}:1`, `{FIRE}:1` and `:35`", FIRE, "unchecked"),
        (f"`{OVEN}:8` and `{FIRE}:1`; `coolDown()` (:23)", OVEN, "ok"),
        (f"`{FIRE}:1`\n\n# Next\n\n`index.ts:3`", None, "unchecked"),
        (f"`{FIRE}:1`\n\n# Next\n\n`:3`", None, "unchecked"),
        (f"| `{FIRE}` | a |\n| The glaze | b (line 3) |", None, "unchecked"),
        (f"`{FIRE}:1`, `wheel/spin.ts:1` and `:3`", None, "unchecked"),
        ("`repo/forge/src/oven.ts:3`\n\n`coolDown()` (`oven.ts:3`)", OVEN, "unchecked"),
    ],
)
def test_a_short_path_is_resolved_by_its_context(course, text, path, verdict):
    last = [each for each in course.audit(text) if each.start][-1]
    assert (last.path, last.verdict) == (path, verdict)


@pytest.mark.parametrize(
    ("text", "verdict", "instead"),
    [
        *((f"`warmUp()` (`oven.ts:{line}`)", "ok", None) for line in (14, 15, 18, 21)),
        ("`Oven.warmUp`（`oven.ts:11`）", "ok", None),
        ("`readGauge` (`oven.ts:15`) is called there", "ok", None),
        ("`warmUp()` (`oven.ts:8,15`)", "ok", None),
        ("`warmUp()` (`oven.ts:24`)", "off", "15"),
        ("`Oven` (`oven.ts:2`)", "off", "11"),
        ("`loadShelf` is defined in `oven.ts:8`.", "off", "28"),
        ("`readGauge` is called at `oven.ts:29`", "off", "18"),
        ("`oven.ts:8` 的 `loadShelf`", "off", "28"),
        ("| `loadShelf` | Sorts pots | `oven.ts:8` |", "off", "28"),
        (f"[`loadShelf`](BLOB/{OVEN}#L8)", "off", "28"),
        ("The function `emptyShelf()` (`oven.ts:28`)", "broken", None),
        ("`coolDown()` undoes `warmUp()` (`oven.ts:24`)", "ok", None),
        ("The heat is a `GaugeReading` (`oven.ts:12`)", "ok", None),
        ('It "holds its heat for as long" (`oven.ts:2`)', "ok", None),
        ('It "holds its heat for as long" (`oven.ts:28`)', "off", "2"),
    ],
)
def test_a_named_symbol(course, text, verdict, instead):
    found = course.audit(text).citations[0]
    assert (found.verdict, found.suggestion) == (verdict, instead and f"{OVEN}:{instead}")


EXACT = "const ceiling = Math.min(target, MAX_HEAT)\nwhile (this.heat < ceiling) {\n"
RETOLD = """\
// 升温，但不超过上限
warmUp(target, rate) {
  const ceiling = Math.min(
    target, MAX_HEAT)   // 上限
  ...
  return this.heat
}
"""
MISQUOTED = (
    "// The oven: it warms slowly, holds its heat for as long as it is asked to,\n"
    "// and explodes without warning.\n"
)


@pytest.mark.parametrize(
    ("lines", "snippet", "verdict", "instead"),
    [
        ("16-17", EXACT, "ok", None),
        ("15-21", EXACT, "ok", None),
        ("16", EXACT, "ok", None),
        ("15", EXACT, "ok", None),
        ("15-21", RETOLD, "ok", None),
        ("14", RETOLD, "ok", None),
        ("17-19", EXACT, "off", "16-17"),
        ("28-30", EXACT, "off", "16-17"),
        ("8", EXACT, "off", "16-17"),
        ("16-17", "await kettle.boil(water)\nteapot.pour(cups)\n", "broken", None),
        ("16-17", EXACT.replace("MAX_HEAT", "SAFE_HEAT"), "broken", None),
        ("2", MISQUOTED, "broken", None),
    ],
)
@pytest.mark.parametrize(
    "layout",
    ["```ts\n// CITED\nCODE```", "`CITED`:\n\n```ts\nCODE```", "```ts\nCODE```\n\nSource: `CITED`"],
)
def test_a_quoted_snippet(course, layout, lines, snippet, verdict, instead):
    [found] = course.audit(layout.replace("CITED", f"{OVEN}:{lines}").replace("CODE", snippet))
    assert (found.verdict, found.suggestion) == (verdict, instead and f"{OVEN}:{instead}")


@pytest.mark.parametrize(
    "text",
    [
        f"`{OVEN}:8`:\n\n```sh\nnpm run fire --hot\n```",
        f"`{OVEN}:8` sets the limit. Use it so:\n\n```ts\nawait kettle.boil(water)\n```",
        f"`coolDown()` (`{OVEN}:23`) undoes this:\n\n```ts\n{EXACT}```",
    ],
)
def test_a_fence_that_is_about_something_else_is_no_fault(course, text):
    assert [each.verdict for each in course.audit(text)] == ["ok"]


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("`oven.ts`（31 行）, `gauge.ts` (50 lines), `mix.ts` (about 11 lines)", "ok broken ok"),
        ("`packages/fire/src` (56 lines), `packages/fire/src`（3 个文件）", "ok ok"),
        ("`packages/fire/src` (4 files), `packages/fire` (2 files)", "broken unchecked"),
        ("`oven.ts`, `mix.ts`; `index.ts` (20 lines)", "ok ok ok"),
        ("| 文件 | 行数 |\n|-|-|\n| `oven.ts` | 31 |\n| `mix.ts` | 1,000 |", "ok broken"),
        ("File | Lines\n--- | ---:\n`packages/wet-glaze/src/` | 50\n`mix.ts` | 9", "ok broken"),
        (
            "| Scope | Files |\n|-|-|\n| `packages/*/src/*.ts` | 5 |\n| `packages/fire` | 2 |",
            "ok broken",
        ),
        (
            "| Package | Source files | Test files |\n|-|-|-|\n"
            "| `packages/fire` | 3 | 1 |\n| `packages/wet-glaze` | 2 | 0 |",
            "ok ok",
        ),
        (
            "| Path | Name | Version |\n|-|-|-|\n"
            "| `packages/fire` | `@acme/fire` | 1.2.0 |\n"
            "| `tools/clay/pyproject.toml` | clay | v2.0 |\n"
            "| `packages/wet-glaze` | `@acme/glaze` | 0.3.2 |\n"
            "| `packages/fire/package.json` | `@acme/flame` | 1.2.0 |\n"
            "| `packages/fire/src` | fire | 1.2.0 |",
            "ok ok broken broken unchecked",
        ),
        ("| Name | Where |\n|-|-|\n| Heating | `packages/fire` |", "ok"),
    ],
)
def test_sizes_and_manifests(course, text, verdicts):
    assert [each.verdict for each in course.audit(text)] == verdicts.split()


def test_with_several_pins_each_document_and_link_finds_its_own(course, tmp_path):
    wheel = Upstream(tmp_path / "wheel")
    commit = wheel.commit({"src/spin.ts": numbered("spin", 3), "README.md": "# Wheel\n"})
    with open("digsite.toml", "a") as toml:
        toml.write(pin_toml("wheel", wheel, commit) + "url = 'https://example.com/acme/wheel'\n")
    course.write(f"`src/spin.ts:9` [x](BLOB/{OVEN}#L8)", "a.md")
    course.write(f"`{OVEN}:8`, `wheel!src/spin.ts:1`, `repo/wheel/src/spin.ts:2`", "b.md")
    course.write("`README.md:1`", "c.md")
    assert [(each.pin, each.verdict) for each in audit(".")] == [
        *[("wheel", "broken"), ("kiln", "ok")],
        *[("kiln", "ok"), ("wheel", "ok"), ("wheel", "ok")],
        (None, "unchecked"),
    ]
    assert audit("c.md", pin="wheel").counts["ok"] == 1


def test_a_claim_can_audit_a_tree_and_a_control_can_flip_it(course):
    course.write(f"`{OVEN}:28`\n\n`gauge.ts:9`\n")
    files, tree = digsite.tree("."), digsite.tree("kiln")
    assert [each.verdict for each in audit(files, pin=tree)] == ["ok", "broken"]
    assert audit(files.read("notes.md", 1), pin=tree).faults == []
    assert audit(files.read("notes.md", 1), pin=tree.with_file(OVEN, "\n")).counts["broken"] == 1
    with pytest.raises(CouldNotLook, match="no Markdown"):
        audit(files.select("*.toml"), pin=tree)


def test_the_files_that_are_read_are_announced(course, monkeypatch):
    heard = []
    monkeypatch.setattr(inputs, "note", lambda *event: heard.append(event[:2]))
    course.audit(f"`{OVEN}:8`")
    read = {("file", str(course.root / name)) for name in ("notes.md", "citations.lock")}
    assert {*read, ("pin", "kiln")} <= set(heard)


def test_diagrams_take_their_verdicts_from_the_backlog_alone(course):
    course.write("```mermaid\na\n```\n\n```mermaid\nb\n```\n", "part/one.md")
    found = audit("part", diagrams=lambda site: {("part/one.md", 2): "fail"})
    assert found.diagrams == (("part/one.md", 1, 1, "unreviewed"), ("part/one.md", 2, 5, "fail"))


def test_the_command_prints_each_fault_and_counts_every_verdict(course):
    course.write(f"`{OVEN}:8`\n\n`loadShelf` (`oven.ts:8`)\n\n`spin.ts:1`\n", "part/one.md")
    done = command("audit", "part")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        f"part/one.md:3: off: {OVEN}:8: `loadShelf` is declared at line 28",
        "part/one.md:5: unchecked: spin.ts:1: "
        "the tree has no such path; it may be of another repository",
        "3 citations in 1 document: 1 ok, 1 off, 0 broken, 1 unchecked.",
    ]
    printed = json.loads(command("audit", "one.md", "--json", cwd="part").stdout)
    expected = {"doc": "one.md", "line": 1, "text": f"{OVEN}:8", "path": OVEN, "start": 8, "end": 8}
    assert expected.items() < printed["citations"][0].items()
    assert audit("part").frame()["verdict"].tolist() == ["ok", "off", "unchecked"]


def test_a_clone_needs_no_site(upstream, tmp_path):
    upstream.commit(FILES)
    write(tmp_path / "notes", {"a.md": f"`{OVEN}:8`"})
    assert command("audit", ".", "--pin", upstream.path, cwd=tmp_path / "notes").returncode == 0
    assert "no pin" in command("audit", ".", cwd=tmp_path / "notes").stderr


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ({"empty/a.txt": "", "empty/node_modules/b.md": ""}, "empty", "no Markdown document"),
        ({"notes.md": ""}, "note.md", "Did you mean notes.md"),
        ({"a.md": "指南".encode("gbk")}, "a.md", "not UTF-8"),
        ({"a.md": "x.ts:1".encode("utf-16-le")}, "a.md", "not UTF-8"),
        ({"a.md": "x" * (16 * 2**20 + 1)}, "a.md", "limit of 16 MB"),
        ({"a.md": "", "citations.lock": "<<<<<<< ours\n"}, "a.md", "citations.lock:1 is damaged"),
    ],
)
def test_what_cannot_be_read_is_an_error(course, files, path, message):
    write(course.root, files)
    with pytest.raises(InputError, match=message):
        audit(path)
