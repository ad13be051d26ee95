"""Finding a number of the source that the model has written in another way, by its value or by what it means."""

from decimal import Decimal
from itertools import pairwise

import regex

from mtkit.system.search import figures
from mtkit.system.search.amounts import Amounts
from mtkit.system.search.claimed import Claimed
from mtkit.system.search.restating import Restated, restated, stands_for
from mtkit.system.spans.dates import is_decade
from mtkit.system.spans.idioms import AND_A_HALF
from mtkit.system.spans.kept import NUMBER, Fixed
from mtkit.system.spans.masking import Prepared, Slot
from mtkit.system.spans.numbers import DIGITS_FOR_WORDS, FIGURE, NumberStyle, bare_quantity, scaled_value, value_of
from mtkit.system.spans.ordinals import ORDINAL_STOP, find_roman, has_ordinal_ending
from mtkit.text.spans import Span, overlap, overlapping
from mtkit.text.written import spans_of, text_of

ONLY_NUMERALS = ("one", "first", "eins")
MAY_BE_RESTATED = (NUMBER, "identifier")  # as are 20h15 and Q3

_DIGIT = regex.compile(r"\d")
_REST_OF_WORD = regex.compile(r"-?\p{L}")


class NumberClaims:
    def __init__(self, prepared: Prepared, claimed: Claimed, style: NumberStyle) -> None:
        self._prepared, self._claimed, self._style = prepared, claimed, style
        self.amounts = Amounts(prepared, claimed, style)
        self.restated: set[Span] = set()  # those that keep the model's words or figures

    def claim_restated(self) -> None:
        """Times, dates and ranges, as "23:35" is by "11:35 pm". These come first, since they may span several slots."""
        prepared, source = self._prepared, self._prepared.source.text
        shown = [*prepared.loose_numbers,
                 *(slot.fixed for slot in prepared.slots if slot.fixed.kind in MAY_BE_RESTATED and not slot.is_hidden)]
        tokens = self._claimed.own_tokens()
        text = text_of(tokens)
        found = restated(source, text, self._style) if shown or _DIGIT.search(text) else []
        said = {item.span for item in shown if found and _is_restated(item, found, source, text)}
        # A range is of no use if one of its ends has lost its sign. The source may have only words, such as "noon".
        found = [one for one in found
                 if all(item.span in said for item in prepared.source.fixed if overlap(one.source, item.span))]
        self.restated.update(item.span for item in shown if found and _is_restated(item, found, source, text))
        places = spans_of(tokens) if found else []
        for one in reversed(found):
            run = overlapping(places, one.target)
            form = text[places[run[0]].start : one.target.start] + one.form + text[one.target.end : places[run[-1]].end]
            sources = set(overlapping(prepared.spans, one.source))
            self._claimed.join_as(range(run[0], run[-1] + 1), sources, Fixed(one.source, NUMBER, [form]))

    def claim_scaled(self, slot: Slot) -> bool:
        """The model may have written "14 thousand" as "14 000", or "2.5 billion" as "2500 millones"."""
        if slot.fixed.kind != NUMBER or slot.is_hidden or self._style.regroups:
            return False
        source, form = self._prepared.source.text, slot.fixed.forms[0]
        given = list(FIGURE.finditer(source, *slot.fixed.span))
        value = scaled_value(source, given[0].start(), self._style.source) if len(given) == 1 else None
        if not value or value == (unscaled := value_of(given[0][0], self._style.source)):
            return False
        tokens = self._claimed.own_tokens()
        run = figures.figure_scaled_to(value, tokens, self._style.target)
        own = text_of(tokens[run.start : run.stop]) if run else ""
        if not run or value_of(own, self._style.target) == unscaled:
            return False
        form = FIGURE.sub(own, form.removesuffix("k"), 1)
        if form == own:
            return self._keep_own(run, slot)
        self.amounts.join(run, slot._replace(fixed=slot.fixed._replace(forms=[form])))
        return True

    def claim_value(self, slot: Slot) -> bool:
        """The model may have written the same number in its own way: "330,000" for "33 万", or "drei" for "3"."""
        written, tokens = self._prepared.source.text[slice(*slot.fixed.span)], self._claimed.own_tokens()
        value = value_of(written, self._style.source)
        has_sign = value is None and not slot.is_hidden  # or a unit
        value = value_of(bare_quantity(written, self._style.source), self._style.source) if has_sign else value
        if value is None:  # as for a French "22.000", which the model has understood
            run = None if slot.is_hidden else figures.regrouped(written, tokens)
            return self._keep_own(run, slot)
        run, form = figures.figure_worth(value, tokens, self._style.target), slot.fixed.forms[0]
        if (run is None and not has_sign and AND_A_HALF.match(self._prepared.source.text, slot.fixed.span.end)
                and self._keep_own(figures.figure_worth(value + Decimal("0.5"), tokens, self._style.target), slot)):
            return True
        if run is None and not slot.is_hidden and (spelt := self._in_words(slot, value)):
            run, form = spelt
            self.restated.update([slot.fixed.span] * (not has_sign and not form[0].isdecimal()))
        if run and has_sign:
            self.amounts.join(run, slot)
        elif run:
            self._claimed.join(run, slot, form)
        return bool(run)

    def _keep_own(self, run: range | None, slot: Slot) -> bool:
        if run:
            self._claimed.join(run, slot, text_of(self._claimed.own_tokens()[run.start : run.stop]))
            self.restated.add(slot.fixed.span)
        return bool(run)

    def _in_words(self, slot: Slot, value: Decimal) -> tuple[range, str] | None:
        """Where the model spelt the number, and what is to stand there: the digits, if they say the same."""
        source, spelt, digits = self._prepared.source.text, self._style.target.spelt, slot.fixed.forms[0]
        is_word = self._style.source.language in DIGITS_FOR_WORDS  # 2回 is "twice", and 1週間 "a week".
        # "ein" is also an article, so only a word that is linked to the number counts.
        is_plain = value > 1 or is_word
        tokens = [token if is_plain or token.lower() in ONLY_NUMERALS or word.sources.intersection(slot.tokens) else ""
                  for token, word in zip(self._claimed.own_tokens(), self._claimed.words, strict=True)]
        is_ordinal = has_ordinal_ending(source, slot.fixed.span.end)  # Bare digits would not be one.
        run = spelt.find(value, tokens) or (find_roman(value, tokens) if is_ordinal else None)
        if run:
            own = text_of(tokens[run.start : run.stop])
            if is_ordinal:
                return run, f"{digits}." if self._style.target.language in ORDINAL_STOP and own.islower() else own
            has_article = tokens[run.start - 1 : run.start] == ["a"] and value >= 100  # "a hundred"
            is_cardinal = spelt.is_cardinal(value, tokens[run.start : run.stop])
            return run, digits if is_cardinal and not (is_word or has_article) else own
        if is_decade(source, slot.fixed.span):
            run = spelt.find(value % 100, tokens) or spelt.find_stem(value % 100, tokens) if value % 100 else None
        elif is_word or is_ordinal or _REST_OF_WORD.match(source, slot.fixed.span.end):
            run = spelt.find_stem(value, tokens) or (spelt.find_article(tokens) if is_word and value == 1 else None)
        if not run and value == 1:
            tokens = self._claimed.own_tokens()
            run = spelt.find(value, self._before_measures(tokens))
        return (run, text_of(tokens[run.start : run.stop])) if run else None

    def _before_measures(self, tokens: list[str]) -> list[str]:
        """Only the words before a magnitude or a currency, as in "un milliard", where an article counts."""
        target = self._style.target
        return [token * (following in target.magnitudes or following.lower() in target.currencies)
                for token, following in pairwise(tokens)]


def _is_restated(number: Fixed, found: list[Restated], source: str, target: str) -> bool:
    """Not if the model has just copied it."""
    parts, written = [one for one in found if overlap(one.source, number.span)], source[slice(*number.span)]
    is_copied = written == number.forms[0] and written in target and all(
        source[slice(*one.source)] == one.form == target[slice(*one.target)] in written for one in parts)
    return not is_copied and stands_for(parts, number.span, source, target)
