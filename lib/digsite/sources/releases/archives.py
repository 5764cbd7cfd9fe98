"""Reading archives into memory. Nothing is unpacked to disk, so no member can write anywhere."""

import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from digsite.config import limits
from digsite.errors import Unavailable

_NOT_IN_A_TREE = re.compile(r"^(/|\.\.?(/|$)|[a-z]:)|(^|/)\.git(/|$)|\0", re.IGNORECASE)


def inside(*parts: str) -> str | None:
    """The path that these parts lead to, or None if that is no place in a tree."""
    joined = posixpath.join(*(part.replace("\\", "/") for part in parts))
    path = posixpath.normpath(joined).encode(errors="replace").decode()
    return None if _NOT_IN_A_TREE.search(path) else path


def folders_of(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


class Contents:
    """An archive's regular files, and the names of the members that were left out."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._members = self._bytes = 0
        self.files: dict[str, bytes] = {}
        self.left_out: list[str] = []

    @classmethod
    def of_tarball(cls, archive: Path) -> "Contents":
        """As npm installs it: without the top folder, and without links."""
        contents = cls(archive)
        with contents._reading(), tarfile.open(archive, "r|gz") as tar:
            for member in tar:
                contents._count(member.size)
                path = (inside(member.name) or "").partition("/")[2]
                if path and member.isfile() and (file := tar.extractfile(member)):
                    contents.files[path] = file.read()
                elif not member.isdir():
                    contents.left_out.append(member.name)
        return contents

    @classmethod
    def of_wheel(cls, archive: Path) -> "Contents":
        contents = cls(archive)
        with contents._reading(), zipfile.ZipFile(archive) as wheel:
            for member in wheel.infolist():
                contents._count(member.file_size)
            for member in wheel.infolist():
                if not (path := inside(member.filename)):
                    contents.left_out.append(member.filename)
                elif not member.is_dir():
                    contents.files[path] = wheel.read(member)
        return contents

    def _count(self, size: int) -> None:
        self._members += 1
        self._bytes += size
        if self._members > limits.ARCHIVE_MEMBERS:
            raise self._refusal(f"has over {limits.ARCHIVE_MEMBERS:,} members, which is the limit")
        if self._bytes > limits.ARCHIVE_BYTES:
            megabytes = limits.ARCHIVE_BYTES >> 20
            raise self._refusal(f"unpacks to over {megabytes:,} MB, which is the limit")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise self._refusal(f"cannot be read ({error})") from None
        for folder in {folder for path in self.files for folder in folders_of(path)}:
            if folder in self.files:
                raise self._refusal(f"holds {folder!r} as both a file and a folder")

    def _refusal(self, fault: str) -> Unavailable:
        return Unavailable(f"{self._archive.name} {fault}. Pin another version, or its repository.")
