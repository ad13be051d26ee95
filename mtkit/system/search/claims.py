"""Finding the words of a hypothesis that stand for each fixed span, and putting in the spans that have none."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

import regex

from mtkit.decoding.protocol import Hypothesis
from mtkit.system.search import figures
from mtkit.system.search.claimed import Claimed
from mtkit.system.search.number_claims import NumberClaims
from mtkit.system.search.word import Word
from mtkit.system.spans.kept import NAME, NUMBER, TERM
from mtkit.system.spans.masking import Prepared, Slot
from mtkit.system.spans.numbers import NumberStyle
from mtkit.system.spans.showing import STAND_INS
from mtkit.text.inflection import holds_term, inflected
from mtkit.text.spans import Span
from mtkit.text.written import respelt, text_of

LONGEST_ENDING, LONGEST_NAME = 2, 4  # letters; tokens

_STAND_IN = re.compile(f"({'|'.join(sorted(STAND_INS))})", re.IGNORECASE)


class Claims(Claimed):
    def __init__(
        self, prepared: Prepared, hypothesis: Hypothesis, numbers: NumberStyle | None,
        lemma: Callable[[str], str] | None,
    ) -> None:
        super().__init__([Word([token]) for token in hypothesis.tokens])
        self.prepared = prepared
        self.repairs: list[str] = []
        self.lost: list[Span] = []
        for source, target in hypothesis.links:
            self.words[target].sources.add(source)
        if not STAND_INS.isdisjoint(prepared.stand_ins) and _STAND_IN.search(" ".join(hypothesis.tokens)):
            self.words = [part for word in self.words for part in _parts(word)]
        if numbers and numbers.target.language == "fr":
            for run in reversed(list(figures.french_percents(self.own_tokens(), prepared.source.text))):
                first = self.words[run.start]
                self.words[run.start : run.stop] = [Word([respelt(first.tokens[0], "%")], first.sources)]
        by_value = NumberClaims(prepared, self, numbers) if numbers else None
        self.restated = by_value.restated if by_value else set()
        if by_value and numbers and not numbers.verbatim:
            by_value.claim_restated()
        self._claim_slots([slot for slot in prepared.slots if slot.fixed.span not in self.restated], by_value, lemma)

    def _claim_slots(
        self, slots: Sequence[Slot], by_value: NumberClaims | None, lemma: Callable[[str], str] | None
    ) -> None:
        # Longest first, so that "bank" cannot claim a token of "central bank".
        by_length = sorted(slots, key=lambda slot: -max(map(len, slot.alternatives)))
        unclaimed = (slot for slot in by_length if not (
            by_value and by_value.claim_scaled(slot) or self._claim(slot, lemma) or self._claim_name(slot)))
        for slot in sorted(unclaimed, key=lambda slot: slot.fixed.span):
            if not (by_value and slot.fixed.kind == NUMBER and by_value.claim_value(slot)):
                self._put_in(slot)
        for slot in slots:
            if by_value and slot.fixed.kind == NUMBER:
                by_value.amounts.take_in_currency(slot)

    def _claim(self, slot: Slot, lemma: Callable[[str], str] | None) -> bool:
        """Join the words that translate the slot, if there are any: those linked to it, or else the nearest."""
        tokens = self.own_tokens()
        expected = slot.tokens.start * len(tokens) / max(1, len(self.prepared.request.tokens))
        found = [
            (any(word.sources.intersection(slot.tokens) for word in self.words[start : start + length]),
             length, -abs(start - expected), start, form)
            for start, length, form in _occurrences(slot, tokens, self.words, lemma)
        ]
        if found:
            _, length, _, start, form = max(found)
            self.join(range(start, start + length), slot, form)
        return bool(found)

    def _claim_name(self, slot: Slot) -> bool:
        """A name may take an ending, as in German "des eReaders". One that is only respelt gets its spelling back."""
        if slot.fixed.kind not in (NAME, "identifier") or slot.is_hidden:
            return False
        name, tokens = slot.fixed.forms[0], self.own_tokens()
        spelling = _spelling(name)
        inflected_name = regex.compile(rf"{regex.escape(name)}\p{{Ll}}{{1,{LONGEST_ENDING}}}")
        for start, token in enumerate(tokens):
            if slot.fixed.kind == NAME and inflected_name.fullmatch(token):
                self.join(range(start, start + 1), slot, token)
                return True
            for run in (range(start, stop) for stop in range(start + 1, min(start + LONGEST_NAME, len(tokens)) + 1)):
                own = tokens[start : run.stop]
                if token.isalnum() and all(own) and _spelling(text_of(own)) == spelling:
                    self.join(run, slot, name)
                    return True
        return False

    def _put_in(self, slot: Slot) -> None:
        """In place of a wrong stand-in or of the model's own words, or else after those for the words before."""
        strays = [index for index, word in enumerate(self.words)
                  if slot.is_hidden and not word.fixed and word.tokens[0].upper() in self.prepared.stand_ins]
        own = [index for index, word in enumerate(self.words)
               if word.sources and word.sources.issubset(slot.tokens) and not word.fixed]
        if strays:
            start, end = strays[0], strays[0] + 1
        elif own:
            start = end = own[0]
            while end in own and end - start <= len(slot.tokens):
                end += 1
        else:
            earlier = [(source, index + 1) for index, word in enumerate(self.words)
                       for source in word.sources if source < slot.tokens.start]
            proportional = slot.tokens.start * len(self.words) // max(1, len(self.prepared.request.tokens))
            start = end = max(earlier)[1] if earlier else proportional
        self.words[start:end] = [Word(slot.alternatives[0], set(slot.tokens), slot.fixed)]
        self.lost += [slot.fixed.span] * (slot.fixed.kind != TERM)
        self.repairs.append(f"put in {slot.fixed.forms[0]}")


def _spelling(name: str) -> str:
    """The same for "Wi-Fi" and "WiFi", and for "CO₂" and "co2"."""
    return unicodedata.normalize("NFKC", name).casefold().replace("-", "")


def _occurrences(
    slot: Slot, tokens: list[str], words: Sequence[Word], lemma: Callable[[str], str] | None
) -> Iterator[tuple[int, int, str]]:
    """The start, the length and the text of each. Whoever lists several forms of a term allows no other."""
    is_shown_term = slot.fixed.kind == TERM and not slot.is_hidden
    forms = slot.fixed.forms if is_shown_term else [slot.fixed.forms[0]] * len(slot.alternatives)
    for form, alternative in zip(forms, map(list, slot.alternatives), strict=True):
        size = len(alternative)
        for start, token in enumerate(tokens):
            if token == alternative[0] and tokens[start : start + size] == alternative:
                yield start, size, form
            elif lemma and slot.is_hinted and len(forms) == 1:
                if text := inflected(form, alternative, tokens[start : start + size], lemma):
                    yield start, size, text
                elif holds_term(alternative, token, words[start].sources, slot.tokens):
                    yield start, size, token


def _parts(word: Word) -> Iterator[Word]:
    """A network may build a compound around a stand-in."""
    parts = list(filter(None, _STAND_IN.split(word.tokens[0])))
    for before, part in zip(["", *parts], parts, strict=False):
        is_glued = bool(before) and not (before[-1].isalnum() and _STAND_IN.match(part))
        yield Word([part], set(word.sources), is_glued=is_glued)
