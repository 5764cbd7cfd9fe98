"""Which imports in a source are of a given module."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from digsite.trees.patterns import literal
from digsite.trees.syntax import languages, regions
from digsite.trees.syntax.rules import Import, Place
from digsite.trees.syntax.sought import Sought, bounded
from digsite.trees.syntax.source import Found, Source, extent, parse, per_source

_SCRIPT = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_WILDCARD = re.compile(r"[*?]|\[.*?\]")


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
    return bool(_SCRIPT.search(module)) and not module.startswith(("./", "../", "@"))


def _stem(path: str) -> str:
    """What every import of a script resolves to, whichever ending it is written with."""
    return re.sub(r"(?:^|/)index$|^\.$", "", _SCRIPT.sub("", path))


def sought(modules: Sequence[str]) -> Sought:
    if not modules:
        return Sought(mention=r"\b(?:import|require|use)\b")
    lines, mentions = [], []
    for module in modules:
        text = _telltale(module)
        whole = not (_WILDCARD.search(module) or is_script(module))
        lines.append(bounded(text) if whole else text)
        mentions.append(rf"{text}(?<![\w-]{text})(?![\w-])" if whole and "|" not in text else text)
    return Sought("|".join(lines), "|".join(mentions), quoted=True)


def _telltale(module: str) -> str:
    """A regex that a line of any file which imports this module by name must match."""
    module = module.removeprefix("node:")
    if is_script(module):
        stem = basename(_SCRIPT.sub("", module))
        if stem == "index":
            return rf"""index|{_telltale(basename(dirname(module)))}|["'][./]+["']"""
        module = stem
    # Only Python and Rust can write the parts of a module's name apart.
    whole = re.split(r"\.|::", module)[-1] if "/" not in module else module
    return literal(max(_WILDCARD.split(whole), key=len)) or "import|require|use|from"


def enough(oid: str, path: str, text: str, modules: Sequence[str]) -> Source | None:
    """As much of a file as may import these modules, which is often only its first lines."""
    language = languages.CODE[languages.suffix(path, text)]
    exact = modules and not any(is_script(m) or _WILDCARD.search(m) for m in modules)
    if language.submodules or not exact:
        near = any(relative(module) and is_near(path, module) for module in modules)
        needed = not modules or near or re.search(sought(modules).mention, text)
        return parse(oid, text, language) if needed else None
    quoted = "|".join(
        rf"""{name}(?<=["'`:]{name})["'`].*"""
        for name in (re.escape(module.removeprefix("node:")) for module in modules)
    )
    if not (end := max((found.end() for found in re.finditer(quoted, text)), default=0)):
        return None
    # Cut inside a comment, a string or a statement, the text no longer parses.
    if end < len(text) // 2 and text.rfind("/*", 0, end) <= text.rfind("*/", 0, end):
        head = parse(f"{oid}:{end}", text[:end], language)
        if not regions.damaged(head):
            return head
    return parse(oid, text, language)


def relative(module: str) -> str | None:
    """A regex for the lines that may import this module without naming it."""
    if module.startswith("crate"):
        return r"use\s+\{?\s*(?:self|super)"
    return r"from\s+\.+[\w.]*\s*import" if re.fullmatch(r"\w+(\.[\w*]+)*", module) else None


def is_near(path: str, module: str) -> bool:
    """Whether a file is in the package that a module belongs to."""
    return module.startswith("crate") or module.partition(".")[0] in path.split("/")[:-1]
