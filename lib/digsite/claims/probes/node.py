"""Probing an npm release with the user's Node."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from semantic_version import NpmSpec, Version

from digsite.claims.probes.runtime import Installed, Launch
from digsite.claims.probes.siblings import siblings
from digsite.errors import InputError, Unavailable, some
from digsite.sources.releases.archives import Contents
from digsite.sources.releases.npm import manifest, npm

# What a probe needs where neither its author nor the packages say.
OLDEST = ">=18"
_LOCKING = ("--package-lock", "--install-strategy=hoisted")
_PRELUDE = """\
import {{ appendFileSync as appendReport }} from "node:fs";
globalThis.options = JSON.parse({options});
globalThis.report = (seen) =>
  appendReport(process.env.DIGSITE_REPORT ?? 1, JSON.stringify(seen) + "\\n");

"""


class Node:
    language = "node"
    filename = "probe.mjs"
    inert: tuple[str, ...] = (".map", ".ts", ".mts", ".cts", ".tsx")

    def __init__(self, wanted: str | None, manifests: Iterable[str]) -> None:
        """Find a Node in the range `wanted`, or else one that every package's `engines` allows."""
        if wanted is not None and not _range(wanted):
            raise InputError(f'node={wanted!r} is not a range of versions. Write node=">=22.19".')
        declared = [wanted] if wanted else sorted(map(_engine, manifests))
        ranges = {text: spec for text in declared if (spec := _range(text))}
        ranges = ranges or {OLDEST: NpmSpec(OLDEST)}
        needs = f"The probe needs Node {' and '.join(ranges)}"
        found = shutil.which("node")
        if not (about := found and _about(found, os.stat(found).st_mtime)):
            raise Unavailable(f"{needs}, and none on PATH runs. Install it and put it on PATH.")
        self._program, version, self.platform = about
        if not all(Version(version).truncate() in spec for spec in ranges.values()):
            raise Unavailable(f"{needs}, but PATH has {version}. Install it and put it first.")

    def install(self, folder: Path, archives: Mapping[str, Path], version: str) -> Installed:
        subject = f"what {some(archives, 1)} {version} depends on"
        manifests = {name: manifest(Contents.of_tarball(file)) for name, file in archives.items()}
        beside = siblings(manifests, version)
        pinned = {name: f"file:{file}" for name, file in archives.items()}
        project = {"private": True, "dependencies": beside | pinned, "overrides": pinned}
        (folder / "package.json").write_text(json.dumps(project))
        npm(folder, subject, "install", "--package-lock-only", *_LOCKING)
        places: dict[str, list[str]] = {name: [] for name in archives}
        locked = json.loads((folder / "package-lock.json").read_bytes())["packages"]
        for place, package in locked.items():
            name = place.rpartition("node_modules/")[2]
            # npm builds these as it installs them, even when told to run no scripts.
            if package.get("link") or package.get("resolved", "").startswith("git"):
                raise Unavailable(f"The probe needs {name}, which is not a published package.")
            if name in places:
                if package.get("version") != version:
                    raise Unavailable(
                        f"npm would install {name} {package.get('version')} beside the pinned "
                        f"{version}, so a probe could run the wrong code. Pin it separately."
                    )
                places[name].append(place)
        # Not `npm ci`, which refuses some of the lock files that npm itself writes.
        npm(folder, subject, "install", *_LOCKING)
        return Installed(places, beside)

    def installed_path(self, path: str) -> str:
        return path

    def program(self, script: str, options: str) -> str:
        return _PRELUDE.format(options=json.dumps(options)) + script.strip("\n") + "\n"

    def launch(self, installed: Path) -> Launch:
        modules = installed / "node_modules"
        path = [Path(self._program).parent, modules / ".bin", *os.get_exec_path()]
        env = {"PATH": os.pathsep.join(map(str, path))}
        return Launch([self._program], env, {"node_modules": str(modules)})

    def recipe(self, versions: Mapping[str, str]) -> tuple[str, str]:
        specs = shlex.join(f"{name}@{version}" for name, version in versions.items())
        install = f"npm init --yes > /dev/null\nnpm install --ignore-scripts --save-exact {specs}"
        return install, f"node {self.filename}"


def _range(text: str) -> NpmSpec | None:
    try:
        return NpmSpec(re.sub(r"([<>=~^])\s*v?", r"\1", text.strip())) if text.strip() else None
    except ValueError:
        return None


def _engine(package_json: str) -> str:
    try:
        return str(json.loads(package_json)["engines"]["node"])
    except (ValueError, LookupError, TypeError):
        return ""


@cache
def _about(node: str, _changed: float) -> tuple[str, str, str] | None:
    """Node's real path, version and platform. A version manager's shim needs the user's home."""
    ask = "[process.execPath, process.versions.node, process.platform + process.arch].join('\\n')"
    try:
        done = subprocess.run([node, "-p", ask], capture_output=True, text=True, timeout=60)
        program, version, platform = done.stdout.splitlines()[-3:]
        Version(version)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return program, version, platform
