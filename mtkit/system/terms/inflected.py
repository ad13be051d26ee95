"""Recognising a required term in the form that a model gave it."""

from collections.abc import Callable, Sequence
from os.path import commonprefix

from mtkit.text.spans import Edit, edited, locate


def inflected(term: str, tokens: Sequence[str], written: Sequence[str], lemma: Callable[[str], str]) -> str | None:
    """The term with the endings of `written`, or None unless a dictionary knows those as forms of its `tokens`.

    Its last word must be the lemma itself, so that a term that is listed in the plural stays so.
    """
    if len(written) != len(tokens):
        return None
    edits = []
    for place, (own, word) in enumerate(zip(tokens, written, strict=True)):
        (own_start, _, own_head), (start, _, head) = own.rpartition("-"), word.rpartition("-")
        if own.casefold() == word.casefold():
            continue
        wanted = own_head.casefold() if place == len(tokens) - 1 else lemma(own_head)
        if start.casefold() != own_start.casefold() or lemma(head) != wanted:
            return None
        span = locate(tokens, term)[place]
        edits.append(Edit(span, _cased_like(term[span.start : span.end], word)))
    return edited(term, edits)


def _cased_like(listed: str, word: str) -> str:
    if listed.isupper() and len(listed) > 1 and not word.startswith(listed):  # It does in an acronym's plural.
        return word.upper()
    if shared := len(commonprefix([listed.lower(), word.lower()])):
        return listed[:shared] + word[shared:]
    return (word[0].upper() if listed[0].isupper() else word[0].lower()) + word[1:]
