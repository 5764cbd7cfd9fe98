"""The Markdown export, built by the real MkDocs and VitePress, and read in a browser."""

import shutil
import subprocess
import sys

import pytest

from specimen import DIRECTIVES, HOSTILE, SOURCE
from support import write

pytestmark = pytest.mark.registry


def call(folder, *command, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def mkdocs(folder):
    call(folder, sys.executable, "-m", "pip", "install", "--target=tools", "mkdocs==1.6.1")
    settings = (
        "site_name: Course\nuse_directory_urls: false\ntheme: {name: mkdocs, highlightjs: false}"
    )
    write(folder, {"mkdocs.yml": settings})
    call(
        folder / "tools", sys.executable, "-m", "mkdocs", "build", "--strict", "-f", "../mkdocs.yml"
    )
    return folder / "site"


def vitepress(folder):
    if not shutil.which("npm"):
        pytest.skip("needs npm")
    write(folder, {"package.json": '{"type": "module"}'})
    call(folder, "npm", "install", "--ignore-scripts", "--no-audit", "vitepress@1.6.4")
    call(folder, "npm", "exec", "--no", "vitepress", "build", "docs")
    return folder / "docs/.vitepress/dist"


@pytest.mark.parametrize("build", [mkdocs, vitepress])
def test_the_export_builds_and_its_text_stays_text(build, specimen, tmp_path, serve, visit):
    shutil.copytree(specimen.parent / "markdown", tmp_path / "docs/findings")
    write(tmp_path, {"docs/index.md": "# Course", "docs/public/favicon.ico": ""})
    home = serve(build(tmp_path))
    with visit(f"{home}findings/items/Q1.html", home, strict=False) as page:
        page.wait_for_load_state("networkidle")
        assert HOSTILE in page.locator("h1").first.inner_text()
        shown = page.locator("body").inner_text()
        assert shown.count(HOSTILE) >= 4
        for text in [*SOURCE, *DIRECTIVES, "{{ code }} | $x$", "nested({{ 7*7 }})", "a|b\teither"]:
            assert text in shown
        assert page.locator("ol > li > ul > li").all_inner_texts() == ["within"]
        page.goto(f"{home}findings/index.html")
        page.wait_for_load_state("networkidle")
        assert page.locator("td", has_text="alert").inner_text() == f"{HOSTILE}\n{HOSTILE}"
        page.get_by_role("cell").get_by_role("link", name="问-1").last.click()
        page.get_by_role("heading", name="关闭队列时会等待吗？").wait_for()
