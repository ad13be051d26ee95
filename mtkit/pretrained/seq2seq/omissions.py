"""Catching a model that leaves out a part of a long sentence, which is then cut and translated in parts.

A model may end wherever its training targets were cut off, as t5-small does after 113 pieces, even inside a word.
It may also pass over a clause or an item of a list, to which no word of its translation then attends.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mtkit.decoding.protocol import Hypothesis, Request
from mtkit.decoding.splitting import Decode, decode_cut
from mtkit.neural.search.decoder import LENGTH
from mtkit.pretrained.seq2seq import cutting
from mtkit.pretrained.seq2seq.cutting import BREAKS, STOPS, Cuts
from mtkit.text.lemmas import dictionary_form, is_word
from mtkit.text.typography import WITHOUT_FULL_STOP, Typography, final_marks
from mtkit.text.written import Written, cut_like, gap_before, text_of

LONG_SOURCE, LONG_TARGET = 24, 60  # tokens; pieces. Every model has learnt to finish a shorter sentence.
LEAST_REGAINED = 4  # words of a clause
CLOSING_MARKS = "\"'”“’»«」』)]） \u00a0"

Results = list[list[Hypothesis]]


class CompleteSearch:
    def __init__(self, decode: Decode, nbest: int, source_language: str, target_language: str) -> None:
        self._decode, self._nbest = decode, nbest
        self._source, self._target = Typography(source_language), Typography(target_language)

    def decode(self, requests: Sequence[Request]) -> Results:
        results = self._mended(requests, self._decode_to_end(requests), cutting.around_clause, LEAST_REGAINED)
        return self._mended(requests, results, cutting.before_item, least_gain=1)

    def _decode_to_end(self, requests: Sequence[Request]) -> Results:
        results = [[best, *(one for one in others if not self._is_cut_off(request.tokens, one))]
                   for request, [best, *others] in zip(requests, self._decode(requests), strict=True)]
        tries = [(number, [middle]) for number, request in enumerate(requests)
                 if self._is_cut_off(request.tokens, results[number][0]) and (middle := cutting.middle(request))]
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
        needed = {number: cutting.linked_words(requests[number], results[number][0]) + least_gain
                  for number, _ in tries}
        for (number, _), ranked in zip(tries, self._decode_cut(requests, tries), strict=True):
            if (linked := cutting.linked_words(requests[number], ranked[0])) >= needed[number]:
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
        return is_word(word, self._target.language) and dictionary_form(self._target.language)(word).islower()

    def _is_cut_off(self, source: Sequence[str], best: Hypothesis) -> bool:
        if len(source) < LONG_SOURCE or best.features[LENGTH][0] < LONG_TARGET or _has_stop(best.tokens, self._target):
            return False
        if _has_stop(source, self._source) and self._target.language not in WITHOUT_FULL_STOP:
            return True
        linked = [place for place, _ in best.links if source[place].isalnum()] if isinstance(source[0], Written) else []
        return bool(linked) and sum(place > max(linked) for place in cutting.word_places(source)) > 1


def _has_stop(tokens: Sequence[str], language: Typography) -> bool:
    ending = final_marks(text_of(tokens).rstrip(CLOSING_MARKS))
    return ending is not None and language.plain_ending(ending[0]).endswith((*STOPS, "…"))
