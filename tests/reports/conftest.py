"""One really-run site with an item in every state, full of text that must stay text; a browser."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from digsite.backlog.runner import run
from digsite.reports.publish import publish
from specimen import lay_out, spoil


@pytest.fixture(scope="session")
def specimen(tmp_path_factory, shared_cache):
    """The site's folder. Its two published forms are beside it, in `html` and `markdown`."""
    root = lay_out(tmp_path_factory.mktemp("specimen"))
    run("Q*", "问-1", site=root)
    spoil(root)
    run("Q3", "Q5", site=root)
    for format in ("markdown", "html"):
        shutil.copytree(publish(format, site=root).index.parent, root.parent / format)
    return root


@pytest.fixture
def copy(specimen, tmp_path):
    """The site as another machine has it after a clone: receipts, and no executed notebook."""
    folder = shutil.copytree(specimen, tmp_path / "clone")
    shutil.rmtree(folder / "outputs/notebooks")
    shutil.rmtree(folder / "outputs/site")
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser):
    """Open an address. A request outside `home` is stopped, and like any error fails the test."""

    @contextmanager
    def visiting(address, home, *, strict=True, **options):
        faults = []

        def guard(route):
            if route.request.url.startswith(home):
                return route.continue_()
            faults.append(f"request for {route.request.url}")
            return route.abort()

        with browser.new_context(**options) as context:
            context.route("**/*", guard)
            page = context.new_page()
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            if strict:
                page.on("pageerror", lambda error: faults.append(str(error)))
                page.on("console", lambda said: said.type == "error" and faults.append(said.text))
            page.goto(address)
            yield page
        assert faults == []

    return visiting


@pytest.fixture
def serve():
    """Serve a folder on this machine, and give its address."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    servers = []

    def serving(folder):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}/"

    yield serving
    for server in servers:
        server.shutdown()
        server.server_close()
