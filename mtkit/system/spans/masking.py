"""From a sentence with kept spans and terms to a decoder's request.

A URL or a placeholder would only confuse a model, so a short stand-in takes its place, with spaces put around it if the
tokeniser would not cut there. `Showing` decides which spans are hidden so, and which become constraints.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from mtkit.decoding.protocol import Constraint, Request
from mtkit.system.opening.text_chain import TextChain
from mtkit.system.reading.factored import with_factors
from mtkit.system.reading.folding import Casing
from mtkit.system.reading.shown_marks import Mark
from mtkit.system.spans.kept import NUMBER, TERM, Fixed
from mtkit.system.spans.showing import Showing, Shown
from mtkit.text.spans import Edit, Span, edited, locate, mover

_NAME_BEFORE = re.compile(r"(?:[A-Z]+-|[A-Za-z]*)$")
_NAME_AFTER = re.compile(r"[A-Za-z]*")
LONGEST_NAME = 30


class Source(NamedTuple):
    text: str
    fixed: Sequence[Fixed]  # from left to right
    line: int
    factored: Sequence[str] = ()  # the line's tokens, if they came with factors
    casing: Casing = Casing()
    is_label: bool = False  # whether a colon follows it
    lifted: Collection[str] = ()  # the names of the tags and paired marks that it had
    marks: Sequence[Mark] = ()  # those among the lifted ones that the model is shown
    doubted: Collection[Span] | None = None  # the fixed spans that a first search may not have carried over
    examples: Sequence[tuple[str, str]] = ()  # from the memory, for a model that reads some


class Slot(NamedTuple):
    """A fixed span as the decoder sees it."""

    fixed: Fixed
    tokens: range
    alternatives: Sequence[Sequence[str]]  # for a term that is shown, one for each of its forms; else ways to write it
    is_hidden: bool  # behind a stand-in
    is_hinted: bool = False


class Prepared(NamedTuple):
    source: Source
    request: Request
    spans: Sequence[Span]  # of the request's tokens, in the source's text
    slots: Sequence[Slot]
    loose_numbers: Sequence[Fixed]  # inside words such as "4-month-old", which are left to the model
    stand_ins: Collection[str]  # all that the model may write, in capitals


class _Tokenized(NamedTuple):
    tokens: list[str]
    spans: list[Span]  # in the source's text
    ranges: list[range]  # the tokens of each fixed span
    overhanging: set[int]  # the fixed spans that share a token with other text
    read: list[str]  # the tokens with any factors, as the model reads them


def prepare(sources: Sequence[Source], chain: TextChain, showing: Showing, strict: bool = False) -> list[Prepared]:
    """`strict` leaves nothing to the model: a number in a word such as "3rd" is kept with it, any other cut out."""
    if strict and showing.is_pretrained:  # It can translate such a word, but may drop what stands in brackets.
        sources = [source._replace(marks=()) for source in sources]
    elif strict:
        sources = [source._replace(fixed=_with_names(source)) for source in sources]
    shown = [showing.of(source.text, source.fixed, strict, source.doubted) for source in sources]
    results = _tokenize(sources, shown, [set() for _ in sources], chain, showing)
    isolated = [
        {index for index in result.overhanging if strict or not _may_be_loose(source.fixed[index], views[index])}
        for source, views, result in zip(sources, shown, results, strict=True)
    ]
    again = [index for index, of_source in enumerate(isolated) if of_source]
    redone = _tokenize([sources[i] for i in again], [shown[i] for i in again], [isolated[i] for i in again], chain,
                       showing)
    for index, result in zip(again, redone, strict=True):
        results[index] = result
    return [_prepared(*parts, chain, showing, strict) for parts in zip(sources, shown, results, strict=True)]


def _may_be_loose(fixed: Fixed, shown: Shown) -> bool:
    return fixed.kind == NUMBER and not shown.stand_in


def _prepared(
    source: Source, shown: Sequence[Shown], result: _Tokenized, chain: TextChain, showing: Showing, strict: bool
) -> Prepared:
    slots, constraints, loose, position = [], [], [], 0
    for index, (fixed, view, tokens) in enumerate(zip(source.fixed, shown, result.ranges, strict=True)):
        if _may_be_loose(fixed, view) and index in result.overhanging and not strict:
            loose.append(fixed)
            continue
        # A user's own tokeniser may join or drop anything. A slot left with no token is filled after the search.
        tokens = range(max(position, tokens.start), max(position, tokens.stop))
        position = tokens.stop
        alternatives = [result.tokens[tokens.start : tokens.stop] or [view.stand_in or "X"]]
        if fixed.kind == TERM and not view.stand_in:
            alternatives = list(map(chain.target_tokens, fixed.forms))
        elif fixed.kind == NUMBER and not view.stand_in and showing.is_pretrained:
            localized = chain.target_tokens(fixed.forms[0])
            alternatives += [localized] * (localized != alternatives[0])
        slots.append(Slot(fixed, tokens, alternatives, bool(view.stand_in), view.is_hint))
        if tokens and view.is_forced:
            constraints.append(Constraint(tokens.start, tokens.stop, alternatives, view.is_hint))
    stand_ins = {"".join(slot.alternatives[0]).upper() for slot in slots if slot.is_hidden}.union(showing.learnt)
    request = Request(result.read, source.line, constraints, examples=source.examples)
    return Prepared(source, request, result.spans, slots, loose, stand_ins)


def _tokenize(
    sources: Sequence[Source], shown: Sequence[Sequence[Shown]], isolated: Sequence[set[int]], chain: TextChain,
    showing: Showing,
) -> list[_Tokenized]:
    masked = [_mask(*parts, showing) for parts in zip(sources, shown, isolated, strict=True)]
    results = []
    lines = chain.prepare([text for text, _, _ in masked]) if masked else []
    for source, (text, edits, places), read in zip(sources, masked, lines, strict=True):
        read = with_factors(read, source.factored) if source.factored else read
        tokens = chain.words(read)
        spans = locate(tokens, text)
        starts, ends = [span.start for span in spans], [span.end for span in spans]
        ranges = [range(bisect_right(ends, place.start), bisect_left(starts, place.end)) for place in places]
        overhanging = {index for index, (place, within) in enumerate(zip(places, ranges, strict=True))
                       if not within or (starts[within[0]], ends[within[-1]]) != place}
        if edits:
            origins = _origins(len(source.text), edits)
            spans = [Span(origins[start][0], origins[max(start, end - 1)][1]) for start, end in spans]
        results.append(_Tokenized(tokens, spans, ranges, overhanging, read))
    return results


def _mask(
    source: Source, shown: Sequence[Shown], isolated: set[int], showing: Showing
) -> tuple[str, list[Edit], list[Span]]:
    """The text for the model, the edits that make it, and where the fixed spans lie in it."""
    text, edits, padded = source.text, [], []
    for index, ((span, _, _), view) in enumerate(zip(source.fixed, shown, strict=True)):
        padded.append(index in isolated)
        if view.stand_in or index in isolated:
            space = " " * padded[-1]
            edits.append(Edit(span, space + (view.stand_in or text[span.start : span.end]) + space))
    taken = {position for span, _ in edits for position in range(*span)}
    # What is left of "prize-winning" should be a word that the model knows.
    hyphens = {hyphen for start, end in (source.fixed[index].span for index in isolated)
               for hyphen, letter in ((start - 1, start - 2), (end, end + 1))
               if 0 <= letter < len(text) and text[hyphen] == "-" and text[letter].isalpha()}
    others = [*(Edit(Span(hyphen, hyphen + 1), " ") for hyphen in hyphens), *source.casing.folds,
              *showing.mark_edits(text, source.fixed)]
    for edit in others:
        if taken.isdisjoint(range(*edit.span)):
            edits.append(edit)
            taken.update(range(*edit.span))
    inserted: defaultdict[int, str] = defaultdict(str)
    for position, mark, *_ in source.marks:
        if not any(start < position < end for (start, end), _ in edits):
            inserted[position] += mark
    edits = sorted([*edits, *(Edit(Span(position, position), marks) for position, marks in inserted.items())])
    moved = mover(edits)
    places = [Span(moved(span.start) + pad, moved(span.end) - pad - len(inserted[span.end]))
              for (span, _, _), pad in zip(source.fixed, padded, strict=True)]
    return edited(text, edits), edits, places


def _origins(length: int, edits: Sequence[Edit]) -> list[tuple[int, int]]:
    """Where each character of the edited text came from."""
    origins: list[tuple[int, int]] = []
    position = 0
    for span, new in edits:
        origins += pairwise(range(position, span.start + 1))
        origins += [span] * len(new)
        position = span.end
    return origins + list(pairwise([*range(position, length + 1), length]))


def _with_names(source: Source) -> list[Fixed]:
    """The fixed spans, with each number widened to the Latin letters that it touches."""
    text = source.text
    widened: list[Fixed] = []
    limits = [*(fixed.span.start for fixed in source.fixed[1:]), len(text)]
    for fixed, limit in zip(source.fixed, limits, strict=False):
        if fixed.kind == NUMBER:
            floor = max(widened[-1].span.end if widened else 0, fixed.span.start - LONGEST_NAME)
            before = _NAME_BEFORE.search(text, floor, fixed.span.start)
            after = _NAME_AFTER.match(text, fixed.span.end, limit)
            assert before and after
            start, end = before.start(), after.end()
            form = before[0] + fixed.forms[0] + after[0]
            if widened and widened[-1].kind == NUMBER and widened[-1].span.end == start:
                start, form = widened[-1].span.start, widened.pop().forms[0] + form
            fixed = Fixed(Span(start, end), NUMBER, [form])
        widened.append(fixed)
    return widened
