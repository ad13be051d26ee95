"""Taking a paragraph apart into sentences, and putting their translations together with its spacing and tags."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from mtkit.system.reading.frames import Piece
from mtkit.system.reading.optional_plurals import bracket_edits
from mtkit.system.spans.kept import FRAME, Fixed
from mtkit.system.spans.masking import Source
from mtkit.system.tags.correspondence import SpanPair, correspond
from mtkit.system.tags.markup import CLOSING, Markup
from mtkit.system.tags.placement import place_tags
from mtkit.text import patterns
from mtkit.text.spans import Span, edited, mover
from mtkit.text.typography import FULL_WIDTH, Typography

# A sentence with more is cut into parts with half as many.
MOST_FIXED, MOST_ELEMENTS = 16, 100
TIMES_MORE_UNSPACED = 4  # Without spaces a cut may fall inside a date, so it waits for a larger crowd.
COLUMN_GAP = " " * 3  # So many spaces, or more, set the columns of a table apart.

_SPACE, _SPACE_OR_LETTER = regex.compile(r"\s"), regex.compile(rf"[\s{patterns.UNSPACED}，、；]")
_LINE_BREAK = regex.compile(r"[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]")
# Between words in lower case, it is a slip or justified text.
_BETWEEN_COLUMNS = regex.compile(rf"(?<=[\p{{Ll}},]){COLUMN_GAP} *+(?=\p{{Ll}})(*SKIP)(*FAIL)|{COLUMN_GAP} *+")


class Rendition(NamedTuple):
    """A sentence's translation, with spans counted from the start of each."""

    text: str
    links: Sequence[SpanPair] = ()
    fixed: Sequence[SpanPair] = ()
    anchors: Sequence[tuple[int, int]] = ()  # the numbers of tags whose positions are known, with those


class Paragraph:
    def __init__(
        self, markup: Markup, fixed: Sequence[Fixed], split: Callable[[str], list[Span]] | None, line: int,
        pieces: Callable[[str, Span, Sequence[Fixed]], Iterable[Piece]] | None = None, plurals: Sequence[Fixed] = (),
    ) -> None:
        """Without `split` the whole text is one sentence, and without `pieces` a sentence has no frame."""
        self.markup, self.fixed, self._plurals = markup, fixed, plurals
        sentences = _sentence_spans(markup, fixed, split)
        self._pieces = [piece for span in sentences for piece in pieces(markup.text, span, self._fixed_in(span))] \
            if pieces else [Piece(span, False) for span in sentences]
        self.spans = [span for span, is_frame in self._pieces if not is_frame]  # of the sources
        self.sources = [
            Source(markup.text[span.start : span.end],
                   [item.shifted(-span.start) for item in self._fixed_in(span)], line)
            for span in self.spans
        ]

    @property
    def needs_links(self) -> bool:
        """Whether a tag stands inside a sentence, or a word had an optional plural."""
        inner = (span.start < tag.position < span.end for span in self.spans for tag in self.markup.tags_within(span))
        return bool(self._plurals) or any(inner)

    def assemble(self, renditions: Sequence[Rendition], typography: Typography) -> str:
        source, text, position = self.markup.text, "", 0
        sentences, links, fixed, anchors = [], [], [], dict[int, int]()
        translated, follows_frame = iter(renditions), True
        for span, is_frame in self._pieces:
            rendition = _frame(source[span.start : span.end], typography) if is_frame else next(translated)
            gap = source[position : span.start]
            is_kept = gap.strip(" ") or COLUMN_GAP in gap or (is_frame or follows_frame) and not text.endswith("：")
            text += gap if is_kept else "" if typography.language in FULL_WIDTH else gap or " "
            sentences.append((span, Span(len(text), len(text) + len(rendition.text))))
            links += [(left.shifted(span.start), right.shifted(len(text))) for left, right in rendition.links]
            fixed += [(left.shifted(span.start), right.shifted(len(text))) for left, right in rendition.fixed]
            anchors |= {tag: len(text) + place for tag, place in rendition.anchors}
            text += rendition.text
            position, follows_frame = span.end, is_frame
        text += source[position:]
        if self._plurals:
            edits = bracket_edits(self._plurals, source, text, [*links, *fixed], typography.language)
            text, moved = edited(text, edits), mover(edits)
            sentences, links, fixed = ([(left, Span(*map(moved, right))) for left, right in pairs]
                                       for pairs in (sentences, links, fixed))
            anchors = {tag: moved(place) for tag, place in anchors.items()}
        if not self.markup.tags:
            return self.markup.escape(text)
        return place_tags(self.markup, correspond(self.markup, text, sentences, links, fixed, anchors))

    def _fixed_in(self, span: Span) -> Sequence[Fixed]:
        start, end = (bisect_left(self.fixed, bound, key=lambda item: item.span.start) for bound in span)
        return self.fixed[start:end]


def _frame(source: str, typography: Typography) -> Rendition:
    text = typography.ending(":") if source.strip() == ":" else source
    left, right = (Span(len(side) - len(side.lstrip()), len(side)) for side in (source, text))
    return Rendition(text, fixed=[(left, right)])


def _sentence_spans(markup: Markup, fixed: Sequence[Fixed], split: Callable[[str], list[Span]] | None) -> list[Span]:
    text = markup.text
    cuts = {0, len(text)}
    if split:
        cuts.update(markup.breaks(), (match.start() for match in _LINE_BREAK.finditer(text)))
        gaps = (Span(*gap.span()) for gap in (_BETWEEN_COLUMNS.finditer(text) if COLUMN_GAP in text else ()))
        cuts.update(gap.start for gap in gaps if not markup.has_tag_inside(gap))  # The spaces around tags add up.
        cuts.update(bound for item in fixed if item.kind in (FRAME, "escape") for bound in item.span)
        cuts.update([start + span.end for start, end in pairwise(sorted(cuts)) for span in split(text[start:end])])
        cuts.difference_update(position for item in fixed for position in range(item.span.start + 1, item.span.end))
    cuts |= _cuts_in_crowds(text, [item.span.start for item in fixed], sorted(cuts), MOST_FIXED)
    starts = [tag.position for tag in markup.tags if tag.role != CLOSING]
    inside = {position for item in fixed for position in range(item.span.start + 1, item.span.end)} if starts else set()
    cuts |= _cuts_in_crowds(text, starts, sorted(cuts), MOST_ELEMENTS) - inside
    return list(_trimmed(text, sorted(cuts)))


def _cuts_in_crowds(text: str, starts: Sequence[int], cuts: list[int], most: int) -> set[int]:
    """A model keeps track of only so many spans, and placing them or tags takes time in the square of their number."""
    found: set[int] = set()
    for _, of_sentence in groupby(filter(None, starts), key=lambda start: bisect_right(cuts, start)):
        own = list(of_sentence)
        before = _SPACE_OR_LETTER if len(own) > TIMES_MORE_UNSPACED * most else _SPACE
        crowd = [start for start in own if before.match(text, start - 1)]
        found.update(crowd[most // 2 :: most // 2] if len(crowd) > most else ())
    return found


def _trimmed(text: str, cuts: list[int]) -> Iterator[Span]:
    for start, end in pairwise(cuts):
        if text[start:end].strip():
            yield Span(end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()))
