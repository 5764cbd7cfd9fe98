import itertools
import os

import pytest
from hypothesis import HealthCheck, settings

from support import DSH_PIN, Upstream, pin_toml, write

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--registry", action="store_true", help="also run tests that use npm or PyPI")


def pytest_runtest_setup(item):
    if item.get_closest_marker("registry") and not item.config.getoption("--registry"):
        pytest.skip("uses npm or PyPI; pass --registry")


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """Keep the user's cache out of the tests. A test that needs an empty one asks for `cache`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIGSITE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIGSITE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def upstream(tmp_path):
    return Upstream(tmp_path / "upstream")


@pytest.fixture(scope="session")
def tree_of(tmp_path_factory):
    """Make a tree of these files, as a new commit of one real repository."""
    from digsite.sources import commits
    from digsite.trees import open_tree

    repo = commits.init(tmp_path_factory.mktemp("trees") / "repo.git")
    numbers = itertools.count()

    def make(files):
        blobs = [(p, c.encode() if isinstance(c, str) else c) for p, c in files.items()]
        commit = commits.commit(repo, f"refs/heads/t{next(numbers)}", blobs, "Files")
        return open_tree(repo.git_dir, commit)

    return make


@pytest.fixture
def site_of(tmp_path, upstream, monkeypatch):
    """Make a site whose pin `up` holds these files, and change to it. Returns its folder."""

    def make(files, site_files=None):
        toml = pin_toml("up", upstream, upstream.commit(files))
        write(tmp_path / "site", {"digsite.toml": toml, **(site_files or {})})
        monkeypatch.chdir(tmp_path / "site")
        return tmp_path / "site"

    return make


@pytest.fixture(scope="session")
def dsh():
    from digsite.trees import open_tree

    if not os.environ.get("DIGSITE_SOURCE_DSH"):
        pytest.skip("needs DIGSITE_SOURCE_DSH, a clone of DSH")
    return open_tree(os.environ["DIGSITE_SOURCE_DSH"], DSH_PIN)
