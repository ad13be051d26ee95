"""Finding the words of a hypothesis that stand for each fixed span, and putting in the spans that have none."""

import re
from collections.abc import Callable, Iterator, Sequence

import regex

from mtkit.decoding.protocol import Hypothesis
from mtkit.system.search import figures
from mtkit.system.search.word import Word
from mtkit.system.spans.kept import NAME, NUMBER, TERM
from mtkit.system.spans.masking import Prepared, Slot
from mtkit.system.spans.numbers import NumberStyle, bare_figure, quantity_at, value_of
from mtkit.system.spans.ordinals import ORDINAL_STOP, find_roman, has_ordinal_ending
from mtkit.system.spans.showing import STAND_INS
from mtkit.text.inflection import holds_term, inflected
from mtkit.text.spans import Span
from mtkit.text.written import respelt, text_of

_CURRENCY_FIRST = regex.compile(r"([A-Z]*\p{Sc})\s?(.*\d)")
_STAND_IN = re.compile(f"({'|'.join(sorted(STAND_INS))})", re.IGNORECASE)


class Claims:
    def __init__(
        self, prepared: Prepared, hypothesis: Hypothesis, numbers: NumberStyle | None,
        lemma: Callable[[str], str] | None,
    ) -> None:
        self.prepared = prepared
        self.repairs: list[str] = []
        self.lost: list[Span] = []
        self.words = [Word([token]) for token in hypothesis.tokens]
        for source, target in hypothesis.links:
            self.words[target].sources.add(source)
        if not STAND_INS.isdisjoint(prepared.stand_ins) and _STAND_IN.search(" ".join(hypothesis.tokens)):
            self.words = [part for word in self.words for part in _parts(word)]
        if numbers and numbers.target.language == "fr":
            for run in reversed(list(figures.french_percents(self._own_tokens(), prepared.source.text))):
                first = self.words[run.start]
                self.words[run.start : run.stop] = [Word([respelt(first.tokens[0], "%")], first.sources)]
        # Longest first, so that "bank" cannot claim a token of "central bank".
        by_length = sorted(prepared.slots, key=lambda slot: -max(map(len, slot.alternatives)))
        unclaimed = (slot for slot in by_length if not (
            self._claim_scaled(slot, numbers) or self._claim(slot, lemma) or self._claim_genitive(slot)))
        for slot in sorted(unclaimed, key=lambda slot: slot.fixed.span):
            if not (numbers and slot.fixed.kind == NUMBER and self._claim_value(slot, numbers)):
                self._put_in(slot)
        for slot in prepared.slots:
            if numbers and slot.fixed.kind == NUMBER and _CURRENCY_FIRST.fullmatch(slot.fixed.forms[0]):
                self._take_in_currency(slot, numbers)

    def _claim(self, slot: Slot, lemma: Callable[[str], str] | None) -> bool:
        """Join the words that translate the slot, if there are any: those linked to it, or else the nearest."""
        tokens = self._own_tokens()
        expected = slot.tokens.start * len(tokens) / max(1, len(self.prepared.request.tokens))
        found = [
            (any(word.sources.intersection(slot.tokens) for word in self.words[start : start + length]),
             length, -abs(start - expected), start, form)
            for start, length, form in _occurrences(slot, tokens, self.words, lemma)
        ]
        if found:
            _, length, _, start, form = max(found)
            self._join(range(start, start + length), slot, form)
        return bool(found)

    def _claim_genitive(self, slot: Slot) -> bool:
        """German writes "McCains" for "McCain's"."""
        if slot.fixed.kind != NAME or not self.prepared.source.text.startswith(("'s", "’s"), slot.fixed.span.end):
            return False
        genitive, tokens = f"{slot.fixed.forms[0]}s", self._own_tokens()
        if genitive in tokens:
            self._join(range(start := tokens.index(genitive), start + 1), slot, genitive)
        return genitive in tokens

    def _claim_scaled(self, slot: Slot, numbers: NumberStyle | None) -> bool:
        """The model may have written "14 thousand" as "14 000", in which the 14 is not the source's."""
        text, (start, end) = self.prepared.source.text, slot.fixed.span
        if not numbers or slot.fixed.kind != NUMBER or slot.is_hidden:
            return False
        stop, tokens = quantity_at(text, start, numbers.source), self._own_tokens()
        value = value_of(text[start:stop], numbers.source) if stop > end else None
        run = figures.figure_worth(value, tokens, numbers.target) if value else None
        if not run or not tokens[run[-1]][:1].isdecimal():
            return False
        self._join(run, slot, " ".join(tokens[run.start : run.stop]))
        return True

    def _claim_value(self, slot: Slot, numbers: NumberStyle) -> bool:
        """The model may have written the same number in its own way: "330,000" for "33 万", or "drei" for "3"."""
        written, tokens = self.prepared.source.text[slice(*slot.fixed.span)], self._own_tokens()
        if not slot.is_hidden and self._claim_time(slot, written):
            return True
        value = value_of(written, numbers.source)
        has_sign = value is None and not slot.is_hidden  # or a unit
        value = value_of(bare_figure(written), numbers.source) if has_sign else value
        if value is None:
            return False
        run, form = figures.figure_worth(value, tokens, numbers.target), slot.fixed.forms[0]
        if run is None and not slot.is_hidden:
            # "ein" is also an article, so only a word that is linked to the number counts.
            linked = [token if word.sources.intersection(slot.tokens) or value > 1 else ""
                      for token, word in zip(tokens, self.words, strict=True)]
            run = numbers.target.spelt.find(value, linked)
            if has_ordinal_ending(self.prepared.source.text, slot.fixed.span.end):  # Bare digits would not be one.
                run = run or find_roman(value, linked)
                own = text_of(tokens[run.start : run.stop]) if run else ""
                form = f"{form}." if numbers.target.language in ORDINAL_STOP and own.islower() else own
        if run and has_sign:
            self._join_amount(run, slot, numbers)
        elif run:
            self._join(run, slot, form)
        return bool(run)

    def _claim_time(self, slot: Slot, written: str) -> bool:
        """By the 24-hour clock. The first of two hours must then be on that clock too."""
        text, tokens = self.prepared.source.text, self._own_tokens()
        is_first = figures.afternoon_hours(text, slot.fixed.span.start)
        if not (time := figures.same_time(f"{written} pm" if is_first else written, tokens)):
            return False
        for word in self.words:
            hours = figures.afternoon_hours(text, word.fixed.span.start) if word.fixed else None
            if word.fixed and hours and hours.start("last") == slot.fixed.span.start:
                word.fixed = word.fixed._replace(forms=[f"{int(hours['hour']) + 12}{hours['minutes']}"])
        self._join(time, slot, "".join(tokens[time.start : time.stop]))
        return True

    def _take_in_currency(self, slot: Slot, numbers: NumberStyle) -> None:
        """A model may add a currency of its own to an amount that has its sign: "£5 Millionen Dollar"."""
        place = [word.fixed and word.fixed.span for word in self.words].index(slot.fixed.span)
        following = self.prepared.request.tokens[slot.tokens.stop : slot.tokens.stop + figures.LONGEST_SIGN]
        figure = range(place, place + 1)
        if (self.words[place].fixed == slot.fixed
                and numbers.source.currencies.keys().isdisjoint(map(str.lower, following))
                and figures.sign_after(figure, self._own_tokens(), (), numbers.target)):
            self._join_amount(figure, slot, numbers)

    def _join_amount(self, figure: range, slot: Slot, numbers: NumberStyle) -> None:
        """The source's sign takes the place of the model's: "$5 million" is "5 Millionen $" for "5 Millionen Euro"."""
        tokens, form = self._own_tokens(), slot.fixed.forms[0]
        signs = {place for place in slot.tokens if not self.prepared.request.tokens[place][:1].isdecimal()}
        translating = {place for place, word in enumerate(self.words) if word.sources & signs and not slot.is_hidden}
        own = figures.sign_after(figure, tokens, translating, numbers.target)
        run = figures.with_sign_before(figure, tokens)
        if tokens[figure.stop : figure.stop + 2] == ["-", form.rpartition(" ")[2]]:  # as in "3,5-mm-Buchse"
            run, form = range(run.start, figure.stop + 2), form.replace(" ", "-")
        elif own and (amount := _CURRENCY_FIRST.fullmatch(form)):
            scale = " ".join(tokens[figure.stop : own.start]).replace(" .", ".")
            # After a word such as "million", and in a compound, the currency's name reads better than its sign.
            is_named = scale and numbers.target.currencies.get(tokens[own[-1]].lower()) == amount[1]
            sign = figures.currency_name(tokens[own.start : own.stop]) if is_named else amount[1]
            gap, digits = "" if scale == "-" else " ", amount[2].replace(amount[1], "")  # A range may have it twice.
            run, form = range(run.start, own.stop), gap.join(filter(None, [digits, scale, sign]))
        else:
            del self.words[own.start - (tokens[own.start - 1 : own.start] == ["-"]) : own.stop]
            source = self.prepared.request.tokens[slot.tokens.start : slot.tokens.stop]
            run = figures.with_symbols(run, self._own_tokens(), source)
        self._join(run, slot, form)

    def _own_tokens(self) -> list[str]:
        return ["" if word.fixed else word.tokens[0] for word in self.words]

    def _join(self, run: range, slot: Slot, form: str) -> None:
        own = self.words[run.start : run.stop]
        fixed = slot.fixed._replace(forms=[form])
        tokens = [token for word in own for token in word.tokens]
        self.words[run.start : run.stop] = [Word(tokens, set(slot.tokens), fixed, is_glued=own[0].is_glued)]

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
