import pytest

from course import FILES, HOME
from digsite.citations.auditing import audit
from support import Upstream, pin_toml, write


class Course:
    """A site whose pin `kiln` holds the files of tests/course.py."""

    def __init__(self, root, upstream, commit):
        self.root, self.upstream, self.commit = root, upstream, commit
        self.pin(commit)

    def pin(self, commit):
        toml = pin_toml("kiln", self.upstream, commit) + f"url = '{HOME}'\n"
        write(self.root, {"digsite.toml": toml})

    def write(self, text, name="notes.md"):
        """BLOB and TREE stand for the start of a permalink to the pin."""
        for kind in "blob", "tree":
            text = text.replace(kind.upper(), f"{HOME}/{kind}/{self.commit}")
        write(self.root, {name: text})
        return text

    def read(self, name="notes.md"):
        return (self.root / name).read_bytes().decode()

    def audit(self, text):
        self.write(text)
        return audit("notes.md")

    def verdicts(self, text):
        return [f"{each.verdict} {each.where.rpartition('/')[2]}" for each in self.audit(text)]


@pytest.fixture(scope="session")
def kiln_repository(tmp_path_factory):
    upstream = Upstream(tmp_path_factory.mktemp("kiln"))
    first = upstream.commit({"packages/fire/src/early.ts": "one\ntwo\n"})
    upstream.git("tag", "v0.1")
    return upstream, first, upstream.commit(FILES | {"packages/fire/src/early.ts": None})


@pytest.fixture
def course(kiln_repository, tmp_path, monkeypatch):
    """For tests that leave the repository as it is."""
    upstream, _, commit = kiln_repository
    made = Course(tmp_path / "site", upstream, commit)
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def moving(upstream, tmp_path, monkeypatch):
    """For tests that add commits to it."""
    made = Course(tmp_path / "site", upstream, upstream.commit(FILES))
    monkeypatch.chdir(made.root)
    return made
