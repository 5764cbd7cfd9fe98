"""The example site: a few questions and a short course about ferry, an invented webhook sender.

`site/` is copied as it is. `upstream/N/` holds the files that ferry's Nth commit adds or changes.
"""

from pathlib import Path

from digsite.config.files import write_atomically
from digsite.config.site import FILE
from digsite.errors import InputError, some
from digsite.sources import commits

_HERE = Path(__file__).parent
_UPSTREAM = "upstream.git"
_WEEK = 7 * 24 * 3600
#: Each commit's subject and tag.
_HISTORY = (
    ("Send signed webhooks from a queue", "v1.0.0"),
    ("Back off between attempts", ""),
    ("Outlast a short outage", "v1.1.0"),
    ("Add a health check", "v1.2.0"),
    ("Describe a webhook's fields", ""),
    ("Shut down faster", "v2.0.0"),
)


def lay_out(root: Path) -> str:
    """Write all of the example but its settings, which are returned."""
    files = _files(_HERE / "site")
    settings = files.pop(FILE).decode()
    taken = [name for name in (*files, _UPSTREAM) if (root / name).exists()]
    if taken:
        raise InputError(f"The example would replace {some(taken)}. Choose an empty folder.")
    commits.build_in_place(root / _UPSTREAM, _build_upstream)
    for name, content in files.items():
        write_atomically(root / name, content, durable=False)
    return settings


def _build_upstream(folder: Path) -> None:
    repo, head = commits.init(folder), None
    files: dict[str, bytes] = {}
    for number, (subject, tag) in enumerate(_HISTORY, 1):
        files |= _files(_HERE / "upstream" / str(number))
        when = commits.EPOCH + number * _WEEK
        head = commits.commit(
            repo, "refs/heads/main", files.items(), subject, parent=head, when=when
        )
        if tag:
            repo.run("update-ref", f"refs/tags/{tag}", head)
    # A clone of the site has no empty folders, and `objects/pack` marks this one as a repository.
    repo.run("repack", "-a", "-d", "-q")


def _files(folder: Path) -> dict[str, bytes]:
    """Without hidden files or CRLF, so that the commit ids are the same from any checkout."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        name.as_posix(): (folder / name).read_bytes().replace(b"\r\n", b"\n")
        for name in names
        if not any(part.startswith(".") for part in name.parts)
    }
