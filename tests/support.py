"""Real repositories, sites and notebooks for tests to work on."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
DSH_PIN = "47f943859bef60e4160492346772ded9b24f765a"
DSH_LATER = "dsh-v0.1.1-rc.2"

_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


class Upstream:
    """A git repository with a work tree."""

    def __init__(self, path, *init_options):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main", *init_options)

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *arguments], cwd=self.path, env=os.environ | _GIT, capture_output=True
        )
        assert not (check and done.returncode), done.stderr.decode()
        return done.stdout.decode(errors="replace").removesuffix("\n")

    def commit(self, files, message="Change"):
        """Write these files (text, bytes, or None to delete), and return the commit's id."""
        write(self.path, files)
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def pin_toml(name, upstream, commit):
    return f"[pins.{name}]\nsource = '{upstream.path}'\ncommit = '{commit}'\n"


def notebook(*cells, parameters='item = "Q1"\npin = "up"'):
    """A notebook's JSON: the parameters cell, unless it is None, and then these code cells."""
    tagged = [] if parameters is None else [(parameters, {"tags": ["parameters"]})]
    return json.dumps(
        {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": {
                "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
            },
            "cells": [
                {
                    "id": f"cell-{number}",
                    "cell_type": "code",
                    "metadata": metadata,
                    "source": source,
                    "outputs": [],
                    "execution_count": None,
                }
                for number, (source, metadata) in enumerate(tagged + [(c, {}) for c in cells])
            ],
        }
    )


def command(*arguments, cwd=None, env=None):
    """Run `digsite` as a user would."""
    return subprocess.run(
        [sys.executable, "-m", "digsite", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
    )
