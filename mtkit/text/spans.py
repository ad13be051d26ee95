"""Positions in a line: where its tokens lie, and where its characters are after edits."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from mtkit.text.moses_escapes import unescape


class Span(NamedTuple):
    start: int
    end: int

    def shifted(self, offset: int) -> "Span":
        return Span(self.start + offset, self.end + offset)


class Edit(NamedTuple):
    span: Span
    text: str  # in its place


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits are in order and do not overlap."""
    pieces, position = [], 0
    for (start, end), new in edits:
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]


def mover(edits: Sequence[Edit]) -> Callable[[int], int]:
    """From a position in a text to that in the edited text. One inside an edit goes to the edit's start."""
    ends = [span.end for span, _ in edits]
    growth = [0, *accumulate(len(new) - (span.end - span.start) for span, new in edits)]

    def moved(position: int) -> int:
        passed = bisect_right(ends, position)
        return (min(position, edits[passed].span.start) if passed < len(edits) else position) + growth[passed]

    return moved


def overlap(left: Span, right: Span) -> bool:
    return left.start < right.end and right.start < left.end


def overlapping(spans: Iterable[Span], span: Span) -> list[int]:
    """The places of those that overlap it."""
    return [place for place, (start, end) in enumerate(spans) if start < span.end and span.start < end]


def between(spans: Iterable[Span], length: int) -> list[Span]:
    """What the spans, which are in order, leave of a text."""
    bounds = [0, *(bound for span in spans for bound in span), length]
    return list(map(Span, bounds[::2], bounds[1::2]))


def set_apart(text: str, span: Span, word: str) -> Edit:
    """The edit that puts a word in place of the span, with spaces where it would be part of another."""
    before, after = text[span.start - 1 : span.start], text[span.end : span.end + 2].removeprefix("-")[:1]
    return Edit(span, " " * before.isalnum() + word + " " * after.isalnum())


def locate(tokens: Sequence[str], line: str) -> list[Span]:
    """One span for each token, in order and never overlapping.

    Exact if the two differ only in spaces, case and Moses' escapes. Otherwise, as after a user's own tokeniser,
    characters are paired by edit distance, and a token with no counterpart gets an empty span before any space.
    """
    positions = [index for index, character in enumerate(line) if not character.isspace()]
    text = _letters(line)
    words = [token.lower() for token in tokens]
    if "".join(words) != text:
        words = [_letters(token) for token in tokens]
    if "".join(words) != text:
        words = [unescape(word) for word in words]
    bounds = [0, *accumulate(map(len, words))]
    starts, ends = bounds[:-1], bounds[1:]
    if "".join(words) != text:
        starts, ends = _closest_bounds("".join(words), text, bounds)
    after = [0, *(position + 1 for position in positions)]
    return [
        Span(positions[start], after[end]) if end > start else Span(after[start], after[start])
        for start, end in zip(starts, ends, strict=True)
    ]


def _letters(text: str) -> str:
    """Without spaces and case, but with one character for each of the others."""
    text = "".join(text.split())
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(character.lower()[0] for character in text)


def _closest_bounds(joined: str, text: str, bounds: list[int]) -> tuple[list[int], list[int]]:
    from rapidfuzz.distance import Levenshtein

    before, after = [len(text)] * (len(joined) + 1), [0] * (len(joined) + 1)
    for edit in Levenshtein.opcodes(joined, text):
        for offset, position in enumerate(range(edit.src_start, edit.src_end)):
            before[position] = min(edit.dest_start + offset, edit.dest_end)
            after[position + 1] = min(edit.dest_start + offset + 1, edit.dest_end)
    starts = [before[start] for start in bounds[:-1]]
    return starts, [max(before[start], after[end]) for start, end in pairwise(bounds)]
