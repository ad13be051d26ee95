"""Taking out what a model writes a second time because a kept span has it: a stand-in, a sign or a magnitude."""

from collections import Counter
from functools import cache
from itertools import pairwise

import regex

from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word
from mtkit.system.spans.kept import NUMBER
from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.numbers import NumberStyle, value_of
from mtkit.text import patterns

FORMAT_SIGNS = "%{}"  # One of these too many makes a format string fail when it is used.
PERCENT = "concentr-percent"  # in CLDR

_PLACEHOLDER = regex.compile(patterns.PLACEHOLDER)
_AMOUNT_SIGN = regex.compile(r"[%+\p{Sc}]")
_WORD = regex.compile(r"\p{L}+")


def remove_echoes(draft: Draft, numbers: NumberStyle | None) -> None:
    _remove_stand_ins_and_signs(draft, numbers)
    _remove_thousands(draft)


def _remove_stand_ins_and_signs(draft: Draft, numbers: NumberStyle | None) -> None:
    """Take out a stand-in that the model repeated, and signs of its own that would break a format string."""
    source = draft.prepared.source
    is_format = any(fixed.kind != NUMBER and _PLACEHOLDER.search(fixed.forms[0]) for fixed in source.fixed)
    # An amount brings its own sign.
    watched = {sign for fixed in source.fixed if fixed.kind == NUMBER for sign in _AMOUNT_SIGN.findall(fixed.forms[0])}
    watched.update(FORMAT_SIGNS * is_format)
    spare = Counter(source.text)
    spare.subtract("".join(source.text[slice(*fixed.span)] for fixed in source.fixed
                           if fixed.span not in draft.restated))
    named = cache(lambda: _signs_in_words(source.text, numbers.source) if numbers else Counter[str]())
    for before, word in pairwise([Word([]), *draft.words]):
        if word.fixed:
            continue
        signs = [sign for sign in word.text if sign in watched]
        spare.subtract(signs)
        surplus = [sign for sign in signs if spare[sign] < 0]
        if word.text.upper() in draft.prepared.stand_ins or any(spare[sign] + named()[sign] < 0 for sign in surplus):
            draft.repairs.append(f"took out {word.text}")
            draft.rewrite(word, "")
        elif numbers and is_format and "%" in surplus:  # Its name breaks no format string.
            names, value = numbers.target.unit_names(PERCENT, "long"), value_of(before.text, numbers.target)
            name = names.get(numbers.target.plural_category(value) if value else "", names.get("other", ""))
            word.gap = " "
            draft.rewrite(word, word.text.replace("%", f" {name}").strip())


def _signs_in_words(text: str, language: LocaleFacts) -> Counter[str]:
    """A model may rightly write "85 per cent" as "85 %", and "ten dollars" as "10 $"."""
    signs = Counter(language.currencies.get(word.lower(), "") for word in _WORD.findall(text))
    names = {name.replace(" ", "") for name in language.unit_names(PERCENT, "long").values()}
    signs["%"] = sum(map(text.replace(" ", "").count, names))
    return signs


def _remove_thousands(draft: Draft) -> None:
    """After "$50k", a model may give "$25" that letter too."""
    source = draft.prepared.source
    if not any(fixed.kind == NUMBER and fixed.forms[0].endswith("k") for fixed in source.fixed):
        return
    for number, word in pairwise([word for word in draft.words if word.text]):
        if number.fixed and word.text == "k" and not word.fixed and not word.gap:
            draft.repairs.append("took out k")
            draft.rewrite(word, "")
