"""Finding the times, dates and ranges that a translation gives in its own way, with other figures or with none."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from mtkit.system.spans import dates
from mtkit.system.spans.idioms import Reading, find_idioms
from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.numbers import NumberStyle, value_of
from mtkit.system.spans.times import Time, find_times, find_times_in_words
from mtkit.text import patterns
from mtkit.text.spans import Span

HALF_A_DAY = 12 * 60  # minutes
MOST_READINGS = 300  # No sentence has so many, and pairing them takes time in the square of their number.
DECADES_IN_FULL = frozenset({"en", "de", "fr", "es", "pt", "nl", "ja"})  # These have "1990er" beside "90er".

_FULL_DECADE = regex.compile(r"19\d0")
_PLAIN_TIME = regex.compile(r"(\d\d?)[.:](\d\d)")
_END = rf"(?P<end>(?:{patterns.MINUS})?\d+(?:[.,]\d+)*+)"
_RANGE = regex.compile(rf"(?<!\d[.,:/–-]?)(?:{_END}(?:{patterns.RANGE_JOINT}| (?:and|und|et|y|e) ){_END}"
                       r"|(?![01]?\d:[0-5]\d|2[0-4]:[0-5]\d)(?P<end>\d+):(?P<end>\d+))(?![.,:/–-]?\d)")
_KEPT_RANGE = regex.compile(r"\d[-–:]\d")
_OTHER_DIGIT = regex.compile(r"(?V1)[\d--[0-9]]")
_SPACED_COLON = regex.compile(r" ?: ?")
_BESIDE_FIGURES = regex.compile(r"(?i)(?:[\sh–~～〜-]|[ap]\.?m\.?)*")


class Restated(NamedTuple):
    source: Span
    target: Span
    form: str  # what is to stand in the translation


def restated(source: str, target: str, numbers: NumberStyle) -> list[Restated]:
    """In the order of the translation."""
    sides = [(_with_ascii_digits(source), numbers.source), (_with_ascii_digits(target), numbers.target)]
    times = [find_times(*side) for side in sides]
    left, right = list(_readings(*sides[0], times[0], target)), list(_readings(*sides[1], times[1], source))
    if _KEPT_RANGE.search(source):
        left, right = [*left, *_ranges(*sides[0])], [*right, *_ranges(*sides[1])]
    if max(len(left), len(right)) > MOST_READINGS:
        return []
    found = [Restated(one.span, other.span,
                      _form(source[slice(*one.span)], target[slice(*other.span)], numbers.target))
             for one, other in _paired(left, right, source, target) if one.is_sure or other.is_sure]
    return sorted([*found, *_first_hours(times[0], times[1], found, target)], key=lambda one: one.target)


def stands_for(parts: Sequence[Restated], number: Span, source: str, target: str) -> bool:
    """Whether they leave nothing of a kept span but dashes, a "pm", or a sign that the translation has nearby."""
    taken = {position for part in parts for position in range(*part.source)}
    rest = "".join(source[place] for place in range(*number) if place not in taken).strip()
    has_lost_minus = source[number.start] in patterns.MINUS_SIGNS and number.start not in taken
    if not parts or _BESIDE_FIGURES.fullmatch(rest) and not has_lost_minus:
        return bool(parts)
    sign = regex.escape(rest)
    return not rest[0].isdecimal() and (
        target.endswith(rest, 0, parts[0].target.start)
        or bool(regex.match(rf"(?: \p{{L}}+)? ?{sign}(?!\p{{L}})", target, pos=parts[-1].target.end)))


def _with_ascii_digits(text: str) -> str:
    return text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def _readings(text: str, language: LocaleFacts, times: Sequence[Time], other_side: str) -> Iterator[Reading]:
    yield from dates.find_dates(text, language)
    if dates.has_month_in_figures(other_side):
        yield from dates.find_named_dates(text, language)
    yield from find_idioms(text, language)
    for time in (*find_times_in_words(text, language), *times):
        yield Reading(time.span, time.minute_of_day, time.is_sure)


def _ranges(text: str, language: LocaleFacts) -> Iterator[Reading]:
    """Such as "10-15" and "10 à 15". A score is read as one, so German may write "3:1" for "3-1"."""
    for match in _RANGE.finditer(text):
        figures = match.captures("end")
        values = tuple(value_of(figure.lstrip(patterns.MINUS_SIGNS), language) for figure in figures)
        signs = tuple(figure[0] in patterns.MINUS_SIGNS for figure in figures)
        yield from [Reading(Span(*match.span()), (values, signs), True)] * (None not in values)


def _paired(
    left: Sequence[Reading], right: Sequence[Reading], source: str, target: str
) -> Iterator[tuple[Reading, Reading]]:
    def rank(pair: tuple[Reading, Reading]) -> tuple[bool, bool, int, bool, float]:
        """Of "12 noon", the 12 chooses first. A bare 8 prefers a bare 8 to an 8:00, and the nearer of two equals."""
        one, other = pair
        has_figure = any(map(str.isdecimal, source[slice(*one.span)]))
        return (not (one.is_sure and other.is_sure), not has_figure, one.span.start - one.span.end,
                one.is_sure != other.is_sure, abs(one.span.start / len(source) - other.span.start / len(target)))

    left_taken, right_taken = set[int](), set[int]()
    pairs = [(one, other) for one in left for other in right if one.meaning == other.meaning]
    for one, other in sorted(pairs, key=rank):
        if left_taken.isdisjoint(range(*one.span)) and right_taken.isdisjoint(range(*other.span)):
            left_taken.update(range(*one.span))
            right_taken.update(range(*other.span))
            yield one, other


def _form(source: str, target: str, language: LocaleFacts) -> str:
    """The model's, unless it has only changed the mark between hour and minute, or left out a decade's century."""
    if language.language in DECADES_IN_FULL and _FULL_DECADE.fullmatch(source) and target == source[2:]:
        return source
    target = _SPACED_COLON.sub(":", target)
    left, right = map(_PLAIN_TIME.fullmatch, (source, target))
    is_english_way = language.language == "en" and ":" in target
    return source if left and right and left.groups() == right.groups() and not is_english_way else target


def _first_hours(
    source: Sequence[Time], target: Sequence[Time], found: Sequence[Restated], text: str
) -> Iterator[Restated]:
    """A model may put just the last hour of "7 to 9 pm" on the 24-hour clock."""
    counterparts = {one.source: one.target for one in found}
    earlier = {last.span: first for first, last in pairwise(target) if last.hour > 12}
    for first, last in pairwise(source):
        own = earlier.get(counterparts[last.span]) if first.shares_period and last.span in counterparts else None
        if (own and own.minute_of_day + HALF_A_DAY == first.minute_of_day
                and first.span not in counterparts and own.span not in counterparts.values()):
            yield Restated(first.span, own.span, regex.sub(r"^\d+", str(own.hour + 12), text[slice(*own.span)]))
