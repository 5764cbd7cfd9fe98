"""The syntax words that every tree, span and set of spans has. docs/queries.md describes them."""

from digsite.trees.words_code import CodeWords
from digsite.trees.words_documents import DocumentWords
from digsite.trees.words_parts import PartWords


class Words(CodeWords, PartWords, DocumentWords):
    __slots__ = ()
