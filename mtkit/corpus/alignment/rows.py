"""An alignment as rows of sentences, with what a path through both texts in order cannot show.

A stray line inside a group, such as a caption in a scanned book, gets its own row. So do the two parts of a group that
the translator swapped.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

import regex

from mtkit.corpus.alignment.search import Alignment
from mtkit.corpus.alignment.texts import Document
from mtkit.corpus.vectors import Embed

LOST_BY_SPLITTING = 0.07  # The cosine of a part may be this much below the whole group's.
BETTER_CROSSED = 0.1  # than the best parts in order

_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
_WORD = regex.compile(r"\p{L}\p{M}*\p{L}|\p{Lo}|\p{N}")
_BREAKS_OFF = regex.compile(r"[\p{L}\p{M}\p{N},'’-]$")
_GOES_ON = regex.compile(r"\p{Ll}")


Sides = tuple[list[int], list[int]]  # the sentences of each


class Row(NamedTuple):
    sentences: Sides
    confidence: float


def rows_of(alignment: Alignment, documents: Sequence[Document], embed: Embed | None) -> Iterator[Row]:
    """A group's strays come after it, with its confidence."""
    for nodes, confidence in zip(pairwise(alignment.path.tolist()), alignment.confidences.tolist(), strict=True):
        spans = list(map(range, *nodes))
        lines = [document.sentences[span.start : span.stop] for document, span in zip(documents, spans, strict=True)]
        strays = [sorted({spans[side][place] for place in _strays(lines[side], lines[1 - side], embed)})
                  for side in (0, 1)]
        source, target = ([number for number in spans[side] if number not in strays[side]] for side in (0, 1))
        yield from (Row(part, confidence) for part in _uncrossed((source, target), documents, embed))
        yield from (Row(([number], []), confidence) for number in strays[0])
        yield from (Row(([], [number]), confidence) for number in strays[1])


def _uncrossed(group: Sides, documents: Sequence[Document], embed: Embed | None) -> list[Sides]:
    """Two groups if the start of each side translates the end of the other, and else the one."""
    if not embed or min(map(len, group)) < 2:
        return [group]
    cuts = [[(side[:cut], side[cut:]) for cut in range(1, len(side))] for side in group]
    parts = [(side, tuple(part)) for side in (0, 1) for halves in ([group[side]], *cuts[side]) for part in halves]
    texts = [" ".join(documents[side].sentences[number] for number in part) for side, part in parts]
    vectors = dict(zip(parts, embed(texts), strict=True))

    def worst_cosine(groups: list[Sides]) -> float:
        return min(vectors[0, tuple(source)] @ vectors[1, tuple(target)] for source, target in groups)

    in_order = max(worst_cosine([(source[0], target[0]), (source[1], target[1])]) for source, target in product(*cuts))
    crossed = max(([(source[0], target[1]), (source[1], target[0])] for source, target in product(*cuts)),
                  key=worst_cosine)
    least = max(worst_cosine([group]) - LOST_BY_SPLITTING, in_order + BETTER_CROSSED)
    return crossed if worst_cosine(crossed) > least else [group]


def _strays(lines: Sequence[str], translation: Sequence[str], embed: Embed | None) -> Iterator[int]:
    """Bare marks are strays anywhere inside. Words are only amid a sentence that matches better without them."""
    yield from (place for place in range(1, len(lines) - 1) if not _LETTER_OR_DIGIT.search(lines[place]))
    for run in _interruptions(lines):
        if not any(_WORD.search(lines[place]) for place in run):
            yield from run
        elif embed:
            without = [*lines[: run.start], *lines[run.stop :]]
            shorter, whole, other = embed(list(map(" ".join, (without, lines, translation))))
            yield from run if shorter @ other > whole @ other else ()


def _interruptions(lines: Sequence[str]) -> Iterator[range]:
    """The runs between a line that breaks off and the next one that could go on from it."""
    for start, stop in combinations(range(1, len(lines)), 2):
        if _BREAKS_OFF.search(lines[start - 1]) and _goes_on(lines[stop]) and not any(map(_goes_on, lines[start:stop])):
            yield range(start, stop)


def _goes_on(line: str) -> bool:
    return bool(_GOES_ON.match(line) and _WORD.search(line))
