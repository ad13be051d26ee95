"""Numbers in words, by CLDR's rules for spelling them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

import regex

from mtkit.text.spans import Span

LARGEST = 10**12
LONGEST_SPELLING, LONGEST_KEY = 8, 100  # words; letters
SHORTEST_STEM = 4  # letters
CACHE_SIZE = 20_000
OPTIONAL_JOINERS = ("and", "et", "und")  # "two hundred and five" is as good as "two hundred five".
ENGLISH_IDIOMS = {1: ["once"], 2: ["twice"], 10: ["decade"], 12: ["dozen"], 14: ["fortnight"],
                  24: ["round the clock", "around the clock"]}
WORDS_FOR_ONE = {"ro": {"un", "o"}, "en": {"a", "an", "single", "per", "each", "every", "alone", "daily", "weekly",
                                           "monthly", "annual", "annually"}}
MORE_WORDS_FOR_MINUS = {"en": ["negative"], "ja": ["マイナス", "氷点下", "零下"],
                        "zh": ["零下", "负", "負"], "ko": ["영하"]}

_NOT_LETTERS = regex.compile(r"[\W\u00ad]+")
_ENGLISH_ORDINAL = regex.compile(r"(?i)\b[a-z]{3,5}(?:ty[- ](?:first|second|third|[a-z]{2,5}th)|teenth|tieth)\b")
_WORD_OR_MARK = regex.compile(r"[\p{L}\p{M}]+|[^\s-]")


class SpeltNumbers:
    def __init__(self, language: str) -> None:
        self._language, self._has_number = language, lru_cache(CACHE_SIZE)(self._find_number)

    def find(self, value: Decimal, words: Sequence[str]) -> range | None:
        """The words, if any, that spell the value as a cardinal or an ordinal number."""
        spellings = self._any_spellings(int(value)) if value == value.to_integral() and value < LARGEST else ()
        keys = list(map(_key, words))
        runs = (range(start, start + size) for size in range(1, LONGEST_SPELLING + 1)
                for start in range(len(keys) - size + 1) if keys[start] and keys[start + size - 1])
        return next((run for run in runs if spellings and (
            "".join(keys[run.start : run.stop]) in spellings
            or "".join(key for key in keys[run.start : run.stop] if key not in OPTIONAL_JOINERS) in spellings)), None)

    def is_cardinal(self, value: Decimal, words: Sequence[str]) -> bool:
        """Of words that spell the value: whether digits say the same, as they do not for "seventh" or "twice"."""
        key = "".join(key for key in map(_key, words) if key not in OPTIONAL_JOINERS)
        spellings = self._spellings(int(value)) | self._spellings(int(value), "YEAR")
        return any(key in (_key(text), "".join(_key(word) for word in _WORD_OR_MARK.findall(text)
                                               if word not in OPTIONAL_JOINERS)) for text in spellings)

    def find_stem(self, value: Decimal, words: Sequence[str]) -> range | None:
        """A word that is built on the value, as "viermonatig" and "čtyřměsíční" are on 4, but not "vierzig"."""
        keys = self._any_spellings(int(value)) if value == value.to_integral() and 1 < value < LARGEST else ()
        stems = tuple(key[: max(SHORTEST_STEM, len(key) - 1)] for key in keys if len(key) >= SHORTEST_STEM)
        return next((range(place, place + 1) for place, word in enumerate(words)
                     if _key(word).startswith(stems) and self.value_at_start(word) in (None, value)), None)

    def find_article(self, words: Sequence[str]) -> range | None:
        """A word that can stand for 1. In most languages that is a form of "one"."""
        return next((range(place, place + 1) for place, word in enumerate(words)
                     if word.lower() in WORDS_FOR_ONE.get(self._language, ())), None)

    def numbers(self, text: str) -> Iterator[tuple[Span, int | None]]:
        """Each run of number words, with its value if it is one cardinal number under a million."""
        words = _WORD_OR_MARK.finditer(text) if any(map(self._has_number, text.split())) else ()  # a quick first test
        for is_number, run in groupby(words, key=lambda word: self._is_part(_folded(word[0]))):
            if is_number:
                yield from self._read(list(run))

    def ordinals(self, text: str) -> Iterator[tuple[Span, int]]:
        """The English ones under a hundred, each without the last two letters, which digits take too: "forty-fif"."""
        for word in _ENGLISH_ORDINAL.finditer(text) if self._language == "en" else ():
            if value := self._ordinals.get(_key(word[0])):
                yield Span(word.start(), word.end() - 2), value

    @cached_property
    def are_read_whole(self) -> bool:
        """Where "thousand" inflects, for instance, `numbers` takes the parts of a large number for small ones."""
        return not any(value and 20 < value < number for number in (348, 2500, 64_000)
                       for text in self._spellings(number) for _, value in self.numbers(text))

    def ends_in_minus(self, text: str) -> bool:
        """Whether a number after it is negative. After "au moins" and "al menos" it is not."""
        words = {spelt.split()[0] for spelt in self._spellings(-5) if " " in spelt}
        words.update(MORE_WORDS_FOR_MINUS.get(self._language, ()))
        return bool(words and regex.search(r"(?i)(?<!\p{LC}|\b(?:au|du|al|lo) )\L<words>\s?$", text, words=words))

    def value_at_start(self, word: str) -> int | None:
        """Of a word such as "sechzigjährig"."""
        key = _key(word)[:LONGEST_KEY]
        return next(filter(None, (self._value(key[:size]) for size in range(len(key), 0, -1))), None)

    def _find_number(self, token: str) -> bool:
        return any(map(self._value, _WORD_OR_MARK.findall(_folded(token))))

    def _is_part(self, key: str) -> bool:
        return key in self._joiners or key in self._last_words or self._value(key) is not None

    def _read(self, words: Sequence[regex.Match]) -> Iterator[tuple[Span, int | None]]:
        """As one number if it can be, and else as those between its joiners: "between twenty and thirty"."""
        are_joiners = [_folded(word[0]) in self._joiners for word in words]
        if all(are_joiners):
            return
        start, stop = are_joiners.index(False), len(words) - are_joiners[::-1].index(False)
        value = self._value(_folded("".join(word[0] for word in words[start:stop])))
        if value or not any(are_joiners[start:stop]) or len(words) > LONGEST_KEY:
            yield Span(words[start].start(), words[stop - 1].end()), value
        else:
            joiner = are_joiners.index(True, start)
            yield from (*self._read(words[:joiner]), *self._read(words[joiner:]))

    def _value(self, key: str) -> int | None:
        if key in self._small or len(key) > LONGEST_KEY:
            return self._small.get(key)
        for word, size in self._large:
            before, found, after = key.partition(word)
            if found:
                rests = (self._value(after.removeprefix(joiner)) for joiner in ("", *OPTIONAL_JOINERS))
                times, rest = self._value(before) if before else 1, next(filter(None, rests), None) if after else 0
                return times * size + rest if times and rest is not None and max(times, rest) < size else None
        return None

    @cached_property
    def _cardinals(self) -> dict[str, int]:
        return {text: number for number in [*range(1, 100), *range(100, 1001, 100)] for text in self._spellings(number)}

    @cached_property
    def _ordinals(self) -> dict[str, int]:
        return {_key(text): number for number in range(1, 100) for text in self._spellings(number, "ORDINAL")}

    @cached_property
    def _small(self) -> dict[str, int]:
        return {key: number for text, number in self._cardinals.items() if (key := _key(text))}

    @cached_property
    def _large(self) -> list[tuple[str, int]]:
        keys = {size: sorted(key for key, number in self._small.items() if number == size) for size in (1000, 100)}
        return [(min(own, key=len), size) for size, own in keys.items() if own]

    @cached_property
    def _last_words(self) -> frozenset[str]:
        """With those that are no number by themselves, as in "quatre-vingts"."""
        return frozenset(_WORD_OR_MARK.findall(_folded(text))[-1] for text in self._cardinals)

    @cached_property
    def _joiners(self) -> frozenset[str]:
        inner = {word for text in self._cardinals for word in _WORD_OR_MARK.findall(_folded(text))[1:-1]}
        return frozenset(word for word in inner.union(OPTIONAL_JOINERS) - self._last_words if not self._value(word))

    def _any_spellings(self, number: int) -> set[str]:
        spelt = {text for purpose in ("CARDINAL", "ORDINAL", "YEAR") for text in self._spellings(number, purpose)}
        if self._language == "en":
            spelt |= {text.removesuffix("y") + "ies" for text in spelt if text.endswith("ty")}
            spelt.update(ENGLISH_IDIOMS.get(number, ()))
        return set(map(_key, spelt))

    def _spellings(self, number: int, purpose: str = "CARDINAL") -> set[str]:
        from unicode_rbnf import FormatPurpose

        spelt: set[str] = set()
        with suppress(Exception):  # It raises many kinds, each saying that the language has no such rule.
            texts = self._speller.format_number(number, FormatPurpose[purpose]).text_by_ruleset.values()
            spelt = {text.replace("\u00ad", "") for text in texts if any(map(str.isalpha, text))}
        # "a hundred", "tausend"
        return spelt | {text.removeprefix("one ").removeprefix("ein") for text in spelt if number >= 100}

    @cached_property
    def _speller(self) -> Any:
        from unicode_rbnf import RbnfEngine

        return RbnfEngine.for_language({"nb": "no"}.get(self._language, self._language))


def _key(word: str) -> str:
    return _folded(_NOT_LETTERS.sub("", word))


def _folded(text: str) -> str:
    """Romanian is typed with cedillas as often as with commas below."""
    return text.casefold().replace("ş", "ș").replace("ţ", "ț")
