"""Catching a model that copies a sentence and does not translate it.

Once a hypothesis has begun to copy, going on costs it next to nothing, so a beam ends up preferring it (Ott et al.
2018, arXiv:1803.00047). Such a sentence is searched again with its own pairs of words barred. A dictionary tells it
from names, commands and text in another language, which are rightly copied.
"""

from itertools import pairwise

from mtkit.decoding.protocol import Hypothesis, Request
from mtkit.pretrained.seq2seq.reading import read
from mtkit.pretrained.seq2seq.straying import QUOTATION_MARKS
from mtkit.pretrained.seq2seq.vocabulary import Vocabulary
from mtkit.text.lemmas import is_word
from mtkit.text.written import Written

# Only words in lower case count, since the others may be names.
FEWEST_WORDS, SHORTEST_TELLING_WORD = 2, 4  # The "de" and "am" of place names are shorter.
LEAST_KNOWN = 0.85
MOST_COPIED = 0.5


def is_copied_prose(request: Request, best: Hypothesis, language: str) -> bool:
    pairs, written = _pairs(request), set(pairwise(best.tokens))
    if request.may_copy or sum(pair in written for pair in pairs) <= MOST_COPIED * len(pairs):
        return False
    words = list(filter(_is_small, request.tokens))
    return (len(words) >= FEWEST_WORDS and max(map(len, words)) >= SHORTEST_TELLING_WORD
            and sum(is_word(word, language) for word in words) >= LEAST_KNOWN * len(words))


def translates_most_words(request: Request, best: Hypothesis) -> bool:
    words, written = list(filter(_is_small, request.tokens)), set(map(str.lower, best.tokens))
    return sum(word in written for word in words) < MOST_COPIED * len(words)


def copying_runs(request: Request, vocabulary: Vocabulary) -> tuple[tuple[int, ...], ...]:
    """The pieces of each pair, up to the first of its second word. Barring a later one would misspell that word."""
    runs = []
    for pair in _pairs(request):
        reading = read(pair, vocabulary)
        before = sum(piece.span.end <= reading.spans[1].start for piece in reading.pieces)
        runs.append(tuple(reading.ids[: before + 1]))
    return tuple(dict.fromkeys(runs))


def _pairs(request: Request) -> list[tuple[str, str]]:
    """Neighbouring words, of which the second is in lower case. Terms are left out, and so are quoted titles."""
    marks = [place for place, token in enumerate(request.tokens) if token in QUOTATION_MARKS]
    spans = [*((term.start, term.end) for term in request.constraints), *zip(marks[::2], marks[1::2], strict=False)]
    left_out = {place for start, end in spans for place in range(start, end + 1)}
    return [(first, second) for place, (first, second) in enumerate(pairwise(request.tokens), 1)
            if first.isalpha() and _is_small(second) and place not in left_out]


def _is_small(token: str) -> bool:
    """Plain tokens, as decode-beam gives them, get the model's own output."""
    return isinstance(token, Written) and token.isalpha() and token == token.lower()
