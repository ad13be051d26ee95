"""Sentences that no model is asked about: those without words, and those in a script that it never saw."""

from itertools import pairwise

from mtkit.system.reading.paragraph import Rendition
from mtkit.system.results import Sentence
from mtkit.system.spans.kept import FOREIGN, TERM
from mtkit.system.spans.masking import Source
from mtkit.text.spans import Edit, Span, between, edited, mover

UNKNOWN_SCRIPT = "unknown script"


def has_words(source: Source) -> bool:
    return any(any(map(str.isalpha, source.text[start:end])) for start, end in _outside(source))


def needs_model(source: Source) -> bool:
    return has_words(source) and not _is_foreign(source)


def copied(source: Source) -> Sentence:
    """Only its numbers change, unless it is in another language."""
    if _is_foreign(source):
        return Sentence(source.text, source.text, flags=[UNKNOWN_SCRIPT])
    return Sentence(source.text, edited(source.text, _edits(source)))


def rendition_of_copy(source: Source, text: str) -> Rendition:
    moved = mover([] if text == source.text else _edits(source))
    bounds = sorted({0, len(source.text), *(bound for item in source.fixed for bound in item.span)})
    parts = {Span(*part): Span(*map(moved, part)) for part in pairwise(bounds)}
    return Rendition(text, list(parts.items()), [(item.span, parts[item.span]) for item in source.fixed])


def _edits(source: Source) -> list[Edit]:
    return [Edit(item.span, item.forms[0]) for item in source.fixed if item.kind != TERM]


def _outside(source: Source) -> list[Span]:
    return between((item.span for item in source.fixed if item.kind != TERM), len(source.text))


def _letters_outside(source: Source) -> int:
    return sum(letter.isalpha() for start, end in _outside(source) for letter in source.text[start:end])


def _is_foreign(source: Source) -> bool:
    letters = sum(sum(map(str.isalpha, item.forms[0])) for item in source.fixed if item.kind == FOREIGN)
    return letters > 3 * _letters_outside(source)
