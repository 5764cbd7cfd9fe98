"""Which paths and secrets a page loses, and which are part of its subject."""

import sys
import tempfile

import pytest

from digsite.config.site import Site
from digsite.reports import parts
from digsite.reports.privacy import Redactor

TEMP = tempfile.gettempdir()


@pytest.fixture
def redactor(tmp_path, monkeypatch):
    monkeypatch.setenv("DIGSITE_SOURCE_UP", "/srv/clones/up.git")
    pin = f"[pins.up]\nsource = 'https://t0ken@example.com/up?key=k3y'\ncommit = '{'a' * 40}'\n"
    (tmp_path / "my site").mkdir()
    (tmp_path / "my site/digsite.toml").write_text(pin)
    return Redactor(Site.load(tmp_path / "my site"))


@pytest.mark.parametrize(
    ("text", "written", "printed"),
    [
        ("see {here}/my site/notebooks/a.py:3", "see notebooks/a.py:3", None),
        ("file://{here}/my site/a.mjs", "a.mjs", None),
        ("in /srv/clones/up.git.", "in ….", None),
        ("/srv/clones/up.git2", "/srv/clones/up.git2", None),
        ("get https://t0ken@example.com/up?key=k3y", "get https://example.com/up", None),
        ("https://t0ken@example.com/b, t0ken@x", "https://example.com/b, t0ken@x", None),
        ("#!/usr/bin/env > /dev/null", "#!/usr/bin/env > /dev/null", None),
        ("tree('{here}')", "tree('…/{here.name}')", None),
        (f"{TEMP} and {TEMP}/no/such.lock", f"{TEMP} and {TEMP}/no/such.lock", "… and …/such.lock"),
        ("db://a:b@host", "db://a:b@host", "db://host"),
        (f"https://example.com{sys.prefix}/a", f"https://example.com{sys.prefix}/a", None),
    ],
)
def test_redaction(redactor, tmp_path, text, written, printed):
    view = parts.listing(text.format(here=tmp_path))
    assert redactor.view(view)["text"] == written.format(here=tmp_path)
    assert redactor.view(parts.printed(view))["text"] == (printed or written).format(here=tmp_path)


def test_a_path_that_exists_anywhere_on_this_machine_is_removed(redactor, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/elsewhere")
    (tmp_path / "clone").mkdir()
    site = Site.load(tmp_path / "my site")
    assert Redactor(site).view(f"tree('{tmp_path}/clone')") == "tree('…/clone')"


def test_a_path_is_found_across_the_colours_of_a_line(redactor):
    line = parts.line(1, [("/srv/", "string", False), ("clones", "", True), ("/up.git", "", False)])
    assert redactor.view(line)["runs"] == [("…", "", False)]
