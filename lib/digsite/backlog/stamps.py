"""What this machine knows of an item's latest run, beyond its receipt. It may be lost any time."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from digsite.backlog.receipts import Receipt, hash_of
from digsite.config.files import write_atomically
from digsite.config.site import Site


@dataclass(frozen=True)
class Stamp:
    #: The seal of the receipt that the run wrote.
    seal: str
    #: The hashes of the inputs that a receipt leaves out.
    inputs: dict[str, str]
    #: The commit that was read for each `NAME@REV` whose REV can move, as a branch does.
    branches: dict[str, str]
    #: What the failure said, which may hold local paths or source text.
    message: str


class Stamps:
    def __init__(self, site: Site) -> None:
        self._folder = site.cache / "stamps"

    def of(self, receipt: Receipt) -> Stamp | None:
        """The stamp of the run that wrote this very receipt, if it was a run on this machine."""
        try:
            check, content = json.loads(self._path(receipt).read_bytes())
            stamp = Stamp(**content)
        except (OSError, ValueError, TypeError):
            return None
        return stamp if check == hash_of(content) and stamp.seal == receipt.seal else None

    def save(self, receipt: Receipt, stamp: Stamp) -> None:
        content = asdict(stamp)
        write_atomically(
            self._path(receipt), json.dumps([hash_of(content), content]), durable=False
        )

    def _path(self, receipt: Receipt) -> Path:
        return self._folder / f"{receipt.id}.json"
