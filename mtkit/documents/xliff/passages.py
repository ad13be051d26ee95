"""The content of a source as a line for the translator, and its translation as the content of a target."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lxml import etree

from mtkit.documents.tagged_text import ALONE, CLOSES, OPENS, WORD, Inline, TaggedText
from mtkit.documents.xliff.codes import CONTAINERS, Protection, is_line_break, keeps_order, nested_pairs
from mtkit.documents.xliff.written import WrittenXml, with_attribute
from mtkit.formats import xliff, xml
from mtkit.formats.segments import is_deleted

XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

_SPACES = re.compile(r"[ \t\n]+")
_STARTS_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")
_ANGULAR_CHOICE = re.compile(r"\{VAR_(?:PLURAL|SELECT)")


class Code(NamedTuple):
    """What is copied from the source as it was written."""

    written: str
    element: xml.Element | None = None
    shown: str = ""  # its text, if a reader sees one


Part = str | Inline[Code]


class Passage:
    """The content of a source, of a segment in one, or of a `sub` in one of its codes."""

    def __init__(self, document: WrittenXml, element: xml.Element, protection: Protection | None = None) -> None:
        self._document, self._protection = document, protection or Protection()
        self._is_version_2 = xliff.is_version_2(document.root)
        self._subs: dict[xml.Element, dict[xml.Element, Passage]] = {}
        parts = _joined(self._parts_of(element))
        self._parts = parts if xliff.inherited(element, XML_SPACE) == "preserve" else list(_unwrapped(parts))
        self._tagged = TaggedText(self._parts)
        self.line = self._tagged.line

    def with_text(self) -> Iterator["Passage"]:
        """This and the passages in its codes, as far as they have anything to translate."""
        if any(isinstance(part, str) and part.strip() for part in self._parts):
            yield self
        yield from (inner for subs in self._subs.values() for sub in subs.values() for inner in sub.with_text())

    def shown(self, translation: str) -> str:
        return "".join(part if isinstance(part, str) else part.payload.shown for part in self._read(translation))

    def written(self, translations: Mapping["Passage", str]) -> str:
        pieces, seen = [], Counter[tuple[object, str]]()
        for part in self._read(translations.get(self, self.line)):
            if isinstance(part, str):
                pieces.append(xml.NOT_IN_XML.sub(self._unwritable, self._document.escaped(part)))
                continue
            written, element, _ = part.payload
            if element is not None and element in self._subs:
                subs = {sub: passage.written(translations) for sub, passage in self._subs[element].items()}
                written = self._document.copied(self._document.span(element), subs)
            if (copies := seen[part.key, part.form]) and self._is_version_2 and element is not None:
                written = _as_copy(written, self._document.opening(element), element, copies)
            seen[part.key, part.form] += 1
            pieces.append(written)
        return "".join(pieces)

    def _read(self, translation: str) -> Sequence[Part]:
        if _ANGULAR_CHOICE.search(self.line) and "''" not in self.line:  # Angular's ICU has no quoting.
            translation = translation.replace("''", "'")
        parts = self._tagged.read(translation)
        old, new = ([part for part in side if isinstance(part, Inline)] for side in (self._parts, parts))
        if len(old) != len(new) or keeps_order(*([part.payload.element for part in side] for side in (old, new))):
            return parts
        in_order = iter(old)
        return [part if isinstance(part, str) else next(in_order) for part in parts]

    def _unwritable(self, character: re.Match[str]) -> str:
        if not self._is_version_2:
            return ""
        prefix = self._document.root.prefix
        return f'<{f"{prefix}:" if prefix else ""}cp hex="{ord(character[0]):04X}"/>'

    def _parts_of(self, parent: xml.Element) -> Iterator[Part]:
        yield from self._text(parent.text)
        pairs = nested_pairs(parent)
        for child in parent:
            if child.tag is etree.Entity:
                yield Inline(Code(child.text or ""), child, "x", ALONE if _touches_word(child) else WORD)
            elif xml.name(child) in CONTAINERS and (len(child) or child.text) and not Protection.covers(child):
                self._protection.enter(child)
                yield Inline(Code(self._document.opening(child), child), child, "g", OPENS)
                yield from self._parts_of(child)
                yield Inline(Code(self._document.closing(child)), child, "g", CLOSES)
                self._protection.leave(child)
            elif xml.name(child):
                yield self._code(child, pairs.get(child))
            yield from self._text(child.tail)

    def _code(self, element: xml.Element, start: xml.Element | None) -> Inline[Code]:
        name = xml.name(element)
        self._protection.pass_marker(element)
        if name not in CONTAINERS and (subs := element.findall("{*}sub")):
            self._subs[element] = {sub: Passage(self._document, sub) for sub in subs}
        shown = "".join(map(str, element.itertext())) if name in CONTAINERS and not is_deleted(element) else ""
        code = Code(self._document.copied(self._document.span(element)), element, shown)
        if start is not None:
            return Inline(code, start, "g", OPENS if start is element else CLOSES)
        if is_line_break(element):
            return Inline(code, element, "br", ALONE)
        # A variable is spaced like a word, while a code that only formats touches one.
        is_word = (name in ("x", "ph") or shown) and not _touches_word(element)
        return Inline(code, element, "x", WORD if is_word else ALONE)

    def _text(self, text: str | None) -> Iterator[Part]:
        if text and text.strip() and self._protection.is_on:
            before, words, after = text.partition(text.strip())
            yield from (before, Inline(Code(self._document.escaped(words), shown=words), object(), "x", WORD), after)
        else:
            yield text or ""


def _touches_word(code: xml.Element) -> bool:
    previous = code.getprevious()
    before = (code.getparent().text if previous is None else previous.tail) or ""
    return before[-1:].isalnum() or (code.tail or "")[:1].isalnum()


def _joined(parts: Iterator[Part]) -> list[Part]:
    joined: list[Part] = []
    for part in filter(None, parts):
        last = joined[-1] if joined else None
        if isinstance(last, str) and isinstance(part, str):
            joined[-1] = last + part
        elif isinstance(last, Inline) and isinstance(part, Inline) and (
            _is_lone(last, "sm") and part.payload.shown or last.payload.shown and _is_lone(part, "em")
        ):  # A marker whose other half is in another segment must not stray from the text that it protects.
            marker = last if last.form == ALONE and not last.payload.shown else part
            code = Code(last.payload.written + part.payload.written, marker.payload.element,
                        last.payload.shown + part.payload.shown)
            joined[-1] = marker._replace(payload=code, form=WORD)
        else:
            joined.append(part)
    return joined


def _is_lone(part: Inline[Code], name: str) -> bool:
    return part.form == ALONE and part.payload.element is not None and xml.name(part.payload.element) == name


def _unwrapped(parts: Sequence[Part]) -> Iterator[Part]:
    for index, part in enumerate(parts):
        if isinstance(part, str) and "\n" in part:
            part = _SPACES.sub(partial(_unwrapped_spaces, is_first=not index, is_last=index == len(parts) - 1), part)
        yield part


def _unwrapped_spaces(spaces: re.Match[str], is_first: bool, is_last: bool) -> str:
    """A line break that only wraps the text becomes a space. One that ends a paragraph, an item or a line stays."""
    text, (start, end) = spaces.string, spaces.span()
    if spaces[0].count("\n") != 1 or is_first and not start or is_last and end == len(text):
        return spaces[0]
    ends_line = spaces[0] == "\n" and text.endswith(tuple(".!?:"), 0, start) and not text[end : end + 1].islower()
    return spaces[0] if ends_line or _STARTS_ITEM.match(text, end) else " "


def _as_copy(written: str, tag: str, element: xml.Element, number: int) -> str:
    """Each branch of an ICU message may need the code, and XLIFF 2 wants an id of its own for each."""
    rest = written.removeprefix(tag)
    for name in ("id", "startRef"):
        if element.get(name):
            tag = with_attribute(tag, name, f"{element.get(name)}.copy{number}")
    has_data = any(name.startswith("dataRef") for name in map(str, element.attrib))
    is_code = xml.name(element) in ("ph", "pc", "sc") and not has_data
    return (with_attribute(tag, "copyOf", element.get("id")) if is_code else tag) + rest
