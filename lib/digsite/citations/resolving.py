"""What each mention of one document means: by the ledger, by its spelling, and by its context."""

from collections.abc import Iterator
from dataclasses import replace

from digsite.citations import ledger
from digsite.citations.clues import Clues
from digsite.citations.context import MOST_READ, Context
from digsite.citations.layout import Layout
from digsite.citations.ledger import Recalled, Unit
from digsite.citations.mentions import Mention
from digsite.citations.repositories import Repositories
from digsite.citations.saved import Saved
from digsite.citations.targets import FOREIGN, Spelling, Target, unchecked

# A document that cites this many files of another repository may mean it by any short path.
_MIXED = 2


class Resolver:
    """Spelling is read for every document first, so that the files can be fetched at once."""

    def __init__(
        self, saved: Saved, repositories: Repositories, recalled: dict[Unit, Recalled]
    ) -> None:
        self.saved = saved
        self.repositories = repositories
        self.recalled = recalled
        #: The pin that its plain citations are of, or why there is none.
        self.home = repositories.of(saved.document)
        #: Why a revision that the ledger names cannot be had, if one cannot.
        self.lacking = ""
        self._text = saved.document.text
        self._spelling = Spelling(repositories, saved.is_own)
        self._spelled: dict[tuple[object, ...], Target | None] = {}
        self._numbers = False
        #: What each mention's spelling says; None for a bare line number.
        self._targets: dict[Mention, Target | None] = {}
        for mention in saved.document.mentions:
            target = self.spell(_first(mention))
            if target or mention.continues:
                self._targets[mention] = target
                self._numbers |= not target

    def to_read(self) -> Iterator[tuple[Layout, list[str]]]:
        for mention, target in self._targets.items():
            wanted = mention.ranges or mention.facts or mention.quotes or self._numbers
            if wanted and target and target.layout and len(target.candidates or ()) <= MOST_READ:
                yield target.layout, target.candidates or [target.path or ""]

    def linked(self) -> list[Layout]:
        """The trees that the document's permalinks lead to."""
        targets = (target for target in self._targets.values() if target and target.fixed)
        return list(dict.fromkeys(target.layout for target in targets if target.layout))

    def spell(self, unit: Unit) -> Target | None:
        mention, layout = unit[0], self.home
        recalled = self.recalled.get(unit) if self.recalled else None
        if recalled:
            layout = self.repositories.at(recalled.pin, recalled.revision)
            if isinstance(layout, str):
                self.lacking = f"{ledger.NAME} has it at {recalled.revision[:12]}. {layout}"
                return unchecked(self.lacking)
            if recalled.path and recalled.path in layout:
                return Target(layout, recalled.path)
        if mention.continues:
            return None
        link, says = mention.link, (bool(mention.ranges), bool(mention.facts))
        alike = mention.path, link and link[:2], layout, mention.repository, says
        if alike not in self._spelled:
            if link:
                recorded = layout if recalled and isinstance(layout, Layout) else None
                self._spelled[alike] = self._spelling.of_link(mention, link, recorded)
            else:
                self._spelled[alike] = self._spelling.of_path(mention, layout)
        return self._spelled[alike]

    def resolve(self) -> Iterator[tuple[Mention, Target]]:
        known = {mention: target for mention, target in self._targets.items() if target}
        context, abroad = Context(self._text, list(known.values())), _Abroad(known)
        for mention, target in self._targets.items():
            recalled = self.recalled.get(_first(mention)) if self.recalled else None
            if not target:
                target = self._continued(mention, context, recalled)
            elif target.candidates:
                rest = (each for each in mention.block.mentions[:50] if each.lo > mention.lo)
                later = [known[each] for each in rest if each in known]
                target = context.choose(mention, Clues(self._text, mention), target, later)
            if recalled and recalled.path == "" and not target.failure and not target.members:
                reason = "its file was in doubt when the others were moved; write more of the path"
                target = unchecked(reason, target.layout)
            elif not mention.link and not (recalled and recalled.path):
                target = abroad.doubt(mention, target, context)
            context.note(mention, target)
            if not _in_passing(mention) or ("." in mention.path and not target.failure):
                yield mention, target

    def _continued(self, mention: Mention, context: Context, recalled: Recalled | None) -> Target:
        target = context.continued(mention, Clues(self._text, mention))
        home = self.repositories.at(recalled.pin, recalled.revision) if recalled else self.home
        layout = home if isinstance(home, Layout) else None
        # A number that was left behind is not of the revision that its file's name has gone to.
        if target and recalled:
            target = (
                replace(target, layout=layout) if layout and target.path in layout.files else None
            )
        return target or unchecked("nothing says which file this line is of", layout)


class _Abroad:
    """The files of other repositories that a document cites. A short path may mean one of them."""

    def __init__(self, known: dict[Mention, Target]) -> None:
        theirs = [each for each, t in known.items() if t.failure is FOREIGN and each.ranges]
        theirs = [each for each in theirs if "/" in each.path]
        self._sections = {each.block.section for each in theirs}
        self._mixed = len({each.path for each in theirs}) >= _MIXED
        self._endings = {
            "/".join(each.path.split("/")[-depth:]): each.path
            for each in theirs
            for depth in range(1, min(each.path.count("/"), 8) + 1)
        }

    def doubt(self, mention: Mention, target: Target, context: Context) -> Target:
        if not self._endings or mention.continues or not target.path:
            return target
        rival = self._endings.get(mention.path, "")
        if target.failure:
            return replace(target, sure=False, rival=rival) if rival else target
        mixed = rival or self._mixed or mention.block.section in self._sections
        if not mixed or target.path == mention.path:
            return target
        last = context.earlier(target, mention.block)
        return replace(target, sure=False, rival=last.rival if last else rival)


def _first(mention: Mention) -> Unit:
    return mention, mention.ranges[0] if mention.ranges else None


def _in_passing(mention: Mention) -> bool:
    """Whether it is only a word, such as `index.ts`, and no claim that a path exists."""
    says = mention.ranges or mention.facts or mention.link or mention.symbol
    return not says and "/" not in mention.path.rstrip("/")
