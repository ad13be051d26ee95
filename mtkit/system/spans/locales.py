"""What Unicode's CLDR says about how a language writes quantities, through Babel."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import regex

from mtkit.formats.languages import base_language, language_code
from mtkit.system.spans.spelt import SpeltNumbers

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
# CLDR has each in one script only, and lacks the small ones that multiply the others, as in 3千万.
_MORE_MAGNITUDES = {
    "zh": {"萬": 10**4, "億": 10**8, "百": 100, "千": 1000}, "ja": {"百": 100, "千": 1000}, "yue": {"百": 100},
    "ko": {"십": 10, "백": 100}, "en": {"bn": 10**9},
}
_CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}


class LocaleFacts:
    """Each fact is read when it is first needed, since most sentences have no number."""

    def __init__(self, language: str) -> None:
        self._label, self.language = language, base_language(language)
        self.spelt = SpeltNumbers(self.language)

    @cached_property
    def separators(self) -> tuple[str, str] | None:
        """The decimal and the group separator, if the language is known."""
        symbols = self._locale.number_symbols["latn"] if self._locale else None
        return (symbols["decimal"], symbols["group"]) if symbols else None

    @cached_property
    def script(self) -> str | None:
        from babel.core import get_global

        likely = get_global("likely_subtags").get(self.language, "").split("_")
        return (self._locale.script if self._locale else None) or (likely[1] if len(likely) > 1 else None)

    @cached_property
    def magnitudes(self) -> dict[str, int]:
        """Words such as "million" and 万, with their values."""
        by_plural = self._locale.compact_decimal_formats["long"].values() if self._locale else ()
        words = {pattern.pattern.replace("0", "").strip(): int(size) for sizes in by_plural
                 for size, pattern in sizes.items() if pattern.pattern.count("0") == 1}
        return {word: size for word, size in words.items() if word} | _MORE_MAGNITUDES.get(self.language, {})

    @cached_property
    def short_magnitudes(self) -> frozenset[str]:
        """Such as "Mrd" for a billion, without its stop."""
        by_plural = self._locale.compact_decimal_formats["short"].values() if self._locale else ()
        patterns = " ".join(pattern.pattern for sizes in by_plural for pattern in sizes.values())
        return frozenset(_LETTERS.findall(patterns)).union(["mn"] if self.language == "ro" else [])

    @cached_property
    def currencies(self) -> dict[str, str]:
        """From a currency's code, and the first and last words of its names, in lower case, to its sign."""
        from babel.numbers import get_currency_name

        signs = {code.lower(): sign for code, sign in _CURRENCY_SIGNS.items()}
        for code, sign in _CURRENCY_SIGNS.items() if self._locale else ():
            names = (get_currency_name(code, count, self._locale) for count in (None, 1, 2, 5, 100))
            signs |= {word.lower(): sign for words in map(_LETTERS.findall, names)
                      for word in (words[0], words[-1]) if len(word) > 2}
        return signs

    @cached_property
    def months(self) -> frozenset[str]:
        widths = self._locale.months["format"] if self._locale else {}
        names = (name for width in ("wide", "abbreviated") for name in widths.get(width, {}).values())
        return frozenset(name.rstrip(".") for name in names)

    @cached_property
    def conjunctions(self) -> frozenset[str]:
        """What stands before the last item of a list."""
        lists = self._locale.list_patterns if self._locale else {}
        patterns = [lists[style]["end"] for style in ("standard", "or") if "end" in lists.get(style, {})]
        return frozenset(word for pattern in patterns for word in _LETTERS.findall(pattern))

    @cached_property
    def units(self) -> frozenset[str]:
        """The first word of each unit's name, in lower case."""
        widths = (width for unit in self._unit_patterns.values() for width in unit.values())
        words = (_LETTERS.search(pattern) for width in widths for pattern in _strings(width))
        names = frozenset(word[0].lower() for word in words if word) - {"at", "in", "per", "to"}
        return names | {name.replace("ter", "tre") for name in names if self.language == "en"}  # metres, litres

    def unit_names(self, unit: str, width: str) -> dict[str, str]:
        """By plural category, those that follow their number."""
        patterns = self._unit_patterns.get(unit, {}).get(width, {})
        return {category: pattern.removeprefix("{0}").strip() for category, pattern in patterns.items()
                if category != "per" and pattern.startswith("{0}")}

    def magnitude_names(self, size: int) -> dict[str, str]:
        """By plural category."""
        by_plural = self._locale.compact_decimal_formats["long"].items()
        patterns = {category: sizes[str(size)].pattern for category, sizes in by_plural if str(size) in sizes}
        return {category: pattern[1:].strip() for category, pattern in patterns.items()
                if pattern.count("0") == 1 and pattern.startswith("0")}

    def plural_category(self, count: Decimal) -> str:
        return str(self._locale.plural_form(int(count) if count == int(count) else count))

    @cached_property
    def _unit_patterns(self) -> Any:
        from babel.localedata import LocaleDataDict, load

        data: Any = load(str(self._locale)) if self._locale else {"unit_patterns": {}}
        return LocaleDataDict(data)["unit_patterns"]

    @cached_property
    def _locale(self) -> Any:
        from babel import Locale, UnknownLocaleError

        for code in (language_code(self._label) or self.language, self.language):
            with suppress(ValueError, UnknownLocaleError):
                return Locale.parse(code, sep="-")
        return None


@cache
def facts_of(language: str) -> LocaleFacts:
    return LocaleFacts(language)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    else:
        for inner in value.values():
            yield from _strings(inner)
