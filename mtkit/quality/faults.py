"""Gross faults, which are too rare among judged translations to be learned from them. No check knows a language.

Each gives a severity from 0 to 1, which rises over the range in which sound translations grow rare.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import regex

from mtkit.quality.reading import Reader, Text
from mtkit.text import patterns
from mtkit.text.lengths import length_in_words

NAMED_FROM = 0.5  # the severity at which a reviewer is told
LONGEST_LOOP = 100  # words

_WORD = regex.compile(rf"(?V1)[{patterns.UNSPACED}]|[[\p{{L}}\p{{M}}\d]--[{patterns.UNSPACED}]]+")
_NOT_PROSE = regex.compile(rf"(?V1){patterns.URL}|{patterns.EMAIL}|{patterns.CODE}|{patterns.PLACEHOLDER}")
_GROUPED = regex.compile(rf"(?<!\d)\d{{1,3}}(?:[.,'’٬ {patterns.NO_BREAK_SPACES}]\d{{2,3}}(?!\d)){{1,8}}(?<=\d{{3}})")
_MYRIADS = regex.compile(r"\d\s?[万萬億亿만억]")
_FULL_END = regex.compile(r"""[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}"'\s]*$""")
_OPEN_END = regex.compile(r"[[\w,;:，、\p{Pd}]--[\p{Thai}\p{Lao}]]\s*$", regex.V1)  # Those two have no full stop.


class Faults(NamedTuple):
    severity: float  # of them all, from 0 to 1; a lone faint sign counts for nothing
    names: tuple[str, ...]


def combined(found: dict[str, float], excused: dict[str, float]) -> Faults:
    """`excused` are the severities of a reference: what that does too is no fault."""
    found = {name: max(severity - excused.get(name, 0), 0) for name, severity in found.items()}
    return Faults(_rising(1 - math.prod(1 - severity for severity in found.values()), 0.3, 0.8),
                  tuple(name for name, severity in found.items() if severity >= NAMED_FROM))


def severities(reader: Reader, source: Text, translation: Text) -> dict[str, float]:
    if not (len(source) and len(translation)):
        return {"empty": float(len(source) > 0), "unlike the source": float(len(translation) > 0)}
    asked, written = (_WORD.findall(_NOT_PROSE.sub(" ", side.text)) for side in (source, translation))
    # Languages differ in their pieces and in their words, but seldom in both. The constants spare short texts.
    least, most = sorted([(len(translation) + 4) / (len(source) + 4),
                          (length_in_words(translation.text) + 3) / (length_in_words(source.text) + 3)])
    stops_early = bool(_FULL_END.search(source.text[-40:]) and _OPEN_END.search(translation.text[-40:]))
    return {
        "cut short": max(_rising(-most, -0.78, -0.58), stops_early * _rising(-most, -1.1, -0.85)),
        "too long": _rising(least, 1.6, 2.1),
        "repeats itself": _rising(_looped_words(written) - 2 * _looped_words(asked), 1, 3),
        "left untranslated": _untranslated(asked, written),
        "a number differs": _number_fault(source.text, translation.text),
        # The root makes one negation against none count for more than three against two.
        "a negation differs": _rising(abs(source.negations**0.5 - translation.negations**0.5), 0.5, 0.85),
        "unlike the source": _rising(-reader.similarity(source, translation), -0.55, -0.3),
    }


def _rising(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


def _looped_words(words: Sequence[str]) -> int:
    """The most words in a row that repeat a whole phrase just before them.

    In a script without spaces, `words` are letters. Each is worth only part of a word, and a few repeat by chance.
    """
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(word.lower(), len(numbers)) for word in words])
    most = 0
    for period in range(1, min(len(ids) // 2, LONGEST_LOOP) + 1):
        repeats = ids[period:] == ids[:-period]
        if np.count_nonzero(repeats) >= max(period, most):
            runs = groupby(zip(repeats.tolist(), words, strict=False), key=itemgetter(0))
            phrases = ([word for _, word in run] for repeated, run in runs if repeated)
            most = max([most, *(length_in_words(" ".join(phrase)) for phrase in phrases if len(phrase) >= period)])
    return most


def _untranslated(asked: Sequence[str], written: Sequence[str]) -> float:
    """Names are copied too, so only words without a capital count, unless a whole line of several is the same."""
    asked, written = ([word for word in side if not any(map(str.isdigit, word))] for side in (asked, written))
    if asked == written and any(not word[0].isupper() for word in written):
        return 1.0 if len(written) > 1 else 0.3
    if asked == written:
        return _rising(len(written), 1, 5)
    pairs = set(pairwise(asked))
    copied = {at + step for at, pair in enumerate(pairwise(written)) if pair in pairs for step in (0, 1)}
    plain = [at for at, word in enumerate(written) if not word[0].isupper()]
    return _rising(len(copied.intersection(plain)) / (len(plain) + 2), 0.25, 0.6)


def _number_fault(source: str, translation: str) -> float:
    """A number on one side only may be a word on the other, the more likely the smaller it is."""
    drops_zeros = bool(_MYRIADS.search(source + " " + translation))
    lost, added = (one - other for one, other in _both_ways(*(
        _numbers(text, drops_zeros) for text in (source, translation))))
    for hour in range(1, 13):
        for one, other in _both_ways(lost, added):
            if count := min(one[str(hour)], other[str(hour + 12)]):
                one -= Counter({str(hour): count})
                other -= Counter({str(hour + 12): count})
    if lost and added:
        return 1.0
    return max((0.6 if len(number.rstrip("0")) > 2 else 0.25 * (len(number) > 1) for number in lost + added), default=0)


def _numbers(text: str, drops_zeros: bool) -> Counter[str]:
    """Runs of digits, whatever their script and separators. Where a language counts in 万, zeros are no guide."""
    runs = regex.findall(r"\d+", _GROUPED.sub(lambda grouped: regex.sub(r"\D", "", grouped[0]), text))
    plain = ("".join(str(unicodedata.digit(digit, 0)) for digit in run).lstrip("0") for run in runs)
    return Counter(number.rstrip("0") if drops_zeros else number for number in plain if number)


def _both_ways(one: Counter[str], other: Counter[str]) -> list[tuple[Counter[str], Counter[str]]]:
    return [(one, other), (other, one)]
