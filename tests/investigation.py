"""A small site to run, and the cells that its notebooks are made of."""

import csv
import io
import json
import shutil
from pathlib import Path

from digsite.backlog.runner import run
from digsite.backlog.status import status
from support import Upstream, command, notebook, pin_toml, write

SOURCE = {
    "app.py": "def retries():\n    return 3\n\n\ndef greet():\n    return 'good morning to you'\n",
    "other.py": "LIMIT = 10\n",
}
COLUMNS = ("id", "title", "pin", "notebook", "parameters", "severity", "blocking", "target")
DIG = "import digsite\ndig = digsite.dig(item, pin)"


def claim(name="three", check="digsite.present(tree.grep('return 3'))", options=""):
    return f"@dig.claim('It is {name}'{options})\ndef {name}(tree):\n    return {check}"


def conclude(disposition="confirmed", summary="It is so.", options=""):
    return f"dig.conclude({disposition!r}, {summary!r}{options})"


SETTLES = (claim(), conclude())


class Investigation:
    def __init__(self, folder, settings=""):
        self.root = Path(folder, "site")
        self.upstream = Upstream(Path(folder, "upstream"))
        self.commit = self.upstream.commit(SOURCE)
        self.settings = settings
        self.pin(self.commit)

    def pin(self, commit, more=""):
        pin = pin_toml("up", self.upstream, commit) + "url = 'https://example.com/o/r'\n"
        self.write({"digsite.toml": f"{self.settings}\n{pin}{more}"})

    def write(self, files):
        write(self.root, files)

    def add(self, item, *cells, defaults="", **row):
        """Add or replace an item. Generated cells that the table has are kept."""
        if cells:
            parameters = f"item = 'Q0'\npin = 'up'\n{defaults}"
            self.write({f"notebooks/{item}.ipynb": notebook(DIG, *cells, parameters=parameters)})
        usual = {"title": f"About {item}", "pin": "up", "notebook": f"notebooks/{item}.ipynb"}
        self.edit(item, **usual | row)
        return self

    def edit(self, item, **cells):
        rows = self.table()
        rows.setdefault(item, {"id": item}).update(cells)
        columns = dict.fromkeys([*COLUMNS, *(column for row in rows.values() for column in row)])
        writer = csv.DictWriter(text := io.StringIO(), list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows.values())
        self.write({"backlog.csv": text.getvalue()})

    def table(self):
        path = self.root / "backlog.csv"
        lines = path.read_text().splitlines(keepends=True) if path.exists() else []
        return {row["id"]: row for row in csv.DictReader(lines)}

    def receipt(self, item):
        return json.loads((self.root / f"outputs/receipts/{item}.json").read_text())

    def tracked(self):
        """Every file that git would track, with its bytes."""
        return {
            name: path.read_bytes()
            for path in self.root.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts
            if not (name := path.relative_to(self.root).as_posix()).startswith("outputs/notebooks/")
        }

    def clone(self, folder):
        """The tracked files in another place, where no cache knows of them."""
        other = object.__new__(Investigation)
        vars(other).update(vars(self), root=Path(folder, "clone"))
        shutil.rmtree(other.root, ignore_errors=True)
        other.write(self.tracked())
        return other

    def run(self, *items, **options):
        return run(*items, site=self.root, **options)

    def ran(self, *items):
        """Run, and say which notebooks that took."""
        return {item.id for item in self.run(*items) if not item.cached}

    def status(self):
        return status(self.root)

    def command(self, *arguments, **env):
        return command(*arguments, cwd=self.root, env=env)
