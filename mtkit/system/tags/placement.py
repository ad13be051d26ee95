"""Putting lifted tags back around the corresponding words of a translation.

Elements are placed from the outside in. Each takes the stretch of its parent's words that agrees best with the word
links and that no sibling has taken, so the result nests as the source did, whatever the links say.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from mtkit.system.tags.correspondence import Correspondence
from mtkit.system.tags.markup import BREAKS, CLOSING, LONE, OPENING, Element, Markup, Tag
from mtkit.system.tags.stretches import (
    CERTAIN,
    best_cut,
    best_stretch,
    grown,
    guessed_stretch,
    trimmed,
    without_edge_marks,
)


class Placed(NamedTuple):
    cut: int  # how many target words come before it
    tag: Tag
    role: str


def place_tags(markup: Markup, words: Correspondence) -> str:
    text, spans = words.target, words.target_words
    placed = _placed(words, markup.elements, range(len(spans)))
    pieces, position = [], 0
    for cut, group in groupby(placed, key=lambda item: item.cut):
        start, end = spans[cut - 1].end if cut else 0, spans[cut].start if cut < len(spans) else len(text)
        tags = list(group)
        gap = "" if _rejoins_word(tags, words) else text[start:end]
        spaces = _spaces(tags, gap)
        # A tag that has moved to the paragraph's edge has no word there to keep its distance from.
        if cut == 0 and markup.text[: tags[0].tag.position].strip():
            spaces[0] = gap
        if cut == len(spans) and markup.text[tags[-1].tag.position :].strip():
            spaces[-1] = gap
        mark = text[end : end + 1]
        if not gap and mark in (",", ".") and not markup.text.startswith(f" {mark}", tags[-1].tag.position):
            spaces[-1] = ""  # It stood before a word.
        pieces.append(markup.escape(text[position:start]))
        for space, item in zip(spaces, [*tags, None], strict=True):
            pieces += [markup.escape(space), item.tag.text if item else ""]
        position = end
    return "".join(pieces) + markup.escape(text[position:])


def _placed(words: Correspondence, elements: Sequence[Element], room: range) -> Iterator[Placed]:
    insides = [_inside(words, element) for element in elements]
    stretches = _share_out(words, insides, room, _anchored(words, elements, insides, room))
    around_cut = {cut: stretch for stretch in stretches.values() for cut in stretch[1:]}
    cut = room.start
    for index, inside in enumerate(insides):
        if index not in stretches:
            # Lone tags may be the halves of a pair that only the file format knows, so they keep their order.
            written = None if elements[index].closing else words.anchors.get(elements[index].opening.number)
            cut = max(cut, min(best_cut(words, inside.start) if written is None else written, room.stop))
            if around := around_cut.get(cut):
                cut = around.start if cut - around.start <= around.stop - cut else around.stop
            stretches[index] = range(cut, cut)
    for index, stretch in sorted(stretches.items(), key=lambda item: (item[1].start, item[1].stop, item[0])):
        element = elements[index]
        is_empty = not insides[index]  # A script may fill it, so it keeps its spaces as a lone tag does.
        yield Placed(stretch.start, element.opening, LONE if is_empty else OPENING)
        if element.closing:
            yield from _placed(words, element.children, stretch)
            yield Placed(stretch.stop, element.closing, LONE if is_empty else CLOSING)


def _anchored(
    words: Correspondence, elements: Sequence[Element], insides: Sequence[range], room: range
) -> dict[int, range]:
    """The stretches of those siblings whose marks the model wrote itself. One half may be at a sentence's edge."""
    stretches, floor = {}, room.start
    for index, (element, inside) in enumerate(zip(elements, insides, strict=True)):
        if element.closing and not words.anchors.keys().isdisjoint((element.opening.number, element.closing.number)):
            start = words.anchors.get(element.opening.number, words.sentence_cuts.get(inside.start, -1))
            stop = words.anchors.get(element.closing.number, words.sentence_cuts.get(inside.stop, -1))
            if floor <= start < stop <= room.stop:
                stretches[index], floor = range(start, stop), stop
    return stretches


def _share_out(
    words: Correspondence, insides: Sequence[range], room: range, anchored: dict[int, range]
) -> dict[int, range]:
    """The stretches of those siblings that find words. The surest chooses first."""
    free, stretches = set(room).difference(*anchored.values()), {}
    sureness = {index: best_stretch(words, inside, free)[0] for index, inside in enumerate(insides)
                if inside and index not in anchored}
    for index in sorted(sureness, key=lambda index: -sureness[index]):
        if stretch := best_stretch(words, insides[index], free)[1] or guessed_stretch(words, insides[index], free):
            stretches[index] = stretch
            free.difference_update(stretch)
    for index, stretch in stretches.items():
        if sureness[index] < CERTAIN:
            stretches[index] = trimmed(words, grown(words, stretch, insides[index], free), insides[index])
            free.difference_update(stretches[index])
    return anchored | {index: without_edge_marks(words, run, insides[index]) for index, run in stretches.items()}


def _inside(words: Correspondence, element: Element) -> range:
    """Its source words."""
    tags = element.opening, element.closing or element.opening
    return range(*(bisect_left(words.source_words, (tag.position, 0)) for tag in tags))


def _rejoins_word(tags: Sequence[Placed], words: Correspondence) -> bool:
    """Whether these tags stood inside a word, as in H<sub>2</sub>O, whose parts meet here again."""
    cut, tag, _ = tags[0]
    if not tag.inside_word or not 0 < cut < len(words.target_words):
        return False
    if tags[0].role == OPENING and tag.name in ("sub", "sup"):  # whatever the word before has become
        return True
    left, right = words.target_texts[cut - 1 : cut + 1]
    return words.source.endswith(left, 0, tag.position) and words.source.startswith(f" {right}", tag.position)


def _spaces(tags: Sequence[Placed], gap: str) -> list[str]:
    """The whitespace before, between and after tags that stand between the same two words.

    Inside an element and beside a lone tag it is the source's. The translation's own gap goes outside elements.
    """
    spaces: list[str | None] = []
    for left, right in pairwise([None, *tags, None]):
        if left and (left.role != CLOSING or right and _were_neighbours(left.tag, right.tag)):
            spaces.append(left.tag.space_after)
        else:
            spaces.append(right.tag.space_before if right and right.role != OPENING else None)
    outer = [tag.space_before if role == OPENING else tag.space_after for _, tag, role in tags if role != LONE]
    if any(spaces):
        return [(gap if any(outer) else "") if space is None else space for space in spaces]
    if gap and (any(outer) or not any(tag.name in BREAKS for _, tag, _ in tags)):
        spaces[spaces.index(None) if None in spaces else sum(role == CLOSING for _, _, role in tags)] = gap
    return [space or "" for space in spaces]


def _were_neighbours(left: Tag, right: Tag) -> bool:
    """No word stood between them in the source."""
    return right.number == left.number + 1 and right.position <= left.position + len(left.space_after)
