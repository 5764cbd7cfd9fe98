"""Which tree a citation is about: a pin, at the revision that the citation means."""

import re
from collections import Counter
from typing import NamedTuple

from digsite.citations.documents import Document
from digsite.citations.layout import Layout
from digsite.citations.mentions import Link
from digsite.config.pins import is_release
from digsite.config.site import Site
from digsite.errors import DigsiteError, InputError
from digsite.sources.urls import web_address
from digsite.trees import Tree, open_tree

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")


class Linked(NamedTuple):
    layout: Layout
    #: The link names a branch, which says no more of the revision than a plain citation does.
    branch: bool = False


class Repositories:
    """Each lookup gives a layout, or else the reason why there is none."""

    def __init__(self, pin: str | Tree | None, site: Site | None) -> None:
        self._site = site
        self._pins = dict(site.pins) if site else {}
        self._layouts: dict[tuple[str, str], Layout | str] = {}
        self._links: dict[tuple[str, str], Linked | str] = {}
        if pin is None and not self._pins:
            raise InputError(
                "There is no pin to check the citations against. Add one with `digsite pin NAME "
                "SOURCE REV`, or give a clone with `--pin PATH`."
            )
        #: The pins that a plain citation may be about. Courses are seldom about a release.
        self._choices = [name for name, each in self._pins.items() if not is_release(each.source)]
        self._choices = self._choices or list(self._pins)
        if pin is None and len(self._choices) == 1:
            pin = self._choices[0]
        self.chosen: Layout | None = None
        if pin is not None:
            tree = pin if isinstance(pin, Tree) else open_tree(pin, site=site)
            self.chosen = self._layouts[tree.pin, ""] = Layout(tree.whole)

    def of(self, document: Document) -> Layout | str:
        """The pin that a document's plain citations are about: the one with most of its paths."""
        if self.chosen:
            return self.chosen
        # Links have a say only where there is nothing else to go by.
        paths = {
            m.path for m in document.mentions if "/" in m.path and not (m.link or m.repository)
        }
        paths = paths or {each.path for each in document.mentions if each.path}
        votes: Counter[Layout] = Counter()
        for name in self._choices if paths else []:
            if isinstance(layout := self.at(name), str):
                return layout
            votes[layout] = sum((path in layout) + bool(layout.ending(path)) for path in paths)
        match votes.most_common(2):
            case [(layout, most), (_, fewer)] if most > fewer:
                return layout
        return "the site has several pins, and nothing says which is meant; give --pin"

    def named(self, name: str) -> Layout | str | None:
        """The pin with this name, or with a repository of this name; None if there is none."""
        for pin, address in self._addresses().items():
            if name.lower() in (pin.lower(), address.rpartition("/")[2]):
                return self.at(pin)
        return None

    def pinned(self, pin: str) -> str:
        """The revision that a pin is at."""
        layout = self.at(pin)
        return layout.tree.revision.name if isinstance(layout, Layout) else ""

    def at(self, pin: str, rev: str = "") -> Layout | str:
        if (pin, rev) not in self._layouts:
            try:
                self._layouts[pin, rev] = self._open(pin, rev)
            except DigsiteError as error:
                self._layouts[pin, rev] = str(error)
        return self._layouts[pin, rev]

    def _open(self, pin: str, rev: str) -> Layout | str:
        if not rev:
            return Layout(open_tree(pin, site=self._site))
        if isinstance(pinned := self.at(pin), str):
            return pinned
        if rev == pinned.tree.revision.name:
            return pinned
        tree = pinned.tree.at(rev)
        return Layout(tree) if rev == tree.revision.name else self.at(pin, tree.revision.name)

    def linked(self, link: Link) -> Linked | str:
        key = link.repository, link.ref
        if key not in self._links:
            self._links[key] = self._link(link)
        return self._links[key]

    def _link(self, link: Link) -> Linked | str:
        if link.repository.startswith("pkg:"):
            return self._release(link)
        is_commit = bool(_COMMIT.fullmatch(link.ref))
        pin = next(
            (pin for pin, at in self._addresses().items() if at and at == link.repository), None
        )
        # A commit id is the same in a fork, and in a clone that has no address.
        pin = pin or (self._holding(link.ref) if is_commit else None)
        if not pin:
            return f"no pin is of {link.repository or 'a repository with that commit'}"
        if isinstance(pinned := self.at(pin), str):
            return pinned
        if not is_commit and link.ref not in pinned.tree.revision.repo.refs("refs/tags"):
            return Linked(pinned, branch=True)
        layout = self.at(pin, link.ref)
        if isinstance(layout, str):
            return f"the clone of {pin} has no revision {link.ref[:12]}"
        return Linked(layout)

    def _release(self, link: Link) -> Linked | str:
        registry, _, package = link.repository.removeprefix("pkg:").partition("/")
        sources = {name: pin.source for name, pin in self._pins.items()}
        if self.chosen:
            tree = self.chosen.tree
            sources = {tree.pin: tree.snapshot.revision.source.address} | sources
        for name, source in sources.items():
            scheme, _, packages = source.lower().partition(":")
            if scheme == registry and package in re.split(r"[, ]+", packages):
                layout = self.at(name, link.ref)
                return layout if isinstance(layout, str) else Linked(layout)
        return f"no pin is of {link.repository}"

    def _holding(self, commit: str) -> str | None:
        for pin in [self.chosen.tree.pin] if self.chosen else self._choices:
            layout = self.at(pin)
            if isinstance(layout, Layout) and layout.tree.revision.repo.resolve(commit):
                return pin
        return None

    def _addresses(self) -> dict[str, str]:
        """Each pin's repository as a link spells it, starting with the chosen pin's."""
        found = {}
        if self.chosen:
            found[self.chosen.tree.pin] = self.chosen.tree.snapshot.revision.source.address
        for name, pin in self._pins.items():
            found.setdefault(
                name, "" if is_release(pin.source) else web_address(pin.url or pin.source)
            )
        return {
            pin: at.lower().partition("://")[2].removeprefix("www.") for pin, at in found.items()
        }
