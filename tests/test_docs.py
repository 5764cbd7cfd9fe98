"""The manual's commands and code run, and it leaves no command or public name out."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import digsite
from digsite.cli import app
from support import ROOT, command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = app.commands


def fences(page, language):
    tokens = MarkdownIt().parse((ROOT / page).read_text())
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def follow(page, folder):
    """Type a page's `console` blocks, then run its Python. In output, … stands for any lines."""
    steps = re.split(r"^\$ ", "".join(fences(page, "console")), flags=re.MULTILINE)[1:]
    for step in steps:
        typed, *shown = step.splitlines()
        program, *arguments = shlex.split(typed, comments=True)
        if program == "cd":
            folder /= arguments[0]
            continue
        assert program == "digsite"
        status = re.fullmatch(r"\[exit status (\d)]", shown[-1]) if shown else None
        done = command(*arguments, cwd=folder)
        assert done.returncode == (int(status[1]) if status else 0), done.stdout + done.stderr
        lines = [r"(?:.*\n)*" if line == "…" else re.escape(f"{line}\n") for line in shown]
        assert re.match("".join(lines[: -1 if status else None]), done.stdout), done.stdout
    run_python(page, folder)
    return len(steps)


def run_python(page, folder):
    """A comment that is a list gives the value of the expression before it."""
    code = re.sub(r"(?m)^(\S.*?)  # (\[.*])$", r"assert \1 == \2", "".join(fences(page, "python")))
    assert code
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_a_reader_can_follow_the_page(page, tmp_path):
    assert follow(page, tmp_path) >= 3


@pytest.mark.parametrize("page", ["docs/trees.md", "docs/claims.md"])
def test_the_code_of_a_guide_runs_on_the_example(page, tmp_path):
    run_python(page, digsite.init(tmp_path / "site", example=True).root)


def test_the_readmes_make_targets_exist():
    targets = re.findall(r"\bmake (\w+)", "".join(fences("README.md", "sh")))
    assert {"demo", "test"} <= set(targets)
    subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, check=True, capture_output=True)


def test_the_command_reference_is_current():
    """After changing a command, run this test with UPDATE_DOCS=1."""
    page = ROOT / "docs/commands.md"
    preface = page.read_text().partition("\n## digsite ")[0]
    helps = {name: command(name, "--help", env={"COLUMNS": "80"}).stdout for name in COMMANDS}
    sections = [f"\n## digsite {name}\n\n```text\n{text}```\n" for name, text in helps.items()]
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(preface + "".join(sections))
    assert page.read_text() == preface + "".join(sections)


@pytest.mark.parametrize("name", digsite.__all__)
def test_a_public_name_is_documented(name):
    assert getattr(digsite, name).__doc__
    assert f"`digsite.{name}" in (ROOT / "docs/api.md").read_text()


def test_every_word_is_documented():
    from digsite.trees.words import Words

    manual = "".join((ROOT / "docs" / page).read_text() for page in ("queries.md", "trees.md"))
    assert not [w for w in dir(Words) if w[0] != "_" and not re.search(rf"[`.]{w}\b", manual)]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = Path(page.parent, path) if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
