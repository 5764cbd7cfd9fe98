"""The committed investigations: their notebooks run, and give exactly the committed receipts."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import digsite
from digsite.config.pins import is_release, source_variable
from support import ROOT, command

SITES = [ROOT, *sorted(path.parent for path in ROOT.glob("examples/*/digsite.toml"))]
ITEMS = [item for site in SITES for item in digsite.status(site)]


def copy_of(site, folder):
    folder.mkdir(exist_ok=True)
    for name in "digsite.toml", "backlog.csv":
        shutil.copy(site.root / name, folder)
    for name in "notebooks", "outputs/receipts", *site.documents:
        shutil.copytree(site.root / name, folder / name)
    return folder


def lacking(item, config):
    """What it takes to run this item, if that is not at hand."""
    for name in item.receipt.inputs:
        if pin := item.site.pins.get(name.removeprefix("pin:")):
            if is_release(pin.source) and not config.getoption("--registry"):
                return "uses npm or PyPI; pass --registry"
            if not is_release(pin.source) and not os.environ.get(source_variable(pin.name)):
                return f"needs {source_variable(pin.name)}, a clone of {pin.source}"
    return None


@pytest.mark.parametrize("site", SITES, ids=lambda site: site.name if site != ROOT else "root")
def test_the_committed_record_is_settled_and_current(site, cache):
    backlog = digsite.status(site)
    assert backlog.counts == {"settled": len(backlog)}
    assert [item.id for item in backlog if not item.current or item.uncontrolled] == []


@pytest.mark.parametrize("item", ITEMS, ids=lambda item: item.id)
def test_a_forced_run_gives_the_committed_receipt(item, tmp_path, pytestconfig):
    if need := lacking(item, pytestconfig):
        pytest.skip(need)
    site = copy_of(item.site, tmp_path)
    done = command("run", "--force", item.id, "--json", cwd=site)
    [ran] = json.loads(done.stdout)["items"]
    assert (ran["status"], ran["cached"]) == ("settled", False), ran["reasons"]
    for name in f"outputs/receipts/{item.id}.json", "backlog.csv":
        assert (site / name).read_text() == (item.site.root / name).read_text()


@pytest.mark.parametrize("item", ITEMS, ids=lambda item: item.id)
def test_a_notebook_runs_under_nbval(item, tmp_path, pytestconfig):
    if need := lacking(item, pytestconfig):
        pytest.skip(need)
    nbval = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "-q"]
    site = copy_of(item.site, tmp_path)
    done = subprocess.run([*nbval, item.row.notebook], cwd=site, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "passed" in done.stdout
