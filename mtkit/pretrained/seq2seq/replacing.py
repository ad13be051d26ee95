"""Putting required terms in place of the words that a model chose for them, which its attention shows."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from mtkit.decoding.protocol import Constraint
from mtkit.neural.search.tasks import FREE, Form
from mtkit.pretrained.seq2seq.engine import Output, WithForms
from mtkit.pretrained.seq2seq.reading import form_ids
from mtkit.pretrained.seq2seq.vocabulary import STARTS_WORD, Vocabulary
from mtkit.pretrained.seq2seq.wording import LEAST_SHARE, Wording, compound_around
from mtkit.text.written import cut

PART_SHARE = 0.5  # of attention on a term of one word, for a neighbour of its translation to belong to that too
MOST_WAYS = 6  # to write a sentence, each of which the model has to score


def with_terms(
    output: Output, terms: Sequence[tuple[Constraint, slice]], vocabulary: Vocabulary, language: str
) -> list[WithForms]:
    """The ways to write it; none if a term has no words to take the place of. Log probabilities stay the old one.

    Each term comes with its source pieces.
    """
    ways = [WithForms(output._replace(forms=[FREE] * len(output.ids)), [])]
    for term, span in terms:
        wording = Wording(term, language)
        ways = list(islice((new for way in ways for new in _with_term(way, wording, span, vocabulary)), MOST_WAYS))
    return ways


def _with_term(way: WithForms, wording: Wording, span: slice, vocabulary: Vocabulary) -> Iterator[WithForms]:
    (ids, _, attention, forms, _), number = way.output, len(way.forms)
    assert attention is not None
    shares = attention[:, span].sum(axis=1) / (attention.sum(axis=1) + 1e-9) * (np.array(forms) == FREE)
    pieces = [vocabulary.pieces[piece] for piece in ids]
    words = [word for word in _words(pieces) if all(form == FREE for form in forms[word])]
    is_phrase = wording.term.end - wording.term.start > 1
    if (own := _own_words(words, shares, LEAST_SHARE if is_phrase else PART_SHARE)) is None:
        return
    texts = [piece.replace(STARTS_WORD, " ") for piece in pieces[own]]
    compound = compound_around(texts, shares[own].tolist(), wording)
    if compound.is_whole and shares[own].mean() < LEAST_SHARE:
        return
    row = attention[own].mean(axis=0) * (not compound.is_whole)
    row[span] += 1 / (span.stop - span.start)
    for text in wording.in_place_of(compound):
        form = Form(number, tokens := cut(text), form_ids(tokens, vocabulary))
        yield WithForms(way.output._replace(
            ids=[*ids[: own.start], *form.ids, *ids[own.stop :]],
            forms=[*forms[: own.start], *[number] * len(form.ids), *forms[own.stop :]],
            attention=np.vstack([attention[: own.start], *[row / row.sum()] * len(form.ids), attention[own.stop :]]),
        ), [*way.forms, form])


def _words(pieces: Sequence[str]) -> Iterator[slice]:
    """The pieces of each, without the marks around it."""
    starts = [place for place, piece in enumerate(pieces) if not place or piece.startswith(STARTS_WORD)]
    for start, stop in zip(starts, [*starts[1:], len(pieces)], strict=True):
        if own := [place for place in range(start, stop) if any(map(str.isalnum, pieces[place]))]:
            yield slice(own[0], own[-1] + 1)


def _own_words(words: Sequence[slice], shares: np.ndarray, part_share: float) -> slice | None:
    """The run of words that attend to a term, or else the word of which a piece does."""
    by_word = [float(shares[word].mean()) for word in words]
    if max(by_word, default=0) < LEAST_SHARE:
        best = max(words, key=lambda word: shares[word].max(), default=None)
        return best if best and shares[best].max() >= LEAST_SHARE else None
    first = last = int(np.argmax(by_word))
    while first and by_word[first - 1] >= part_share:
        first -= 1
    while last + 1 < len(by_word) and by_word[last + 1] >= part_share:
        last += 1
    return slice(words[first].start, words[last].stop)
