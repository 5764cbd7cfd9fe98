"""What kind of file a path is. To add a language, write its table and list it in `CODE`."""

import re
from posixpath import basename, splitext

from digsite.trees.syntax.languages.go import GO
from digsite.trees.syntax.languages.javascript import JAVASCRIPT
from digsite.trees.syntax.languages.python import PYTHON
from digsite.trees.syntax.languages.rust import RUST
from digsite.trees.syntax.languages.typescript import TSX, TYPESCRIPT
from digsite.trees.syntax.rules import Language, each, kinds

CODE: dict[str, Language] = {
    **each("ts mts cts", TYPESCRIPT),
    **each("tsx", TSX),
    **each("js mjs cjs jsx", JAVASCRIPT),
    **each("py pyi pyw", PYTHON),
    **each("go", GO),
    **each("rs", RUST),
}
JSON = Language(
    name="JSON",
    grammar="json",
    # Trailing commas, as JSONC has them.
    repairs=(
        (
            r'(?s)("(?:[^"\\]|\\.)*+"|//[^\n]*+|/\*.*?\*/)|,(?=(?:\s|//[^\n]*+|/\*.*?\*/)*+[]}])',
            lambda found: found[1] or " ",
        ),
    ),
    contexts=(("…", kinds("")), ("{…}", kinds("pair"))),
    comments=kinds("comment"),
    strings=kinds("string"),
)
YAML = Language(
    name="YAML",
    grammar="yaml",
    comments=kinds("comment"),
    strings=kinds("single_quote_scalar double_quote_scalar block_scalar"),
)
DATA: dict[str, Language] = {
    **each("json jsonc jsonl webmanifest", JSON),
    **each("yaml yml", YAML),
    **each(
        "css",
        Language(
            name="CSS",
            grammar="css",
            contexts=(("a {…}", kinds("declaration")), ("…", kinds(""))),
            comments=kinds("comment"),
            strings=kinds("string_value"),
        ),
    ),
}
_IN_A_FUNCTION = (("void f() { x = …; }", kinds("")), ("…", kinds("")), ("…;", kinds("")))
_GRAMMARS = {
    "bash": "sh bash zsh",
    "csharp": "cs",
    "dart": "dart",
    "elixir": "ex exs",
    "haskell": "hs",
    "hcl": "hcl tf",
    "html": "html htm",
    "java": "java",
    "kotlin": "kt kts",
    "lua": "lua",
    "nix": "nix",
    "php": "php",
    "ruby": "rb gemspec",
    "scala": "scala sc",
    "solidity": "sol",
    "swift": "swift",
}
OTHER: dict[str, Language] = {
    **each("c h", Language(name="C", grammar="c", contexts=_IN_A_FUNCTION)),
    **each("cc cpp cxx hh hpp", Language(name="C++", grammar="cpp", contexts=_IN_A_FUNCTION)),
}
for _grammar, _suffixes in _GRAMMARS.items():
    OTHER |= each(_suffixes, Language(name=_grammar, grammar=_grammar))

MARKDOWN = kinds("md markdown mdx")
SETTINGS = kinds("toml ini cfg conf env properties")
# Prose, and data that programs write or read.
_NO_CODE = (
    MARKDOWN
    | SETTINGS
    | kinds(
        "txt text rst adoc org tex po pot 1 log patch diff snap golden csv tsv ndjson json5 xml svg"
        " gitignore plist lock sum mod map pem typed in"
    )
)
_NAMED_NO_CODE = re.compile(
    r"(?i)\.[\w.-]*(?:ignore|attributes|modules|keep|config|rc|version|map)|\.env\..*|PKG-INFO"
    r"|(?:UN)?LICEN[CS]E.*|COPYING.*|NOTICE|README|AUTHORS|CONTRIBUTORS|MAINTAINERS|CODEOWNERS"
    r"|CHANGES|CHANGELOG|HISTORY|NEWS|TODO|VERSION|METADATA|RECORD|WHEEL"
)
_INTERPRETERS = {"python": "py", "node": "js", "bash": "sh", "sh": "sh", "ruby": "rb"}


def suffix(path: str, text: str = "") -> str:
    """A file's ending, or the usual one of the interpreter that its first line names."""
    stem, ending = splitext(basename(path))
    if not ending and (line := re.match(r"#!.*?\b(python|node|bash|sh|ruby)[\d.]*\b", text)):
        return _INTERPRETERS[line[1]]
    return (ending or (stem if stem.startswith(".") else ""))[1:].lower()


def grammar_of(path: str, text: str = "") -> Language | None:
    ending = suffix(path, text)
    return CODE.get(ending) or DATA.get(ending) or OTHER.get(ending)


def holds_no_code(path: str, text: str = "") -> bool:
    """Whether a file is prose or data, which has no imports, calls or symbols to miss."""
    ending = suffix(path, text)
    if ending in CODE or ending in OTHER:
        return False
    return ending in DATA or ending in _NO_CODE or bool(_NAMED_NO_CODE.fullmatch(basename(path)))
