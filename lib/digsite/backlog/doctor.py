"""Checking the set-up by using each part of it, with the fix for each fault."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from digsite.backlog import table
from digsite.backlog.engine import Job, execute
from digsite.backlog.inputs import pin_of
from digsite.config import cache, limits
from digsite.config.site import FILE, Site
from digsite.errors import CouldNotLook, DigsiteError, InputError, Unavailable, count, some
from digsite.sources import Revision, open_source
from digsite.sources.repo import SUBMODULE, git

_OLDEST_GIT = (2, 33)
_ROOM_BYTES = 100 * 2**20
_REINSTALL = "Install digsite again, in a new virtual environment."


class Finding(NamedTuple):
    name: str
    #: `note` is a fault that this site does not meet.
    state: Literal["ok", "note", "fault"]
    #: What was found and, unless it is ok, the fix.
    text: str
    exit_status: int = 0


@dataclass(frozen=True)
class Checkup:
    findings: list[Finding]

    @property
    def exit_status(self) -> int:
        return max(finding.exit_status for finding in self.findings)

    def as_json(self) -> dict[str, Any]:
        return {"checks": [finding._asdict() for finding in self.findings]}

    def __repr__(self) -> str:
        width = max(len(finding.name) for finding in self.findings)
        return "\n".join(f"{f.state:<6} {f.name:<{width}}  {f.text}" for f in self.findings)


def doctor(site: Site | None = None) -> Checkup:
    """Check git, the cache, the kernel and Node, and the site if there is one. Fetches its pins."""
    findings = [_try("git", _git), _try("cache", _cache), _try("kernel", _kernel)]
    try:
        site = site or Site.find()
    except InputError as error:
        inside = any((each / FILE).is_file() for each in (Path.cwd(), *Path.cwd().parents))
        findings.append(_failed("site", error, needed=inside))
    uses_npm = bool(site and any(pin.source.startswith("npm:") for pin in site.pins.values()))
    findings.append(_try("Node", _node, needed=uses_npm))
    return Checkup([*findings, *(_site(site) if site else ())])


def _site(site: Site) -> Iterator[Finding]:
    yield _try("backlog", partial(_backlog, site))
    for name in site.pins:
        yield _try(f"pin {name}", partial(_pin, site, name))


def _try(name: str, check: Callable[[], str], *, needed: bool = True) -> Finding:
    try:
        return Finding(name, "ok", check())
    except DigsiteError as error:
        return _failed(name, error, needed)
    except OSError as error:
        return _failed(name, Unavailable(f"{error}. Fix that and try again."), needed)


def _failed(name: str, error: DigsiteError, needed: bool) -> Finding:
    if needed:
        return Finding(name, "fault", str(error), error.exit_status)
    return Finding(name, "note", str(error))


def _git() -> str:
    with git(["--version"], {}) as process:
        said = process.communicate()[0].decode(errors="replace").strip()
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < _OLDEST_GIT:
        raise Unavailable("{} is too old. Install git {}.{} or later.".format(said, *_OLDEST_GIT))
    return said


def _cache() -> str:
    from rich.filesize import decimal

    move = "point DIGSITE_CACHE at another folder"
    try:
        folder = cache.cache_dir()
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise Unavailable(f"Cannot write to the cache ({error}). Fix that, or {move}.") from None
    cache.bound()
    if (free := shutil.disk_usage(folder).free) < _ROOM_BYTES:
        raise Unavailable(f"{folder} has {decimal(free)} free. `digsite cache --clear`, or {move}.")
    return f"{folder}, with {decimal(free)} free"


def _kernel() -> str:
    from nbformat import v4, writes

    cell = v4.new_code_cell("import ast_grep_py, digsite.trees, pandas, pyripgrep")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "doctor.ipynb")
        path.write_text(writes(v4.new_notebook(cells=[cell])))
        (outcome,) = execute([Job("doctor", path, {}, path.parent, path, 120, {})], 1)
    if outcome.failure:
        raise Unavailable(f"A notebook failed: {outcome.failure.message.rstrip('.')}. {_REINSTALL}")
    metadata = outcome.notebook["metadata"]
    version, engine = metadata["language_info"]["version"], metadata["papermill"]["engine"]
    return f"Python {version} at {sys.executable}, on the {engine} engine"


def _node() -> str:
    need = "npm pins and their probes need it. Install Node.js 18 or later, and put it on PATH."
    if missing := [name for name in ("node", "npm") if not shutil.which(name)]:
        raise Unavailable(f"{missing[0]} is not on PATH; {need}")
    said = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout.strip()
    if not (major := re.match(r"v(\d+)", said)) or int(major[1]) < 18:
        raise Unavailable(f"node {f'is {said}' if major else 'does not run'}; {need}")
    return said


def _backlog(site: Site) -> str:
    rows = table.read(site)
    if lost := [row for row in rows if pin_of(row) not in ("", *site.pins)]:
        raise InputError(
            f"{FILE} lacks the pin of {some(f'{row.id} ({row.pin})' for row in lost)}. "
            "Add it with `digsite pin NAME SOURCE REV`, or correct the row."
        )
    if lost := [row for row in rows if row.notebook and not (site.root / row.notebook).is_file()]:
        raise InputError(
            f"The notebook of {some(row.id for row in lost)} is missing. "
            f"Restore it, or start one with `digsite new {lost[0].id}`."
        )
    return count(len(rows), "item")


def _pin(site: Site, name: str) -> str:
    pin = site.pins[name]
    source = open_source(pin, site.root)
    try:
        return _read_whole(source.revision(pin.rev))
    except CouldNotLook as error:
        if not source.repair():
            raise Unavailable(f"{error}. Fetch the whole repository, or clone it again.") from None
    return f"{_read_whole(source.revision(pin.rev))}; its damaged copy in the cache was rebuilt"


def _read_whole(revision: Revision) -> str:
    entries = revision.repo.entries(revision.commit)
    oids = {path: oid for path, mode, oid in entries if mode != SUBMODULE}
    blobs = revision.repo.blobs(list({*oids.values()}), limits.FILE_BYTES)
    if lacking := {oid for oid, content in blobs if content is None}:
        paths = (path for path, oid in oids.items() if oid in lacking)
        raise CouldNotLook(f"Its repository lacks the content of {some(paths)}")
    return f"{revision.short}, {count(len(oids), 'file')}"
