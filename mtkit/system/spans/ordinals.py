"""Ordinal numbers, which many languages write in Roman numerals or in words: "le XXIe siècle", "la première fois"."""

from collections.abc import Sequence
from decimal import Decimal

import regex

# In these languages "3." is also "third".
ORDINAL_STOP = frozenset({"de", "cs", "sk", "sl", "hr", "bs", "sr", "pl", "hu", "fi", "et", "lv", "da", "nb", "nn",
                          "no", "is", "tr", "lb"})
LARGEST_ROMAN = 39  # "Le" and "Ce" are words.

_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ENGLISH_ENDING = regex.compile(r"(?i)(?:st|nd|rd|th)\b")


def has_ordinal_ending(text: str, position: int) -> bool:
    return bool(_ENGLISH_ENDING.match(text, position))


def find_roman(value: Decimal | int, words: Sequence[str]) -> range | None:
    if not 0 < value <= LARGEST_ROMAN:
        return None
    numeral = regex.compile("X" * (int(value) // 10) + _ROMAN_UNITS[int(value) % 10] + r"(?:e|ème|è?re|er|[ºª]|-\w+)?")
    return next((range(place, place + 1) for place, word in enumerate(words) if numeral.fullmatch(word)), None)
