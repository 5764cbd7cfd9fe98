"""Calling a claim's function on some trees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from digsite.claims.checks import Check
from digsite.errors import CouldNotLook, DigsiteError, Hindered, InputError
from digsite.sources.base import NoSuchRevision
from digsite.trees import Tree
from digsite.trees.opening import standing_in

Function = Callable[..., Check]


def unknown(error: DigsiteError) -> Check:
    return Check("unknown", str(error), hindered=isinstance(error, Hindered | NoSuchRevision))


@dataclass(frozen=True)
class Question:
    """A claim's function, with the trees that it is about."""

    function: Function
    trees: Sequence[Tree]
    #: The trees that the author gave, where others have taken their places.
    given: Sequence[Tree] = ()

    def ask(self, **options: object) -> Check:
        """A failed lookup gives `unknown`. Any other exception is the author's to see."""
        pins = (self.trees[place].whole for place in self._places() if not self._fixed(place))
        try:
            with standing_in(pins):
                check = self.function(*self.trees, **options)
        except CouldNotLook as error:
            return unknown(error)
        if not isinstance(check, Check):
            raise InputError(
                f"The claim {self.function.__name__} returned a {type(check).__name__}. "
                "Return a check, such as digsite.present(...) or digsite.equals(...)."
            )
        return check

    def about(self, *others: Tree) -> "Question":
        """The same question, with each of these trees in the place of the one that it is from."""
        question = self
        for other in others:
            places = [place for place in self._places() if self.trees[place].pin == other.pin]
            if not places:
                raise InputError(f"The claim is not about {other.pin}. Add that to its pins=.")
            revision = other.snapshot.revision
            exact = (place for place in places if self.trees[place].snapshot.revision == revision)
            question = question.replacing(self.trees[next(exact, places[0])], other)
        return question

    def replacing(self, old: Tree, new: Tree) -> "Question":
        """The same question about another tree, of which it keeps to the same selection."""
        trees = [Tree(new.snapshot, old.selection) if each is old else each for each in self.trees]
        return Question(self.function, trees, self.given or self.trees)

    def at(self, rev: str) -> "Question":
        """The same question at `REV` of the first pin, or at `NAME@REV`."""
        tree, rev = self.tree_for(rev)
        return self.replacing(tree, tree.whole.at(rev))

    def tree_for(self, rev: str) -> tuple[Tree, str]:
        name, _, rest = rev.partition("@")
        if not rest or all(tree.pin != name for tree in self.trees):
            name, rest = self.trees[0].pin, rev
        return next(self.trees[at] for at in self._places() if self.trees[at].pin == name), rest

    def _places(self) -> list[int]:
        """Where the trees are: a pin itself comes before the same pin at a named revision."""
        return sorted(range(len(self.trees)), key=self._fixed)

    def _fixed(self, place: int) -> bool:
        return (self.given or self.trees)[place].snapshot.fixed
