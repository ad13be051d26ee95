"""The words and short phrases of a linked pair that could be entries of a glossary."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtkit.formats.links import Link

MOST_WORDS = 3
SHORTEST_TERM = 4  # bytes, as of four Latin letters or two Chinese characters; most shorter words are grammar
JOINED_AT_EVERY = 3  # source positions


class Term(NamedTuple):
    source: range
    target: range


def linked_terms(source: Sequence[str], target: Sequence[str], links: Sequence[Link]) -> list[Term]:
    """From left to right in the source, and without overlap. Some neighbours are joined, as terms of several words."""
    terms: list[Term] = []
    for term in _closed_groups(links):
        if not (_ends_in_content(source, term.source) and _ends_in_content(target, term.target)):
            continue
        if terms and term.source.start % JOINED_AT_EVERY == 0 and (joined := _joined(terms[-1], term)):
            terms[-1] = joined
        else:
            terms.append(term)
    return terms


def _closed_groups(links: Sequence[Link]) -> Iterator[Term]:
    """Runs of words on both sides that are linked to each other and to nothing else."""
    targets_of, sources_of = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for i, j in links:
        targets_of[i].append(j)
        sources_of[j].append(i)
    done = 0
    for i in sorted(targets_of):
        target = range(min(targets_of[i]), max(targets_of[i]) + 1)
        if i < done or len(target) > MOST_WORDS:
            continue
        linked = [other for j in target for other in sources_of[j]]
        source = range(min(linked), max(linked) + 1)
        if source.start == i and len(source) <= MOST_WORDS and all(
                j in target for other in source for j in targets_of.get(other, ())):
            done = source.stop
            yield Term(source, target)


def _ends_in_content(words: Sequence[str], run: range) -> bool:
    return all(words[place][0].isalpha() for place in run) and len(words[run[-1]].encode()) >= SHORTEST_TERM


def _joined(first: Term, second: Term) -> Term | None:
    target = range(min(first.target.start, second.target.start), max(first.target.stop, second.target.stop))
    source = range(first.source.start, second.source.stop)
    are_neighbours = first.source.stop == second.source.start and len(target) == len(first.target) + len(second.target)
    return Term(source, target) if are_neighbours and max(len(source), len(target)) <= MOST_WORDS else None
