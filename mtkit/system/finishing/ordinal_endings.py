"""A model copies an ordinal that it has not met, such as "347th". It gets the target language's own marks."""

import regex

from mtkit.system.search.draft import Draft
from mtkit.system.spans.ordinals import ENGLISH_ENDING, ORDINAL_STOP, in_ordinal_form

_ORDINAL = regex.compile(rf"(?P<figure>\d(?:[.,\s]?\d){{0,11}})(?P<ending>{ENGLISH_ENDING})")


def replace_english_ordinals(draft: Draft, language: str) -> None:
    """Before a capital one is most often part of a name, as in "5th Avenue"."""
    if not _ORDINAL.search(source := draft.prepared.source.text):
        return
    words = [word for word in draft.words if word.text]
    for before, word in zip([None, *words], words, strict=False):
        # A pretrained model's number is a word of its own.
        number = before if before and word.text.isalpha() and not word.gap else word
        copy = not word.fixed and _ORDINAL.fullmatch(word.text if number is word else number.text + word.text)
        if copy and regex.search(rf"{copy['figure'][-1]}{copy['ending']}(?! \p{{Lu}})", source):
            figure = copy["figure"]
            own = in_ordinal_form(figure, int(regex.sub(r"\D", "", figure)), language) or figure
            # ICU gives a stop to each language that it has no rule for, and no word needs two.
            has_stop = language in ORDINAL_STOP and not draft.text().endswith(f"{copy[0]}.")
            word.text = ""
            number.text = own if has_stop else own.removesuffix(".")
