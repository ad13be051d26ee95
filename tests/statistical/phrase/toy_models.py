"""Small random models, and a decoder that simply tries every derivation."""

import itertools
import math
import random
from dataclasses import dataclass

import pytest

from mtkit.decoding.options import SearchSettings
from mtkit.decoding.protocol import weighted_sum
from mtkit.statistical.options import diagonal_links
from tests.decoding.searchers import searcher
from tests.lm.backoff_oracle import log10_probability, random_ngrams, write_arpa

SOURCE_WORDS, TARGET_WORDS = "abcd", "wxyz"


@dataclass
class ToyModel:
    phrases: dict  # (source, target) -> two probabilities
    reordering: dict  # (source, target) -> six probabilities
    language_models: list
    weights: dict
    reordering_model: str
    distortion_limit: int
    early: bool

    @classmethod
    def draw(cls, seed):
        rng = random.Random(seed)
        sources = [(word,) for word in SOURCE_WORDS[:-1]] * 2
        sources += [tuple(rng.choices(SOURCE_WORDS, k=rng.randint(2, 3))) for _ in range(10)]
        pairs = [(source, tuple(rng.choices(TARGET_WORDS, k=rng.randint(1, 2)))) for source in sources]
        rng.shuffle(pairs)  # Moses' text tables need not be sorted.
        sizes = {"TM": 2, "Reordering": 6, "Distortion0": 1, "WordPenalty0": 1, "PhrasePenalty0": 1, "LM0": 1, "LM1": 1}
        return cls(
            {pair: [rng.uniform(0.01, 1) for _ in range(2)] for pair in pairs},
            {pair: [rng.uniform(0.01, 1) for _ in range(6)] for pair in pairs[2:]},
            [random_ngrams(rng, TARGET_WORDS, order) for order in (3, rng.randint(1, 4))],
            {name: [round(rng.uniform(-0.3, 1), 3) for _ in range(size)] for name, size in sizes.items()},
            rng.choice(["wbe", "hier"]),
            rng.choice([0, 1, 2, 3, -1]),
            rng.random() < 0.3,
        )

    def open(self, folder, **settings):
        for name, table in (("phrases", self.phrases), ("reordering", self.reordering)):
            rows = [f"{' '.join(f)} ||| {' '.join(e)} ||| {' '.join(map(str, row))}\n" for (f, e), row in table.items()]
            (folder / name).write_text("".join(rows))
        for number, ngrams in enumerate(self.language_models):
            write_arpa(folder / f"lm{number}", ngrams)
        weights = "\n".join(f"{name}= {' '.join(map(str, row))}" for name, row in self.weights.items())
        (folder / "moses.ini").write_text(f"""
[distortion-limit]\n{self.distortion_limit}\n[early-distortion-cost]\n{self.early}
[feature]
PhraseDictionaryMemory name=TM num-features=2 path=phrases
LexicalReordering name=Reordering type={self.reordering_model}-msd-bidirectional-fe path=reordering
KENLM name=LM0 path=lm0\nKENLM name=LM1 path=lm1\nDistortion\nWordPenalty\nPhrasePenalty
[weight]\n{weights}
""")
        return searcher(folder / "moses.ini", SearchSettings(**{"beam": 5000, "threads": 1} | settings))

    def best_scores(self, words):
        """Every possible translation, with the score of its best derivation."""
        best = {}
        for derivation in self._derivations(words, frozenset(), 0):
            target = tuple(word for _, _, phrase in derivation for word in phrase)
            best[target] = max(best.get(target, -math.inf), self._score(words, derivation, target))
        return best

    def _derivations(self, words, covered, position):
        if len(covered) == len(words):
            yield []
            return
        limit = self.distortion_limit if self.distortion_limit >= 0 else math.inf
        gap = min(set(range(len(words))) - covered)
        for start, end in itertools.combinations(range(len(words) + 1), 2):
            if covered & set(range(start, end)) or abs(start - position) > limit or (start > gap and end - gap > limit):
                continue
            targets = [target for source, target in self.phrases if source == words[start:end]]
            for target in targets or ([words[start:end]] if end - start == 1 else []):
                for rest in self._derivations(words, covered | set(range(start, end)), end):
                    yield [(start, end, target), *rest]

    def _score(self, words, derivation, target):
        weights = self.weights
        score = weights["PhrasePenalty0"][0] * len(derivation) - weights["WordPenalty0"][0] * len(target)
        for number, ngrams in enumerate(self.language_models):
            score += weights[f"LM{number}"][0] * math.log(10) * log10_probability(ngrams, target)
        pairs = [(words[start:end], phrase) for start, end, phrase in derivation]
        spans = [(start, end) for start, end, _ in derivation]
        for step, pair in enumerate(pairs):
            if pair in self.phrases:
                score += sum(w * math.log(p) for w, p in zip(weights["TM"], self.phrases[pair], strict=True))
            else:
                score -= 100
            backward, forward = self._orientations(spans[:step], *spans[step])
            for charged, column in [(pair, backward)] + ([(pairs[step - 1], 3 + forward)] if step else []):
                score += weights["Reordering"][column] * math.log(self.reordering.get(charged, [1] * 6)[column])
            score -= weights["Distortion0"][0] * self._distortion(spans[:step], *spans[step])
        return score

    def _distortion(self, earlier, start, end):
        previous_end = earlier[-1][1] if earlier else 0
        if not self.early:
            return abs(start - previous_end)
        prefix = next(word for word in itertools.count() if word not in _words_of(earlier))
        if start == prefix:
            return 0
        if end < previous_end:
            return 2 * (end - start)
        return 2 * ((start - prefix if previous_end <= prefix else start - previous_end) + end - start)

    def _orientations(self, earlier, start, end):
        if not earlier:
            return (0 if start == 0 else 2), None
        previous_start, previous_end = earlier[-1]
        if self.reordering_model == "wbe":
            return [0 if start == previous_end else 1 if end == previous_start else 2] * 2
        blocks = []
        for block in earlier:
            while blocks and (blocks[-1][1] == block[0] or blocks[-1][0] == block[1]):
                below = blocks.pop()
                block = (min(below[0], block[0]), max(below[1], block[1]))
            blocks.append(block)
        covered = _words_of(earlier)
        can_follow = start >= previous_end and previous_end not in covered
        can_precede = end <= previous_start and previous_start - 1 not in covered
        return (0 if start == blocks[-1][1] else 1 if end == blocks[-1][0] else 2), 0 if can_follow else 2 - can_precede


def _words_of(spans):
    return {word for start, end in spans for word in range(start, end)}


def links_of(derivation):
    """The toy tables have no links, so each phrase pair gets diagonal ones."""
    links, position = [], 0
    for start, end, phrase in derivation:
        links += [(start + i, position + j) for i, j in diagonal_links(end - start, len(phrase))]
        position += len(phrase)
    return links


def assert_n_best(decoder, request, size, expected):
    """`expected` has the best score of every translation, by brute force."""
    (found,) = decoder.decode([request], size)
    assert [one.score for one in found] == pytest.approx(sorted(expected.values(), reverse=True)[:size], abs=1e-3)
    assert len({tuple(one.tokens) for one in found}) == len(found)
    for one in found:
        assert one.score == pytest.approx(expected[tuple(one.tokens)], abs=1e-3)
        assert one.score == pytest.approx(weighted_sum(decoder.weights, one.features))
