"""The raised ending of an ordinal, as in 2<sup>nd</sup>. It is the source language's own, and no formula.

While the line is translated, the element holds the whole word, and has an attribute by which it is found again.
"""

import regex

from mtkit.system.spans.ordinals import ENGLISH_ENDING
from mtkit.system.tags.markup import SYNTHETIC

_MARK = f" {SYNTHETIC}-ordinal"
_NAME = rf"(?:{SYNTHETIC}\d+\.)?sup"
_RAISED = rf"\b(\d{{1,9}})(<{_NAME}\b[^<>]{{0,500}})>({ENGLISH_ENDING}|er|re|ère|ème)(?=</{_NAME}>)"
_WIDENED = rf"(<{_NAME}\b[^<>]{{0,500}}){_MARK}>([^<]*?)((?<=\d)\p{{Ll}}{{1,3}}|)(?=</{_NAME}>)"


def widen_ordinals(line: str) -> str:
    return regex.sub(_RAISED, rf"\2{_MARK}>\1\3", line) if "sup>" in line else line


def narrow_ordinals(translation: str) -> str:
    """The element gets the translation's own ending, as in 2<sup>e</sup>, or else stays empty."""
    return regex.sub(_WIDENED, r"\2\1>\3", translation) if _MARK in translation else translation
