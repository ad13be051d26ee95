"""A text with its translation, and which parts of the two correspond."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from mtkit.system.tags.correspondence import SpanPair
from mtkit.text.spans import Span

Move = Callable[[Span], Span | None]


class SentenceDetails(NamedTuple):
    source: Span
    target: Span
    origin: str
    doubts: Sequence[str] = ()
    quality: float | None = None


class Rendered(NamedTuple):
    source: str
    target: str
    alternatives: Sequence[str] = ()
    links: Sequence[SpanPair] = ()
    terms: Sequence[SpanPair] = ()
    sentences: Sequence[SentenceDetails] = ()  # in order on both sides

    def choice(self, rank: int) -> str:
        """The alternative of that rank, or for want of one the translation."""
        return self.alternatives[rank] if rank < len(self.alternatives) else self.target

    def moved(self, in_source: Move, in_target: Move) -> "Rendered":
        """What has no place on one side is left out."""

        def pairs(old: Iterable[SpanPair]) -> list[SpanPair]:
            new = ((in_source(source), in_target(target)) for source, target in old)
            return list(dict.fromkeys((source, target) for source, target in new if source and target))

        sentences = [each._replace(source=source, target=target) for each in self.sentences
                     for source, target in pairs([(each.source, each.target)])]
        return self._replace(links=pairs(self.links), terms=pairs(self.terms), sentences=sentences)


def joined(parts: Sequence[Rendered]) -> Rendered:
    if len(parts) == 1:
        return parts[0]
    shifted, source_start, target_start = [], 0, 0
    for part in parts:
        shifted.append(part.moved(_shift(source_start), _shift(target_start)))
        source_start, target_start = source_start + len(part.source), target_start + len(part.target)
    ranks = range(max((len(part.alternatives) for part in parts), default=0))
    return Rendered(
        "".join(part.source for part in parts), "".join(part.target for part in parts),
        ["".join(part.choice(rank) for part in parts) for rank in ranks],
        [link for part in shifted for link in part.links], [term for part in shifted for term in part.terms],
        [sentence for part in shifted for sentence in part.sentences],
    )


def chained(first: Rendered, second: Rendered) -> Rendered:
    """The second has translated the first's translation."""
    onward, back = _follower(second.links), _follower([(target, source) for source, target in first.links])
    links = [(source, target) for source, middle in first.links for target in onward(middle)]
    terms = {source: _hull(targets) for source, middle in first.terms if (targets := onward(middle))}
    for middle, target in second.terms:
        if sources := back(middle):
            terms[_hull(sources)] = target
    return Rendered(first.source, second.target, second.alternatives, list(dict.fromkeys(links)), sorted(terms.items()),
                    list(_chained_sentences(first.sentences, second.sentences)))


def _chained_sentences(
    first: Sequence[SentenceDetails], second: Sequence[SentenceDetails]
) -> Iterator[SentenceDetails]:
    """The two systems may part the middle text differently. Sentences that overlap there become one."""
    in_middle = sorted([*((each.target, 0, each) for each in first), *((each.source, 1, each) for each in second)])
    groups: list[tuple[list[SentenceDetails], list[SentenceDetails]]] = []
    end = 0
    for span, hop, sentence in in_middle:
        if span.start >= end:
            groups.append(([], []))
        groups[-1][hop].append(sentence)
        end = max(end, span.end)
    for before, after in filter(all, groups):
        origins = {each.origin for each in (*before, *after)}
        yield SentenceDetails(_hull([each.source for each in before]), _hull([each.target for each in after]),
                              origins.pop() if len(origins) == 1 else "model",
                              list(dict.fromkeys(doubt for each in (*before, *after) for doubt in each.doubts)))


def _follower(links: Sequence[SpanPair]) -> Callable[[Span], list[Span]]:
    """From a span on the first side to the second side of each link that overlaps it."""
    links = sorted(links)
    starts, longest = [span.start for span, _ in links], max((span.end - span.start for span, _ in links), default=0)
    return lambda span: [
        other for own, other in links[bisect_right(starts, span.start - longest) : bisect_left(starts, span.end)]
        if own.end > span.start
    ]


def _hull(spans: Sequence[Span]) -> Span:
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def _shift(offset: int) -> Move:
    return lambda span: span.shifted(offset)
