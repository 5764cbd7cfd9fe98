"""`audit` beside one git process for each citation, and on ten times the documents.

DIGSITE_COURSE may name a folder with a real course on DSH. Otherwise one is generated.
"""

import json
import os
import random
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import digsite
from benchmarks.harness import Bench, Row, output
from benchmarks.subject import Subject

PERMALINKS = 9766
CHAPTERS = 20


def benchmarks(bench: Bench) -> Iterator[Row]:
    site, subject = bench.folder(), bench.subject
    (site / "digsite.toml").write_text(subject.site_toml())
    course = site / "course"
    if (real := os.environ.get("DIGSITE_COURSE")) and subject.name == "DSH":
        shutil.copytree(real, course)
    else:
        write_course(course, subject)
    found = json.loads(output("digsite", "audit", "course", "--json", cwd=site))["citations"]
    links = [each for each in found if each["text"].startswith(subject.url) and each["revision"]]
    yield bench.compare(
        f"`audit` of a course with {len(links):,} permalinks",
        "one git process for each permalink",
        20,
        lambda _: output("digsite", "audit", "course", cwd=site).count(": broken: "),
        lambda _: sum(not _exists(subject, link) for link in links),
    )
    for copy in range(10):
        shutil.copytree(course, site / "copies" / str(copy))
    tree = subject.tree()
    yield bench.compare(
        "`audit` of ten such courses",
        "ten times that of one",
        0.9,
        lambda _: len(digsite.audit(site / "copies", pin=tree)),
        lambda _: sum(len(digsite.audit(course, pin=tree)) for _ in range(10)),
    )


def _exists(subject: Subject, link: dict[str, Any]) -> bool:
    wanted = f"{link['revision']}:{link['path']}"
    done = subprocess.run(
        ["git", f"--git-dir={subject.git_dir}", "cat-file", "-p", wanted], capture_output=True
    )
    return not done.returncode and (link["end"] or 0) <= done.stdout.count(b"\n") + 1


def write_course(folder: Path, subject: Subject) -> None:
    """Chapters of prose with permalinks, of which one in a thousand runs past its file's end."""
    chance = random.Random(0)
    files = chance.sample(list(subject.tree().select("packages/*/*/src/**/*.ts").files()), 900)
    folder.mkdir()
    for chapter in range(CHAPTERS):
        lines = [f"# Chapter {chapter}\n"]
        for number in range(chapter, PERMALINKS, CHAPTERS):
            file = chance.choice(files)
            start = chance.randint(1, file.end)
            end = file.end + 50 if number % 1000 == 0 else chance.randint(start, file.end)
            url = f"{subject.url}/blob/{subject.commit}/{file.path}#L{start}-L{end}"
            lines.append(
                "The driver takes one step at a time, and records each before it begins the next. "
                f"See [`{file.path}:{start}-{end}`]({url}) for how it does so.\n"
            )
        (folder / f"{chapter:02}.md").write_text("\n".join(lines))
