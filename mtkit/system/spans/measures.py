"""Finding what a text's numbers count, where that is a unit or a word such as "million". The names are CLDR's."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import regex

from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.numbers import FIGURE, value_of
from mtkit.system.spans.spelt import LONGEST_SPELLING
from mtkit.text import patterns
from mtkit.text.spans import Span

MAGNITUDE, DURATION = "magnitude", "duration"
# Tons are left out, since everyday language does not tell the short, the long and the metric one apart.
UNITS = {
    "length": "kilometer meter centimeter millimeter mile yard foot inch",
    "area": "square-kilometer hectare square-meter square-mile acre square-yard square-foot square-inch",
    "mass": "kilogram gram milligram microgram pound ounce",
    "volume": "cubic-meter liter milliliter cubic-foot gallon quart pint fluid-ounce tablespoon teaspoon",
    "temperature": "celsius fahrenheit",
    DURATION: "year month week day hour minute second",
}
_MORE_NAMES = {
    "en": {"lbs": "pound", "kilo": "kilogram", "sq m": "square-meter", "sq km": "square-kilometer",
           "fahrenheit": "fahrenheit", "celsius": "celsius", "degrees centigrade": "celsius"},
    "de": {"qm": "square-meter", "kilo": "kilogram"},
}
_NO_SYMBOLS = frozenset({"in", "a"})  # They are far more often words.
SHORTEST_STEM, LONGEST_ENDING = 4, 2  # letters
LONGEST_NAME, LONGEST_JOINT = 6, 2  # tokens

_PLACEHOLDER = r"%[\w$.()']{0,40}[a-z]\b|\{+[\w.:]{0,40}\}+"  # It stands for a number if a unit follows.
_TOKEN = regex.compile(rf"(?V1){_PLACEHOLDER}|{FIGURE.pattern}"
                       rf"|[[\p{{L}}\p{{M}}]--[{patterns.UNSPACED}]]+(?:[²³]|[23]\b)?|\S\p{{M}}*")
_WORD_START = re.compile(rf"([a-z]{{1,{SHORTEST_STEM}}})[a-z]*")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")


class Unit(NamedTuple):
    kind: str
    name: str  # in CLDR, or a magnitude's size


class Measure(NamedTuple):
    unit: Unit
    span: Span  # of its name
    digits: str  # of the number before it, even if that is spelt out, or a placeholder; empty if there is neither
    value: Decimal | None  # of that number, unless a magnitude follows it


class Measures:
    def __init__(self, facts: LocaleFacts) -> None:
        self._facts = facts

    def find(self, text: str) -> list[Measure]:
        if text.isascii() and self._starts.isdisjoint(_WORD_START.findall(text.lower())):  # a quick first test
            return []
        tokens = list(_TOKEN.finditer(text))
        words, found, magnitude_end = [token[0] for token in tokens], list[Measure](), -1 - LONGEST_JOINT
        for run, unit in self._named(list(map(_key, words))):
            span = Span(tokens[run.start].start(), tokens[run[-1]].end())
            joint = words[max(magnitude_end, 0) : run.start] if run.start - magnitude_end <= LONGEST_JOINT else None
            if joint is not None and all(len(word) <= 2 and not word.isdecimal() for word in joint):
                digits, value = found[-1].digits, None  # as in "2 millions d'hectares"
                if unit.kind == MAGNITUDE:  # "3 thousand million" may rightly become one other word.
                    digits, found[-1] = "", found[-1]._replace(digits="")
            else:
                digits, value = self._number_ending(text, tokens[max(0, run.start - LONGEST_SPELLING) : run.start])
            found.append(Measure(unit, span, digits, value))
            magnitude_end = run.stop if unit.kind == MAGNITUDE else -1 - LONGEST_JOINT
        return found

    def name(self, unit: Unit, value: Decimal | None) -> str | None:
        """In the form that follows that number, if the language has a name for it."""
        names = self._long_names.get(unit, {})
        return names.get("other" if value is None else self._facts.plural_category(value), names.get("other"))

    def _named(self, keys: Sequence[str]) -> Iterator[tuple[range, Unit]]:
        end = 0
        for start in (start for start, key in enumerate(keys) if start >= end and key[:SHORTEST_STEM] in self._starts):
            runs = (range(start, stop) for stop in range(min(start + LONGEST_NAME, len(keys)), start, -1))
            if named := next(((run, unit) for run in runs if (unit := self._unit(keys[start : run.stop]))), None):
                yield named
                end = named[0].stop

    def _unit(self, keys: Sequence[str]) -> Unit | None:
        """The last word may have an ending, as "Metern" does."""
        *first, last = keys
        stems = [last, *(last[:-cut] for cut in range(1, LONGEST_ENDING + 1) if len(last) - cut >= SHORTEST_STEM)]
        return next(filter(None, (self._units.get((*first, stem)) for stem in stems)), None)

    def _number_ending(self, text: str, tokens: Sequence[regex.Match]) -> tuple[str, Decimal | None]:
        if not (tokens := tokens[:-1] if tokens and tokens[-1][0] == "-" else tokens):
            return "", None
        if FIGURE.fullmatch(last := tokens[-1][0]):
            return "".join(filter(str.isdecimal, last)), value_of(last, self._facts)
        if len(last) > 1 and last[0] in "%{":
            return last, None
        before = text[tokens[0].start() : tokens[-1].end()]
        value = next((value for span, value in self._facts.spelt.numbers(before) if span.end == len(before)), None)
        return (str(value), Decimal(value)) if value else ("", None)

    @cached_property
    def _long_names(self) -> dict[Unit, dict[str, str]]:
        names = {unit: self._facts.unit_names("-".join(unit), "long") for unit in _all_units()}
        sizes = set(self._facts.magnitudes.values())
        return names | {Unit(MAGNITUDE, str(size)): self._facts.magnitude_names(size) for size in sizes}

    @cached_property
    def _units(self) -> dict[tuple[str, ...], Unit]:
        facts, by_name = self._facts, {unit.name: unit for unit in _all_units()}
        names = {name: unit for unit in _all_units() if unit.kind != DURATION
                 for name in facts.unit_names("-".join(unit), "short").values() if name not in _NO_SYMBOLS}
        names |= {name: unit for unit, forms in self._long_names.items() for name in forms.values()}
        names |= {name: by_name[unit] for name, unit in _MORE_NAMES.get(facts.language, {}).items()}
        short = {word: size for word, size in facts.short_magnitudes.items() if len(word) > 2 and word not in names}
        names |= {word: Unit(MAGNITUDE, str(size)) for word, size in (short | facts.magnitudes).items()}
        if facts.language == "en":
            names |= {name.replace("ter", "tre"): unit for name, unit in names.items()}
        if facts.language == "ro":  # From twenty on, a number takes "de". CLDR has it only in the long names.
            names |= {f"de {name}": unit for name, unit in names.items()}
        return {tuple(map(_key, _TOKEN.findall(name))): unit for name, unit in names.items() if name}

    @cached_property
    def _starts(self) -> frozenset[str]:
        return frozenset(keys[0][:SHORTEST_STEM] for keys in self._units)


@cache
def measures_of(facts: LocaleFacts) -> Measures:
    return Measures(facts)


def _all_units() -> Iterator[Unit]:
    return (Unit(kind, name) for kind, names in UNITS.items() for name in names.split())


@lru_cache(100_000)
def _key(word: str) -> str:
    """Without accents, since Romanian is typed with two kinds, and with "m²" as "m2"."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", word)).casefold()
