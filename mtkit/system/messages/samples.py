"""Showing a model a number in the place of a count, so that it inflects the words around it for that number."""

import re
from collections.abc import Iterable, Mapping, Sequence

import regex

from mtkit.formats.plurals import Number
from mtkit.text import patterns

_PLACEHOLDER = regex.compile(patterns.PLACEHOLDER)
_UNNUMBERED = regex.compile(rf"%%(*SKIP)(*FAIL)|{patterns.UNNUMBERED}")
_COUNT = re.compile(patterns.COUNT)
# Anything else beside a number could make it part of a code, a range or a list mark.
_FREE = r"(?<![^\s(>]){}(?=[.,:!?)]?(?:\s+[^\s\d]|\s*$|</)|-[^\W\d]{})"
_IN_NUMBER = r"[.,٫٬'’\s]?"


def by_preference(numbers: Sequence[Number]) -> list[Number]:
    """A model is apt to turn 0, 1 and 2 into words such as "no", "a" and "both". But 1 alone shows a singular."""
    return sorted(numbers, key=lambda number: (number != 1 or 2 in numbers, not isinstance(number, int), number < 3,
                                               number < 2, number))


def count_in(text: str, counts: Sequence[int]) -> dict[str, Sequence[Number]]:
    """The samples for the one placeholder that can be the count, in a plural form that serves `counts`."""
    found = {placeholder for placeholder in _PLACEHOLDER.findall(text) if _COUNT.fullmatch(placeholder)}
    if len(found) != 1 or text.count(placeholder := found.pop()) > 1:
        return {}
    return {placeholder: by_preference(counts)}


class Sampled:
    """A text with numbers in the place of those placeholders that can be found again."""

    def __init__(self, text: str, samples: Mapping[str, Iterable[Number]], is_ordinal: bool = False) -> None:
        self._source = self.text = text
        self._numbers: dict[str, re.Pattern[str]] = {}
        for placeholder, numbers in samples.items():
            free = re.findall(_FREE.format(re.escape(placeholder), r"|[^\W\d]" * is_ordinal), self.text)
            if not free or len(free) != self.text.count(placeholder):
                continue
            number = next((each for each in numbers if each >= 0 and not _pattern(each).search(self.text)), None)
            if number is not None:
                self.text = self.text.replace(placeholder, str(number))
                self._numbers[placeholder] = _pattern(number)

    def restored(self, translation: str) -> str | None:
        """None if a number is gone or doubled, or if printf would now fill the placeholders in another order."""
        for placeholder, pattern in self._numbers.items():
            pieces = pattern.split(translation)
            if len(pieces) - 1 != self._source.count(placeholder):
                return None
            translation = placeholder.join(pieces)
        is_in_order = _UNNUMBERED.findall(translation) == _UNNUMBERED.findall(self._source)
        return translation if is_in_order or not self._numbers else None


def _pattern(number: Number) -> re.Pattern[str]:
    """With the separators of any language."""
    digits = _IN_NUMBER.join(filter(str.isdigit, str(number)))
    return re.compile(rf"(?<![\dA-Za-z_{{%$])(?<!\d[.,]){digits}(?![.,]?\d|\$)")
