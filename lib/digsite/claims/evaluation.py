"""Calling a claim's function on some trees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from digsite.claims.checks import Check
from digsite.errors import CouldNotLook, InputError
from digsite.trees import Tree
from digsite.trees.opening import standing_in

Function = Callable[..., Check]


@dataclass(frozen=True)
class Question:
    """A claim's function, with the trees that it is about."""

    function: Function
    trees: Sequence[Tree]

    def ask(self, **options: object) -> Check:
        """A failed lookup gives `unknown`. Any other exception is the author's to see."""
        try:
            with standing_in(self.trees):
                check = self.function(*self.trees, **options)
        except CouldNotLook as error:
            return Check("unknown", str(error))
        if not isinstance(check, Check):
            raise InputError(
                f"The claim {self.function.__name__} returned a {type(check).__name__}. "
                "Return a check, such as digsite.present(...) or digsite.equals(...)."
            )
        return check

    def about(self, *others: Tree) -> "Question":
        """The same question, with each of these trees in the place of the one that it is from."""
        trees = list(self.trees)
        for other in others:
            same_pin = [at for at, tree in enumerate(self.trees) if tree.pin == other.pin]
            if not same_pin:
                raise InputError(f"The claim is not about {other.pin}. Add that to its pins=.")
            commit = other.snapshot.revision.commit
            exact = (at for at in same_pin if self.trees[at].snapshot.revision.commit == commit)
            trees[next(exact, same_pin[0])] = other.whole
        return Question(self.function, trees)

    def at(self, rev: str) -> "Question":
        """The same question at `REV` of the first pin, or at `NAME@REV`."""
        tree, rev = self.tree_for(rev)
        return self.about(tree.at(rev))

    def tree_for(self, rev: str) -> tuple[Tree, str]:
        name, _, rest = rev.partition("@")
        named = [tree for tree in self.trees if rest and tree.pin == name]
        return (named[0], rest) if named else (self.trees[0], rev)
