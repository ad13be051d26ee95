"""Which words of the reference a translation has, lacks, repeats and moves."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Words = Sequence[str]


@dataclass
class WordErrors:
    """Sums over segments. A word matches as often as it occurs in both the translation and the reference."""

    written: Counter[str] = field(default_factory=Counter)
    expected: Counter[str] = field(default_factory=Counter)
    matched: Counter[str] = field(default_factory=Counter)
    repeated: Counter[str] = field(default_factory=Counter)  # uses beyond the first that the reference does not have
    ordered_pairs: int = 0  # of words that occur once in both
    swapped_pairs: int = 0
    cut_short: int = 0  # segments with under two thirds of the reference's words

    def add(self, translation: Words, reference: Words) -> None:
        written, expected = Counter(translation), Counter(reference)
        self.written.update(translation)
        self.expected.update(reference)
        self.matched.update(written & expected)
        for word, count in written.items():
            if count > (allowed := max(expected[word], 1)):
                self.repeated[word] += count - allowed
        place = {word: position for position, word in enumerate(reference)}
        order = [place[word] for word in translation if written[word] == expected[word] == 1]
        self.ordered_pairs += len(order) * (len(order) - 1) // 2
        self.swapped_pairs += inversions(order)
        self.cut_short += 3 * len(translation) < 2 * len(reference)

    @property
    def omitted(self) -> Counter[str]:
        return self.expected - self.matched

    def accuracy_by_frequency(self, frequencies: Mapping[str, int], least: Sequence[int]) -> list[float | None]:
        """F1 in percent, for the words whose frequency is from each of `least` up to the next."""
        matched, written, expected = (
            count_by_frequency(words, frequencies, least) for words in (self.matched, self.written, self.expected)
        )
        return [percent(2 * hits, one + other) for hits, one, other in zip(matched, written, expected, strict=True)]


def count_by_frequency(words: Counter[str], frequencies: Mapping[str, int], least: Sequence[int]) -> list[int]:
    totals = [0] * len(least)
    for word, count in words.items():
        totals[bisect_right(least, frequencies.get(word, 0)) - 1] += count
    return totals


def inversions(values: Sequence[int]) -> int:
    """How many pairs are out of order: Kendall's tau distance from the sorted list."""
    seen: list[int] = []
    total = 0
    for value in values:
        position = bisect_left(seen, value)
        total += len(seen) - position
        seen.insert(position, value)
    return total


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None
