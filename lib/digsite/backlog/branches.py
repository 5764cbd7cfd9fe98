"""Revisions that a notebook names and that can move, as branches and tags do. Pins never do."""

from collections.abc import Mapping
from functools import cache

from digsite.config.pins import COMMIT, Pin
from digsite.config.site import Site
from digsite.errors import DigsiteError
from digsite.sources import Revision, open_source


class Branches:
    """Looks up each `NAME@REV` or `PATH@REV` once."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._now = cache(self._look_up)

    def among(self, revisions: Mapping[str, str]) -> dict[str, str]:
        """Those of the revisions that were read which may one day mean another commit."""
        return {spec: commit for spec, commit in revisions.items() if self._can_move(spec)}

    def moved(self, branches: Mapping[str, str]) -> bool:
        """One that cannot be looked up has moved, so that the run says what is wrong."""
        return any(
            not (now := self._now(spec)) or now.commit != commit
            for spec, commit in branches.items()
        )

    def _can_move(self, spec: str) -> bool:
        """Whether it is anything but a version or a commit id. A tag may be spelled like either."""
        rev = self._split(spec)[1]
        if COMMIT.fullmatch(rev):
            return False
        now = self._now(spec)
        if now and now.source.kind == "release":
            return rev.removeprefix("v") != now.name
        return not (now and len(rev) >= 7 and now.commit.startswith(rev))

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
