"""Recognising a required term in the form that a model gave it."""

from collections.abc import Callable, Collection, Sequence
from os.path import commonprefix

from mtkit.text.spans import Edit, edited, locate

LONGEST_ENDING = 2  # letters, of those that no dictionary vouches for


def inflected(term: str, tokens: Sequence[str], written: Sequence[str], lemma: Callable[[str], str]) -> str | None:
    """The term with the endings of `written`, or None unless a dictionary knows those as forms of its `tokens`.

    Unless its last word is the lemma itself, that word can only grow, so a term that is listed in the plural stays so.
    """
    if len(written) != len(tokens):
        return None
    edits = []
    for place, (own, word) in enumerate(zip(tokens, written, strict=True)):
        (own_start, _, own_head), (start, _, head) = own.rpartition("-"), word.rpartition("-")
        if own.casefold() == word.casefold():
            continue
        is_last = place == len(tokens) - 1
        wanted = own_head.casefold() if is_last and not head.startswith(own_head) else lemma(own_head)
        if start.casefold() != own_start.casefold() or lemma(head) != wanted:
            return None
        span = locate(tokens, term)[place]
        edits.append(Edit(span, _cased_like(term[span.start : span.end], word)))
    return edited(term, edits)


def holds_term(tokens: Sequence[str], word: str, linked: Collection[int], source: range) -> bool:
    """Whether a word is a term of one token with more letters, given the source tokens that it is `linked` to.

    A short ending needs no dictionary if the word translates the term's `source`. A compound must translate other
    words too, as "Sprachtest" does "language test"; otherwise it is only the model's own word for the term.
    """
    if len(tokens) != 1 or not any(place in source for place in linked):
        return False
    [term] = tokens
    if len(word) <= len(term) + LONGEST_ENDING:
        return word.startswith(term) and word[len(term) :].islower()
    return term.casefold() in word.casefold() and any(place not in source for place in linked)


def _cased_like(listed: str, word: str) -> str:
    if listed.isupper() and len(listed) > 1 and not word.startswith(listed):  # It does in an acronym's plural.
        return word.upper()
    if shared := len(commonprefix([listed.lower(), word.lower()])):
        return listed[:shared] + word[shared:]
    return (word[0].upper() if listed[0].isupper() else word[0].lower()) + word[1:]
