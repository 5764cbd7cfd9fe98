"""Releases on PyPI, fetched by pip with the user's settings. Only wheels: an sdist runs code."""

import hashlib
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packaging.utils import InvalidName, InvalidWheelFilename, canonicalize_name
from packaging.utils import parse_wheel_filename as parse_wheel
from packaging.version import InvalidVersion, Version

from digsite.errors import InputError, Unavailable
from digsite.sources.releases.archives import Contents
from digsite.sources.releases.registry import Layout, Listing, NotPublished, run_client

_ALWAYS = ("--only-binary=:all:", "--no-input", "--disable-pip-version-check", "--retries=2")
# Having failed to reach the index, pip goes on to report that it found no version.
_UNREACHED = re.compile(r"Retrying \(.*broken by '(\w+)|Could not fetch URL")


def pip(folder: Path, subject: str, *arguments: str) -> str:
    """Run pip in a folder of ours, and return what it prints. `subject` is for messages."""
    done = run_client([sys.executable, "-P", "-m", "pip", *arguments, *_ALWAYS], folder)
    if not done.returncode:
        return done.stdout
    if unreached := _UNREACHED.search(done.stderr):
        cause = unreached[1] or "no connection"
    elif "No matching distribution" in done.stderr and arguments[0] != "install":
        raise NotPublished(
            f"Your package index has no wheel of {subject}. Check the spelling. If the release "
            "has only a source archive, which would run code to unpack, pin its repository."
        )
    else:
        errors = re.findall(r"^ERROR: (.*)", done.stderr, re.MULTILINE)
        cause = (errors or done.stderr.strip().splitlines()[-1:] or ["no reason given"])[0]
    raise Unavailable(
        f"pip cannot get {subject} ({cause.rstrip('.')}). Check the network and pip's settings."
    )


class Pypi:
    scheme = "pypi"

    def package(self, typed: str) -> str:
        try:
            return canonicalize_name(typed, validate=True)
        except InvalidName:
            raise InputError(
                f"{typed!r} is not the name of a PyPI package. "
                "Write pypi:NAME, and give the version on its own."
            ) from None

    def version(self, typed: str) -> str | None:
        try:
            return str(Version(typed))
        except InvalidVersion:
            return None

    def order(self, version: str) -> Any:
        return Version(version)

    def listing(self, package: str) -> Listing:
        options = ("--pre", "--ignore-requires-python")
        with tempfile.TemporaryDirectory() as folder:
            said = pip(Path(folder), package, "index", "versions", package, *options)
        listed = said.partition("Available versions: ")[2].partition("\n")[0].split(", ")
        versions = [Version(each) for each in listed if self.version(each)]
        if not versions:
            raise Unavailable(f"pip listed no version of {package}. Turn off its `quiet` setting.")
        latest = max(versions, key=lambda version: (not version.is_prerelease, version))
        return Listing(dict.fromkeys(map(str, versions), ""), {"latest": str(latest)})

    def download(self, package: str, version: str, folder: Path, lock: Mapping[str, str]) -> Path:
        options = ["--no-deps", "--ignore-requires-python", "--dest=.", *_platform(package, lock)]
        pip(folder, f"{package} {version}", "download", f"{package}=={version}", *options)
        return next(folder.glob("*.whl"))

    def fingerprint(self, package: str, archive: Path) -> tuple[str, str]:
        """A release may have many wheels, so the lock names the one that was read."""
        with archive.open("rb") as file:
            return archive.name, f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"

    def arrange(self, archives: Mapping[str, Path]) -> Layout:
        """Wheels share the root, as they share site-packages."""
        layout = Layout()
        for name, archive in archives.items():
            contents = Contents.of_wheel(archive)
            layout.files |= contents.files
            layout.folders[name] = ""
            layout.owners |= dict.fromkeys(contents.files if len(archives) > 1 else [""], name)
            layout.left_out += contents.left_out
        return layout


def _platform(package: str, lock: Mapping[str, str]) -> list[str]:
    """The options that make pip choose the locked wheel, on whatever machine it runs."""
    for filename in lock:
        try:
            name, _, _, tags = parse_wheel(filename)
        except InvalidWheelFilename:
            continue  # The lock is refused once the archive is there to compare with it.
        if name == package:
            tag = max(tags, key=str)
            kind, python = tag.interpreter[:2], tag.interpreter[2:]
            options = [f"--implementation={kind}", f"--abi={tag.abi}", f"--platform={tag.platform}"]
            return [*options, f"--python-version={python}"]
    return []
