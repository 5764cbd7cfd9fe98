"""Rebuilding a package's sources from the text that its source maps carry."""

import base64
import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

_INLINE = re.compile(rb"# sourceMappingURL=data:application/json;(?:[\w=-]+;)?base64,([\w+/=]+)")
_WEBPACK = re.compile(r"webpack://(?:@[^/]*/)?[^/]*/(\.\.?/[^?]*)")


def mapped_sources(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Each source's path from the package's root, not yet normalized, and its content."""
    for path in sorted(files):
        for source_map in _maps(path, files[path]):
            for name, text in _entries(source_map):
                if webpack := _WEBPACK.fullmatch(name):
                    place = webpack[1]
                elif ":" in name:
                    continue  # A URL, or a module that a bundler made up.
                else:
                    place = posixpath.join(posixpath.dirname(path), name)
                if "node_modules" not in place.split("/"):
                    yield place, text.encode(errors="replace")


def _maps(path: str, content: bytes) -> list[Any]:
    try:
        if path.endswith(".map"):
            return [json.loads(content.removeprefix(b")]}'"))]
        if path.endswith((".js", ".mjs", ".cjs", ".css")):
            return [json.loads(base64.b64decode(last)) for last in _INLINE.findall(content)[-1:]]
    except (ValueError, RecursionError):
        pass  # It is no source map, and stays in the tree as the file that it is.
    return []


def _entries(source_map: Any) -> Iterator[tuple[str, str]]:
    match source_map:
        case {"sections": list(sections)}:
            for section in sections:
                if isinstance(section, dict):
                    yield from _entries(section.get("map"))
        case {"sources": list(names), "sourcesContent": list(texts)}:
            root = source_map.get("sourceRoot")
            for name, text in zip(names, texts, strict=False):
                if isinstance(name, str) and isinstance(text, str):
                    yield posixpath.join(root if isinstance(root, str) else "", name), text
