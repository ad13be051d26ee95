"""Choosing the target words that an element's source words became, or the place for a tag between them.

Words are given by their positions. `inside` is an element's source words, and `free` the target words still to be had.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable

from mtkit.system.tags.correspondence import Correspondence

# What a target word adds to a stretch. One that is linked only to words outside the element counts -1.
UNLINKED = -0.1
PARTLY_LINKED = 0.3
KEPT = 3  # A kept span or a term certainly belongs inside.
CERTAIN = 2.0  # Links make a stretch sure up to 1.

SHORTEST_CONTENT_WORD = 4  # letters; a shorter word without links is more likely an article or a preposition
LENGTH_SLACK = 3  # letters; without it, the ratio of two short lengths would say too much
NEIGHBOURHOOD = 40  # words on each side that have a say in where a tag goes


def best_stretch(words: Correspondence, inside: range, free: set[int]) -> tuple[float, range]:
    """With a score for how sure it is; empty if nothing speaks for any."""
    if stretch := _whole_sentences(words, inside, free) or _copy(words, inside, free):
        return CERTAIN, stretch
    # The run of free words with the highest sum, by Kadane's algorithm.
    linked = [word for source in inside for word in words.targets_of[source]]
    best, total, start = (0.0, range(0)), 0.0, min(linked, default=0)
    for word in range(start, max(linked, default=-1) + 1):
        total = total + _agreement(words, word, inside) if word in free else 0.0
        if total <= 0:
            total, start = 0.0, word + 1
        elif total > best[0]:
            best = total, range(start, word + 1)
    return min(1.0, best[0] / len(inside)), best[1]


def guessed_stretch(words: Correspondence, inside: range, free: set[int]) -> range:
    """For words that have no links: what lies between the places of the two tags, or else the next free word.

    Words go around a mark only if no word is to be had.
    """
    start, stop = best_cut(words, inside.start), best_cut(words, inside.stop)
    has_words = any(text[0].isalnum() for text in words.source_texts[inside.start : inside.stop])
    candidates = (word for word in (*range(start, stop), start, start - 1) if word in free)
    first = min(candidates, key=lambda word: has_words and not words.target_texts[word][0].isalnum(), default=None)
    if first is None:
        return range(0)
    end = first + 1
    while end < stop and end in free:
        end += 1
    return range(first, end)


def grown(words: Correspondence, stretch: range, inside: range, free: set[int]) -> range:
    """Words that an aligner does not know have no links on either side, so they probably belong together.

    For each such word that the element has more than the stretch, the stretch takes in the rest of a hyphenated word,
    or else its longer neighbour, if those have no links either.
    """
    def is_unlinked_content(word: int) -> bool:
        return not words.sources_of[word] and len(words.target_texts[word]) >= SHORTEST_CONTENT_WORD

    unlinked = sum(not words.targets_of[word] and len(words.source_texts[word]) > 2 for word in inside)
    for _ in range(unlinked - sum(map(is_unlinked_content, stretch))):
        sides = [word for word in (stretch.stop, stretch.start - 1) if word in free and is_unlinked_content(word)]
        if (wider := _with_compounds(words, stretch, free)) == stretch and sides:
            word = max(sides, key=lambda word: len(words.target_texts[word]))
            wider = _with_compounds(words, range(min(word, stretch.start), max(word + 1, stretch.stop)), free)
        stretch = wider
    return stretch


def trimmed(words: Correspondence, stretch: range, inside: range) -> range:
    """One compound can stand for several words, so a word at the edge with no link inside stays only if length asks."""
    expected = words.growth * _letters(words.source_texts[inside.start : inside.stop])

    def misfit(run: range) -> float:
        letters = _letters(words.target_texts[run.start : run.stop])
        return abs(math.log((letters + LENGTH_SLACK) / (expected + LENGTH_SLACK)))

    while len(stretch) > 1 and "-" not in words.target_texts[stretch.start : stretch.stop]:
        edges = ((stretch[0], stretch[1:]), (stretch[-1], stretch[:-1]))
        shorter = [rest for word, rest in edges if not any(source in inside for source in words.sources_of[word])]
        if (best := min([stretch, *shorter], key=misfit)) == stretch:
            break
        stretch = best
    return stretch


def without_edge_marks(words: Correspondence, stretch: range, inside: range) -> range:
    """A comma that the target language puts around a clause belongs outside, unless the source had one inside.

    So does the apostrophe of "d'énormes".
    """
    while len(stretch) > 1 and words.target_texts[stretch[0]] in ",;'’" and words.source_texts[inside[0]] not in ",;'’":
        stretch = stretch[1:]
    while len(stretch) > 1 and words.target_texts[stretch[-1]] in ",;" and words.source_texts[inside[-1]] not in ",;":
        stretch = stretch[:-1]
    return stretch


def best_cut(words: Correspondence, boundary: int) -> int:
    """The place between target words that the fewest links cross; among equals, the nearest in proportion."""
    cuts = words.sentence_cuts
    if boundary in cuts:
        return cuts[boundary]
    first, last = _sentence_around(words, boundary)
    expected = cuts[first] + (cuts[last] - cuts[first]) * (boundary - first) / (last - first)
    sources = range(max(first, boundary - NEIGHBOURHOOD), min(last, boundary + NEIGHBOURHOOD))
    links = [(source, word) for source in sources for word in words.targets_of[source]]

    def cost(cut: int) -> tuple[int, float]:
        return sum((source < boundary) != (word < cut) for source, word in links), abs(cut - expected)

    return min({round(expected), *(word + side for _, word in links for side in (0, 1))}, key=cost)


def _letters(texts: Iterable[str]) -> int:
    return sum(map(len, texts))


def _sentence_around(words: Correspondence, source: int) -> tuple[int, int]:
    index = bisect_right(words.sentence_starts, source)
    return words.sentence_starts[index - 1], words.sentence_starts[index]


def _whole_sentences(words: Correspondence, inside: range, free: set[int]) -> range:
    cuts = words.sentence_cuts
    whole = range(cuts[inside.start], cuts[inside.stop]) if inside.start in cuts and inside.stop in cuts else range(0)
    return whole if free.issuperset(whole) else range(0)


def _copy(words: Correspondence, inside: range, free: set[int]) -> range:
    """The element's very words, if the sentence has them again and no link gives them to other words."""
    texts = words.source_texts[inside.start : inside.stop]
    first, last = (words.sentence_cuts[cut] for cut in _sentence_around(words, inside.start))
    copies = [range(start, start + len(texts)) for start in range(first, last)
              if words.target_texts[start] == texts[0] and words.target_texts[start : start + len(texts)] == texts]
    scores = {copy: [_agreement(words, word, inside) for word in copy] for copy in copies if free.issuperset(copy)}
    undisputed = [copy for copy in scores if min(scores[copy]) > -1]
    return max(undisputed, key=lambda copy: sum(scores[copy]), default=range(0))


def _agreement(words: Correspondence, word: int, inside: range) -> float:
    within = [source in inside for source in words.sources_of[word]]
    if word in words.sure and within:
        return KEPT if any(within) else -KEPT
    return UNLINKED if not within else 1 if all(within) else PARTLY_LINKED if any(within) else -1


def _with_compounds(words: Correspondence, stretch: range, free: set[int]) -> range:
    def continues(hyphen: int, part: int) -> bool:
        if not free.issuperset((hyphen, part)) or words.sources_of[part]:
            return False
        return words.target[words.target_words[hyphen - 1].end : words.target_words[hyphen + 1].start] == "-"

    start, stop = stretch.start, stretch.stop
    while continues(start - 1, start - 2):
        start -= 2
    while continues(stop, stop + 1):
        stop += 2
    return range(start, stop)
