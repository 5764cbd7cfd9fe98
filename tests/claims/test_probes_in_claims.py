import pytest

import digsite
from digsite.config.pins import Pin
from digsite.config.site import Site
from digsite.errors import Unavailable
from digsite.sources import open_source
from registries import needs_node, serving
from support import write

CAP = 'import cap\nreport(n=cap.cap(options["n"]))'
VERSIONS = {
    "1.0": "def cap(n): return n",
    "1.1": "def cap(n): return min(n, 8)",
    "1.2": "raise ImportError",
    "1.3": "def cap(n): return min(8, n)",
}


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("registries")) as registry:
        for version, code in VERSIONS.items():
            registry.wheel("cap", version, {"cap.py": code, "cap.pyi": ""})
        yield registry


@pytest.fixture
def dig(registry, tmp_path, monkeypatch):
    write(tmp_path, {"digsite.toml": ""})
    monkeypatch.chdir(tmp_path)
    source = open_source(Pin("up", "pypi:cap", "1.3"), tmp_path)
    Site.find().save_pin(source.pinned("up", source.revision("1.3")))
    return digsite.dig("Q1", "up")


def capped(tree, n=20):
    seen = digsite.probe(tree, CAP, options={"n": n})
    return digsite.equals(seen["n"], 8, evidence=seen)


@pytest.mark.parametrize(
    ("control", "verdict"),
    [
        ({"n": 3}, "holds"),
        ("1.0", "holds"),
        (lambda tree: tree.file("cap.py").replaced("8", "9"), "holds"),
        ({"n": 30}, "unknown"),
        ({"n": "a crash"}, "unknown"),
        ("1.2", "unknown"),
        (lambda tree: tree.without("cap.py"), "unknown"),
        (lambda tree: tree.with_file("cap.pyi", "def cap(n): return 9"), "unknown"),
    ],
)
def test_only_a_probe_that_runs_and_fails_is_a_control(dig, control, verdict):
    claim = dig.claim("It stops at eight", control=control)(capped)
    assert (claim.verdict, claim.control.flipped) == (verdict, verdict == "holds")


@pytest.mark.parametrize(("n", "again"), [("a crash", True), (30, False)])
def test_a_probe_that_crashed_is_worth_trying_again(dig, n, again):
    assert dig.claim("It stops at eight", control={"n": n})(capped).check.hindered == again


def test_a_probe_is_traced_through_the_versions_and_a_crash_is_unknown(dig):
    timeline = dig.claim("It stops at eight", control="1.0")(capped).trace("1.0")
    verdicts = [change["verdict"] for change in timeline.as_json()["changes"]]
    assert verdicts == ["refuted", "holds", "unknown", "holds"]


@needs_node
def test_an_old_node_stops_the_notebook_and_gives_no_verdict(registry):
    registry.npm("new", "1.0.0", {}, engines={"node": ">=999"})
    dig = digsite.dig("Q1", digsite.tree("npm:new", "1.0.0"))
    with pytest.raises(Unavailable, match="needs Node >=999"):
        dig.claim("It runs")(lambda tree: digsite.equals(digsite.probe(tree, "")["a"], 1))
