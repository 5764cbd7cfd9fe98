"""`digsite lab`, on a real Jupyter server with a real kernel."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest
from playwright.sync_api import expect

from digsite.reports.jupyter import clean_save, cleaned
from specimen import HOSTILE, SOURCE, lay_out
from support import command, write

PATIENCE = 120
fetch = build_opener(ProxyHandler({})).open


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The site, the server's address and its token. The user's own `python3` kernel is broken."""
    folder = tmp_path_factory.mktemp("lab")
    root = lay_out(folder)
    rows = "id,title,pin,notebook,parameters\nQ0,T,up,notebooks/Q1.ipynb,\n"
    write(root, {"backlog.csv": f"{rows}Q1b,T,up,notebooks/Q1.ipynb,rev=007\n"})
    decoy = {"argv": ["false"], "display_name": "Another Python", "language": "python"}
    write(folder, {"jupyter/kernels/python3/kernel.json": json.dumps(decoy)})
    names = ("JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port", str(port)]
    options += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(
        [sys.executable, "-m", "digsite", "lab", "Q1b", *options],
        cwd=root / "course",
        env=os.environ | dict.fromkeys([*names, "IPYTHONDIR"], str(folder / "jupyter")),
        stdin=subprocess.DEVNULL,
    ) as server:
        try:
            yield root, *announced(server, folder / f"jupyter/jpserver-{server.pid}.json")
        finally:
            server.terminate()


def announced(server, file):
    for _ in range(PATIENCE * 10):
        assert server.poll() is None, "JupyterLab ended"
        with suppress(OSError, ValueError):
            about = json.loads(file.read_text())
            fetch(f"{about['url']}api").close()
            return about["url"], about["token"]
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start")


def test_the_server_wants_its_token_and_offers_only_our_interpreter(lab):
    _, url, token = lab
    with pytest.raises(HTTPError, match="403"):
        fetch(f"{url}api/contents")
    with fetch(f"{url}api/kernelspecs?token={token}") as answer:
        kernels = json.load(answer)["kernelspecs"]
    assert [each["spec"]["argv"][0] for each in kernels.values()] == [sys.executable]


def test_running_a_notebook_shows_its_verdict_and_saving_it_changes_nothing(lab, visit):
    root, url, token = lab
    file = root / "notebooks/Q1.ipynb"
    notebook = nbformat.read(file, 4)
    # A live notebook does run the HTML that its own cells display, and fetches its own images.
    notebook.cells = [cell for cell in notebook.cells if "example.com" not in cell.source]
    nbformat.write(notebook, file)
    before = file.read_bytes()
    wait = {"timeout": PATIENCE * 1000}
    size = {"width": 1280, "height": 1600}
    with visit(f"{url}?token={token}", url, strict=False, viewport=size) as page:
        page.get_by_text("| Idle").wait_for(**wait)
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        claim = page.locator(".ds .card").first
        expect(claim.locator(".badge")).to_have_text("✓ holds", **wait)
        expect(page.locator(".ds .card").last).to_contain_text("Disposition: ! bug", **wait)
        expect(page.get_by_text("of backlog.csv: item = 'Q1b', rev = '007'")).to_have_count(1)
        expect(page.locator(".ds .card").last).to_contain_text("Q1b rests on 1 claim")
        assert claim.locator(".head > b").inner_text() == HOSTILE
        assert SOURCE[1] in claim.inner_text()
        expect(claim.locator("mark")).to_have_text("drain")
        expect(claim.get_by_role("link")).to_have_text("src/queue.js:4")
        assert page.locator(".ds mjx-container").count() == 0

        expect(claim).to_have_css("background-color", "rgb(255, 255, 255)")
        page.evaluate("document.body.dataset.jpThemeLight = false")
        expect(claim).to_have_css("background-color", "rgb(27, 28, 31)")

        with page.expect_response(lambda r: r.request.method == "PUT" and ".ipynb" in r.url) as put:
            page.keyboard.press("Control+s")
        assert put.value.ok
        assert "queue.drain" in put.value.request.post_data
    assert file.read_bytes() == before


def test_a_save_keeps_what_the_author_wrote_and_nothing_else():
    def code(source, outputs=(), count=None, **metadata):
        ran = {"outputs": list(outputs), "execution_count": count}
        return {"cell_type": "code", "source": source, "metadata": metadata} | ran

    kernel = {"kernelspec": {"name": "python3", "display_name": "As committed"}}
    noise = {"scrolled": True, "editable": True, "slideshow": {"slide_type": ""}, "execution": {}}
    opened = {
        "cells": [
            code("a", ["upstream source"], 3, tags=["parameters"], **noise),
            code(""),
            code("b", editable=False, tags=[]),
            code("", trusted=True),
        ],
        "metadata": {"title": "T", "kernelspec": {}, "language_info": {}, "widgets": {}},
    }
    assert cleaned(opened, kernel) == {
        "cells": [code("a", tags=["parameters"]), code(""), code("b", editable=False)],
        "metadata": {"title": "T"} | kernel,
    }


@pytest.mark.parametrize(
    ("path", "kept"), [("outputs/notebooks/Q1.ipynb", True), ("/outputs/Q1.ipynb", False)]
)
def test_outputs_are_saved_only_where_git_ignores_them(tmp_path, path, kept):
    cell = {"cell_type": "code", "source": "a", "metadata": {}, "outputs": ["upstream source"]}
    model = {"type": "notebook", "content": {"cells": [cell], "metadata": {}}}
    clean_save(model, path, SimpleNamespace(root_dir=tmp_path))
    assert bool(model["content"]["cells"][0]["outputs"]) == kept


@pytest.mark.parametrize(
    ("item", "said"),
    [("Q11", "Did you mean Q1?"), ("Q1", "does not exist"), ("Z", "digsite new Z")],
)
def test_an_item_that_cannot_be_opened_is_refused(site_of, item, said):
    site_of({"a": ""}, {"backlog.csv": "id,title,pin,notebook\nQ1,T,up,gone.ipynb\nZ,T,up,\n"})
    done = command("lab", item)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
