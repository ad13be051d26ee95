"""What Unicode's CLDR says about how a language writes quantities, through Babel."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache, cached_property
from itertools import chain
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
_MORE_SHORT_MAGNITUDES = {"ro": {"mn": 10**6}, "de": {"Tsd": 1000}}
_MORE_UNITS = {"en": ["per cent", "kilo", "kilos"], "de": ["kilo", "metern", "kilometern", "zentimetern", "litern"]}
_WIDTHS = ("wide", "abbreviated")
_PERIODS = {"am": "am", "morning": "am", "pm": "pm", "afternoon": "pm", "evening": "pm", "night": "night"}
_MORE_EVENINGS = {"zh": ["晚"], "yue": ["晚"]}
_CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_CURRENCIES_BY_SIGN = {"$": "USD AUD CAD HKD NZD SGD", "€": "EUR", "£": "GBP", "¥": "JPY CNY", "₹": "INR"}
_SHORT_CURRENCIES = {
    "zh": {"美金": "$", "澳元": "$", "加元": "$", "卢比": "₹", "元": "¥"}, "yue": {"美金": "$"},
    "ja": {"ドル": "$", "豪ドル": "$", "ポンド": "£", "円": "¥", "元": "¥", "ルピー": "₹"},
    "ko": {"달러": "$", "파운드": "£", "엔": "¥", "위안": "¥", "루피": "₹"},
    "th": {"ดอลลาร์": "$", "ปอนด์": "£", "เยน": "¥", "หยวน": "¥", "รูปี": "₹"},
}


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
    def short_magnitudes(self) -> dict[str, int]:
        """Such as "Mrd" for a billion, without its stop."""
        by_plural = self._locale.compact_decimal_formats["short"].values() if self._locale else ()
        patterns = [(pattern.pattern, int(size)) for sizes in by_plural for size, pattern in sizes.items()]
        words = {_LETTERS.findall(pattern)[0]: size // 10 ** (pattern.count("0") - 1) for pattern, size in patterns
                 if len(_LETTERS.findall(pattern)) == 1}
        return words | _MORE_SHORT_MAGNITUDES.get(self.language, {})

    @cached_property
    def currencies(self) -> dict[str, str]:
        """From a currency's code, and the first and last words of its names, in lower case, to its sign."""
        signs = {code.lower(): sign for code, sign in _CURRENCY_SIGNS.items()}
        for code, sign in _CURRENCY_SIGNS.items():
            signs |= {word: sign for words in map(_LETTERS.findall, self.currency_names(code))
                      for word in (words[0], words[-1]) if len(word) > 2}
        return signs

    @cached_property
    def currency_words(self) -> frozenset[str]:
        """Those of the names of all that has been legal tender, in lower case. Other codes name units of account."""
        from babel.core import get_global

        uses = chain.from_iterable(get_global("territory_currencies").values())
        codes = {code for code, *_, is_tender in uses if is_tender}
        return frozenset[str]().union(*map(self.words_for_currency, codes))

    def words_for_currency(self, code: str) -> set[str]:
        """Those of its names, in lower case."""
        return {word for name in self.currency_names(code) for word in _LETTERS.findall(name)}

    def currency_names(self, code: str) -> list[str]:
        """In the singular and the plurals, in lower case."""
        from babel.numbers import get_currency_name

        return [get_currency_name(code, count, self._locale).lower() for count in (None, 1, 2, 5, 100) if self._locale]

    @cached_property
    def unspaced_currencies(self) -> dict[str, str]:
        """From a currency's name to its sign, where the name is not a word of its own, as in "5ドル" and "5달러를"."""
        if self.language not in _SHORT_CURRENCIES:
            return {}
        names = {self._locale.currencies[code]: sign for sign, codes in _CURRENCIES_BY_SIGN.items()
                 for code in codes.split()}
        return names | _SHORT_CURRENCIES[self.language]

    @cached_property
    def months(self) -> dict[str, int]:
        """From each name, in full or cut short, to its number."""
        contexts = self._locale.months.values() if self._locale else ()
        return {name.rstrip("."): number for widths in contexts for width in _WIDTHS
                for number, name in widths.get(width, {}).items()}

    @cached_property
    def day_periods(self) -> dict[str, set[str]]:
        """Such as "in the evening" and 午後, by whether they mean am, pm or night."""
        periods = {"am": set[str](), "pm": set(_MORE_EVENINGS.get(self.language, ())), "night": set[str]()}
        for widths in self._locale.day_periods.values() if self._locale else ():
            for key, name in (item for width in _WIDTHS for item in widths.get(width, {}).items()):
                if (period := _PERIODS.get(key.rstrip("12"))) and name.lower() not in ("am", "pm"):
                    periods[period].add(name.rstrip("."))
        return periods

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
        names = frozenset(word[0].lower() for word in words if word) - {"at", "in", "of", "per", "to"}
        return names | {name.replace("ter", "tre") for name in names if self.language == "en"}  # metres, litres

    @cached_property
    def unit_phrases(self) -> frozenset[str]:
        """The whole names and symbols that follow a number, in lower case."""
        names = {name.lower() for unit, widths in self._unit_patterns.items() for width in widths
                 if not unit.startswith("duration") for name in self.unit_names(unit, width).values()}
        names |= {name.replace("ter", "tre") for name in names if self.language == "en"}
        return frozenset(names.union(_MORE_UNITS.get(self.language, ())) - {"", "a", "at", "in", "to"})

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


def codes_for_sign(sign: str) -> list[str]:
    """Of the large currencies: all the dollars for "$", and only CAD for "C$"."""
    return [code for code in _CURRENCIES_BY_SIGN.get(sign[-1], "").split() if code.startswith(sign[:-1])]


def is_currency_code(word: str) -> bool:
    from babel.numbers import is_currency

    return word.isupper() and is_currency(word) and word not in ("PHP", "ALL", "TOP", "TRY", "CUP")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    else:
        for inner in value.values():
            yield from _strings(inner)
