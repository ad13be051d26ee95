"""Applying byte-pair merges (Sennrich, Haddow and Birch 2016). With no merges, the pieces are characters."""

import random
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush

from mtkit.formats.escapes import escape_references, unescape
from mtkit.text.subwords.segmenter import Segmenter

Merge = tuple[str, str]

END_OF_WORD = "</w>"  # in merges
CONTINUES = "@@"  # in pieces


class BpeSegmenter(Segmenter):
    def __init__(self, merges: Sequence[Merge] = (), end_is_symbol: bool = False) -> None:
        """`end_is_symbol` is for codes of version 0.1, where the end of a word is not part of its last character."""
        super().__init__()
        # Reversed, so that the earliest of two rival entries is the one that stays.
        self._ranks = {merge: rank for rank, merge in reversed(list(enumerate(merges)))}
        self._halves = {left + right: (left, right) for left, right in self._ranks}
        self._end_is_symbol = end_is_symbol

    def sample_word(self, word: str, dropout: float, draws: random.Random) -> tuple[str, ...]:
        """BPE dropout (Provilkov, Emelianenko and Voita 2020): each round overlooks each pair with this probability."""
        return self._pieces(self._merge(word, dropout, draws))

    def single_characters(self, word: str) -> list[str]:
        return [character + ending for character in word for ending in (CONTINUES, "")]

    def cuts(self, piece: str) -> list[tuple[str, str]]:
        text, final = self._spell([piece]), not self.joins_next(piece)
        return [(_piece(text[:place], False), _piece(text[place:], final)) for place in range(1, len(text))]

    def joins_next(self, piece: str) -> bool:
        return piece.endswith(CONTINUES)

    def _split(self, word: str) -> tuple[str, ...]:
        return self._pieces(self._merge(word, 0.0, None))

    def _spell(self, pieces: Sequence[str]) -> str:
        return "".join([unescape(piece.removesuffix(CONTINUES)) for piece in pieces])

    def _merge(self, word: str, dropout: float, draws: random.Random | None) -> list[str]:
        """Round by round, join every occurrence of the earliest merge, left to right.

        A symbol stays at the position of its first character, and a heap holds the neighbours that
        could be joined, so a very long word costs n log n.
        """
        ranks = self._ranks
        # An empty string marks the end, and each position whose symbol has joined the one before.
        symbols = [*word, END_OF_WORD, ""] if self._end_is_symbol else [*word[:-1], word[-1] + END_OF_WORD, ""]
        after, before = list(range(1, len(symbols) + 1)), list(range(-1, len(symbols) - 1))
        pairs = enumerate(zip(symbols, symbols[1:], strict=False))
        heap = [(ranks[pair], position) for position, pair in pairs if pair in ranks]
        heapify(heap)
        while heap:
            joined: list[int] = []
            chosen, overlooked = -1, []
            while heap and (not joined or heap[0][0] == chosen):
                rank, left = heappop(heap)
                right = after[left]
                if ranks.get((symbols[left], symbols[right])) != rank:
                    continue
                if draws and draws.random() < dropout:
                    overlooked.append((rank, left))
                    continue
                symbols[left], symbols[right] = symbols[left] + symbols[right], ""
                after[left], before[after[right]] = after[right], left
                chosen = rank
                joined += [before[left], left]
            if not joined:
                break
            for left in set(joined):
                if left >= 0 and (pair := (symbols[left], symbols[after[left]])) in ranks:
                    heappush(heap, (ranks[pair], left))
            for entry in overlooked:
                heappush(heap, entry)
        texts = [symbol for symbol in symbols if symbol]
        texts[-1] = texts[-1].removesuffix(END_OF_WORD)
        return texts if texts[-1] else texts[:-1]

    def _pieces(self, texts: list[str]) -> tuple[str, ...]:
        last = len(texts) - 1
        return tuple(piece for position, text in enumerate(texts) for piece in self._allowed(text, position == last))

    def _allowed(self, text: str, final: bool) -> Iterator[str]:
        """The piece for `text`, with merges undone until the vocabulary has each part."""
        piece = _piece(text, final)
        if self._vocabulary is not None and piece not in self._vocabulary:
            left, _ = self._halves.get(text + END_OF_WORD if final else text, (text, ""))
            if len(left) < len(text):
                yield from self._allowed(left, False)
                yield from self._allowed(text[len(left) :], final)
                return
        yield piece


def _piece(text: str, final: bool) -> str:
    text = escape_references(text)
    if not final:
        return text + CONTINUES
    return f"{text[:-1]}&#x40;" if text.endswith(CONTINUES) else text
