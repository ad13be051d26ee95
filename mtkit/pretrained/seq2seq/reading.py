"""From tokens to the pieces that a pretrained model reads, though its vocabulary may lack some of their characters."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mtkit.decoding.limits import MAX_WORD_CHARACTERS
from mtkit.decoding.protocol import Request
from mtkit.neural.search.pieces import MAX_TERM_PIECES, find_words
from mtkit.neural.search.tasks import Form, Task
from mtkit.neural.source_format import MAX_CONTEXT_PIECES
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.engine import length_limit
from mtkit.pretrained.seq2seq.vocabulary import Piece, Vocabulary
from mtkit.text.spans import Span
from mtkit.text.written import cut, respelt, spans_of, text_of

LAST_LATIN = "\u024f"
LATIN_ADDITIONS = ("\u1e00", "\u1eff")
ROOM_FOR_FRAME = 3  # positions
PIECES_IN_A_WORD = 2  # for the guard against loops


class Reading(NamedTuple):
    """A sentence as the model reads it."""

    tokens: Sequence[str]
    text: str  # of the tokens as they are shown
    pieces: Sequence[Piece]
    spans: Sequence[Span]  # of the tokens, in that text
    originals: dict[str, str]  # of the tokens that are shown otherwise

    @property
    def ids(self) -> list[int]:
        return [piece.id for piece in self.pieces]

    def overlaps(self) -> np.ndarray:
        return overlaps([piece.span for piece in self.pieces], self.spans)


def read(tokens: Sequence[str], vocabulary: Vocabulary) -> Reading:
    shown = tokens
    pieces = vocabulary.encode(text_of(tokens))
    has_overlong = max(map(len, tokens), default=0) > MAX_WORD_CHARACTERS
    if has_overlong or any(piece.id == vocabulary.unknown for piece in pieces):
        shown = [respelt(token, readable(token, vocabulary)) for token in tokens]
        pieces = vocabulary.encode(text_of(shown))
    originals = {own: token for own, token in zip(shown, tokens, strict=True) if own != token and own not in tokens}
    return Reading(tokens, text_of(shown), pieces, spans_of(shown), originals)


def readable(token: str, vocabulary: Vocabulary) -> str:
    """A Latin letter that the vocabulary lacks loses its accent, so that the model still reads a word: Łódź is Lódz."""
    token = token[:MAX_WORD_CHARACTERS]
    if token.isascii() or vocabulary.can_read(token):
        return token
    from anyascii import anyascii

    return "".join(anyascii(letter) if _is_latin(letter) and not vocabulary.can_read(letter) else letter
                   for letter in token)


def overlaps(pieces: Sequence[Span], tokens: Sequence[Span]) -> np.ndarray:
    """(pieces, tokens), True where they share a character. A piece that is only a space goes with the next token."""
    left, right = (np.array(spans, np.int64).reshape(-1, 2) for spans in (pieces, tokens))
    shared = (left[:, :1] < right[:, 1]) & (right[:, 0] < left[:, 1:])
    if len(tokens):
        alone = np.flatnonzero(~shared.any(axis=1))
        shared[alone, np.searchsorted(right[:-1, 1], left[alone, 0], side="right")] = True
    return shared


def context_ids(earlier: Sequence[Sequence[str]], model: Description) -> list[int]:
    """What follows a sentence's end symbol: those before it, the nearest first.

    They take at most a tenth of the model's positions, so that they fit beside the longest sentence.
    """
    room = model.longest // 10
    ids = [number for tokens in reversed(earlier)
           for number in (*read(tokens, model.source).ids[-min(MAX_CONTEXT_PIECES, room - 1) :], model.end)]
    return ids[:room]


def task_of(request: Request, reading: Reading, model: Description, with_terms: bool = False) -> Task:
    source = [*reading.ids, model.end]
    task = Task(source, length_limit(len(source)), request.line, word_pieces=PIECES_IN_A_WORD * request.avoids_loops)
    if request.context:
        task = task._replace(framed=[*source, *context_ids(request.context, model)])
    if with_terms:
        task = _with_terms(task, request, reading, model.target)
    return task._replace(max_length=min(task.max_length, model.longest - ROOM_FOR_FRAME))


def _with_terms(task: Task, request: Request, reading: Reading, vocabulary: Vocabulary) -> Task:
    shared = reading.overlaps()
    within = [np.flatnonzero(shared[:, term.start : term.end].any(axis=1)).tolist() for term in request.constraints]
    inside = {position for term in request.constraints for position in range(term.start, term.end)}
    others = [token for position, token in enumerate(request.tokens) if position not in inside]
    forms = [
        # Words that the source also has outside any term may well be needed a second time.
        Form(number, words, form_ids(words, vocabulary), exclusive=find_words(others, words) < 0)
        for number, term in enumerate(request.constraints)
        for words in dict.fromkeys(map(tuple, term.alternatives))
    ]
    room = sum(max(len(form.ids) for form in of_term) for _, of_term in groupby(forms, lambda form: form.term))
    spans = [(pieces[0], pieces[-1] + 1) if pieces else (0, 0) for pieces in within]
    return task._replace(max_length=task.max_length + room, spans=spans, forms=forms)


def form_ids(words: Sequence[str], vocabulary: Vocabulary) -> list[int]:
    """A search step has to read something, even for a term that is to be left out."""
    return read(cut(text_of(words)), vocabulary).ids[-MAX_TERM_PIECES:] or [vocabulary.unknown]


def _is_latin(letter: str) -> bool:
    return letter.isalpha() and (letter <= LAST_LATIN or LATIN_ADDITIONS[0] <= letter <= LATIN_ADDITIONS[1])
