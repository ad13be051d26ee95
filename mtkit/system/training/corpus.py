"""Preparing a whole corpus. Its first pairs show how words are usually spelt, and are the ones that are planted in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from mtkit.system.reading.known_words import KnownWords
from mtkit.system.training.pairs import PairPreparer
from mtkit.system.training.planting import FEWEST_PAIRS, Pair
from mtkit.system.training.preparation import Preparation
from mtkit.text.normalizing import normalize
from mtkit.text.truecasing import Truecaser, learn_truecase, merged_models

SAMPLE_PAIRS = 100_000
# One pair in so many keeps its numbers, so that a model can still read one: inside a word, or given by decode-beam.
NUMBERS_SHOWN_IN = 4

_TOKEN = re.compile(r"\w+(?:-\w+)*|[.?!:]")
_FIRST_WORD = re.compile(r"[.?!:] \W*([^\W\d]+(?:-\w+)*)")
_APOSTROPHE = re.compile(r"['’](?<=\w.)(?=\w)")


class CorpusPreparer:
    def __init__(
        self, sample: Sequence[Pair], source_language: str, target_language: str, earlier_cases: Sequence[str] = ()
    ) -> None:
        """`earlier_cases` is the truecasing model of source text that the system has already learnt."""
        sources = _known_words((source for source, _ in sample), earlier_cases)
        targets = _known_words(target for _, target in sample)
        self._preparer = PairPreparer(source_language, target_language, (sources, targets))
        self._known, self._is_large = sources, len(sample) >= FEWEST_PAIRS
        self._first_words: set[str] = set()
        self._copies, self._shown_names = Counter[str](), set[str]()
        apostrophes = Counter(mark for _, target in sample for mark in _APOSTROPHE.findall(target))
        self._apostrophe = max("'’", key=apostrophes.__getitem__)

    def pairs(self, pairs: Iterable[Sequence[str]], is_training: bool) -> Iterator[Pair]:
        for source, target in pairs:
            shows_numbers = is_training and self._is_large and crc32(source.encode()) % NUMBERS_SHOWN_IN == 0
            names = self._preparer.rare_names(source)
            self._copies.update({name: 1 if name in target else -1 for name in names})
            source, target = self._preparer.prepare(source, target, not shows_numbers)
            self._shown_names.update(name for name in names if name in source)
            self._first_words.update(_FIRST_WORD.findall(f". {source}"))
            yield source, target

    def targets(self, lines: Iterable[str]) -> Iterator[str]:
        return map(self._preparer.prepare_target, lines)

    def preparation(self) -> Preparation:
        """A model sees a rare name only where it did not become a stand-in, as in "Hamas-Bewegung" or "Montreals".

        It would take such an exception for the rule, so a name that most targets spell out is recorded, to be copied.
        """
        words, names = {word.lower() for word in self._first_words}, self._shown_names & (+self._copies).keys()
        return Preparation(self._apostrophe, {word for word in words if not self._known.count(word)}, names)


def _known_words(lines: Iterable[str], earlier_cases: Sequence[str] = ()) -> KnownWords:
    tokenized = (" ".join(_TOKEN.findall(normalize(line))) for line in lines if not line.isupper())
    cases = learn_truecase(tokenized)
    return KnownWords(Truecaser("the corpus", merged_models(earlier_cases, cases) if earlier_cases else cases))
