"""What the words round a citation say is at the place that it cites."""

import re
from functools import cached_property
from typing import NamedTuple

from digsite.citations.code import words
from digsite.citations.mentions import Mention
from digsite.citations.notation import FILE_NAME

# How far from a citation its clues may be, in characters.
_NEAR = 240
_CODE = r"`([^`\n]{1,160})`"
_SPAN = re.compile(_CODE)
_CODES = r"((?:`[^`\n]{1,160}`\**\s?(?:[/、,，+&→]|->|and|or|和|与|及|或)?\s?\**){1,6})"
_SAID = r"[\"“「]([^\"“”「」\n]{12,200})[\"”」]"
_SEE = r"(?:see|in|at|见|見|参见|位于|定义于|定义在|源码[:：]?)"
_IS_AT = rf"[（(]\s?{_SEE}?|(?:is |are )?(?:[a-z]+ed |thrown |set |lives )?{_SEE}|[:：—–@]"
_BEFORE = re.compile(rf"(?:{_CODES}|{_SAID}\**\s?)(?:{_IS_AT})\s?$")
_WITHIN = re.compile(rf"[（(]{_CODES}(?<=[,，\s])$")
_AFTER = re.compile(rf"\**\s?(?:(?:的|defines|declares|定义了?)\s?{_CODES}|[（(]{_CODES}[)）])")
_SAYS = re.compile(rf"[)）]?\s?[^`\"“「，。,.\n]{{0,8}}[:：]\s?\**{_SAID}")
_ROW = re.compile(rf"[\s|*]*+{_CODES}\|")
_NAME = re.compile(
    r"(?:(?:new|await|async|class|interface|type|function|def|fn) )?"
    r"(?P<name>[A-Za-z_$#][\w$#]*+(?:(?:\.|::|#)[\w$#]++)*+)(?:<.*>)?(?P<call>\(.*\))?",
    re.ASCII,
)
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*+(?:[/-][a-z][\w$]*+)*+", re.ASCII)
_COINED = re.compile(r"[a-z0-9][A-Z]|[A-Za-z]_[A-Za-z]|^_[a-z]|[a-z]/[a-z]")
_LEADING = re.compile(
    r"[\s│├└─|→>*-]*+(?:(?:export|abstract|private|public|protected|static|readonly|async|get"
    r"|const|class|interface|type|function\*?|def|fn|enum)\s++)*+"
    r"(?P<name>[A-Za-z_$][\w$]*+)(?=[?<(: ]|$)",
    re.ASCII,
)
_COMMENTED = re.compile(r"(.*?\S)\s++(?://|#|←)\s*+")
_SENTENCE_END = re.compile(r"[。；|]|[.;]\s")
_OPENING = re.compile(
    r"(?i)[\s>#*+\d.)-]*+(?:(?:the|see|in|but|and|then|here|function|method|class|type|interface"
    r"|constant)\s++|[见在]\s*+|(?:函数|方法|类型?|接口|常量)\s*+){0,3}\**"
)
_UNREAL = re.compile(
    r"(?i)\b(?:creat|add(?:s|ed)?\b|new\b|sav(?:e|ing)|generat|remov|delet|renam|former|no longer"
    r"|does not exist|doesn't exist|is no\b|would|e\.g|such as|for example)"
    r"|新建|新增|创建|建立|添加|保存|生成|删除|移除|不存在|没有|改名|原先|曾经|例如|比如|假设"
)


def is_coined(word: str) -> bool:
    """Whether a word is spelled as only code spells them: `fooBar`, `foo_bar`, `foo/bar`."""
    return bool(_COINED.search(word))


class _Beside(NamedTuple):
    """The code and the quotations that a citation is attached to, and their sentence so far."""

    spans: list[str]
    said: list[str]
    lead: str


