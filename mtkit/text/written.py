"""Tokens that remember their spacing, for models that read and write raw text.

Such a token equals the plain string, so everything that compares, links or constrains tokens works on it unchanged.
"""

from collections.abc import Sequence
from typing import Self

import regex

from mtkit.text import patterns
from mtkit.text.spans import Span

# A run of letters, a number, or any other character. Where a script has no spaces, each letter is a token. A run ends
# with the Latin script, since Korean and Arabic join their particles to a name or a placeholder: "%s의", "وiPhone".
_TOKEN = regex.compile(
    r"(?V1)(\s*)((?<=%)s|\p{Latin}[\p{Latin}\p{M}\u02b0-\u02ff\u200c\u200d]*+"
    rf"|[\p{{L}}--[{patterns.UNSPACED}]][[\p{{L}}\p{{M}}\u200c\u200d]--[\p{{Latin}}{patterns.UNSPACED}]]*+"
    r"|\d++(?:[.,]\d++)*+|\S\p{M}*+)"
)


class Written(str):
    gap: str  # the white space before it

    def __new__(cls, text: str, gap: str = " ") -> Self:
        token = super().__new__(cls, text)
        token.gap = gap
        return token


def cut(text: str) -> list[str]:
    """The first token gets a space before it, in case it is put after others."""
    return [Written(token, gap if number else " ") for number, (gap, token) in enumerate(_TOKEN.findall(text.rstrip()))]


def cut_like(tokens: Sequence[str], text: str) -> list[str]:
    """A model answers in kind: plain tokens, as decode-beam gives it, are what lies between spaces."""
    return cut(text) if any(isinstance(token, Written) for token in tokens) else text.split()


def respelt(token: str, text: str) -> str:
    """Other text in the token's place, with its spacing."""
    return Written(text, token.gap) if isinstance(token, Written) else text


def gap_before(token: str) -> str:
    return token.gap if isinstance(token, Written) else " "


def text_of(tokens: Sequence[str]) -> str:
    return "".join(gap_before(token) + token for token in tokens).lstrip()


def spans_of(tokens: Sequence[str]) -> list[Span]:
    """Where each token lies in `text_of(tokens)`."""
    spans: list[Span] = []
    for token in tokens:
        start = spans[-1].end + len(gap_before(token)) if spans else 0
        spans.append(Span(start, start + len(token)))
    return spans
