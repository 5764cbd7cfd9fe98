"""Reading what users saved, and writing so that a crash leaves the old file or the new one."""

import hashlib
import os
import shutil
from pathlib import Path

from digsite.errors import InputError, Unavailable


def read_text(path: Path) -> str:
    """A user's UTF-8 file exactly as saved, with its byte-order mark and line ends."""
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path.name}:{line} is not UTF-8. Save the file as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def write_atomically(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Replace a file in one step, or leave it untouched if it already has this content.

    `durable=False` skips the flush to disk, for files that can be made again.
    """
    data = content.encode() if isinstance(content, str) else content
    path = path.resolve()
    exists = path.is_file()
    if exists and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}.digsite-tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if exists:
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise Unavailable(
            f"Cannot write {path}: {error.strerror}. It is unchanged; fix that and try again."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def digest(content: str | bytes) -> str:
    """The short hash that receipts and cache keys use."""
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]
