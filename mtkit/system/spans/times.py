"""Reading times of day, however a language writes them: 11:35 pm, 23.35 Uhr, 23 h 35, 午後11時35分."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex

from mtkit.system.spans import raw_patterns
from mtkit.system.spans.locales import LocaleFacts
from mtkit.text import patterns
from mtkit.text.spans import Span

FIRST_HOUR_OF_DAY = 6  # "2 at night" is before noon, and "10 at night" after it.
LONGEST_PERIOD = 12  # characters of one that stands before the time
MINUTES_FROM_HOUR = {"half past": 30, "quarter past": 15, "quarter to": -15, "halb": -30, "viertel nach": 15,
                     "viertel vor": -15}

_NOON_OR_MIDNIGHT = regex.compile(r"(?i)\b(?:(?P<noon>noon|midday|Mittags?|(?<!-)midi|mediodía|полдень)"
                                  r"|midnight|Mitternacht|minuit|medianoche|полночь)\b")
_BESIDE_HOUR = regex.compile(r"\b(?P<part>[Hh]al(?:f past|b)|[Qq]uarter (?:past|to)|[Vv]iertel (?:nach|vor))"
                             r" (?P<hour>\d\d?|\p{L}+)\b")
_PM = r"p ?\.?\s?m"
_HOUR_SIGN = r"(?:h|時(?!間)|[时点點]|시(?!간))"
_CLOCK_WORD = (rf"\s?(?:(?:Uhr|uur|h|heures?|horas?|hodin\w*|o['’]clock|hrs|час\w*|बजे)\b|น\.|{raw_patterns.TIME_ZONE}"
               rf"|{_HOUR_SIGN}(?!\p{{Latin}})|[分분])")
_TIME = regex.compile(
    r"(?<!\d[.,/]?|\d ?[:：] ?)(?P<hour>[01]?\d|2[0-4])(?:"
    r"(?:(?P<sign> ?[:：] ?)|\.)(?P<minute>[0-5]\d)"
    rf"|\s?(?P<sign>{_HOUR_SIGN})\s?(?:(?P<minute>[0-5]\d|\d(?=\s?[分분]))|(?P<half_hour>[半반]))"
    rf"|(?<=\d\d)(?P<minute>[0-5]\d)(?= ?(?:{raw_patterns.TIME_ZONE}|hrs\b))"
    r")?(?![.,/]?\d| ?[:：] ?\d)"
)
_CLOCK_WORD_AFTER = regex.compile(_CLOCK_WORD)
_TO_NEXT = regex.compile(rf"(?:{_CLOCK_WORD})?(?:{patterns.RANGE_JOINT}| (?:and|or|und|oder|et|ou|y|o|e|a) )")


class Time(NamedTuple):
    span: Span  # of its figures
    hour: int
    minute: int
    is_sure: bool  # Else it is a number that could be one.
    period: str | None = None  # am, pm or night
    shares_period: bool = False  # with the next, as the 7 does in "7 to 9 pm"

    @property
    def minute_of_day(self) -> int:
        hour = self.hour % 24
        if self.period and self.hour <= 12:
            is_late = self.period == "pm" or self.period == "night" and hour % 12 >= FIRST_HOUR_OF_DAY
            hour = hour % 12 + 12 * is_late
        return 60 * hour + self.minute


def find_times(text: str, language: LocaleFacts) -> list[Time]:
    times = list(_each_alone(text, language))
    for index, (first, last) in enumerate(pairwise(times)):
        if not _TO_NEXT.fullmatch(text, first.span.end, last.span.start):
            continue
        times[index] = first = first._replace(is_sure=first.is_sure or last.is_sure)
        if max(first.hour, last.hour) <= 12 and first.hour % 12 <= last.hour % 12:
            if last.period and not first.period:
                times[index] = first._replace(period=last.period, shares_period=True)
            elif first.period and not last.period:
                times[index + 1] = last._replace(is_sure=True, period=first.period)
    return times


def find_times_in_words(text: str, language: LocaleFacts) -> Iterator[Time]:
    """Such as "noon", and "half past six", which comes once for each half of the day."""
    for word in _NOON_OR_MIDNIGHT.finditer(text):
        yield Time(Span(*word.span()), 12 * bool(word["noon"]), 0, False)
    for phrase in _BESIDE_HOUR.finditer(text):
        hour = int(phrase["hour"]) if phrase["hour"].isdecimal() else language.spelt.value_at_start(phrase["hour"])
        if not hour or hour > 12:
            continue
        for half_of_day in (0, 12):
            minutes = 60 * (hour % 12 + half_of_day) + MINUTES_FROM_HOUR[phrase["part"].lower()]
            yield Time(Span(*phrase.span()), *divmod(minutes % (24 * 60), 60), False)


def _each_alone(text: str, language: LocaleFacts) -> Iterator[Time]:
    for match in _TIME.finditer(text):
        (start, end), hour = match.span(), int(match["hour"])
        before, after = _periods(language)
        period = after.match(text, end) or before.search(text, max(0, start - LONGEST_PERIOD), start)
        if hour > 12 and period and regex.search(f"(?i){_PM}$", period[0]):  # no time at all
            continue
        if language.language == "sw" and period and hour <= 12 and text.endswith("saa ", 0, start):
            hour = (hour + 5) % 12 + 1  # Swahili counts the hours from dawn and from dusk.
        is_sure = bool(period or match["sign"] or _CLOCK_WORD_AFTER.match(text, end))
        minute = 30 if match["half_hour"] else int(match["minute"] or 0)
        yield Time(Span(start, end), hour, minute, is_sure, period.lastgroup if period else None)


@cache
def _periods(language: LocaleFacts) -> tuple[regex.Pattern, regex.Pattern]:
    """The parts of the day that stand before a time, which no language in Latin letters has, and those after one."""
    names = {period: [regex.escape(name) for name in sorted(own, key=len, reverse=True)]
             for period, own in language.day_periods.items()}
    # "am" is a word in German.
    names["am"] += [r"a ?\.\s?m", r"(?<=\d)am", "(?-i:AM)", *["am"] * (language.language in ("en", "hi"))]
    names["pm"] += [_PM]
    any_period = "|".join(f"(?P<{period}>{'|'.join(own)})" for period, own in names.items() if own)
    return (regex.compile(rf"(?i)(?:{any_period})(?<!\p{{Latin}}|\p{{Cyrillic}})\s?$"),
            regex.compile(rf"(?i)(?:{_CLOCK_WORD})?\s?(?:am |in der )?(?:{any_period})(?![\p{{L}}\p{{M}}])"))
