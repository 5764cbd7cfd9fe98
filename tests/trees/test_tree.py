"""Selecting files, reading them, narrowing results and editing in memory."""

import pytest

from digsite.errors import CouldNotLook, InputError

PATHS = ["README.md", "a.ts", "src/[id].ts", "src/a.spec.ts", "src/deep/.b.ts", "src/i.ts"]
SRC = PATHS[2:]


@pytest.fixture
def tree(tree_of):
    return tree_of(dict.fromkeys(PATHS, "one\ntwo one\nthree\n"))


@pytest.mark.parametrize(
    ("globs", "exclude", "paths"),
    [
        (["*.ts"], (), PATHS[1:]),
        (["/*.ts"], (), ["a.ts"]),
        (["src"], (), SRC),
        (["./src/"], (), SRC),
        (["src/**"], "**/*.spec.ts", ["src/[id].ts", "src/deep/.b.ts", "src/i.ts"]),
        (["src/*"], (), ["src/[id].ts", "src/a.spec.ts", "src/i.ts"]),
        (["src/[id].ts"], (), ["src/[id].ts"]),
        (["src/[ij].ts"], (), ["src/i.ts"]),
        (["*.{md,spec.ts}"], (), ["README.md", "src/a.spec.ts"]),
        (["src"], ["deep", "i.ts", "/a.spec.ts"], ["src/[id].ts", "src/a.spec.ts"]),
        (["**", "!src"], (), PATHS[:2]),
        ([["a.ts", "README.md"]], ["nothing"], PATHS[:2]),
    ],
)
def test_select(tree, globs, exclude, paths):
    assert tree.select(*globs, exclude=exclude).paths == paths


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda tree: tree.select("scr/**"), "Did you mean src"),
        (lambda tree: tree.select("src/**", "lib/**"), r"matches lib/\*\*"),
        (lambda tree: tree.select("src", exclude="*.ts"), "leaves no file"),
        (lambda tree: tree.select("src").select("*.md"), "No file"),
        (lambda tree: tree.file("i.ts"), "Did you mean src/i.ts"),
        (lambda tree: tree.file("readme.md"), "Did you mean README.md"),
        (lambda tree: tree.file("src"), "is a folder"),
        (lambda tree: tree.read("a.ts", 3, 4), "has 3 lines"),
        (lambda tree: tree.grep("typo").grep("one"), "nothing to look in"),
        (lambda tree: tree.grep("one").select("lib"), "No file"),
        (lambda tree: tree.grep("typo")[0], "no match"),
        (lambda tree: tree.grep("one").one(), "Expected one"),
        (lambda tree: tree.file("a.ts").replaced("typo", "x"), "nothing is replaced"),
    ],
)
def test_a_failed_lookup_is_never_an_empty_result(tree, ask, message):
    with pytest.raises(CouldNotLook, match=message):
        ask(tree)


def test_reading(tree):
    span = tree.read("a.ts", 2, 3)
    assert (span.text, span.citation) == ("two one\nthree", "a.ts:2-3")
    assert span.permalink == f"{tree.revision.commit}:a.ts#L2-L3"
    assert tree.file("a.ts").text == tree.bytes("a.ts").decode() == "one\ntwo one\nthree\n"
    assert (len(tree), tree.files("*.md").line_count, len(tree.files("*.py"))) == (6, 3, 0)
    assert tree.frame()["lines"].sum() == 18
    with pytest.raises(InputError):
        tree.read("a.ts", 0)


def test_a_span_is_searched_only_within_its_own_text(tree):
    two = tree.file("a.ts").file.span(4, 7)
    assert (two.text, len(two.grep("tw")), len(two.grep("one"))) == ("two", 1, 0)


def test_results_narrow_and_combine(tree):
    file = tree.file("a.ts")
    ones, twos = file.grep("one"), file.grep("two|three")

    def starts(spans):
        return [span.start for span in spans]

    assert starts(ones | twos) == [1, 2, 3]
    assert starts(ones & twos) == starts(ones.within(tree.read("a.ts", 2, 3))) == [2]
    assert starts(ones - twos) == starts(ones.outside(twos)) == [1]
    assert starts(twos.containing(ones)) == starts(twos.named("tw*")) == [2]
    assert tree.grep("three").select("*.md").context(1)[0].text == "two one\nthree"


def test_a_frame_has_every_row_as_text(tree_of):
    frame = tree_of({"a": "007\nNA\n" * 100}).grep(".").frame()
    assert (len(frame), list(frame["text"][:2])) == (200, ["007", "NA"])


@pytest.mark.parametrize(
    ("edit", "text"),
    [
        (lambda file: file.grep("two").replaced("2"), "one\n2\nthree\n"),
        (lambda file: file.replaced("one", "1"), "1\ntwo 1\nthree\n"),
        (lambda file: file.grep("one").removed(), "\n\nthree\n"),
        (lambda file: file.grep("two").inserted("x"), "one\nx\ntwo one\nthree\n"),
        (lambda file: file.grep("two").appended("x"), "one\ntwo one\nx\nthree\n"),
        (lambda file: (file.grep("two") | file).replaced("x"), "x"),
    ],
)
def test_an_edit_makes_a_new_whole_tree(tree, edit, text):
    edited = edit(tree.select("a.ts").file("a.ts"))
    assert (edited.text("a.ts"), edited.edits, len(edited)) == (text, {"a.ts": text}, 6)
    assert tree.text("a.ts") == "one\ntwo one\nthree\n"


def test_an_edited_tree_is_searched_as_edited(tree):
    edited = tree.with_file("new.ts", "three").without("src", "*.md")
    assert edited.grep("three").paths == ["a.ts", "new.ts"]


@pytest.mark.parametrize(
    ("edit", "text"),
    [
        (lambda call: call.inserted("b()"), "def f():\n\tb()\n\ta()\n"),
        (lambda call: call.appended("if x:\n\tb()"), "def f():\n\ta()\n\tif x:\n\t\tb()\n"),
        (lambda call: call.appended("\tb()"), "def f():\n\ta()\n\tb()\n"),
    ],
)
def test_a_new_line_is_indented_like_its_span(tree_of, edit, text):
    assert edit(tree_of({"a.py": "def f():\n\ta()\n"}).calls("a")).text("a.py") == text


def test_a_terminal_gets_the_whole_context_and_each_line_once(tree_of):
    tree = tree_of({"a.txt": "".join(f"line {number}\n" for number in range(1, 31))})
    shown = repr(tree.grep(r"line 1[02]$").context(7)).split("\n")[2:]
    assert [line.split()[0] for line in shown] == [str(number) for number in range(3, 20)]


def test_a_folder_is_compared_with_its_namesake(tree_of):
    wheel, repository = tree_of({"pkg/a.py": "1"}), tree_of({"pkg/a.py": "1", "setup.py": ""})
    assert wheel.compare(repository, "pkg").counts == {
        "equal": 1,
        "differing": 0,
        "missing": 0,
        "extra": 0,
    }
