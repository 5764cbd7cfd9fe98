"""A small repository for test documents to cite, and random documents to fuzz the audit with.

`python tests/course.py SECONDS [SEED]` fuzzes for that long. It fails on a crash, and on any
input whose time grows faster than its length.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from digsite.citations.auditing import audit
from digsite.citations.documents import parse
from digsite.citations.drifting import drift
from digsite.trees import open_tree
from support import Upstream

HOME = "https://github.com/acme/kiln"

OVEN = """\
/**
 * The oven: it warms slowly, holds its heat for as long as it is asked to,
 * and cools in the open air.
 */

import { readGauge } from './gauge.ts'

export const MAX_HEAT = 1300

/** Fires one batch at a time. */
export class Oven {
  private heat = 20

  /** Raise the heat, never past the limit. */
  warmUp(target: number, rate: number): number {
    const ceiling = Math.min(target, MAX_HEAT)
    while (this.heat < ceiling) {
      this.heat += rate * readGauge(this)
    }
    return this.heat
  }

  coolDown(): void {
    this.heat = 20
  }
}

export function loadShelf(pots: string[]): string[] {
  const sorted = pots.filter(pot => pot.length > 0).sort()
  return sorted.slice(0, 12)
}
"""


def numbered(name, lines):
    return "".join(f"export const {name}Step{n} = {n}\n" for n in range(1, lines + 1))


FILES = {
    "README.md": "# Kiln\n\nIt fires pots.\n",
    "Makefile": "all:\n\techo fired\n",
    "docs/2024-01-05-why-clay.md": "# Why clay\n\nIt is cheap.\n",
    "docs/指南.md": "一\n二\n三\n",
    "app/[id].ts": numbered("route", 3),
    "assets/logo.png": bytes(range(32)) * 4,
    "packages/fire/package.json": '{"name": "@acme/fire", "version": "1.2.0"}\n',
    "packages/fire/src/oven.ts": OVEN,
    "packages/fire/src/gauge.ts": numbered("gauge", 5),
    "packages/fire/src/index.ts": numbered("fire", 20),
    "packages/fire/tests/oven.spec.ts": numbered("check", 4),
    "packages/wet-glaze/package.json": '{"name": "@acme/glaze", "version": "0.3.1"}\n',
    "packages/wet-glaze/src/index.ts": numbered("glaze", 40),
    "packages/wet-glaze/src/mix.ts": numbered("mix", 10),
    "tools/clay/pyproject.toml": '[project]\nname = "clay"\nversion = "2.0"\n',
    "tools/clay/knead.py": "def knead(lump):\n    lump.fold()\n    return lump\n\n\nREST = 5\n",
}

_PIECES = [
    *"`[]()（）:：/.-–,、|#*_\\{}<>\"'!…10LCa",
    *("```", "~~~", "...", "12", "::", "pkg:npm/a@1#", "COMMIT_ID:"),
    *(" ", "  ", "\n", "\n\n", "\r\n", "\t", "\ufeff", "\x0c", "\u2028", "٣", "99999999999"),
    *("oven.ts", "index.ts", "packages/fire/src/", "packages/", "src/", ":3", ":15-21", "#L2-L4"),
    *("`oven.ts:15`", "`index.ts:3`", "`:4`", "`warmUp()`", "`7`", "第 ", " 行", "line ", " of "),
    *("```ts\n", "```\n", "```mermaid\n", "// ", "> ", "- ", "# ", "---\n", "<!--", "-->", "at x"),
    *(
        "| path | lines |\n|---|---|\n",
        "| files ",
        "| version ",
        "|-|\n",
        "| `packages/fire` | 3 |\n",
    ),
    *(f"{HOME}/blob/COMMIT_ID/", "https://", "](", "]: ", "][", '<a href="', '">', "</a>", "up!"),
    *("（31 行）", "{a,b}", "**", "this.heat = 20\n", "return this.heat", "%2F", "<b>", "(a),2"),
]


def scribble(chance, most):
    return "".join(chance.choices(_PIECES, k=chance.randint(1, most)))


class Subject:
    """The repository at two commits, and a document that is checked against it."""

    def __init__(self, folder):
        upstream = Upstream(folder / "upstream")
        self.old = open_tree(upstream.path, upstream.commit(FILES))
        later = {"packages/fire/src/oven.ts": f"// New.\n{OVEN}", "packages/fire/src/index.ts": ""}
        self.new = upstream.commit(later)
        self.document = folder / "notes.md"

    def write(self, text):
        self.document.write_bytes(text.replace("COMMIT_ID", self.old.revision.commit).encode())
        self.document.with_name("citations.lock").unlink(missing_ok=True)

    def survives(self, text):
        self.write(text)
        lines = len(parse(text).starts)
        assert all(1 <= each.line <= lines for each in audit(self.document, pin=self.old)), text
        drift(self.document, pin=self.old, to=self.new, fix=True)
        fixed = self.document.read_bytes()
        drift(self.document, pin=self.old, to=self.new, fix=True)
        assert self.document.read_bytes() == fixed, text

    def seconds(self, text):
        self.write(text)
        started = time.process_time()
        audit(self.document, pin=self.old)
        return time.process_time() - started


def fuzz(subject, seconds, seed):
    chance, rounds, deadline = random.Random(seed), 0, time.monotonic() + seconds
    while time.monotonic() < deadline:
        rounds += 1
        for _ in range(20):
            parse(scribble(chance, 200))
        subject.survives(scribble(chance, 60))
        head, unit, tail = (scribble(chance, 5) for _ in range(3))

        def cost(size, head=head, unit=unit, tail=tail):
            return subject.seconds(head + unit * (size // len(unit)) + tail)

        # Eight times the text may take eight times as long. A slow case is measured again, larger.
        if all(cost(8 * size) > 20 * cost(size) + 0.02 for size in (1500, 6000)):
            sys.exit(f"Not linear: {head!r} + {unit!r} * N + {tail!r}")
    spent = f"{rounds:,} rounds in {time.process_time():.0f} s of CPU"
    print(f"{spent}: no crash, and nothing slower than linear.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DIGSITE_CACHE"] = f"{scratch}/cache"
        os.chdir(scratch)
        fuzz(Subject(Path(scratch)), float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
