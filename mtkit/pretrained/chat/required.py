"""The terms and kept spans that a translation must hold: finding them in a reply, and putting in any it lacks."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from mtkit.decoding.protocol import Constraint, Request
from mtkit.text import patterns
from mtkit.text.spans import Edit, Span, edited, overlap
from mtkit.text.written import Written, cut_like, spans_of, text_of

LONGEST_ENDING = 2  # letters that grammar may add to a term
EXACT, ANY_CASE, BEFORE_PARTICLE, INFLECTED = range(4)  # how freely a form is looked for

_LETTER = rf"[[\p{{L}}\p{{M}}]--[{patterns.UNSPACED}]]"
_LATIN = r"\p{Latin}"
_ENDING = rf"(?-i:[{_LETTER}--\p{{Lu}}]){{1,{LONGEST_ENDING}}}(?!{_LETTER})"
_IS_LATIN, _IS_LETTER = (regex.compile(f"(?V1){letter}") for letter in (_LATIN, _LETTER))
_FIGURE, _NOT_DIGITS = regex.compile(rf"(?<!\p{{Latin}}|\d){patterns.NUMBER}"), regex.compile(r"\D")
_BETWEEN_WORDS = regex.compile(rf"(?V1)^|(?<=\S)(?=\s)|(?<=[{patterns.UNSPACED}])|(?<=\w)(?=\W*$)")


class Place(NamedTuple):
    """Where a text has one of a constraint's forms; an empty span is where the form is to be put."""

    span: Span
    form: Sequence[str]


def find_required(
    text: str, constraints: Sequence[Constraint], most_leeway: int = BEFORE_PARTICLE
) -> tuple[list[Place], list[Constraint]]:
    """The places of those that the text holds, each in characters of its own, and those that it lacks.

    Exact spellings are taken first. In Latin letters a term has to be a whole word, as for every kind of model; in
    another script it may have an ending or a particle after it.
    """
    places: list[Place] = []
    taken: set[int] = set()
    # Longest first, so that "Bank" cannot claim a word of "Europäische Bank".
    lacking = sorted((each for each in constraints if all(each.alternatives)),
                     key=lambda each: -max(len(text_of(form)) for form in each.alternatives))
    for leeway in range(most_leeway + 1):
        for constraint in list(lacking):
            found = (Place(Span(*match.span()), form) for form in sorted(constraint.alternatives, key=len, reverse=True)
                     for match in _pattern(tuple(form), leeway).finditer(text))
            if place := next((place for place in found if taken.isdisjoint(range(*place.span))), None):
                places.append(place)
                taken.update(range(*place.span))
                lacking.remove(constraint)
    return places, sorted(lacking, key=lambda each: each.start)


def with_terms_in_place(request: Request, constraints: Sequence[Constraint]) -> str:
    """The source with these terms already translated. A model that ignores a list may still carry them over."""
    spans = spans_of(request.tokens)
    edits = [Edit(Span(spans[each.start].start, spans[each.end - 1].end), text_of(each.alternatives[0]))
             for each in constraints]
    return edited(text_of(request.tokens), sorted(edits))


def tokens_of(text: str, request: Request) -> list[str]:
    """Each required form is among them: if need be, in place of an inflected one, or else where the source has it.

    A number takes the place of one that the source lacks, as when the model has converted a measure.
    """
    places, lacking = find_required(text, request.constraints, INFLECTED)
    numbers = [each for each in lacking if each.alternatives[0][0][0].isdecimal()]
    strays = _stray_numbers(text, request, places) if numbers else []
    if len(strays) == len(numbers):
        places += [Place(stray, each.alternatives[0]) for each, stray in zip(numbers, strays, strict=True)]
        lacking = [each for each in lacking if each not in numbers]
    if lacking:
        free = [bound.start() for bound in _BETWEEN_WORDS.finditer(text)
                if not any(start < bound.start() < end for (start, end), _ in places)]
        for constraint in lacking:
            others = len(request.tokens) - (constraint.end - constraint.start)
            expected = len(text) * constraint.start / max(1, others)
            position = min(free, key=lambda position: abs(position - expected))
            places.append(Place(Span(position, position), constraint.alternatives[0]))
    return list(_joined(text, sorted(places, key=lambda place: place.span), request.tokens))


def _stray_numbers(text: str, request: Request, places: Sequence[Place]) -> list[Span]:
    """Those whose digits no number of the source has."""
    given = {_NOT_DIGITS.sub("", figure) for figure in _FIGURE.findall(text_of(request.tokens))}
    return [Span(*figure.span()) for figure in _FIGURE.finditer(text) if _NOT_DIGITS.sub("", figure[0]) not in given
            and not any(overlap(place.span, Span(*figure.span())) for place in places)]


def _joined(text: str, places: Sequence[Place], like: Sequence[str]) -> Iterator[str]:
    position, needs_space = 0, True
    for (start, end), form in [*places, Place(Span(len(text), len(text)), ())]:
        before = text[position:start]
        words = cut_like(like, before)
        if words and not needs_space:
            words[0] = _spaced(words[0], before[: len(before) - len(before.lstrip())])
        yield from words
        if form:
            is_apart = start == end or needs_space and not words
            yield from (_spaced(form[0], " " if is_apart else before[len(before.rstrip()) :]), *form[1:])
        position, needs_space = end, start == end and text[end : end + 1].isalnum()


def _spaced(token: str, gap: str) -> str:
    return Written(token, gap) if isinstance(token, Written) else token


@lru_cache(10_000)
def _pattern(form: tuple[str, ...], leeway: int) -> regex.Pattern:
    first, last = form[0][0], form[-1][-1]
    before = r"(?<!\d[.,]?)" if first.isdecimal() else f"(?<!{letter})" if (letter := _own_letters(first)) else ""
    after = r"(?![.,]?\d)" if last.isdecimal() else f"(?!{letter})" if (letter := _own_letters(last)) else ""
    if leeway == BEFORE_PARTICLE and _own_letters(last) == _LETTER:
        after = f"(?={_ENDING})"
    elif leeway == INFLECTED and _own_letters(last):
        after = _ENDING
    return regex.compile("(?V1)" + "(?i)" * (leeway != EXACT) + before + r"\s*".join(map(regex.escape, form)) + after)


def _own_letters(character: str) -> str | None:
    """Those that would make another word with it. Korean or Arabic particles are written right next to a Latin word."""
    return _LATIN if _IS_LATIN.match(character) else _LETTER if _IS_LETTER.match(character) else None
