"""Giving a figure that the model wrote the sign or the unit that it has in the source, and no other."""

import regex

from mtkit.system.search import figures
from mtkit.system.search.claimed import Claimed
from mtkit.system.spans.masking import Prepared, Slot
from mtkit.system.spans.numbers import NumberStyle
from mtkit.text.patterns import MINUS, MINUS_SIGNS
from mtkit.text.written import gap_before, text_of

_MINUS = regex.compile(rf"(?<=^(?:[A-Z]*\p{{Sc}})?)[{MINUS_SIGNS}](?=[\d.\p{{Sc}}A-Z])")  # as in -5, -$5 and $-5
_BEFORE_NEGATIVE = regex.compile(rf"{MINUS}\p{{Sc}}$")  # as in "-$5" for "-5 Dollar"
_CURRENCY_FIRST = regex.compile(r"([A-Z]*\p{Sc})\s?(.*\d)")
_SIGN_LAST = regex.compile(r"(\d.*?)\s?([\p{Sc}%])")
_SIGN_OR_UNIT = regex.compile(r"""[\p{L}\p{Sc}%％٪‰°"'″′]""")


class Amounts:
    def __init__(self, prepared: Prepared, claimed: Claimed, style: NumberStyle) -> None:
        self._prepared, self._claimed, self._style = prepared, claimed, style

    def take_in_currency(self, slot: Slot) -> None:
        """A model may add a currency of its own to an amount that has its sign: "£5 Millionen Dollar"."""
        if not _CURRENCY_FIRST.fullmatch(_MINUS.sub("", slot.fixed.forms[0])):
            return
        kept = [word.fixed for word in self._claimed.words]
        if slot.fixed not in kept:
            return
        place = kept.index(slot.fixed)
        following = self._prepared.request.tokens[slot.tokens.stop : slot.tokens.stop + figures.LONGEST_SIGN]
        figure = range(place, place + 1)
        if (self._style.source.currencies.keys().isdisjoint(map(str.lower, following))
                and figures.sign_after(figure, self._claimed.own_tokens(), (), self._style.target)):
            self.join(figure, slot)

    def join(self, figure: range, slot: Slot) -> None:
        """The source's sign takes the place of the model's: "$5 million" is "5 Millionen $" for "5 Millionen Euro"."""
        minus, form = _MINUS.search(slot.fixed.forms[0]), _MINUS.sub("", slot.fixed.forms[0])
        before = ["", *self._claimed.own_tokens()]
        run, form = self._with_sign(_with_minus(figure, before) if minus else figure, slot, form)
        if minus and not (self._style.target.spelt.ends_in_minus(text_of(before[: figure.start + 1]))
                          or _BEFORE_NEGATIVE.search(text_of(before[: run.start + 1]))):
            run, form = _with_minus(run, before), minus[0] + _MINUS.sub("", form)
        self._claimed.join(run, slot, form)

    def _with_sign(self, figure: range, slot: Slot, form: str) -> tuple[range, str]:
        """The words of the amount, and what is to stand there."""
        tokens, target = self._claimed.own_tokens(), self._style.target
        signs = {place for place in slot.tokens if not self._prepared.request.tokens[place][:1].isdecimal()}
        translating = {place for place, word in enumerate(self._claimed.words)
                       if word.sources & signs and not slot.is_hidden}
        if not _SIGN_OR_UNIT.search(form):  # The unit of "+5 metres" is the model's to translate.
            return self._with_symbols(figure, slot), form
        own = figures.sign_after(figure, tokens, translating, target)
        run = figures.with_sign_before(figure, tokens, form)
        if named := figures.unspaced_currency(figure, tokens, target):
            name, sign = named
            if sign in form:
                return run, text_of(tokens[figure.start : figure.stop])
            ends = range(figure.stop, figure.stop + len(name) + 1)
            stop = next((end for end in ends if text_of(tokens[figure.stop : end]) == name), run.stop)
            return range(run.start, stop), form
        if run != figure and (amount := _SIGN_LAST.fullmatch(form)) and amount[2] == tokens[run.start]:
            return run, amount[2] + amount[1]  # "5 €" is "€5" in English, and "50%" is "%50" in Turkish.
        if form.startswith("%") and tokens[own.start : own.stop] == ["%"]:
            return range(run.start, own.stop), form[1:] + gap_before(tokens[own.start]) + "%"
        if tokens[figure.stop : figure.stop + 2] == ["-", form.rpartition(" ")[2]]:  # as in "3,5-mm-Buchse"
            return range(run.start, figure.stop + 2), form.replace(" ", "-")
        if not (amount := _CURRENCY_FIRST.fullmatch(form)):
            own = max(own, figures.unit_after(figure, tokens, target), key=len)
        elif own:
            stop, form = self._with_currency_last(figure, own, *amount.groups())
            return range(run.start, stop), form
        del self._claimed.words[own.start - (tokens[own.start - 1 : own.start] == ["-"]) : own.stop]
        return self._with_symbols(run, slot), form

    def _with_symbols(self, run: range, slot: Slot) -> range:
        source = self._prepared.request.tokens[slot.tokens.start : slot.tokens.stop]
        return figures.with_symbols(run, self._claimed.own_tokens(), source)

    def _with_currency_last(self, figure: range, own: range, sign: str, digits: str) -> tuple[int, str]:
        """Where the model's amount ends, and its form with the source's `sign` in place of its `own`."""
        tokens, target = self._claimed.own_tokens(), self._style.target
        # A range needs it only once. In a sum, each amount keeps it.
        digits = regex.sub(rf"( ?[-–—] ?){regex.escape(sign)}", r"\1", digits)
        digits = regex.sub(rf"(?<=\d)(\D+){regex.escape(sign)}", rf" {sign}\1", digits)
        scale = " ".join(tokens[figure.stop : own.start]).replace(" .", ".")
        own, is_spelt_out = figures.with_country(own, tokens, sign, target)
        # After a word such as "million", and in a compound, the currency's name reads better than its sign.
        if is_spelt_out or scale and target.currencies.get(tokens[own[-1]].lower()) == sign:
            sign = figures.currency_name(tokens[own.start : own.stop])
        if scale.startswith("-"):
            return own.stop, digits + scale.replace(" ", "") + sign
        if scale.isalpha() and not gap_before(tokens[own.start]):  # as in French "90 M$"
            scale, sign = "", scale + sign
        return own.stop, " ".join(filter(None, [digits, scale, sign]))


def _with_minus(run: range, before: list[str]) -> range:
    return range(run.start - (before[run.start] in tuple(MINUS_SIGNS)), run.stop)
