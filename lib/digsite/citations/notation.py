"""The ways of writing a path, a link and some lines.

Every pattern takes linear time: a repeat is possessive or bounded, and a look-behind lets a run
of characters be tried from its start only.
"""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from digsite.citations.mentions import Link, Place, Range

_N = r"\d{1,7}+"
_POINT = rf"L?{_N}(?:C{_N})?"
_DASH = "[-–—~～‑−]"
# After a space or a full-width comma, a number may start the next phrase: `x.ts:7, 3 times`.
_CLOSED = r"(?=[`)）\]|,，、;；。]|\.(?!\d)|[ \t]*+$)"
_RANGE = rf"{_POINT}(?::{_N})?(?:(?:{_DASH}|\.\.){_POINT}(?::{_N})?| {_DASH} {_POINT}{_CLOSED})?"
_END = r"(?![A-Za-z0-9_%]|\.\d)"
LINES = rf"{_RANGE}{_END}(?:[,/、]:?{_RANGE}{_END}|(?:, |，|、 ){_RANGE}{_CLOSED}){{0,60}}+"

_THROUGH = rf"{_N}(?: ?(?:{_DASH}|到|至|to|through) ?第? ?L?{_N})?"
_SEVERAL = rf"{_THROUGH}(?:(?: ?[、,，/和与與及] ?|,? and ){_THROUGH}){{0,60}}+"
_PROSE = (
    rf"第 ?{_SEVERAL} ?行(?![为為业業动動政])"
    rf"|(?<![\w-])[Ll]ines?[ \n]L?{_THROUGH}{_END}"
    rf"(?:(?:, ?|,? and ){_THROUGH}(?:{_CLOSED}|(?= (?:and|of|in) ))){{0,60}}+"
)
#: Lines that are lines only straight after a path: `L3-L9`, `3-9 行`, `行 3`.
TERSE = re.compile(rf"(?=L){LINES}|{_N} ?{_DASH} ?{_N} ?行|行号?[ :：]?{_SEVERAL}")

_LETTER = r"A-Za-z0-9_.@*…\-"
_PATH = rf"(?:[{_LETTER}/]++|\{{[{_LETTER}/,]{{1,300}}+\}}|\\(?=\w))++"
_REPOSITORY = r"(?:(?P<repository>[A-Za-z][\w-]{0,40}+)[!:](?=[\w.-]{1,80}+/))?"
_AT = rf"(?:(?:[:：]|\#(?=L))(?P<lines>{LINES}))?"
_SUFFIX = (
    r"(?:[cm]?[jt]sx?|vue|svelte|pyi?|rs|go|java|kts?|scala|swift|rb|php|cs|[ch](?:pp|xx)?|cc|zig"
    r"|lua|exs?|hs|ml|dart|sql|proto|(?:ba|z)?sh|ps1|mdx?|rst|txt|json[c5l]?|ya?ml|toml|ini|cfg"
    r"|xml|html|s?css|ipynb)"
)
_LABEL = r"(?:[^\[\]]++|\[[^\[\]]*+\])*+"
_TITLE = r"""(?:\s++(?:"(?:[^"\\]++|\\.)*+"|'[^']*+'))?"""
_URL = r"https?://(?:[!#-&*-;=?-Z^_a-z~]++|\([\w.-]++\)|(?<=/)\w++(?=[/.]))++"

_IN_COMMIT = r"(?=[a-f]*+\d)[0-9a-f]{7,64}+:(?=[\w/-]*+\.\w)[\w@/.+%-]++(?:[#:]L?\d[\dL-]*+)?"

_TOKENS = {
    "code": r"`[^`]++`|``(?:[^`]|`(?!`)){1,500}+``",
    "link": (
        rf"\[(?P<label>{_LABEL})\]"
        rf"(?:\(\s?<?(?P<target>(?:[^\s()<>]++|\([^\s()]*+\))*+)>?{_TITLE}\s?\)"
        r"|\[(?P<key>[^\[\]]*+)\]|:[ \t]++<?(?P<defined>https?://[^\s<>]++))?"
    ),
    "anchor": (
        r"""<a\s[^<>]{0,300}?href=["'](?P<href>[^"'<>]*+)["'][^<>]{0,300}+>"""
        r"(?P<inner>(?:[^<]++|</?(?:code|b|i|em|strong)>)*+)</a>"
    ),
    "url": rf"(?:{_URL}|pkg:(?:npm|pypi)/[\w@/.+%#:-]++|(?<!\w){_IN_COMMIT})",
    "prose": _PROSE,
    "plain": (
        rf"(?<![{_LETTER}/\\$%])(?=[\w*@-]*+(?:[.!:]\S|[/\\{{…])){_REPOSITORY}(?P<path>{_PATH}){_AT}"
    ),
    "colon": rf"(?<![^\s(（,，、;；/`]):{LINES}",
}
# Most of a document can start no token. Passing over it in the pattern is three times as quick.
_PASSED = (
    rf"[^{_LETTER}/\\{{`\[<:第]++",
    r"(?![Ll]ines?[ \n])[\w-]++(?![.!:]\S|[/\\{…@*])",
    r"\.(?![\w./*])|:(?![L\d])|\*++(?![\w./])|<(?!a\s)/?[a-z]*+(?=[ >])",
    rf"`(?![L\d])(?:[^`/.:\\]++|\.(?!{_SUFFIX}\b))++(?<!file)`",
    r"[\w-]*+/[\w-]*+(?=[ ,;)|]|[^\x00-\x7f：…])",
    r"\[[^\[\]/.:]*+\]\(#[^()\s]*+\)",
)
#: The last group that a match has is its kind. One with no group is of no interest.
TOKEN = re.compile(
    f"(?:{'|'.join(_PASSED)})*+(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _TOKENS.items())
    + r"|[\w-]++|\*++|(?s:.)|\Z)",
    re.ASCII | re.MULTILINE,
)
#: A code span that is one path. Nothing else is in it, so any letter may be part of the name.
SPAN = re.compile(
    rf"(?P<plain>{_REPOSITORY}"
    rf"(?P<path>(?:[\w.@+$*…/\\-]++|\{{[\w.*/,-]++\}}|(?<=/)[\[(]++[\w.-]++[\])]++)++)"
    rf"{_AT}(?:::(?P<symbol>[\w.:]++)|\#[\w-]++)?)"
)
#: A name that is a file's even with no folder before it and no lines after it.
FILE_NAME = re.compile(rf"[^/]\.{_SUFFIX}$|(?:Make|Docker|Gem|Rake)file$|(?:^|/)LICENSE$")
NUMBERS = re.compile(LINES)

