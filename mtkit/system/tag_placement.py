"""Putting lifted tags back around the corresponding words of a translation.

Elements are placed from the outside in. Each takes the stretch of its parent's words that agrees best with the word
links and that no sibling has taken, so the result nests as the source did, whatever the links say.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from mtkit.system.correspondence import Correspondence
from mtkit.system.markup import BREAKS, Element, Markup, Tag

# What a target word adds to a stretch. One that is linked only to words outside the element counts -1.
UNLINKED = -0.1
PARTLY_LINKED = 0.3
NEIGHBOURHOOD = 40  # source words on each side whose links decide where a lone tag goes

OPENING, CLOSING, LONE = "opening", "closing", "lone"


class Placed(NamedTuple):
    cut: int  # how many target words come before it
    tag: Tag
    role: str


def place_tags(markup: Markup, words: Correspondence) -> str:
    text, spans = words.target, words.target_words
    placed = _Placer(words).place(markup.elements, range(len(spans)))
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
        pieces.append(markup.escape(text[position:start]))
        for space, item in zip(spaces, [*tags, None], strict=True):
            pieces += [markup.escape(space), item.tag.text if item else ""]
        position = end
    return "".join(pieces) + markup.escape(text[position:])


class _Placer:
    def __init__(self, words: Correspondence) -> None:
        self._words = words
        self._starts = [span.start for span in words.source_words]

    def place(self, elements: Sequence[Element], room: range) -> Iterator[Placed]:
        stretches = self._stretches(elements, room)
        cut = room.start
        for index, element in enumerate(elements):
            if index not in stretches:
                # Lone tags may be the halves of a pair that only the file format knows, so they keep their order.
                cut = max(cut, min(self._best_cut(self._inside(element).start), room.stop))
                around = next((taken for taken in stretches.values() if taken.start < cut < taken.stop), None)
                if around is not None:
                    cut = around.start if cut - around.start <= around.stop - cut else around.stop
                stretches[index] = range(cut, cut)
        for index, stretch in sorted(stretches.items(), key=lambda item: (item[1].start, item[1].stop, item[0])):
            element = elements[index]
            yield Placed(stretch.start, element.opening, OPENING if element.closing else LONE)
            if element.closing:
                yield from self.place(element.children, stretch)
                yield Placed(stretch.stop, element.closing, CLOSING)

    def _stretches(self, elements: Sequence[Element], room: range) -> dict[int, range]:
        """Those that find words, the surest choosing first."""
        insides = {index: inside for index, element in enumerate(elements) if (inside := self._inside(element))}
        free, stretches = set(room), {}
        sureness = {index: self._best_stretch(inside, free)[0] / len(inside) for index, inside in insides.items()}
        for index in sorted(insides, key=lambda index: -sureness[index]):
            if stretch := self._best_stretch(insides[index], free)[1] or self._guess(insides[index], free):
                stretches[index] = stretch
                free.difference_update(stretch)
        return stretches

    def _inside(self, element: Element) -> range:
        """Its source words."""
        last = element.closing or element.opening
        return range(bisect_left(self._starts, element.opening.position), bisect_left(self._starts, last.position))

    def _best_stretch(self, inside: range, free: set[int]) -> tuple[float, range]:
        """The run of free target words with the highest sum (Kadane's algorithm)."""
        cuts = self._words.sentence_cuts
        if inside.start in cuts and inside.stop in cuts:
            whole = range(cuts[inside.start], cuts[inside.stop])
            if free.issuperset(whole):
                return 2.0 * len(inside), whole
        linked = [word for source in inside for word in self._words.targets_of[source]]
        best, total, start = (0.0, range(0)), 0.0, min(linked, default=0)
        for word in range(start, max(linked, default=-1) + 1):
            total = total + self._agreement(word, inside) if word in free else 0.0
            if total <= 0:
                total, start = 0.0, word + 1
            elif total > best[0]:
                best = total, range(start, word + 1)
        return best

    def _agreement(self, word: int, inside: range) -> float:
        within = [source in inside for source in self._words.sources_of[word]]
        return UNLINKED if not within else 1 if all(within) else PARTLY_LINKED if any(within) else -1

    def _guess(self, inside: range, free: set[int]) -> range:
        """For words that have no links: what lies between the places of the two tags, or else the next free word."""
        start, stop = self._best_cut(inside.start), self._best_cut(inside.stop)
        first = next((word for word in (*range(start, stop), start, start - 1) if word in free), None)
        if first is None:
            return range(0)
        end = first + 1
        while end < stop and end in free:
            end += 1
        return range(first, end)

    def _best_cut(self, boundary: int) -> int:
        """The place between target words that the fewest links cross; among equals, the nearest in proportion."""
        cuts = self._words.sentence_cuts
        if boundary in cuts:
            return cuts[boundary]
        first, last = next(pair for pair in pairwise(cuts) if pair[1] > boundary)
        expected = cuts[first] + (cuts[last] - cuts[first]) * (boundary - first) / (last - first)
        sources = range(max(first, boundary - NEIGHBOURHOOD), min(last, boundary + NEIGHBOURHOOD))
        links = [(source, word) for source in sources for word in self._words.targets_of[source]]

        def cost(cut: int) -> tuple[int, float]:
            return sum((source < boundary) != (word < cut) for source, word in links), abs(cut - expected)

        return min({round(expected), *(word + side for _, word in links for side in (0, 1))}, key=cost)


def _rejoins_word(tags: Sequence[Placed], words: Correspondence) -> bool:
    """Whether these tags stood inside a word, as in H<sub>2</sub>O, whose parts meet here again."""
    cut, tag, _ = tags[0]
    if not tag.inside_word or not 0 < cut < len(words.target_words):
        return False
    left, right = (words.target[slice(*span)] for span in words.target_words[cut - 1 : cut + 1])
    return words.source.endswith(left, 0, tag.position) and words.source.startswith(f" {right}", tag.position)


def _spaces(tags: Sequence[Placed], gap: str) -> list[str]:
    """The whitespace before, between and after tags that stand between the same two words.

    Inside an element and beside a lone tag it is the source's. The translation's own gap goes outside elements.
    """
    spaces: list[str | None] = []
    for left, right in pairwise([None, *tags, None]):
        if left and (left.role != CLOSING or right and right.tag.number == left.tag.number + 1):
            spaces.append(left.tag.space_after)
        else:
            spaces.append(right.tag.space_before if right and right.role != OPENING else None)
    if any(spaces):
        outer = [tag.space_before if role == OPENING else tag.space_after for _, tag, role in tags if role != LONE]
        return [(gap if any(outer) else "") if space is None else space for space in spaces]
    if gap and not any(tag.name in BREAKS for _, tag, _ in tags):
        spaces[spaces.index(None) if None in spaces else sum(role == CLOSING for _, _, role in tags)] = gap
    return [space or "" for space in spaces]
