"""The text of a TMX or XLIFF segment, with or without its inline codes."""

import re
from collections import Counter
from collections.abc import Iterator

from mtkit.formats import xml

NATIVE_CODES = frozenset({"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex"})  # They hold markup of the original file.
MADE_UP = "mtkit"  # starts the name of a tag that stands for a code

_DROPPED = "\0"  # XML cannot hold this character.
_CHINESE_OR_JAPANESE = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"  # with their punctuation
_BETWEEN_WORDS = re.compile(rf"(?<=[^\s\0{_CHINESE_OR_JAPANESE}])\0+(?=[^\W{_CHINESE_OR_JAPANESE}])")
_ONE_TAG = re.compile(r"</?\w[^<>]*>")


def segment_text(segment: xml.Element | None, keep_codes: bool = False, mark_codes: bool = False) -> str:
    """With its tracked changes accepted.

    A dropped code between two words leaves a space, if their script has spaces. With `mark_codes`, none is dropped.
    """
    if segment is None:
        return ""
    text = "".join(_texts(segment, keep_codes, _Marker() if mark_codes else None))
    return _BETWEEN_WORDS.sub(" ", text).replace(_DROPPED, "") if _DROPPED in text else text


class _Marker:
    """Makes up tags whose names are the same for a code in the source and in its translation."""

    def __init__(self) -> None:
        self._unnumbered: Counter[str] = Counter()
        self._name_of_pair: dict[str, str] = {}

    def code(self, element: xml.Element, content: str) -> str:
        kind = xml.name(element)
        if kind not in ("bpt", "ept", "bx", "ex"):
            return content or f"<{self.name(element)}/>"
        if _ONE_TAG.fullmatch(content):
            return content
        pair = element.get("i") or element.get("rid") or element.get("id") or ""
        if kind in ("bpt", "bx"):
            self._name_of_pair[pair] = self.name(element)
            return f"<{self._name_of_pair[pair]}>"
        return f"</{self._name_of_pair.get(pair) or self.name(element)}>"

    def name(self, element: xml.Element) -> str:
        # In TMX, `i` pairs the two codes in one language, and `x` pairs a code with that of the other language.
        kind = xml.name(element)
        key = element.get("x") or element.get("i") or element.get("id")
        self._unnumbered[kind] += not key
        return MADE_UP + re.sub(r"\W", "_", key or str(self._unnumbered[kind])) + f".{kind}"


def _texts(element: xml.Element, keep_codes: bool, marker: _Marker | None) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        kind = "" if is_deleted(child) else xml.name(child)
        if marker and kind in ("g", "hi"):
            name = marker.name(child)
            yield from (f"<{name}>", *_texts(child, keep_codes, marker), f"</{name}>")
        elif kind not in NATIVE_CODES:
            yield from _texts(child, keep_codes, marker) if kind else ()
        elif keep_codes:
            content = "".join(child.itertext()) or child.get("equiv-text", "")
            yield marker.code(child, content) if marker else content
        elif kind in ("ph", "x"):
            yield _DROPPED
        yield child.tail or ""


def is_deleted(element: xml.Element) -> bool:
    """As Trados and memoQ track a change."""
    return element.get("mtype") == "x-sdl-deleted" or element.get("{MQXliff}tctype") == "del"
