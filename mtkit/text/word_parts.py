"""Reading an unknown word as known ones: the parts of a compound, or the same stem with another ending.

Compounds are split as by Koehn and Knight (2003). Endings, and the letters that link a compound's parts, are learnt
from the vocabulary, so nothing here is particular to a language.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping

import regex

LONGEST_WORD = 60
SHORTEST_STEM = 4  # and so the shortest part of a compound
LONGEST_ENDING = 4
LONGEST_LINK = 2
MOST_ENDINGS = 8  # The commonest inflect, and most others make a word of another meaning.
LEAST_STEMS = 5  # that an ending must be seen with
LEAST_PART_COUNT = 3  # Most rarer words are names, which other words hold by chance.

_HYPHENS = regex.compile("[-\u2010\u2011]")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """By each word in lower case."""
    return {word.lower(): word for word in sorted(counts, key=counts.__getitem__)}


def common_endings(words: Collection[str]) -> list[str]:
    """The empty one, and those that most often make one of the words from another."""
    endings = Counter(word[-size:] for word in words for size in range(1, LONGEST_ENDING + 1)
                      if len(word) >= SHORTEST_STEM + size and word[:-size] in words and word.isalpha())
    return ["", *(ending for ending, stems in endings.most_common(MOST_ENDINGS) if stems >= LEAST_STEMS)]


class WordParts:
    def __init__(self, counts: Mapping[str, int]) -> None:
        """`counts` says how often each known word occurs."""
        self._counts = counts
        self._usual = usual_spellings(counts)
        self._endings = common_endings(self._usual)

    def known_words(self, word: str) -> list[str]:
        """What to translate in place of a word. That is the word itself if it is known, or if nothing better is."""
        pieces = _HYPHENS.split(word)
        if word in self._counts or len(word) > LONGEST_WORD or not all(map(_LETTERS.fullmatch, pieces)):
            return [word]
        parts = [part for piece in pieces for part in self._parts(piece) or [piece]]
        return parts if parts[-1] in self._counts else [word]

    def _parts(self, word: str) -> list[str] | None:
        if word in self._counts:
            return [word]
        if word.islower():
            return [other] if (other := self._other_form(word)) else self._compound(word)
        # A capital marks a name, unless the word ends in one that has it too, as a German noun does.
        parts = self._compound(word.lower()) if word.istitle() else None
        return parts if parts and len(parts) > 1 and parts[-1].istitle() else None

    def _other_form(self, word: str) -> str | None:
        """The commonest word with the longest stem in common."""
        for size in range(min(LONGEST_ENDING, len(word) - SHORTEST_STEM) + 1):
            stem = word[: len(word) - size]
            if word[len(stem) :] in self._endings:
                forms = [stem + ending for ending in self._endings if stem + ending in self._counts]
                if forms:
                    return max(forms, key=self._counts.__getitem__)
        return None

    def _compound(self, word: str) -> list[str] | None:
        """Of the splits into fewest parts, the one whose counts have the highest geometric mean."""
        links = [ending for ending in self._endings if len(ending) <= LONGEST_LINK]
        best: dict[int, list[str]] = {len(word): []}  # for the rest of the word from each position
        for start in range(len(word) - SHORTEST_STEM, -1, -1):
            splits = [
                [part, *rest] for end, rest in best.items() for link in links
                if word.endswith(link, start, end) and end - len(link) - start >= SHORTEST_STEM
                and (part := self._usual.get(word[start : end - len(link)])) and self._counts[part] >= LEAST_PART_COUNT
            ]
            if splits:
                best[start] = max(splits, key=lambda parts: (-len(parts), math.prod(self._counts[p] for p in parts)))
        return best.get(0)
