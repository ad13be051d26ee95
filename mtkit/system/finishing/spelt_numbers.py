"""Telling when a model has changed a number that the source spells out, as in "sixty-two" to "zweiundzwanzig".

A second search shows it the digits, which it can copy.
"""

from collections.abc import Iterator
from decimal import Decimal

import regex

from mtkit.system.search.draft import Draft
from mtkit.system.spans.kept import NUMBER, Fixed
from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.masking import Source
from mtkit.system.spans.numbers import FIGURE, NumberStyle, quantity_at, value_of
from mtkit.text import patterns

CHANGED_NUMBER = "changed a number in words"

_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")


def changed_numbers(draft: Draft, numbers: NumberStyle) -> list[Fixed]:
    """As the kept spans that they are to become."""
    if not (spelt := list(_compound_numbers(draft.prepared.source, numbers.source))):
        return []
    text = draft.text()
    written = set(_values(text, numbers.target))
    # The parts of "quatre-vingt-dix" spell other numbers, so a search for the spelling serves only large ones.
    return [item for item in spelt if (value := Decimal(item.forms[0])) not in written
            and not ((value > 100 or not written) and numbers.target.spelt.find(value, _WORD.findall(text)))]


def _compound_numbers(source: Source, language: LocaleFacts) -> Iterator[Fixed]:
    """A simple one is seldom changed, and may be an idiom or another word: "a few hundred thousand", "venti"."""
    text = source.text
    for span, value in language.spelt.numbers(text):
        if not value or value <= 20 or value <= 100 and value % 10 == 0 or value in (1000, 100_000):
            continue
        words = text[slice(*span)].split()
        is_name = any(word.istitle() for word in _WORD.findall(text, *span)[1:])  # "Twenty One Pilots"
        is_two = len(words) > 1 and "-" not in words[-1] and text.startswith("-", span.end)  # "forty two-year-olds"
        is_free = not any(item.span.start < span.end and span.start < item.span.end for item in source.fixed)
        if is_free and not (is_name or is_two and value < 100) and language.spelt.are_read_whole:
            yield Fixed(span, NUMBER, [str(value)])


def _values(text: str, language: LocaleFacts) -> Iterator[Decimal | int]:
    spelt = list(language.spelt.numbers(text))
    figures = (text[match.start() : end] for match in FIGURE.finditer(text)
               for end in (match.end(), quantity_at(text, match.start(), language)))
    inside_words = (language.spelt.value_at_start(word[0]) for word in _WORD.finditer(text)
                    if not any(start <= word.start() < end for (start, end), _ in spelt))
    yield from filter(None, [*(value for _, value in spelt), *(value_of(one, language) for one in figures),
                             *inside_words])
