"""Catching a model that leaves out a part of a long sentence, which is then cut and translated in parts.

A model may end wherever its training targets were cut off, as t5-small does after 113 pieces, even inside a word.
It may also pass over a clause or an item of a list, to which no word of its translation then attends.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from mtkit.decoding.protocol import Hypothesis, Request
from mtkit.decoding.splitting import Decode, decode_cut, inside_constraints
from mtkit.neural.search.decoder import LENGTH
from mtkit.text.lemmas import dictionary_form, is_word
from mtkit.text.written import Written, cut_like, gap_before, text_of

LONG_SOURCE, LONG_TARGET = 24, 60  # tokens; pieces. Every model has learnt to finish a shorter sentence.
SHORTEST_OMISSION, LEAST_REGAINED = 6, 4  # words in a row; an idiom may rightly lose fewer
SHORTEST_PART = LONGEST_ITEM = 3  # tokens
SHORTEST_LIST = 4  # items between commas; "we, in Europe, have, until now," has three
STOPS, STRONG_BREAKS, BREAKS = ".!?…。！？؟।۔።։", ";:", ";:,–—-"
CLOSING_MARKS = "\"'”“’»«」)] \u00a0"
CONJUNCTIONS = frozenset({"and", "but", "because", "since", "so", "while", "whereas", "although", "which", "unless"})

Cuts = list[int]
Results = list[list[Hypothesis]]


class CompleteSearch:
    def __init__(self, decode: Decode, nbest: int, language: str) -> None:
        self._decode, self._nbest, self._language = decode, nbest, language

    def decode(self, requests: Sequence[Request]) -> Results:
        results = self._mended(requests, self._decode_to_end(requests), _around_clause, LEAST_REGAINED)
        return self._mended(requests, results, _before_item, least_gain=1)

    def _decode_to_end(self, requests: Sequence[Request]) -> Results:
        results = [[best, *(one for one in others if not _is_cut_off(request.tokens, one))]
                   for request, [best, *others] in zip(requests, self._decode(requests), strict=True)]
        tries = [(number, [middle]) for number, request in enumerate(requests)
                 if _is_cut_off(request.tokens, results[number][0]) and (middle := _middle(request))]
        for (number, _), ranked in zip(tries, self._decode_cut(requests, tries), strict=True):
            results[number] = ranked
        return results

    def _mended(
        self, requests: Sequence[Request], results: Results, ways_to_cut: Callable[[Request, Hypothesis], list[Cuts]],
        least_gain: int,
    ) -> Results:
        """Of the ways that link at least so many more words, the one that links most."""
        # Plain tokens, as decode-beam gives them, have links only on demand, which must not change the output.
        tries = [(number, cuts) for number, (request, [best, *_]) in enumerate(zip(requests, results, strict=True))
                 if best.links and isinstance(request.tokens[0], Written) for cuts in ways_to_cut(request, best)]
        needed = {number: _linked_words(requests[number], results[number][0]) + least_gain for number, _ in tries}
        for (number, _), ranked in zip(tries, self._decode_cut(requests, tries), strict=True):
            if (linked := _linked_words(requests[number], ranked[0])) >= needed[number]:
                results[number], needed[number] = ranked, linked + 1
        return results

    def _decode_cut(self, requests: Sequence[Request], tries: Sequence[tuple[int, Cuts]]) -> Results:
        whole, cuts = [requests[number] for number, _ in tries], [cuts for _, cuts in tries]
        return decode_cut(self._decode_parts, whole, cuts, self._nbest) if tries else []

    def _decode_parts(self, parts: Sequence[Request]) -> Results:
        return [[self._as_part(one, part.tokens) for one in ranked]
                for part, ranked in zip(parts, self._decode_to_end(parts), strict=True)]

    def _as_part(self, hypothesis: Hypothesis, source: Sequence[str]) -> Hypothesis:
        """A model is apt to give a part the capital and the stop of a sentence."""
        text, last = text_of(hypothesis.tokens), source[-1][-1]
        if text[:2].istitle() and source[0].islower() and self._is_small_word(hypothesis.tokens[0]):
            text = text[0].lower() + text[1:]
        if last in BREAKS or last.isalnum():
            text = text.rstrip(f"{STOPS}{BREAKS} ")
        if last in BREAKS:
            text += gap_before(source[-1]) + last if source[-1] == last else last
        tokens = cut_like(source, text)
        return replace(hypothesis, tokens=tokens, links=[link for link in hypothesis.links if link[1] < len(tokens)])

    def _is_small_word(self, word: str) -> bool:
        return is_word(word, self._language) and dictionary_form(self._language)(word).islower()


def _is_cut_off(source: Sequence[str], best: Hypothesis) -> bool:
    if len(source) < LONG_SOURCE or best.features[LENGTH][0] < LONG_TARGET:
        return False
    if _has_stop(best.tokens):
        return False
    if _has_stop(source):
        return True
    linked = [place for place, _ in best.links if source[place].isalnum()] if isinstance(source[0], Written) else []
    return bool(linked) and sum(map(str.isalnum, source[max(linked) + 1 :])) > 1


def _has_stop(tokens: Sequence[str]) -> bool:
    return text_of(tokens).rstrip(CLOSING_MARKS).endswith(tuple(STOPS))


def _middle(request: Request) -> int | None:
    """The best place to cut, among those of the middle half."""
    tokens = request.tokens

    def badness(place: int) -> tuple[bool, int, float]:
        mark = tokens[place - 1][-1]
        return (mark not in STRONG_BREAKS, (mark not in BREAKS + STOPS) + (tokens[place] not in CONJUNCTIONS),
                abs(place - len(tokens) / 2))

    places = (place for place in _places(request) if 1 / 4 <= place / len(tokens) <= 3 / 4)
    return min(places, key=badness, default=None)


def _around_clause(request: Request, best: Hypothesis) -> list[Cuts]:
    """At the punctuation before it, after it, or both. A model seldom drops what starts or ends its input."""
    if len(omission := _omission(request, best)) < SHORTEST_OMISSION:
        return []
    if request.tokens[max(omission[0] - 1, 0)] in ("(", "["):  # `translate` asks again without the brackets.
        return []
    places = [place for place in _places(request) if request.tokens[place - 1][-1] in BREAKS]
    before = [place for place in places if place <= omission[len(omission) // 2]]
    sides = (before, omission[0]), (places[len(before) :], omission[-1] + 1)
    both = [min(side, key=lambda place: abs(place - edge)) for side, edge in sides if side]
    return [[place] for place in both] + [both] * (len(both) > 1)


def _before_item(request: Request, best: Hypothesis) -> list[Cuts]:
    """The first of a list that has no link."""
    commas = [place for place, token in enumerate(request.tokens) if token == ","]
    between = [range(start + 1, end) for start, end in pairwise(commas)]
    runs = (list(run) for is_short, run in groupby(between, lambda item: len(item) <= LONGEST_ITEM) if is_short)
    items = [item for run in runs if len(run) >= SHORTEST_LIST for item in run]
    linked = {source for source, _ in best.links}
    return [[item.start] for item in items if linked.isdisjoint(item) and item.start in _places(request)][:1]


def _places(request: Request) -> list[int]:
    """Where the sentence can be cut."""
    inside = inside_constraints(request)
    return [place for place in range(SHORTEST_PART, len(request.tokens) - SHORTEST_PART + 1)
            if gap_before(request.tokens[place]) and place not in inside]


def _omission(request: Request, best: Hypothesis) -> list[int]:
    """The places of the longest run of words that have no link."""
    linked = {source for source, _ in best.links}
    words = [place for place, token in enumerate(request.tokens) if token.isalnum()]
    runs = [list(run) for is_linked, run in groupby(words, linked.__contains__) if not is_linked]
    return max(runs, key=len, default=[])


def _linked_words(request: Request, best: Hypothesis) -> int:
    return len({source for source, _ in best.links if request.tokens[source].isalnum()})
