"""The repository that the benchmarks work on."""

import os
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

import digsite
from digsite.sources import commits
from digsite.trees import Tree

DSH_URL = "https://github.com/deepseek-ai/deepseek-harness"
DSH_PIN = "47f943859bef60e4160492346772ded9b24f765a"
DSH_LATER = "dsh-v0.1.1-rc.2"

_WORDS = [
    *("agent", "buffer", "cache", "channel", "config", "event", "frame", "handle", "index", "job"),
    *("key", "layer", "message", "node", "option", "policy", "queue", "route", "session", "token"),
]
_VERBS = ["build", "close", "emit", "flush", "load", "merge", "open", "parse", "retry", "write"]
_MODULES = ["fs", "path", "os", "url", "crypto", "net", "http", "util", "events", "child_process"]


@dataclass(frozen=True)
class Subject:
    """Either one has its TypeScript under `packages/*/*/src`, and Markdown under `docs`."""

    name: str
    git_dir: Path
    url: str
    #: The first commit, the pinned one, and the last.
    first: str
    commit: str
    later: str

    @classmethod
    def dsh(cls, clone: str) -> "Subject":
        later = digsite.tree(clone, DSH_LATER).revision
        first = later.repo.log("--first-parent", later.commit)[-1].id
        return cls("DSH", later.repo.git_dir, DSH_URL, first, DSH_PIN, later.commit)

    @classmethod
    def generated(cls, git_dir: Path, files: int, history: int = 300) -> "Subject":
        """About 7 kB a file. Each commit rewrites twenty of them."""
        chance = random.Random(0)
        repo = commits.init(git_dir)
        paths = [_path(number) for number in range(files)]
        everything = ((path, _content(path, chance)) for path in paths)
        ids = [commits.commit(repo, "refs/heads/main", everything, "Start")]
        script = []
        for number in range(1, history):
            script.append(b"commit refs/heads/main\ncommitter bench <> 946684800 +0000\ndata 0\n")
            script += [f"from {ids[0]}\n".encode()] * (number == 1)
            for path in chance.sample(paths, 20):
                data = _content(path, chance)
                script.append(
                    b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
                )
        repo.run("fast-import", "--quiet", stdin=b"".join(script))
        ids = [commit.id for commit in repo.log("main")][::-1]
        url = "https://example.com/generated/repository"
        return cls("a generated repository", git_dir, url, ids[0], ids[len(ids) * 9 // 10], ids[-1])

    def tree(self, rev: str | None = None) -> Tree:
        return digsite.tree(self.git_dir, rev or self.commit)

    def site_toml(self, pin: str = "up") -> str:
        """A digsite.toml that pins it."""
        source = f"source = '{self.git_dir}'\nurl = '{self.url}'"
        return f"[pins.{pin}]\n{source}\ncommit = '{self.commit}'\n"

    def check_out(self, rev: str, folder: Path) -> Path:
        git = ["git", f"--git-dir={self.git_dir}", f"--work-tree={folder}"]
        index = os.environ | {"GIT_INDEX_FILE": f"{folder}.index"}
        subprocess.run([*git, "read-tree", "--reset", "-u", rev], env=index, check=True)
        return folder


def _path(number: int) -> str:
    word = _WORDS[number % len(_WORDS)]
    if number % 5 < 3:
        return f"docs/{word}/page-{number}.md"
    return f"packages/{word}/part-{number // 200}/src/{word}-{number}.ts"


def _content(path: str, chance: random.Random) -> bytes:
    def name() -> str:
        return chance.choice(_VERBS) + "".join(w.title() for w in chance.sample(_WORDS, 2))

    def sentence() -> str:
        return " ".join(chance.choices(_WORDS + _VERBS, k=12)).capitalize() + "."

    if path.endswith(".md"):
        parts = [f"## {name()}\n\n{sentence()} {sentence()}\n" for _ in range(40)]
        return "\n".join(parts).encode()
    parts = [f"import * as {m} from 'node:{m}'" for m in _MODULES if chance.random() < 0.03]
    for _ in range(25):
        noun = chance.choice(_WORDS)
        parts.append(
            f"\n/** {sentence()} */\nexport async function {name()}({noun}: {noun.title()}) {{\n"
            f"  if (!{noun}.ready) throw new Error('{name()} {chance.randrange(10**6)}')\n"
            f"  return await ctx.{chance.choice(_WORDS)}.{name()}({noun})\n}}"
        )
    return "\n".join([*parts, ""]).encode()
