"""The words for Markdown, data files and manifests."""

import json

import pytest
import tomlkit
import yaml
from hypothesis import given
from hypothesis import strategies as st

from digsite.errors import CouldNotLook

GUIDE = """\
---
title: Front
---
# Guide

## The `run` command

```sh
# Not a heading
```

### Options

Text.

Other
-----

### Options
"""


@pytest.mark.parametrize("text", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n")])
def test_sections(tree_of, text):
    tree = tree_of({"guide.md": text, "a.py": "# Options"})
    assert tree.sections().names == ["Guide", "The run command", "Options", "Other", "Options"]
    assert tree.section("the `run` command").citation == "guide.md:6-14"
    assert tree.section("Guide > Other > Opt*").citation == "guide.md:19"
    assert tree.section("The run*").section("Options").citation == "guide.md:12-14"
    with pytest.raises(CouldNotLook, match=r"ambiguous.*Outer > Inner"):
        tree.section("Options")
    with pytest.raises(CouldNotLook, match="Did you mean Other"):
        tree.section("Others")
    with pytest.raises(CouldNotLook, match="no Markdown"):
        tree.file("a.py").sections("Options")


SETTINGS = {
    "a.json": '{\n"on": true, // why\n"deps": [\n{"name": "x"},\n{"name": "y",},\n],\n"a.b": 1}',
    "a.yaml": "# é\non: true\ndeps:\n- name: x\n- name: 'y'\n# why\na.b: 1\n",
    "a.toml": "'a.b' = 1\non = true # why\n[[deps]]\nname = 'x'\n[[deps]]\nname = \"y\"\n",
}


@pytest.mark.parametrize("path", SETTINGS)
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_values(tree_of, path, save):
    file = tree_of({path: save(SETTINGS[path])}).file(path)
    assert file.parsed == {"on": True, "deps": [{"name": "x"}, {"name": "y"}], "a.b": 1}
    assert (file.value("on").start, file.value("on").parsed) == (2, True)
    assert file.value("deps[0].name").start == 4
    assert file.value("deps").start == 3
    assert file.value("deps", 1).parsed == {"name": "y"}
    assert file.values("**.name").names == ["deps.0.name", "deps.1.name"]
    assert file.values("deps.*").values("name").parsed == ["x", "y"]
    assert file.value("deps.1").members().names == ["name"]
    assert file.value("a.b").parsed == 1
    assert not file.grep("why", only="code")
    assert file.grep("why", only="comments")
    assert file.comments().names[-1] == "why"
    assert not file.grep("name").enclosing()
    with pytest.raises(CouldNotLook, match=r"Did you mean deps\.0\.name"):
        file.value("deps.0.nam")


def test_yaml_aliases_tags_and_documents(tree_of):
    text = "base: &b {x: no, t: 22:22}\nuse:\n  <<: *b\n  y: !!js f()\n---\nloop: &l [*l]\n"
    file = tree_of({"a.yml": text}).file("a.yml")
    assert file.value("use").parsed == {"x": "no", "t": "22:22", "y": "f()"}
    assert file.values("**.y").one().start == 4
    assert file.value("loop").start == 6


def test_inline_toml_values_keep_apart(tree_of):
    file = tree_of({"a.toml": "[p]\nd = [\n 'a', # x\n 'b',\n]\nn = [1, 2]\n"}).file("a.toml")
    assert [(span.start, span.parsed) for span in file.values("p.d.*")] == [(3, "a"), (4, "b")]
    assert file.values("p.n.*").parsed == [1, 2]


KEYS = st.text("abé -", min_size=1, max_size=3)
SCALARS = st.integers() | st.booleans() | st.text("a\"'#[]=\\\né", max_size=5)
VALUES = st.recursive(SCALARS, lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v))


@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=4))
def test_what_a_library_writes_is_read_back(tree_of, document):
    writers = {"a.json": json.dumps, "a.yml": yaml.safe_dump, "a.toml": tomlkit.dumps}
    tree = tree_of({path: write(document) for path, write in writers.items()})
    for path in writers:
        assert {span.name: span.parsed for span in tree.file(path).values("*")} == document


@pytest.mark.parametrize(
    ("path", "text"), [("a.json", '{"key": 1'), ("a.yml", "key: [1"), ("a.toml", "key = ")]
)
def test_malformed_data_is_not_an_absence(tree_of, path, text):
    tree = tree_of({path: text, "b.json": '{"other": 1}'})
    assert tree.value("other").parsed == 1
    with pytest.raises(CouldNotLook, match=f"Cannot read {path}"):
        tree.values("key")


def test_a_package_is_the_nearest_manifest_that_has_a_name_and_suits_the_file(tree_of):
    tree = tree_of(
        {
            "package.json": '{"name": "root"}',
            "pyproject.toml": "[project]\nname = 'snake'",
            "a/package.json": '{\n"name": "a"}',
            "a/esm/package.json": '{"type": "module"}',
            **dict.fromkeys(["a/esm/x.ts", "a/y.ts", "a/z.py", "b/w.ts", "c/v.go"], ""),
        }
    )
    assert tree.file("a/esm/x.ts").package().citation == "a/package.json:2"
    assert tree.select("**/*.ts", "**/*.py").packages().names == ["a", "root", "snake"]
    with pytest.raises(CouldNotLook, match=r"no go\.mod above"):
        tree.file("c/v.go").package()


def test_a_key_may_hold_dots(tree_of):
    file = tree_of({"a.json": '{"exports": {"./a/b.js": {"x": 1}}}'}).file("a.json")
    assert file.value("exports", "./a/b.js").parsed == {"x": 1}
    assert file.value("exports../a/b.js.x").parsed == 1


def test_sections_of_restructured_text(tree_of):
    text = "=====\n API\n=====\n\n``run``\n=======\n\nMore\n----\n\n----\n\nLast\n====\nText\n"
    tree = tree_of({"a.rst": text})
    found = [(span.name, span.start, span.end) for span in tree.sections()]
    assert found == [("API", 1, 15), ("run", 5, 11), ("More", 8, 11), ("Last", 13, 15)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It is not retried.", 1),
        ("> Is **not**\r\n> `retried`", 1),
        ("/* is\n * not retried */ // is not\n// retried", 2),
        ("This not retried; is not\n\nretried", 0),
    ],
)
def test_a_phrase_is_found_however_it_is_wrapped(tree_of, text, found):
    assert tree_of({"a.md": text}).phrase("is not retried").names == ["is not retried"] * found


def test_a_phrase_without_spaces_may_be_wrapped_anywhere(tree_of):
    assert tree_of({"a.md": "它不会\n重试。"}).phrase("不会重试").one().end == 2


@pytest.mark.parametrize(
    "manifests",
    [
        {"setup.py": "setup(\n    name='snake',\n)"},
        {"setup.cfg": "[metadata]\nname = snake\n"},
        {
            "other-1.dist-info/RECORD": "other/a.py,,\n",
            "snake-1.dist-info/RECORD": "snake/a.py,,\n",
            "snake-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: snake\n",
        },
    ],
)
def test_the_package_of_a_python_file(tree_of, manifests):
    assert tree_of({"snake/a.py": "", **manifests}).file("snake/a.py").package().name == "snake"
