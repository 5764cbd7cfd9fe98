"""Tree and Span: text search, syntax queries, diff and history."""

from digsite.trees.opening import open_tree
from digsite.trees.results import Spans
from digsite.trees.spans import Span
from digsite.trees.tree import Tree

__all__ = ["Span", "Spans", "Tree", "open_tree"]
