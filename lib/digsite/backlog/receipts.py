"""outputs/receipts/ID.json: an item's result, what it was made from, and how it has changed."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from digsite.claims.records import Record
from digsite.config.files import digest, write_atomically
from digsite.config.site import Site
from digsite.errors import InputError

FORMAT = 1
_LEVELS = 4
UNSEALED = "Its receipt was changed after it was written."

Status = Literal["open", "settled", "reopened", "error", "not-run"]


class Damaged(InputError):
    """A receipt that cannot be read as one."""


class Conflicted(Damaged):
    """A receipt with two histories in it. Only the author can say which to keep."""


@dataclass(frozen=True)
class Receipt:
    id: str
    status: Status = "open"
    disposition: str = ""
    summary: str = ""
    #: Why the item is reopened.
    reasons: list[str] = field(default_factory=list)
    #: Why the latest run failed. The result beside it is then that of an earlier run.
    failure: str = ""
    #: The commit or version of each pin that was read.
    pins: dict[str, str] = field(default_factory=dict)
    claims: list[Record] = field(default_factory=list)
    conclusion: Record | None = None
    #: The hash of each tracked input, under the names that inputs.py gives them.
    inputs: dict[str, str] = field(default_factory=dict)
    lineage: list[Record] = field(default_factory=list)

    @property
    def result(self) -> str:
        """The hash of what was found, which the newest entry of the lineage repeats."""
        found = self.disposition, self.summary, self.reasons, self.pins, self.claims
        return hash_of([*found, self.conclusion])

    @cached_property
    def seal(self) -> str:
        """The hash of everything else in the file."""
        return hash_of(self._content())

    def _content(self) -> dict[str, Any]:
        return {"format": FORMAT} | {each.name: getattr(self, each.name) for each in fields(self)}

    def save(self, site: Site) -> None:
        content = self._content() | {"seal": self.seal}
        write_atomically(path_of(site, self.id), _laid_out(content, _LEVELS) + "\n")


def hash_of(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str))


def _laid_out(value: object, levels: int, margin: str = "") -> str:
    """Indented JSON that has each piece of evidence on one line, which keeps diffs readable."""
    if not levels or not value or not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    inner = margin + "  "
    if isinstance(value, list):
        ends, parts = "[]", [_laid_out(each, levels - 1, inner) for each in value]
    else:
        pairs = ((_laid_out(k, 0), _laid_out(v, levels - 1, inner)) for k, v in value.items())
        ends, parts = "{}", list(map(": ".join, pairs))
    return f"{ends[0]}\n{inner}" + f",\n{inner}".join(parts) + f"\n{margin}{ends[1]}"


def folder(site: Site) -> Path:
    return site.outputs / "receipts"


def path_of(site: Site, item: str) -> Path:
    return folder(site) / f"{item}.json"


def load(site: Site, item: str) -> Receipt | None:
    """An item's receipt, if it has one, exactly as a run wrote it."""
    receipt, sealed = inspect(site, item)
    if not sealed:
        raise Damaged(UNSEALED)
    return receipt


def inspect(site: Site, item: str) -> tuple[Receipt | None, bool]:
    """An item's receipt even if it has been edited, and whether its seal still fits."""
    try:
        saved = path_of(site, item).read_bytes()
    except FileNotFoundError:
        return None, True
    try:
        content = json.loads(saved)
        if (version := content.pop("format")) > FORMAT:
            raise InputError(f"{item}'s receipt has format {version}. Upgrade digsite to read it.")
        seal = content.pop("seal")
        receipt = Receipt(**content)
        if not isinstance(receipt.lineage, list) or any(
            type(e) is not dict for e in receipt.lineage
        ):
            raise TypeError
    except (ValueError, TypeError, KeyError, AttributeError):
        if b"\n=======" in saved:
            raise Conflicted(
                "Its receipt holds merge-conflict markers. Keep one side of "
                f"outputs/receipts/{item}.json, and run again."
            ) from None
        raise Damaged("Its receipt cannot be read.") from None
    if receipt.id != item:
        raise Damaged(f"Its receipt is that of {receipt.id}.")
    return receipt, version == FORMAT and seal == receipt.seal
