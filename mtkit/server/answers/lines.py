"""Taking the lines of many requests along one route together."""

from collections.abc import Sequence
from typing import NamedTuple

from mtkit.documents.translator import Translator
from mtkit.formats.corrections import Corrections
from mtkit.formats.units import Place
from mtkit.server.answers.details import CORRECTION, with_details
from mtkit.server.answers.rendered import Rendered, SentenceDetails, chained, joined
from mtkit.server.systems.pairs import Route
from mtkit.text.sentences import SentenceSplitter
from mtkit.text.spans import Span


class Wishes(NamedTuple):
    """What holds for all the lines of a request."""

    owner: str = ""
    terms: tuple[tuple[str, str], ...] = ()
    has_details: bool = False
    has_links: bool = False


class Line(NamedTuple):
    text: str
    wishes: Wishes = Wishes()
    place: Place = Place()


def translate_lines(lines: Sequence[Line], route: Route, nbest: int, corrections: Corrections | None) -> list[Rendered]:
    """An empty line keeps those before it from being the context of those after."""
    if not route.hops:
        return [Rendered(line.text, line.text) for line in lines]
    if len(route.hops) == 1:
        return _through(route.hops[0].translator, lines, nbest)
    splitter = SentenceSplitter(route.source)
    divided = [[line] if corrections is None else _around_corrections(line, route, corrections, splitter)
               for line in lines]
    found = iter(_pivoted([part for parts in divided for part in parts if isinstance(part, Line)], route, nbest))
    return [joined([next(found) if isinstance(part, Line) else part for part in parts]) for parts in divided]


def corrected(source: str, route: Route, corrections: Corrections, owner: str, line_end: str = "\n") -> Rendered | None:
    """By a correction of this very text."""
    if not (found := corrections.find(source, route.source, route.target, owner=owner)):
        return None
    translation = found.translation.replace("\n", line_end)
    details = SentenceDetails(Span(0, len(source)), Span(0, len(translation)), CORRECTION)
    return Rendered(source, translation, sentences=[details])


def _through(translator: Translator, lines: Sequence[Line], nbest: int) -> list[Rendered]:
    # By identity, since hashing a request's terms again for each of its lines would be slow.
    wishes = {id(line.wishes): line.wishes for line in lines}
    glossaries = {key: translator.glossary_with(own.terms) for key, own in wishes.items()}
    ranked = translator.candidates(
        [line.text for line in lines], nbest, [glossaries[id(line.wishes)] for line in lines],
        places=[line.place for line in lines], owner=[line.wishes.owner for line in lines],
    )
    results = []
    for (text, own, _), (best, *others) in zip(lines, ranked, strict=True):
        plain = Rendered(text, best.text, [other.text for other in others])
        results.append(with_details(plain, best, translator, own.has_links) if own.has_details else plain)
    return results


def _pivoted(lines: Sequence[Line], route: Route, nbest: int) -> list[Rendered]:
    """A request's term goes into the middle text in its final form, and the second system must leave it so."""
    wishes = {id(line.wishes): line.wishes._replace(has_links=line.wishes.has_details) for line in lines}
    onward = {key: own._replace(terms=tuple((form, form) for _, form in own.terms)) for key, own in wishes.items()}
    first = _through(route.hops[0].translator, [line._replace(wishes=wishes[id(line.wishes)]) for line in lines], 1)
    middle = [Line(half.target, onward[id(line.wishes)], line.place) for line, half in zip(lines, first, strict=True)]
    return list(map(chained, first, _through(route.hops[1].translator, middle, nbest)))


def _around_corrections(
    line: Line, route: Route, corrections: Corrections, splitter: SentenceSplitter
) -> list[Line | Rendered]:
    """No translator knows a pivoted pair, so its corrections are looked up here: the line, or else its sentences."""
    text = line.text
    whole = Span(len(text) - len(text.lstrip()), len(text.rstrip()))
    parts: list[Line | Rendered] = []
    position = 0
    for start, end in dict.fromkeys([whole, *splitter.spans(text)]):
        if position <= start < end and (found := corrected(text[start:end], route, corrections, line.wishes.owner)):
            parts += [_stretch(line, position, start), found]
            position = end
    return [*parts, _stretch(line, position, len(text))] if parts else [line]


def _stretch(line: Line, start: int, end: int) -> Line | Rendered:
    text = line.text[start:end]
    return line._replace(text=text) if text.strip() else Rendered(text, text)
