"""Giving a figure that the model wrote the sign or the unit that it has in the source, and no other."""

import regex

from mtkit.system.search import figures
from mtkit.system.search.claimed import Claimed
from mtkit.system.spans.masking import Prepared, Slot
from mtkit.system.spans.numbers import NumberStyle
from mtkit.text.written import gap_before, text_of

_CURRENCY_FIRST = regex.compile(r"([A-Z]*\p{Sc})\s?(.*\d)")
_SIGN_LAST = regex.compile(r"(\d.*?)\s?([\p{Sc}%])")


class Amounts:
    def __init__(self, prepared: Prepared, claimed: Claimed, style: NumberStyle) -> None:
        self._prepared, self._claimed, self._style = prepared, claimed, style

    def take_in_currency(self, slot: Slot) -> None:
        """A model may add a currency of its own to an amount that has its sign: "£5 Millionen Dollar"."""
        if not _CURRENCY_FIRST.fullmatch(slot.fixed.forms[0]):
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
        tokens, form = self._claimed.own_tokens(), slot.fixed.forms[0]
        signs = {place for place in slot.tokens if not self._prepared.request.tokens[place][:1].isdecimal()}
        translating = {place for place, word in enumerate(self._claimed.words)
                       if word.sources & signs and not slot.is_hidden}
        own = figures.sign_after(figure, tokens, translating, self._style.target)
        if not _CURRENCY_FIRST.fullmatch(form):
            own = max(own, figures.unit_after(figure, tokens, self._style.target), key=len)
        run = figures.with_sign_before(figure, tokens)
        if form[0] in "-−" and tokens[run.start - 1 : run.start] in (["-"], ["−"]):
            run = range(run.start - 1, run.stop)
        if named := figures.unspaced_currency(figure, tokens, self._style.target):
            name, sign = named
            if sign in form:
                form = text_of(tokens[figure.start : figure.stop])
            else:
                ends = range(figure.stop, figure.stop + len(name) + 1)
                stop = next((end for end in ends if text_of(tokens[figure.stop : end]) == name), run.stop)
                run = range(run.start, stop)
        elif run != figure and (amount := _SIGN_LAST.fullmatch(form)) and amount[2] == tokens[run.start]:
            form = amount[2] + amount[1]  # "5 €" is "€5" in English, and "50%" is "%50" in Turkish.
        elif form.startswith("%") and tokens[own.start : own.stop] == ["%"]:
            run, form = range(run.start, own.stop), form[1:] + gap_before(tokens[own.start]) + "%"
        elif tokens[figure.stop : figure.stop + 2] == ["-", form.rpartition(" ")[2]]:  # as in "3,5-mm-Buchse"
            run, form = range(run.start, figure.stop + 2), form.replace(" ", "-")
        elif own and (amount := _CURRENCY_FIRST.fullmatch(form)):
            scale = " ".join(tokens[figure.stop : own.start]).replace(" .", ".")
            # After a word such as "million", and in a compound, the currency's name reads better than its sign.
            is_named = scale and self._style.target.currencies.get(tokens[own[-1]].lower()) == amount[1]
            sign = figures.currency_name(tokens[own.start : own.stop]) if is_named else amount[1]
            gap, digits = "" if scale == "-" else " ", amount[2].replace(amount[1], "")  # A range may have it twice.
            if scale.isalpha() and not gap_before(tokens[own.start]):  # as in French "90 M$"
                scale, sign = "", scale + sign
            run, form = range(run.start, own.stop), gap.join(filter(None, [digits, scale, sign]))
        else:
            del self._claimed.words[own.start - (tokens[own.start - 1 : own.start] == ["-"]) : own.stop]
            source = self._prepared.request.tokens[slot.tokens.start : slot.tokens.stop]
            run = figures.with_symbols(run, self._claimed.own_tokens(), source)
        self._claimed.join(run, slot, form)
