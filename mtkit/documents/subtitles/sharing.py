"""Cutting a translation into parts whose lengths are in proportion to those of the source."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

from mtkit.text.patterns import UNSPACED

PULL_OF_PUNCTUATION = 4  # A cut after a comma is taken though it is this many characters further off.
PULL_OF_SAME_BREAK = 12  # The same, where the source too is cut after punctuation.

_UNSPACED = regex.compile(rf"[{UNSPACED}\p{{Tibetan}}]")
_SPACE = regex.compile(r"(?<![\s\p{Ps}«¿¡])[ \t\u3000]++(?![\p{Pe}»?!:;,.%])")
_PUNCTUATION = regex.compile(r"\p{Terminal_Punctuation}|[–—…]")


def shares(text: str, sources: Sequence[str]) -> list[slice]:
    """A slice for each source, without the spaces at its start. With too few words, the last are empty."""
    cuts = _cuts(text) if len(sources) > 1 else []
    lengths, surplus = map(len, sources[: len(cuts) + 1]), max(0, len(sources) - len(cuts) - 1)
    *ends, total = (end + spaces for spaces, end in enumerate(accumulate(lengths)))
    chosen, first = [], 0
    for index, end in enumerate(ends):
        leaving_enough = range(first, len(cuts) - len(ends) + index + 1)
        pull = PULL_OF_SAME_BREAK if _PUNCTUATION.match(sources[index][-1:]) else PULL_OF_PUNCTUATION
        first = _best(text, cuts, end * len(text) / total, leaving_enough, pull) + 1
        chosen.append(cuts[first - 1])
    return [slice(end - len(text[start:end].lstrip()), end)
            for start, end in pairwise([0, *chosen, *[len(text)] * (surplus + 1)])]


def nearest_cut(text: str, position: float) -> int:
    cuts = [*_cuts(text), len(text)]
    return cuts[_best(text, cuts, position, range(len(cuts)), PULL_OF_PUNCTUATION)]


def _best(text: str, cuts: Sequence[int], position: float, allowed: range, full_pull: int) -> int:
    def cost(index: int) -> float:
        pull = full_pull / (2 if _UNSPACED.match(text, max(0, cuts[index] - 2)) else 1)
        return abs(cuts[index] - position) - pull * bool(_PUNCTUATION.match(text, max(0, cuts[index] - 1)))

    near = bisect_left(cuts, position, allowed.start, allowed.stop)
    return min(range(max(allowed.start, near - 3), min(allowed.stop, near + 3)), key=cost)


@lru_cache(maxsize=1)
def _cuts(text: str) -> list[int]:
    """Where a word ends and a line may too. In a script without spaces, ICU's dictionaries say where that is."""
    cuts = {match.start() for match in _SPACE.finditer(text)}
    if _UNSPACED.search(text):
        from icu4py.breakers import LineBreaker, WordBreaker

        words, lines = (set(accumulate(map(len, breaker(text, "und")))) for breaker in (WordBreaker, LineBreaker))
        cuts.update(cut for cut in words & lines if not text[cut - 1].isspace())
    return sorted(cuts - {0, len(text)})