_ONE_RANGE = re.compile(
    rf"(\d++)(?:[C:]\d++)?(?: ?(?:{_DASH}|\.\.|到|至|to|through) ?第? ?L?(\d++)(?:[C:]\d++)?)?"
)


def ranges(text: str, lo: int, hi: int) -> tuple[Range, ...]:
    """The ranges in a stretch that one of the patterns above has matched."""
    found = [
        Range(int(each[1]), int(each[2]), (each.span(1), each.span(2)))
        if each[2]
        else Range(int(each[1]), int(each[1]), (each.span(1),))
        for each in _ONE_RANGE.finditer(text, lo, hi)
    ]
    return tuple(found)


_REF = r"(?:refs/(?:heads|tags)/)?(?P<ref>[^/#?]++)"
_TAIL = (
    r"(?:/(?P<path>[^#?]*+))?(?:\?[^#]*+)?"
    rf"(?:\#(?:lines-(?P<bitbucket>{_N}(?::{_N})?)|(?=L)(?P<lines>{_RANGE})|.*+))?"
)
_PAGE = re.compile(
    r"https?://(?:www\.)?(?P<host>[^/]++)/"
    r"(?P<name>(?:[^/]++/){1,8}?[^/]++(?=/-/)|[^/]++/[^/]++)"
    rf"(?:/-)?/(?:(?:blob|tree|raw|blame)|(?P<src>src)(?:/commit|/tag|/branch)?)/{_REF}{_TAIL}"
)
_RAW = re.compile(rf"https?://raw\.githubusercontent\.com/(?P<name>[^/]++/[^/]++)/{_REF}{_TAIL}")
# digsite's own permalinks: to a release, and to a repository that has no address.
_OWN = re.compile(
    r"(?:(?P<name>pkg:\w++/@?[^@#]++)@|(?=[0-9a-f]++:))(?P<ref>[^#:]++)"
    rf"(?:[#:](?P<path>[^#:]++)(?:[#:](?P<lines>{_RANGE}))?)?"
)
_PLACEHOLDER = re.compile(
    r"[<>{}$…]|%3C|%7B|\.\.\.|^(?:(.)\1{2,}+|abc(?:def?)?\d*+|0?1234567\w*+|(?:deadbeef)++)$"
    r"|^(?:your[-_]?)?(?:full[-_]?)?(?:commit|sha|hash|ref|rev|tag|branch)(?:[-_]?(?:sha|hash|id))?$",
    re.IGNORECASE,
)


_is_placeholder = lru_cache(256)(_PLACEHOLDER.search)


class Address(NamedTuple):
    link: Link
    path: str
    path_at: Place
    ranges: tuple[Range, ...]


def address(text: str, lo: int, hi: int) -> Address | None:
    """What a URL cites, if it is a file or folder on a repository's host."""
    if url := _RAW.fullmatch(text, lo, hi):
        repository = f"github.com/{url['name']}"
    elif url := _PAGE.fullmatch(text, lo, hi):
        repository = f"{url['host']}/{url['name']}"
        # Only Bitbucket has a bare `src/REV/`. Elsewhere that is just some folder of a web site.
        if url["src"] and url["host"] != "bitbucket.org" and url.end("src") + 1 == url.start("ref"):
            return None
    elif url := _OWN.fullmatch(text, lo, hi):
        repository = url["name"] or ""
    if not url or _is_placeholder(url["ref"]):
        return None
    lines = ranges(text, *url.span("lines")) if url["lines"] else ()
    if url.re is not _OWN and url["bitbucket"]:
        numbers = list(re.compile(_N).finditer(text, *url.span("bitbucket")))
        places = tuple(number.span() for number in numbers)
        lines = (Range(int(numbers[0][0]), int(numbers[-1][0]), places),)
    path = (url["path"] or "").rstrip("/")
    start = url.start("path") if path else url.end("ref")
    link = Link(repository.lower(), url["ref"], url.span("ref"))
    return Address(link, unquote(path), (start, start + len(path)), lines)


_ROUGHLY = r"(?:约|約|大约|大約|近|超过|超過|不到|[~～≈]|about|around|roughly|nearly|over|under)"
_AMOUNT = (
    rf"(?P<roughly>{_ROUGHLY})? ?\**(?P<amount>\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,9}}+)"
    r"(?P<more> ?[+多余餘])?\**"
)
AMOUNT = re.compile(_AMOUNT)
#: A size, straight after a path: `（204 行）`, `, about 12 files`.
SIZE = re.compile(
    r"\** ?(?:[（(，,]|共|有|is|has|—+) ?(?:全文|共|仅|只有|only|just)? ?"
    rf"{_AMOUNT} ?(?:(?P<lines>行(?![为為业動动])|lines\b|LOC\b)|个文件(?!夹)|個檔案|files\b)"
    r"(?=[)）,，.。;；:：|]|\s*+$|代码|即| long| of code| in (?:all|total))"
)
