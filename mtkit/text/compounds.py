"""Splitting a target language's compounds for training, and joining a model's output again (Stymne 2008).

A modifier keeps its spelling and gets a mark, so a model learns `Arbeits￭` as a word of its own, and can put it before
any head. The head gets the spelling that it has alone.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import regex

from mtkit.formats.compounds import Compound
from mtkit.text.word_parts import (
    LEAST_PART_COUNT,
    LONGEST_LINK,
    LONGEST_WORD,
    SHORTEST_STEM,
    common_endings,
    usual_spellings,
)

MARK = "￭"
MOST_COUNT = 5  # A model learns a commoner compound well enough whole.

_HYPHENATED = regex.compile(r"(\w[\w-]*\w)-(\p{L}\p{M}*\p{Ll}[\p{Ll}\p{M}]+)")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def learn_compounds(counts: Mapping[str, int]) -> Iterator[Compound]:
    """Words with a hyphen, and rare words whose two parts are commoner, by geometric mean (Koehn and Knight 2003)."""
    usual = usual_spellings(counts)
    links = [ending for ending in common_endings(usual) if len(ending) <= LONGEST_LINK]
    parts = {lower: word for lower, word in usual.items()
             if len(word) >= SHORTEST_STEM and counts[word] >= LEAST_PART_COUNT}
    for word in sorted(word for word in counts if len(word) <= LONGEST_WORD):
        if found := _HYPHENATED.fullmatch(word):
            yield Compound(f"{found[1]}-", found[1], found[2])
        elif counts[word] <= MOST_COUNT and _LETTERS.fullmatch(word):
            products = {one: counts[one.alone] * counts[one.head] for one in _readings(word, parts, links)}
            if products and max(products.values()) > counts[word] ** 2:
                yield max(products, key=products.__getitem__)


def _readings(word: str, parts: Mapping[str, str], links: Sequence[str]) -> Iterator[Compound]:
    for place in range(SHORTEST_STEM, len(word) - SHORTEST_STEM + 1):
        modifier, head = word[:place], parts.get(word[place:])
        if head and _agree(modifier, head) and _spelt(modifier, head) == word:
            stems = (modifier.lower().removesuffix(link) for link in links if modifier.endswith(link))
            yield from (Compound(modifier, parts[stem], head) for stem in stems if stem in parts)


class Compounds:
    def __init__(self, compounds: Iterable[Compound]) -> None:
        self._by_word = {_spelt(one.modifier, one.head): one for one in compounds}
        self._alone = {one.modifier + MARK: one.alone for one in self._by_word.values()}
        self._heads = {one.head for one in self._by_word.values()}

    def split(self, word: str) -> list[str]:
        modifiers = []
        while compound := self._by_word.get(word):
            modifiers.append(compound.modifier + MARK)
            word = compound.head
        return [*modifiers, word]

    def join(self, tokens: Sequence[str], fixed: Collection[str] = ()) -> tuple[list[str], list[int]]:
        """The words, and the word of each token. A modifier with no head after it becomes a word of its own.

        Nothing is joined to a token that is among the `fixed`.
        """
        if self._alone.keys().isdisjoint(tokens):
            return list(tokens), list(range(len(tokens)))
        words, from_end, takes_modifier = list[str](), [], False
        for token in reversed(tokens):
            modifier = token.removesuffix(MARK) if token in self._alone and token not in fixed else None
            if modifier and takes_modifier and _agree(modifier, words[-1]):
                words[-1] = _spelt(modifier, words[-1])
            else:
                words.append(self._alone[token] if modifier else token)
                takes_modifier = words[-1] in self._heads and token not in fixed
            from_end.append(len(words))
        return words[::-1], [len(words) - count for count in reversed(from_end)]


def _agree(modifier: str, head: str) -> bool:
    """Where nouns have capitals, as in German, a compound has one if its head does."""
    return modifier.endswith("-") or modifier[0].isupper() == head[0].isupper()


def _spelt(modifier: str, head: str) -> str:
    return modifier + (head if modifier.endswith("-") or not head[1:2].islower() else head[0].lower() + head[1:])