class Clues:
    def __init__(self, text: str, mention: Mention) -> None:
        self._text, self._mention = text, mention
        block = mention.block
        self._before = text[max(block.lo, mention.lo - _NEAR) : mention.lo]
        self._after = text[mention.hi : min(block.hi, mention.hi + _NEAR)]

    @cached_property
    def _beside(self) -> _Beside:
        mention, before, after = self._mention, self._before, self._after
        if mention.block.kind == "code":
            commented = _COMMENTED.fullmatch(before)
            return _Beside([commented[1]] if commented else [], [], "")
        if mention.label and not mention.labels and (label := _SPAN.fullmatch(mention.label)):
            return _Beside([label[1]] if _NAME.fullmatch(label[1]) else [], [], "")
        spans: list[str] = []
        said: list[str] = []
        tail = before[-4:].rstrip()
        if tail and tail[-1] in "(（ent见見于在码:：—–@" and (found := _BEFORE.search(before)):
            spans, said = _SPAN.findall(found[1] or ""), [found[2]] if found[2] else []
            before = before[: found.start()]
        elif tail.endswith(("`,", "`，")) and (found := _WITHIN.search(before)):
            spans, before = _SPAN.findall(found[1]), before[: found.start()]
        elif tail.endswith("|") and len(mention.block.mentions) == 1 and (found := self._row()):
            return _Beside(
                _SPAN.findall(found[1]), [], before[before.find("|", 1) :].replace(found[1], "")
            )
        if found := _AFTER.match(after):
            spans += _SPAN.findall(found[1] or found[2])
        if found := _SAYS.match(after):
            said.append(found[1])
        return _Beside(spans, said, _SENTENCE_END.split(before)[-1])

    def _row(self) -> re.Match[str] | None:
        """The symbols that a table row is headed by, if the citation has a cell to itself."""
        block = self._mention.block
        alone = block.kind == "row" and self._after.lstrip()[:1] in ("|", "")
        return _ROW.match(self._text, block.lo, self._mention.lo) if alone else None

    @property
    def says_anything(self) -> bool:
        return bool(self._beside.spans or self._beside.said)

    @cached_property
    def names(self) -> list[str]:
        """The symbols that the citation is given for. Any one of them may be at its lines."""
        spans = self._beside.spans
        if self._mention.block.kind == "code":
            alone = sum(bool(each.ranges) for each in self._mention.block.mentions[:9]) == 1
            leading = _LEADING.match(spans[0]) if spans and alone else None
            return [leading["name"]] if leading else []
        named = [_NAME.fullmatch(span) for span in spans if not FILE_NAME.search(span)]
        return [re.split(r"[.:#]", each["name"])[-1] for each in named if each and all(named)]

    @property
    def leads(self) -> bool:
        """Whether those symbols are the subject, and not the last words of a cited statement."""
        return self._mention.block.kind != "code" and bool(_OPENING.fullmatch(self._beside.lead))

    def is_code(self, name: str) -> bool:
        """Whether a name can only be a symbol, and not a term that is set in code type."""
        return is_coined(name) or f"{name}()" in self._beside.spans

    @property
    def earlier(self) -> list[str]:
        """The names that come before those symbols in their sentence."""
        spans = " ".join(_SPAN.findall(self._beside.lead))
        return [word for word in words(spans) if len(word) > 3] + _identifiers(self._beside.lead)

    @cached_property
    def expressions(self) -> list[list[str]]:
        """The words of each piece of code that is quoted beside the citation."""
        spans = (span for span in self._beside.spans if re.search(r"[ (=]", span))
        return [phrase for span in spans if len(phrase := words(span)) >= 3]

    @cached_property
    def sayings(self) -> list[list[str]]:
        """The words of each sentence that is quoted beside the citation."""
        return [phrase for said in self._beside.said if len(phrase := words(said)) >= 4]

    @cached_property
    def hints(self) -> list[str]:
        """The names in its sentence, nearest first, of which some should be about its lines."""
        before, after = self._before, self._after
        if self._mention.block.kind != "row":
            before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
        around = [*reversed(_identifiers(before)), *_identifiers(f"{self._mention.label} {after}")]
        return list(dict.fromkeys(around))[:16]

    @property
    def doubts_existence(self) -> bool:
        """Whether its sentence tells of a file that is yet to be made, or is there no longer."""
        before, after = _SENTENCE_END.split(self._before)[-1], _SENTENCE_END.split(self._after)[0]
        return bool(_UNREAL.search(f"{before[-60:]} {after[:40]}"))

    @cached_property
    def subjects(self) -> set[str]:
        """The words near it that may name a package, also without a prefix such as `org-`."""
        return package_names(f"{self._before} {self._after}")


def package_names(text: str) -> set[str]:
    named = re.findall(
        r"(?<![\w./-])(?:@[\w-]++/)?([a-z]\w*+(?:-\w++)++)(?![/.]\w)", text, re.ASCII
    )
    named += re.findall(r"`([a-z]\w*+)/?`", text, re.ASCII)
    return {*named, *(name.partition("-")[2] for name in named)}


def _identifiers(text: str) -> list[str]:
    text = re.sub(r"(?<![\w./-])[\w./-]++:\d|https?://\S++", " ", text, flags=re.ASCII)
    return [
        word[0]
        for word in _IDENTIFIER.finditer(text)
        if is_coined(word[0])
        or (len(word[0]) > 3 and text[word.end() : word.end() + 1] in ("(", "`"))
    ]
