"""Patterns by which a program writes dates, such as "MMM d, yyyy". A model takes their letters for words."""

import re
from collections.abc import Iterator

from mtkit.text.spans import Span

_FIELD = r"(?:yy(?:yy)?|YY(?:YY)?|M{1,4}|d{1,4}|DD?|Do|E{1,4}|HH?|hh?|mm|ss|SSS)"
_FIELDS = re.compile(rf"\b{_FIELD}(?:(?:[./:-]|[.,]? |'?T'?){_FIELD}){{1,9}}\b(?: [aA]$)?")
_TELLING = re.compile("yy|YY|MMM|[Hh]:mm|mm:ss")  # "h mm" may be a height.


def date_formats(text: str) -> Iterator[Span]:
    for fields in _FIELDS.finditer(text) if _TELLING.search(text) else ():
        if _TELLING.search(fields[0]):
            yield Span(*fields.span())
