"""Ordinal numbers, which many languages write in Roman numerals or in words: "le XXIe siècle", "la première fois"."""

from collections.abc import Sequence
from decimal import Decimal

import regex

# In these languages "3." is also "third".
ORDINAL_STOP = frozenset({"de", "cs", "sk", "sl", "hr", "bs", "sr", "pl", "hu", "fi", "et", "lv", "da", "nb", "nn",
                          "no", "is", "tr", "lb"})
ENGLISH_ENDING = "st|nd|rd|th"
LARGEST_ROMAN = 39  # "Le" and "Ce" are words.

_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ENGLISH_ENDING = regex.compile(rf"(?i)(?:{ENGLISH_ENDING})\b")


def has_ordinal_ending(text: str, position: int) -> bool:
    return bool(_ENGLISH_ENDING.match(text, position))


def in_ordinal_form(figure: str, value: int, language: str) -> str | None:
    """With the marks that ICU gives the value, as in "2e" or "第2". None if the language writes other digits."""
    from icu4py.messageformat import MessageFormat

    marked = MessageFormat("{n, ordinal}", language.replace("-", "_")).format({"n": value})
    digits = regex.search(r"[0-9](?:\D?[0-9])*", marked)
    return marked[: digits.start()] + figure + marked[digits.end() :] if digits else None


def find_roman(value: Decimal | int, words: Sequence[str]) -> range | None:
    if not 0 < value <= LARGEST_ROMAN:
        return None
    numeral = regex.compile("X" * (int(value) // 10) + _ROMAN_UNITS[int(value) % 10] + r"(?:e|ème|è?re|er|[ºª]|-\w+)?")
    return next((range(place, place + 1) for place, word in enumerate(words) if numeral.fullmatch(word)), None)
