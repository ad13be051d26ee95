"""Restoring the capitals that were folded for the model."""

from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word
from mtkit.system.spans.kept import TERM
from mtkit.text.spans import Span, overlapping
from mtkit.text.truecasing import capitalize, in_capitals


def follow_source_case(draft: Draft, language: str) -> None:
    _case_first_word(draft, language)
    casing = draft.prepared.source.casing
    words = [word for word in draft.words if not word.fixed or word.fixed.kind == TERM]
    # Links can be loose, so of the words that a stressed one is linked to, only the longest is stressed.
    tokens = (overlapping(draft.prepared.spans, span) for span in casing.stressed)
    linked = ([word for word in words if word.sources.intersection(own)] for own in tokens)
    stressed = [max(candidates, key=lambda word: len(word.text)) for candidates in linked if candidates]
    for word in words:
        if casing.is_shouted or word in stressed:
            word.text = in_capitals(word.text, language)
    for start in casing.starts:
        if first := _first_word_from(draft, start):
            first.text = capitalize(first.text, language)


def keep_first_capital(draft: Draft, language: str) -> None:
    """For a pretrained model, which has no truecaser. Its first word may also have been taken out."""
    initial, first = _starts(draft)
    if first and not first.fixed and initial.isupper():
        first.text = capitalize(first.text, language)


def _case_first_word(draft: Draft, language: str) -> None:
    """A fragment that starts in lower case stays so, and a term that starts a sentence gets a capital."""
    text = draft.prepared.source.text
    initial, first = _starts(draft)
    if first is None or not first.tokens:
        return
    if first.fixed is None:
        if initial.islower() and first.text == capitalize(first.tokens[0], language):
            first.text = first.tokens[0]
    elif first.fixed.kind == TERM and initial.isupper() and first.text != text[slice(*first.fixed.span)]:
        first.text = capitalize(first.text, language)


def _starts(draft: Draft) -> tuple[str, Word | None]:
    """The source's first letter or digit, and the translation's first word that has one."""
    return (next(filter(str.isalnum, draft.prepared.source.text), ""),
            next((word for word in draft.words if any(map(str.isalnum, word.text))), None))


def _first_word_from(draft: Draft, start: Span) -> Word | None:
    """The first that translates only what comes from `start` on."""
    token = min(overlapping(draft.prepared.spans, start), default=0)
    return next((word for word in draft.words if word.sources and min(word.sources) >= token and not word.fixed), None)
