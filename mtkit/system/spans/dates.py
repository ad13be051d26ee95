"""Reading dates, which languages number differently: 11月 is November, and "les années 60" are the 1960s."""

from collections.abc import Iterator

import regex

from mtkit.system.spans.idioms import Reading
from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.ordinals import ENGLISH_ENDING
from mtkit.text.spans import Span

BUDDHIST_ERA = -543
YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
SHORTEST_STEM = 4  # letters of a month's name, which may have an ending

_DAY_IN_FIGURES = regex.compile(
    r"(?<!\d[./-]?)(?:(?P<year>\d{4})(?P<mark>[./-])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)"
    r"|(?P<first>\d\d?)(?:(?P<mark>[./-])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4})|\.(?P<second>\d\d?)(?=\.))"
    r"|(?:(?P<year>\d{4})\s?[年년]\s?)?(?P<month>\d\d?)\s?[月월]\s?(?P<day>\d\d?)(?=\s?[日号일]))(?![./-]?\d)"
)
_DAY = rf"(?P<day>\d\d?)(?:{ENGLISH_ENDING}|er|\.?º)?"
_NAME = r"(?P<name>[\p{L}\p{M}]{3,})"
_DAY_WITH_NAME = regex.compile(rf"(?<![\w.,])(?:{_DAY}\.?(?: de| of)? {_NAME}|{_NAME}\.? {_DAY}(?![\w:]))"
                               r"(?:\.?,?(?: del?)? (?P<year>\d{4})(?!\d))?")
_NUMBERED_MONTH = regex.compile(r"(?<![\d.,])\d\d?(?=\s?[月월])|(?<=\b[Tt]háng )\d\d?(?![.,]?\d)")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_DECADE = regex.compile(
    r"(?=\d)(?<![\d.,]|\b(?:his|her|their|my|your|our) (?:\w+[ -])?)"  # not an age
    r"(?:(?P<century>\d\d)\s?(?:世[纪紀]|세기)\s?)?(?P<hundreds>1\d|20)?(?P<tens>\d0)(?!\d)"
    r"(?:\. l[eé]t\w* (?P<century>\d\d)(?=\. stol)|(?=['’]?s\b|er|\. l[eé]t|\s?年代|년대|-[хе]\b|-tal|-luv)"
    r"|(?<=\b(?i:années|años|anni|anos|anii|jaren|lata|latach|lat|década de(?: los)?) ['’]?\d+))"
)
_YEAR = regex.compile(rf"(?=\d)(?:(?<=(?P<era>{'|'.join(YEAR_BEFORE_ERA)})\s?)\d{{1,3}}(?!\d)"
                      r"|(?<![\d.,])\d{4}(?![.,]?\d))")


def find_dates(text: str, language: LocaleFacts) -> Iterator[Reading]:
    """Those in figures, the longest first. A decade without its century is of the twentieth."""
    for date in _DAY_IN_FIGURES.finditer(text):
        if day := _month_and_day(date, language):
            yield Reading(Span(*date.span()), ("day", date["year"], *day), True)
    for month in _NUMBERED_MONTH.finditer(text):
        yield Reading(Span(*month.span()), ("month", int(month[0])), True)
    for decade in _DECADE.finditer(text):
        hundreds = int(decade["hundreds"]) if decade["hundreds"] else int(decade["century"] or 20) - 1
        yield Reading(Span(*decade.span()), ("decade", hundreds, int(decade["tens"])), True)
    for year in _YEAR.finditer(text):
        is_buddhist = language.language in ("th", "lo") and 2400 <= int(year[0]) < 2700
        offset = YEAR_BEFORE_ERA[year["era"]] if year["era"] else BUDDHIST_ERA * is_buddhist
        yield Reading(Span(*year.span()), ("year", int(year[0]) + offset), bool(offset))


def find_named_dates(text: str, language: LocaleFacts) -> Iterator[Reading]:
    for date in _DAY_WITH_NAME.finditer(text, overlapped=True):
        if month := _month_named(date["name"], language):
            yield Reading(Span(*date.span()), ("day", date["year"], month, int(date["day"])), False)
    for word in _WORD.finditer(text):
        if month := _month_named(word[0], language):
            yield Reading(Span(*word.span()), ("month", month), False)


def has_month_in_figures(text: str) -> bool:
    return bool(_NUMBERED_MONTH.search(text) or _DAY_IN_FIGURES.search(text))


def is_month(text: str, number: Span) -> bool:
    month = _NUMBERED_MONTH.match(text, number.start)
    return month is not None and month.end() == number.end and int(month[0]) <= 12


def is_decade(text: str, number: Span) -> bool:
    return _DECADE.match(text, number.start) is not None


def _month_and_day(date: regex.Match, language: LocaleFacts) -> tuple[int, int] | None:
    """English has either first, so nobody can tell what its 3/4/2020 means."""
    if date["month"]:
        return int(date["month"]), int(date["day"])
    first, second = int(date["first"]), int(date["second"])
    if language.language != "en":
        return second, first
    return (min(first, second), max(first, second)) if first == second or max(first, second) > 12 else None


def _month_named(word: str, language: LocaleFacts) -> int | None:
    """The longest name wins, since Czech has "červen" and "červenec"."""
    fitting = [name for name in language.months if _is_form_of(word, name)]
    return language.months[max(fitting, key=len)] if fitting else None


def _is_form_of(word: str, name: str) -> bool:
    """The capital tells "May" from "may"."""
    word = word if name[0].isupper() else word.lower()
    return word == name or len(name) > SHORTEST_STEM and word.startswith(name[:-1]) and len(word) <= len(name) + 2
