"""The tables of rules, and the cache of parsed blobs."""

import pytest

from digsite.trees.syntax import languages
from digsite.trees.syntax.source import CACHED_CHARACTERS, Source, parse, repaired

GRAMMARS = {each.grammar: each for each in (languages.DATA | languages.OTHER).values()}
TABLES = {each.grammar: each for each in languages.CODE.values()}


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_ast_grep_has_every_grammar_listed(grammar):
    # It panics on one that it lacks.
    assert Source("a", GRAMMARS[grammar]).root.text().strip() == "a"


@pytest.mark.parametrize("grammar", TABLES)
def test_every_kind_in_a_table_is_in_its_grammar(grammar):
    language = TABLES[grammar]
    tables = [v for v in vars(language).values() if isinstance(v, frozenset | dict)]
    tables = [t for t in tables if t is not language.roles and t is not language.mutators]
    kinds = {kind for table in [*tables, *language.roles.values()] for kind in table}
    empty = Source("", language)
    # A search for a kind that the grammar lacks raises.
    assert {node.kind() for kind in kinds for node in empty.all([kind])} <= {empty.root.kind()}


def test_a_repair_moves_nothing():
    text = "export type * from 'a'\nlet b: import( 'c' ) . D<typeof import('e')>\n"
    text += "class F<in out G> { accessor() {} }\0"
    assert text != repaired(text, TABLES["typescript"])
    assert len(text) == len(repaired(text, TABLES["typescript"]))


def test_a_blob_is_parsed_once_and_the_cache_is_bounded():
    language, text = TABLES["python"], "#" * (CACHED_CHARACTERS // 3)
    first = parse("0", text, language)
    assert parse("0", text, language) is first
    for oid in "123":
        parse(oid, text, language)
    assert parse("0", text, language) is not first
