"""The files that a written path may mean, from its spelling alone."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from posixpath import basename, dirname

from digsite.citations import patterns
from digsite.citations.layout import Layout
from digsite.citations.mentions import Link, Mention
from digsite.citations.repositories import Repositories
from digsite.citations.verdicts import Finding
from digsite.errors import suggest

_BUILT = re.compile(
    r"(?:^|/)(?:node_modules|dist|build|out|target|__pycache__|\.git)/|lib/.*\.[cm]?js$"
)
_HOST = re.compile(r"(?:^|\.)(?:com|org|net|io|dev|cn|ai|app|local|internal|localhost|test|edu)$")
# A stand-in name, or a folder that every project has: alone, such a path may be anyone's.
_ANYONES = re.compile(
    r"(?i)(?:^|[/_-])(?:foo|bar|baz|x+|y|z|my|your|example|path/to|hello|demo)(?:$|[/._-])"
    r"|^(?:\..*|(?:scripts?|docs?|assets|tests?|examples?|bin|tools|config|public|images)/[^/]*)$"
)


FOREIGN = Finding("unchecked", "the tree has no such path; it may be of another repository")


@dataclass(slots=True)
class Target:
    """What a mention was found to mean."""

    layout: Layout | None = None
    #: The file or folder; with a `failure`, the path as written if that is a whole path.
    path: str | None = None
    #: False where context only makes it likely. Such a guess is never the ground of a fault.
    sure: bool = True
    #: The verdict, where there is nothing to look at.
    failure: Finding | None = None
    #: The files that a glob or braces stand for.
    members: list[str] | None = None
    #: Whether its text fixes its revision, as a permalink's does.
    fixed: bool = False
    #: The branch that it is a link to, if it is.
    branch: str = ""
    #: A file of another repository that the document may mean instead.
    rival: str = ""
    #: The paths between which context must choose.
    candidates: list[str] | None = None


def unchecked(reason: str, layout: Layout | None = None) -> Target:
    return Target(layout, failure=Finding("unchecked", reason))


class Spelling:
    def __init__(self, repositories: Repositories, is_own: Callable[[str], bool]) -> None:
        self._repositories = repositories
        self._is_own = is_own

    def of_link(self, mention: Mention, link: Link, recorded: Layout | None) -> Target:
        linked = self._repositories.linked(link)
        if isinstance(linked, str):
            return unchecked(linked)
        layout, path = (linked.branch and recorded) or linked.layout, mention.path
        if path not in layout and linked.branch:
            # A branch moves on, and it may be one whose name holds a slash.
            head = self._repositories.at(layout.tree.pin, link.ref)
            if isinstance(head, str):
                return unchecked(f"it is not at the pin, and the clone has no {link.ref}", layout)
            layout = head
        if path in layout:
            return Target(layout, path, fixed=not linked.branch, branch=link.ref * linked.branch)
        target = _missing(layout, path)
        target.fixed = not linked.branch
        return target

    def of_path(self, mention: Mention, layout: Layout | str) -> Target | None:
        """None if it is no citation: an event's name, a host, a built file or the author's own."""
        lined = bool(mention.ranges or mention.facts)
        written = re.sub(r"^(?:\.{1,2}/)+", "", mention.path).rstrip("/")
        if mention.repository:
            named = self._repositories.named(mention.repository)
            if not named:
                return unchecked(f"no pin is named {mention.repository}") if lined else None
            layout = named
        if isinstance(layout, str):
            return unchecked(layout) if lined and "." in basename(written) else None
        if written in layout.files and "/" in written:
            if len(layout.ending(written)) == 1:
                return Target(layout, written)
        elif not lined and "/" not in mention.path and written not in layout.by_name:
            return None
        if patterns.is_pattern(written):
            return _pattern(layout, written, mention)
        if not written or (written not in layout and self._is_own(mention.path)):
            return None
        return self._found(layout, written, mention) or self._lacking(layout, written, mention)

    def _found(self, layout: Layout, written: str, mention: Mention) -> Target | None:
        is_file = "." in basename(written) or bool(mention.ranges)
        if not is_file and written in layout:
            return Target(layout, written)
        paths = layout.ending(written.lstrip("/")) if is_file or written[0] != "/" else []
        if "/" in written and not paths:
            paths = layout.shortened(written)
        if mention.ranges:
            paths = [p for p in paths or layout.abbreviated(written) if p in layout.files]
        if len(paths) == 1:
            return Target(layout, paths[0])
        if paths:
            return Target(layout, candidates=paths)
        # `clone/src/x.ts`, where a folder in the path is named after a pin or its repository.
        parts = written.split("/")[:12]
        for index, part in enumerate(parts[:-1] if is_file else []):
            if isinstance(named := self._repositories.named(part), Layout):
                rest = "/".join(parts[index + 1 :])
                if rest in named.files:
                    return Target(named, rest)
        if (
            is_file
            and dirname(written) not in layout.folders
            and (paths := layout.loosely(written))
        ):
            return Target(layout, candidates=paths, sure=False)
        return None

    def _lacking(self, layout: Layout, written: str, mention: Mention) -> Target | None:
        name, folder = basename(written), dirname(written)
        is_file = "." in name and name.rpartition(".")[2] in layout.suffixes
        if _BUILT.search(written) and folder not in layout.folders:
            return None
        if not is_file and _HOST.search(written.partition("/")[0]):
            return None
        if mention.ranges or mention.facts:
            if folder and folder in layout.folders:
                return _missing(layout, written)
            if not is_file and not re.search(r"\.[a-z]{1,4}$", name):
                return None
        elif not folder or written.startswith(("/", "@")) or written.endswith(("...", "…")):
            return None
        elif written.partition("/")[0] not in layout.folders:
            if not is_file or written.startswith("."):
                return None
        elif is_file and folder in layout.folders and not _ANYONES.search(written):
            return _missing(layout, written)
        if through := layout.beyond_sight(written):
            return unchecked(f"{through} is a link or a submodule", layout)
        return Target(layout, failure=FOREIGN)


def _pattern(layout: Layout, written: str, mention: Mention) -> Target | None:
    stem = patterns.stem(written)
    # `agent/*` may be a family of events, so a short one must be told by a file's suffix.
    starts = [stem] if stem in layout.folders else layout.ending(stem) * ("." in written)
    if not stem or len(starts) != 1 or written.count("*") + written.count("{") > 5:
        return None
    whole = starts[0] + written[len(stem) :]
    members = patterns.members(layout, whole)
    if isinstance(members, str):
        if "*" not in members and "/" in stem and dirname(members) in layout.folders:
            return _missing(layout, members)
        return unchecked(f"nothing in the tree matches {members}", layout)
    if not mention.ranges:
        return Target(layout, whole, members=members)
    return Target(layout, members[0]) if len(members) == 1 else Target(layout, candidates=members)


def _missing(layout: Layout, path: str) -> Target:
    if through := layout.beyond_sight(path):
        return unchecked(f"{through} is a link or a submodule", layout)
    folder, _, name = path.rpartition("/")
    elsewhere = layout.by_name.get(name, [])
    beside = (basename(each) for each in layout.under(folder)[:2000] if dirname(each) == folder)
    hint = f" There is {elsewhere[0]}." if len(elsewhere) == 1 else suggest(name, beside)
    reason = f"{layout.tree} has no such path.{hint}".removesuffix(".")
    return Target(layout, path, failure=Finding("broken", reason))
