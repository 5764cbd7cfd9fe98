"""What source text means, a blob at a time. The words of `trees/words*.py` are built on this."""

from digsite.trees.syntax.reading import keep

__all__ = ["keep"]
