"""Learning byte-pair merges: join the most frequent pair of neighbouring symbols, again and again."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import heapify, heappop, heappush

from mtkit.text.subwords.bpe import END_OF_WORD, Merge

# UTF-8 sorts as code points do, and has no byte above 0xF4.
_REVERSING = bytes(max(254 - byte, 0) for byte in range(256))


class _Symbols:
    """Gives each symbol a one-character code, so that a word is a string and `str`'s methods do the work."""

    def __init__(self) -> None:
        self.codes: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        self.sort_keys: dict[str, bytes] = {}  # in descending order of text

    def code(self, text: str) -> str:
        if text not in self.codes:
            code = self.codes[text] = chr(len(self.codes))
            self.texts[code] = text
            self.sort_keys[code] = text.encode().translate(_REVERSING) + b"\xff"
        return self.codes[text]


class _Pairs:
    """How often each pair of symbols occurs, and in which words."""

    def __init__(self, words: list[str], frequencies: list[int]) -> None:
        self._words, self._frequencies = words, frequencies
        # One entry for each occurrence. Merging leaves some behind that no longer hold the pair.
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(words):
            for start in range(len(word) - 1):
                self._places[word[start : start + 2]].append(index)
        self.counts: dict[str, int] = defaultdict(int)
        for pair, places in self._places.items():
            self.counts[pair] = sum(map(frequencies.__getitem__, places))

    def merge(self, pair: str, joined: str) -> set[str]:
        """Replace the pair everywhere, and return the pairs whose counts rose."""
        words, counts, places = self._words, self.counts, self._places
        first, second = pair[0], pair[1]
        risen = set()
        for index in places.pop(pair):
            word, frequency = words[index], self._frequencies[index]
            start = word.find(pair)
            if start < 0:
                continue
            previous_end = -1
            while start >= 0:
                end = start + 2
                if start:
                    neighbour = joined if start == previous_end else word[start - 1]
                    counts[neighbour + first] -= frequency
                    counts[new := neighbour + joined] += frequency
                    places[new].append(index)
                    risen.add(new)
                if end < len(word):
                    counts[second + word[end]] -= frequency
                    counts[new := joined + word[end]] += frequency
                    places[new].append(index)
                    risen.add(new)
                start, previous_end = word.find(pair, end), end
            words[index] = word.replace(pair, joined)
        counts[pair] = 0
        return risen


def learn_merges(word_counts: Mapping[str, int], min_frequency: int = 2) -> Iterator[Merge]:
    """Merges, most frequent first. Of equally frequent pairs the last in code-point order wins, as in subword-nmt."""
    symbols = _Symbols()
    inner = {ord(character): symbols.code(character) for character in set("".join(word_counts))}
    words = [word[:-1].translate(inner) + symbols.code(word[-1] + END_OF_WORD) for word in word_counts]
    pairs = _Pairs(words, list(word_counts.values()))
    counts, keys = pairs.counts, symbols.sort_keys
    heap = [(-count, keys[pair[0]] + keys[pair[1]], pair) for pair, count in counts.items() if count >= min_frequency]
    heapify(heap)
    while heap and len(symbols.codes) <= sys.maxunicode:
        negated_count, key, pair = heappop(heap)
        # A count that fell is corrected only when it comes to the top.
        if counts[pair] != -negated_count:
            if counts[pair] >= min_frequency:
                heappush(heap, (-counts[pair], key, pair))
            continue
        left, right = symbols.texts[pair[0]], symbols.texts[pair[1]]
        yield left, right
        for risen in pairs.merge(pair, symbols.code(left + right)):
            if counts[risen] >= min_frequency:
                heappush(heap, (-counts[risen], keys[risen[0]] + keys[risen[1]], risen))
