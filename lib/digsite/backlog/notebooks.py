"""An author's notebook as text: what can be known of it without running it, or Jupyter."""

import ast
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from digsite.backlog.receipts import hash_of
from digsite.config.files import read_text
from digsite.config.site import Site
from digsite.errors import InputError, suggest

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Cell(NamedTuple):
    kind: str
    source: str
    tags: list[str]


class Declared(NamedTuple):
    """A claim as it stands in the source."""

    name: str
    #: The 0-based index of its cell.
    cell: int


@dataclass(frozen=True)
class Notebook:
    #: Its path in the site.
    name: str
    cells: list[Cell]

    @classmethod
    def read(cls, site: Site, name: str) -> "Notebook":
        if not (site.root / name).is_file():
            raise InputError(f"{name} does not exist. Restore it, or correct the row's notebook.")
        try:
            saved = json.loads(read_text(site.root / name).removeprefix("\ufeff"))
            cells = [
                Cell(
                    cell["cell_type"],
                    "".join(cell["source"]).replace("\r\n", "\n"),
                    sorted(cell["metadata"].get("tags", [])),
                )
                for cell in saved["cells"]
            ]
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(
                f"{name} is not a notebook. Repair it, or restore it from git."
            ) from None
        return cls(name, cells)

    @cached_property
    def code_hash(self) -> str:
        return hash_of([cell for cell in self.cells if cell.kind == "code" and cell.source])

    @cached_property
    def prose_hash(self) -> str:
        return hash_of([cell if cell.kind != "code" else None for cell in self.cells])

    @cached_property
    def claims(self) -> list[Declared]:
        """Every function under a `@….claim(…)`, whether or not a run would reach it."""
        return [
            Declared(node.name, index)
            for index, cell in enumerate(self.cells)
            if cell.kind == "code" and "claim" in cell.source
            for node in _nodes(cell.source)
            if isinstance(node, _FUNCTIONS) and any(map(_is_claim, node.decorator_list))
        ]

    def mentions(self, *words: str) -> bool:
        return any(word in cell.source for cell in self.cells for word in words)

    def check_parameters(self, given: Iterable[str]) -> None:
        """papermill only warns of either fault, and the notebook's defaults then win."""
        tagged = [cell for cell in self.cells if cell.kind == "code" and "parameters" in cell.tags]
        if not tagged:
            raise InputError(
                f"{self.name} has no cell tagged `parameters`. "
                "Add that tag to the cell that sets `item` and `pin`."
            )
        known = {
            node.id
            for node in _nodes(tagged[0].source)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        if unknown := next((name for name in given if name not in known), None):
            raise InputError(
                f"{self.name} has no parameter {unknown}. Give it a default in the `parameters` "
                f"cell, or correct the row.{suggest(unknown, known)}"
            )


def _is_claim(decorator: ast.expr) -> bool:
    match decorator:
        case ast.Call(func=ast.Attribute(attr="claim")):
            return True
    return False


def _nodes(source: str) -> Iterator[ast.AST]:
    """A cell's syntax; none if it has an error, which the kernel reports when it gets there."""
    for read in (str, _without_magics):
        try:
            return ast.walk(ast.parse(read(source)))
        except (SyntaxError, ValueError):
            continue
    return iter(())


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    # A cell magic such as %%time or %%capture would otherwise turn its body into a string.
    body = source.partition("\n")[2] if source.startswith("%%") else source
    return TransformerManager().transform_cell(body)  # type: ignore[no-untyped-call]
