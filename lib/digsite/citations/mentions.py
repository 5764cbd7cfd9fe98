"""What a document says about source, before any tree is consulted."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

#: Where something is written: offsets into the document's text.
Place = tuple[int, int]


class Range(NamedTuple):
    start: int
    end: int
    #: Where each of its one or two numbers is written.
    places: tuple[Place, ...]

    def holds(self, other: "Range") -> bool:
        return self.start <= other.start and other.end <= self.end


class Link(NamedTuple):
    #: The host and the repository, in lower case: `github.com/owner/name`, or `pkg:npm/name`.
    repository: str
    ref: str
    ref_at: Place


#: How a citation is tied to a fence. A `caption` is there only to say where the fence is from. An
#: `introduction` is the one citation of the sentence that leads into it. One that is `nearby` may
#: well be about other code.
Bond = Literal["caption", "introduction", "nearby"]


class Quote(NamedTuple):
    """Code that a citation is given for."""

    lines: tuple[str, ...]
    bond: Bond
    language: str = ""


class Fact(NamedTuple):
    """Something stated of a file or a folder, other than a place in it."""

    kind: Literal["lines", "files", "name", "version"]
    value: str
    rough: bool = False
    #: The table column that states it: the offset of its table, and its heading.
    column: tuple[int, str] | None = None


@dataclass(slots=True, eq=False)
class Block:
    """A heading, a table row, a line of a fence, or a paragraph or list item."""

    kind: Literal["heading", "row", "code", "text"]
    lo: int
    hi: int
    #: The heading that it comes under; a heading has none.
    heading: "Block | None"
    #: The same number for the blocks that are read as one: a fence and its introduction.
    passage: int
    mentions: "list[Mention]" = field(default_factory=list)

    @property
    def section(self) -> "Block | None":
        return self if self.kind == "heading" else self.heading


@dataclass(slots=True, eq=False)
class Mention:
    """One path, link or line number, as written. It may turn out to be no citation."""

    #: `colon` is `:12`, `number` a bare `12` after another citation, and `prose` is `line 12`.
    form: Literal["link", "path", "colon", "number", "prose"]
    block: Block
    #: All of it, with its backticks or its label.
    lo: int
    hi: int
    text: str
    #: Where `text` starts.
    at: int
    #: Empty for a line number that continues the last file, and for a repository's root.
    path: str = ""
    path_at: Place = (0, 0)
    ranges: tuple[Range, ...] = ()
    link: Link | None = None
    #: The `NAME` of `NAME!path` or `NAME:path`.
    repository: str = ""
    #: The text of a link's labels, and the citations in them.
    label: str = ""
    labels: "tuple[Mention, ...]" = ()
    #: The `name` of `path::name`.
    symbol: str = ""
    quotes: tuple[Quote, ...] = ()
    facts: tuple[Fact, ...] = ()

    @property
    def continues(self) -> bool:
        return self.form not in ("link", "path")
