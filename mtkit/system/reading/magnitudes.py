"""Short forms of "million" and its kin. A model that has seldom met "$2bn" may copy the letters, or write "million"."""

from collections.abc import Iterator

import regex

from mtkit.system.spans.raw_patterns import CURRENCY_CODE
from mtkit.text.spans import Edit, Span

_WORDS = {"m": "million", "b": "billion", "t": "trillion"}
_PRICE = rf"(?:\p{{Sc}}|\b{CURRENCY_CODE}) ?\d[\d.,]{{0,9}}(?:[-–][\d.,]{{1,9}})?"
# A single letter is also a metre, a size or a molar solution, unless money or people are being counted.
_COUNTED = ("euros|dollars|pounds|people|users|views|viewers|customers|jobs|downloads|followers|subscribers|shares"
            "|in (?:assets|revenue|sales|funding|debt|cash)")
_SHORT = regex.compile(
    rf"(?<=\d)(?: ?(?:bn|bln|mln|trn)|(?<={_PRICE})(?:(?i:m[mn]?|bn?|tn?)| (?:mn?|tn))"
    rf"|(?:(?i:mn?)|B)(?= (?:{_COUNTED})\b))(?![\w&'’]|-shirt)"
)


def spelt_magnitudes(text: str) -> Iterator[Edit]:
    """Of English text."""
    for short in _SHORT.finditer(text):
        yield Edit(Span(*short.span()), f" {_WORDS[short[0].lstrip()[0].lower()]}")
