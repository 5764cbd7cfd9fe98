"""Revisions that a notebook names and that can move, such as `main`. Pins never do."""

import re
from collections.abc import Mapping
from functools import cache

from digsite.config.pins import Pin
from digsite.config.site import Site
from digsite.errors import DigsiteError
from digsite.sources import Revision, open_source


class Branches:
    """Looks up each `NAME@REV` or `PATH@REV` once."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._now = cache(self._look_up)
        self._fixed = cache(self._is_fixed)

    def among(self, revisions: Mapping[str, str]) -> dict[str, str]:
        """Those of the revisions that were read which may one day mean another commit."""
        return {spec: commit for spec, commit in revisions.items() if not self._fixed(spec)}

    def moved(self, branches: Mapping[str, str]) -> bool:
        """One that cannot be looked up has moved, so that the run says what is wrong."""
        return any(
            not (now := self._now(spec)) or now.commit != commit
            for spec, commit in branches.items()
        )

    def _is_fixed(self, spec: str) -> bool:
        base = re.split(r"[~^]", self._split(spec)[1])[0]
        if re.fullmatch(r"[0-9a-fA-F]{7,64}", base):
            return True
        if not (now := self._now(spec)):
            return False
        if now.source.kind == "release":
            return base.removeprefix("v") == now.name
        return base in now.repo.refs("refs/tags")

    def _look_up(self, spec: str) -> Revision | None:
        origin, rev = self._split(spec)
        try:
            pin = self._site.pins.get(origin) or Pin("", origin, "")
            return open_source(pin, self._site.root).revision(rev)
        except DigsiteError:
            return None

    def _split(self, spec: str) -> tuple[str, str]:
        """A revision may hold an @, as a path may; a pin's name cannot."""
        name, _, rev = spec.partition("@")
        if name not in self._site.pins:
            name, _, rev = spec.rpartition("@")
        return name, rev
