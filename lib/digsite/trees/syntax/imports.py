"""Which imports in a source are of a given module."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from digsite.trees.patterns import literal
from digsite.trees.syntax.rules import Import, Place
from digsite.trees.syntax.source import Found, Source, extent, per_source

_SCRIPT = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")


@per_source
def imports_of(source: Source) -> list[Import]:
    return list(source.language.imports(source)) if source.language.imports else []


def imports(source: Source, place: Place, modules: Sequence[str], types: bool) -> Iterator[Found]:
    for found in imports_of(source):
        if found.types_only and not types:
            continue
        if not modules or any(_is_of(source, found, place, module) for module in modules):
            yield Found(*source.trimmed(*extent(found.node)), found.module)


def _is_of(source: Source, found: Import, place: Place, module: str) -> bool:
    language = source.language
    module = module.removeprefix("node:")
    resolved = language.resolve(found, place)
    if not (separator := language.submodules):
        if is_script(module) and resolved != found.module:
            return fnmatchcase(_stem(resolved), _stem(module))
        return fnmatchcase(found.module, module)
    # `from a import b` may import the module `a.b`, and importing `a.b` imports `a`.
    members = ["", *(binding.member for binding in found.bindings)]
    paths = [
        base + (separator if member and not base.endswith(separator) else "") + member
        for base in {found.module, resolved}
        for member in members
    ]
    return any(fnmatchcase(p, module) or fnmatchcase(p, f"{module}{separator}*") for p in paths)


def is_script(module: str) -> bool:
    """Whether a module is given as the path of a script in the tree."""
    return bool(_SCRIPT.search(module)) and not module.startswith(("./", "../"))


def _stem(path: str) -> str:
    """What every import of a script resolves to, whichever ending it is written with."""
    return re.sub(r"(?:^|/)index$|^\.$", "", _SCRIPT.sub("", path))


def telltale(module: str) -> str:
    """A regex that a line of any file which imports this module by name must match."""
    module = module.removeprefix("node:")
    if is_script(module):
        stem = basename(_SCRIPT.sub("", module))
        if stem == "index":
            folder = telltale(basename(dirname(module)))
            return rf"""index|{folder}|["'][./]+["']"""
        module = stem
    # Only Python and Rust can write the parts of a module's name apart.
    whole = re.split(r"\.|::", module)[-1] if "/" not in module else module
    return literal(max(re.split(r"[*?]|\[.*?\]", whole), key=len)) or "import|require|use|from"


def mention(module: str) -> str:
    """The same text, as a whole word unless a wildcard may continue it."""
    text = telltale(module)
    return text if re.search(r"[*?[]", module) else rf"(?<![\w-])(?:{text})(?![\w-])"


def relative(module: str) -> str | None:
    """A regex for the lines that may import this module without naming it."""
    if module.startswith("crate"):
        return r"use\s+\{?\s*(?:self|super)"
    return r"from\s+\.+[\w.]*\s+import" if re.fullmatch(r"\w+(\.[\w*]+)*", module) else None


def is_near(path: str, module: str) -> bool:
    """Whether a file is in the package that a module belongs to."""
    return module.startswith("crate") or module.partition(".")[0] in path.split("/")[:-1]
