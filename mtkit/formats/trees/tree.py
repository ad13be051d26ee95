"""The one form that every parse takes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

Span = tuple[int, int, str]  # the first word, the one after the last, and the label

PART = "@"  # Leads the label of a span that binarising made.
UNLABELLED = "?"


class Tree(NamedTuple):
    """Binary, with one label for each span. Every word is a span, so n words have 2n - 1."""

    words: Sequence[str]
    spans: Sequence[Span]  # each before those inside it, and otherwise from left to right

    @classmethod
    def of(cls, words: Sequence[str], spans: Iterable[Span]) -> Self:
        return cls(words, sorted(spans, key=lambda span: (span[0], -span[1])))

    def labelled_spans(self) -> Sequence[Span]:
        return self.spans


class Parse(NamedTuple):
    """A tree with no words is what some parsers write for an empty line, or for a sentence that defeats them."""

    line: int  # where it starts in its file
    tree: Tree


def joined(starts: Sequence[int], end: int, label: str) -> list[Span]:
    """The spans that make one constituent of several that begin at `starts`, joining them from the right."""
    return [(start, end, PART + label if place else label) for place, start in enumerate(starts[:-1])]


def flat_tree(words: Sequence[str]) -> Tree:
    starts = range(len(words))
    return Tree.of(words, [(start, start + 1, UNLABELLED) for start in starts] + joined(starts, len(words), UNLABELLED))
