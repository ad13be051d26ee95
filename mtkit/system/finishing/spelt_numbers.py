"""Telling when a model has changed a number that the source spells out, as in "sixty-two" to "zweiundzwanzig".

A second search shows it the digits, which it can copy.
"""

from collections.abc import Iterator, Set
from decimal import Decimal
from functools import cache

import regex

from mtkit.system.search.draft import Draft
from mtkit.system.spans.kept import NUMBER, Fixed
from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.masking import Source
from mtkit.system.spans.numbers import FIGURE, NumberStyle, quantity_at, value_of
from mtkit.system.spans.ordinals import find_roman, has_ordinal_ending
from mtkit.text import patterns
from mtkit.text.spans import Span

CHANGED_NUMBER = "changed a number in words"
SMALLEST_CHECKED = 13  # Smaller ones are seldom changed, and "half past six" is rightly "halb sieben".
SMALLEST_GROUPED = 10_000

_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")
# A model may swap a dose with its frequency: "one tablet twice daily" becomes "zwei Tabletten täglich".
_FREQUENCY = regex.compile(r"\b(?:once|twice|times) (?:daily|weekly|monthly|(?:a|per|each|every) (?:day|week|month))\b")


def changed_numbers(draft: Draft, numbers: NumberStyle) -> list[Fixed]:
    """As the kept spans that they are to become."""
    source = draft.prepared.source
    smallest = 1 if _FREQUENCY.search(source.text) else 2 if draft.invented_number else SMALLEST_CHECKED
    if not (spelt := list(_checked_numbers(source, numbers.source, smallest))):
        return []
    text = draft.text()
    words, written = _WORD.findall(text), _values(text, numbers.target) | _values_inside_words(text, numbers.target)

    @cache
    def is_changed(value: int, is_ordinal: bool) -> bool:
        if value in written or is_ordinal and find_roman(value, words):
            return False
        if value < SMALLEST_CHECKED:
            is_article = value == 1 and numbers.target.spelt.find_article(words)
            return not (numbers.regroups or is_article or numbers.target.spelt.find(Decimal(value), words))
        # The parts of "quatre-vingt-dix" spell other numbers, so a search for the spelling serves only some.
        if (value > 100 or is_ordinal or not written) and numbers.target.spelt.find(Decimal(value), words):
            return False
        # These may be idioms or other words, as in "une quinzaine", "venti" and "a thirty-second delay".
        is_doubtful = value < 20 or value < 100 and value % 10 == 0 or is_ordinal and value % 10 == 2
        return not is_doubtful or not numbers.regroups and (draft.invented_number
                                                            or _has_stranger(written, source.text, numbers.source))

    return [Fixed(span, NUMBER, [_in_digits(value, numbers.target)]) for span, value in spelt
            if is_changed(value, has_ordinal_ending(source.text, span.end))]


def _checked_numbers(source: Source, language: LocaleFacts, smallest: int) -> Iterator[tuple[Span, int]]:
    text = source.text
    taken = {position for item in source.fixed for position in range(*item.span)}
    for span, value in [*language.spelt.ordinals(text), *language.spelt.numbers(text)]:
        if not value or value < smallest or value in (100, 1000, 100_000):  # "a few hundred thousand"
            continue
        words = text[slice(*span)].split()
        is_name = any(word.istitle() for word in _WORD.findall(text, *span)[1:])  # "Twenty One Pilots"
        is_two = len(words) > 1 and "-" not in words[-1] and text.startswith("-", span.end)  # "forty two-year-olds"
        is_free = taken.isdisjoint(range(*span))
        taken.update(range(*span))  # "forty-fifth" has no forty.
        if is_free and not (is_name or is_two and value < 100) and language.spelt.are_read_whole:
            yield span, value


def _has_stranger(written: Set[Decimal | int], source: str, language: LocaleFacts) -> bool:
    """Whether the translation has a number that the source lacks. One is also an article."""
    words = _WORD.findall(source)
    return any(not language.spelt.find(Decimal(value), words) for value in written - _values(source, language) - {1})


def _values(text: str, language: LocaleFacts) -> set[Decimal | int]:
    figures = (text[match.start() : end] for match in FIGURE.finditer(text)
               for end in (match.end(), quantity_at(text, match.start(), language)))
    spelt = (value for _, value in language.spelt.numbers(text))
    return set(filter(None, [*spelt, *(value_of(figure, language) for figure in figures)]))


def _values_inside_words(text: str, language: LocaleFacts) -> set[int]:
    spelt = {position for span, _ in language.spelt.numbers(text) for position in range(*span)}
    others = {word[0] for word in _WORD.finditer(text) if word.start() not in spelt}
    return set(filter(None, map(language.spelt.value_at_start, others)))


def _in_digits(value: int, language: LocaleFacts) -> str:
    group = language.separators[1] if language.separators and value >= SMALLEST_GROUPED else ""
    return f"{value:,}".replace(",", group)
