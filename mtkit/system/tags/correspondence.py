"""Which words of a translation stand for which words of its source, at the grain that tags need.

A model links tokens, but a tag can end inside one, as in `<b>Linux</b>-based`. So both texts are cut afresh into words
and single marks, and the links carried over.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from mtkit.system.tags.markup import Markup
from mtkit.text import patterns
from mtkit.text.spans import Span

SpanPair = tuple[Span, Span]  # in the source, in the target

_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")
_FIGURE = rf"(?P<figure>\.?\d+(?:[.,'’{patterns.NO_BREAK_SPACES}]\d+)*)"
_PART = rf"(?V1){patterns.PLACEHOLDER}|{_FIGURE}|{patterns.WORD_OR_MARK}"  # compiled when a span has a tag inside


class Correspondence(NamedTuple):
    source: str
    target: str
    source_words: list[Span]
    target_words: list[Span]
    source_texts: list[str]
    target_texts: list[str]
    targets_of: list[list[int]]
    sources_of: list[list[int]]
    sentence_cuts: dict[int, int]  # how many words precede each sentence and the end, in source and target; rising
    sentence_starts: list[int]  # the keys of sentence_cuts
    growth: float  # letters of the translation for each of the source
    sure: set[int]  # the target words of kept spans and terms
    anchors: dict[int, int]  # by a tag's number, how many target words the model wrote before it


def correspond(
    markup: Markup, target: str, sentences: Sequence[SpanPair], links: Iterable[SpanPair], fixed: Sequence[SpanPair],
    anchors: Mapping[int, int] | None = None,
) -> Correspondence:
    """`fixed` are kept spans and terms: their links are certain, and no tag may enter one unless it did before."""
    fixed = [part for pair in fixed
             for part in (_parts(markup.text, target, pair) if markup.has_tag_inside(pair[0]) else [pair])]
    whole = [pair for pair in fixed if not markup.has_tag_inside(pair[0])]
    source = _Words(markup.text, [span for span, _ in whole])
    # Chinese and Japanese have no space between sentences, so the last word of one may touch the next one's first.
    # Korean has none before a bracket, so two words touch where the model wrote one.
    seams = [*(end for _, (_, end) in sentences), *(anchors or {}).values()]
    translation = _Words(target, [*(span for _, span in whole), *(Span(seam, seam) for seam in seams)])
    sure = {link for left, right in fixed for link in _linked(source, left, translation, right)}
    likely = {link for left, right in links for link in _linked(source, left, translation, right)}
    copied = {link for left, right in sentences for link in _same_words(source, left, translation, right)}
    targets_of: list[list[int]] = [[] for _ in source.spans]
    sources_of: list[list[int]] = [[] for _ in translation.spans]
    for tier in (sure, copied, likely):
        for i, j in sorted((i, j) for i, j in tier if not (targets_of[i] or sources_of[j])):
            targets_of[i].append(j)
            sources_of[j].append(i)
    cuts = {source.within(left).start: translation.within(right).start for left, right in sentences}
    cuts = {0: 0, **cuts, len(source.spans): len(translation.spans)}
    growth = sum(map(len, translation.texts)) / max(1, sum(map(len, source.texts)))
    return Correspondence(markup.text, target, source.spans, translation.spans, source.texts, translation.texts,
                          targets_of, sources_of, cuts, list(cuts), growth, {word for _, word in sure},
                          {tag: translation.within(Span(at, at)).start for tag, at in (anchors or {}).items()})


def _parts(source: str, target: str, pair: SpanPair) -> list[SpanPair]:
    """Of a span in which only figures were respelt. Otherwise the comma of 1,250 might be linked to that of a list."""
    left, right = (list(regex.finditer(_PART, text, pos=start, endpos=end))
                   for text, (start, end) in zip((source, target), pair, strict=True))
    parts = list(zip(left, right, strict=False))
    if len(left) != len(right) or not all(old[0] == new[0] or old["figure"] and new["figure"] for old, new in parts):
        return [pair]
    return [(Span(*old.span()), Span(*new.span())) for old, new in parts]


class _Words:
    def __init__(self, text: str, whole: Iterable[Span]) -> None:
        self.spans: list[Span] = []
        position = 0
        for span in [*sorted(whole), None]:
            words = _WORD.finditer(text, position, span.start if span else len(text))
            self.spans += [Span(*match.span()) for match in words] + ([span] if span and span.start < span.end else [])
            position = span.end if span else position
        self.texts = [text[start:end] for start, end in self.spans]
        self._starts, self._ends = [span.start for span in self.spans], [span.end for span in self.spans]

    def within(self, span: Span) -> range:
        return range(bisect_right(self._ends, span.start), bisect_left(self._starts, span.end))


def _linked(source: _Words, left: Span, target: _Words, right: Span) -> list[tuple[int, int]]:
    """Inside two linked tokens, equal parts belong together, and so does all the rest."""
    sources, targets = list(source.within(left)), list(target.within(right))
    links = []
    for i in list(sources):
        if (j := next((j for j in targets if target.texts[j] == source.texts[i]), None)) is not None:
            links.append((i, j))
            sources.remove(i)
            targets.remove(j)
    return links + [(i, j) for i in sources for j in targets if target.texts[j] != "-"]


def _same_words(source: _Words, left: Span, target: _Words, right: Span) -> list[tuple[int, int]]:
    """Names are copied, and are the words that an aligner knows least. Short words are alike by chance."""
    places: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (words, span) in enumerate([(source, left), (target, right)]):
        for index in words.within(span):
            places[words.texts[index].casefold()][side].append(index)
    return [
        link for text, (sources, targets) in places.items() if len(text) > 3 and len(sources) == len(targets)
        for link in zip(sources, targets, strict=True)
    ]
