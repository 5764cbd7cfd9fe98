"""Releases on npm, fetched by the user's own `npm`, so that their mirrors and logins apply."""

import base64
import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from semantic_version import Version, validate

from digsite.errors import InputError, Unavailable
from digsite.sources.releases.archives import Contents, folders_of, inside
from digsite.sources.releases.maps import mapped_sources
from digsite.sources.releases.registry import Layout, Listing, NotPublished, run_client

_NAME = re.compile(r"(@[\w~-][\w.~-]*/[\w~-]|[A-Za-z0-9])[\w.~-]*", re.ASCII)
_ALWAYS = (
    "--json",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--no-global",
    "--no-dry-run",
    # Left to itself, npm takes 70 seconds to say that there is no network.
    "--fetch-retry-mintimeout=500",
    "--fetch-retry-maxtimeout=2000",
)


def npm(folder: Path, subject: str, *arguments: str) -> Any:
    """Run npm in a folder of ours, and return its answer. `subject` is for messages."""
    if not (program := shutil.which("npm")):
        raise Unavailable(f"{subject} needs npm. Install Node.js and put npm on PATH.")
    # Without a manifest here, npm would take some folder above for the project.
    if not (folder / "package.json").exists():
        (folder / "package.json").write_text("{}")
    done = run_client([program, *arguments, *_ALWAYS], folder)
    try:
        answer = json.loads(done.stdout)
    except ValueError:
        answer = None
    if not done.returncode:
        return answer
    match answer:
        case {"error": {"code": "E404" | "ETARGET"}} if arguments[0] in ("view", "pack"):
            raise NotPublished(
                f"Your npm registry has no {subject}. Check the spelling and your login; "
                "a mirror may list only some versions."
            )
        case {"error": {"summary": str(cause)}}:
            pass
        case _:
            cause = done.stderr.strip()
    cause = cause.partition("\n")[0].rstrip(".")
    raise Unavailable(f"npm cannot get {subject} ({cause}). Check the network and npm's settings.")


def view(spec: str, *fields: str) -> list[dict[str, Any]]:
    """These fields of every version that `NAME` or `NAME@RANGE` selects."""
    with tempfile.TemporaryDirectory() as folder:
        # npm drops the keys when only one of the fields has a value, so ask for two that do.
        answer = npm(Path(folder), spec, "view", spec, "name", "version", *fields)
    return answer if isinstance(answer, list) else [answer] if answer else []


def manifest(contents: Contents) -> dict[str, Any]:
    try:
        found = json.loads(contents.files.get("package.json", b""))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


class Npm:
    scheme = "npm"

    def package(self, typed: str) -> str:
        if not _NAME.fullmatch(typed):
            raise InputError(
                f"{typed!r} is not the name of an npm package. "
                "Write npm:NAME or npm:@SCOPE/NAME, and give the version on its own."
            )
        return typed

    def version(self, typed: str) -> str | None:
        bare = typed.removeprefix("v")
        return bare if bare.isprintable() and validate(bare) else None

    def order(self, version: str) -> Any:
        return Version(version).truncate("prerelease")

    def listing(self, package: str) -> Listing:
        about = next(iter(view(package, "versions", "time", "dist-tags")), {})
        if not (versions := about.get("versions")):
            raise Unavailable(f"npm listed no version of {package}. Check its `latest` tag.")
        dates = about.get("time", {})
        versions = [versions] if isinstance(versions, str) else versions
        return Listing(
            {each: dates.get(each, "")[:10] for each in versions if self.version(each)},
            about.get("dist-tags", {}),
        )

    def download(self, package: str, version: str, folder: Path, lock: Mapping[str, str]) -> Path:
        spec = f"{package}@{version}"
        npm(folder, spec, "pack", spec, "--pack-destination=.")
        return next(folder.glob("*.tgz"))

    def fingerprint(self, package: str, archive: Path) -> tuple[str, str]:
        """The hash is the `integrity` that npm shows and package-lock.json records."""
        with archive.open("rb") as file:
            digest = hashlib.file_digest(file, "sha512").digest()
        return package, f"sha512-{base64.b64encode(digest).decode()}"

    def arrange(self, archives: Mapping[str, Path]) -> Layout:
        """One package lies at the root; each of several lies where its repository keeps it."""
        packages = {name: Contents.of_tarball(archive) for name, archive in archives.items()}
        homes = _homes(packages)
        layout = Layout()
        for name, contents in packages.items():
            folder = layout.folders[name] = f"{homes[name]}/" if len(packages) > 1 else ""
            layout.owners[folder] = name
            layout.files |= {folder + path: data for path, data in contents.files.items()}
            layout.left_out += contents.left_out
        folders = {folder for path in layout.files for folder in folders_of(path)}
        for name, contents in packages.items():
            for place, data in mapped_sources(contents.files):
                path = inside(homes[name], place)
                if not path or path in folders or layout.files.keys() & folders_of(path):
                    layout.left_out.append(place)
                else:
                    layout.files.setdefault(path, data)
                    folders.update(folders_of(path))
        return layout


def _homes(packages: Mapping[str, Contents]) -> dict[str, str]:
    """Each package's folder in its repository; its name, where that would not keep them apart."""
    homes = {}
    for name, contents in packages.items():
        match manifest(contents):
            case {"repository": {"directory": str(directory)}} if home := inside(directory):
                homes[name] = home
            case _:
                homes[name] = name if len(packages) > 1 else ""
    distinct = set(homes.values())
    nested = any(distinct.intersection(folders_of(home)) for home in distinct)
    return {name: name for name in homes} if nested or len(distinct) < len(homes) else homes
