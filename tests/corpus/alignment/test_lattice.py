"""The kernels against a search that lists every path, and against Model 1 written out."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.corpus.alignment import sentences
from mtkit.corpus.alignment.band import around, diagonal
from mtkit.corpus.alignment.kernels import PASSAGE_SENTENCE, PASSAGE_START, UNEXPLAINED
from mtkit.corpus.alignment.lengths import LengthModel
from mtkit.corpus.alignment.lexicon import learn_lexicons, spelling_lexicons
from mtkit.corpus.alignment.search import PRIOR_LOG_ODDS, TEMPER, USUAL_F1, Model
from mtkit.corpus.alignment.shapes import UP_TO_TWO, WIDE
from mtkit.corpus.alignment.texts import encode
from mtkit.corpus.terms import terms
from tests.corpus.noisy_texts import document, sample_sides

SENTENCE = st.lists(st.sampled_from(["a", "bb", "1999", "Berlin", "long" * 9, "-"]), min_size=1, max_size=5).map(
    " ".join
)
SIDE = st.lists(SENTENCE, min_size=1, max_size=3)


def line_by_line(count):
    return np.array([[[line, line + 1]] * 2 for line in range(count)])


def model1_log_ratio(lexicon, given, emitted):
    def ratio(word):
        rows = [range(lexicon.starts[term], lexicon.starts[term + 1]) for term in given]
        translated = sum(lexicon.ratios[entry] for row in rows for entry in row if lexicon.emitted[entry] == word)
        return (translated + sum(lexicon.leftover[term] for term in given)) / len(given)

    return sum(math.log(UNEXPLAINED + (1 - UNEXPLAINED) * ratio(word)) for word in emitted) if len(given) else 0.0


def group_weight(model, start, end):
    (i, j), (k, m) = start, end
    weight = math.log(model.shapes.priors[model.shapes.sizes.tolist().index([k - i, m - j])])
    if k > i and m > j:
        source_table, target_table = model.lengths.tables(model.texts, model.shapes.most)
        source_root, source_surprise = source_table[k - 1, k - i - 1]
        target_root, target_surprise = target_table[m - 1, m - j - 1]
        source, target = model.texts.source.terms_of(range(i, k)), model.texts.target.terms_of(range(j, m))
        words = model1_log_ratio(model.lexicons[0], source, target) + model1_log_ratio(
            model.lexicons[1], target, source
        )
        weight += source_surprise + target_surprise - abs(source_root - target_root) + words / 2
    return weight


def every_path(model, start, corner, temper=1):
    """(weight, groups) of each."""
    if start == corner:
        return [(0.0, [])]
    i, j = start
    ends = [(i + rows, j + columns) for rows, columns in model.shapes.sizes.tolist()]
    steps = [(temper * group_weight(model, start, end), end) for end in ends if min(np.subtract(corner, end)) >= 0]
    passages = [(row, j) for row in range(i + 1, corner[0] + 1)] + [
        (i, column) for column in range(j + 1, corner[1] + 1)
    ]
    steps += [(PASSAGE_START + PASSAGE_SENTENCE * (sum(end) - i - j), end) for end in passages]
    return [
        (weight + rest, [(start, end), *groups])
        for weight, end in steps
        for rest, groups in every_path(model, end, corner, temper)
    ]


def chances_of_groups(paths):
    total, posteriors = sum(math.exp(weight) for weight, _ in paths), Counter()
    for weight, groups in paths:
        posteriors.update({group: math.exp(weight) / total for group in groups if all(np.subtract(*group))})
    return posteriors


def chance_alone(posteriors, side, sentence):
    return 1 - sum(chance for (start, end), chance in posteriors.items() if start[side] <= sentence < end[side])


@given(SIDE, SIDE, st.sampled_from([UP_TO_TWO, WIDE]))
def test_best_path_and_confidences_equal_brute_force(sources, targets, shapes):
    texts = encode([document(sources)], [document(targets)])
    model, corner = Model(texts, LengthModel(1.2), spelling_lexicons(texts), shapes), (len(sources), len(targets))
    paths = every_path(model, (0, 0), corner)
    posteriors = chances_of_groups(paths)

    path, score, confidences, _ = model.judge((0, 0), model.search((0, 0), diagonal(*corner), 5))

    assert score == pytest.approx(max(weight for weight, _ in paths), abs=1e-4)
    nodes = list(map(tuple, path.tolist()))
    for start, end, confidence in zip(nodes, nodes[1:], confidences, strict=False):
        if all(np.subtract(end, start)):
            expected = posteriors[start, end] / (1 + math.exp(-score - PRIOR_LOG_ODDS))
        else:
            side = int(start[0] == end[0])
            expected = chance_alone(posteriors, side, start[side])
        assert confidence == pytest.approx(expected, abs=1e-4)


@given(SIDE, SIDE)
def test_the_safest_path_has_the_highest_expected_gain_of_all(sources, targets):
    texts = encode([document(sources)], [document(targets)])
    model, corner = Model(texts, LengthModel(1.2), spelling_lexicons(texts), WIDE), (len(sources), len(targets))
    paths = every_path(model, (0, 0), corner, TEMPER)
    posteriors = chances_of_groups(paths)

    def gain(start, end):
        if all(np.subtract(end, start)):
            return 2 * posteriors[start, end] - USUAL_F1
        side = int(start[0] == end[0])
        return sum(chance_alone(posteriors, side, line) - USUAL_F1 for line in range(start[side], end[side]))

    nodes = list(map(tuple, model.safest((0, 0), model.search((0, 0), diagonal(*corner), 5)).path.tolist()))
    best = max(sum(gain(*group) for group in groups) for _, groups in paths)
    assert sum(map(gain, nodes, nodes[1:])) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("shapes", [UP_TO_TWO, WIDE])
def test_a_narrow_band_scores_its_path_as_the_model_does(shapes):
    texts = encode(*([document(side)] for side in sample_sides(0, 60)))
    model = Model(texts, LengthModel(1.1), learn_lexicons(texts, line_by_line(60), 1), shapes)
    path, score = model.search((0, 0), diagonal(60, 60), 2)
    assert score == pytest.approx(
        sum(map(group_weight, [model] * len(path), path.tolist(), path[1:].tolist())), abs=1e-3
    )


@given(st.integers(0, 30), st.integers(0, 30), st.integers(1, 5))
def test_a_transposed_band_has_the_same_nodes(sources, targets, reach):
    def nodes(band):
        return {(i, j) for i, (low, high) in enumerate(zip(band.low, band.high, strict=True)) for j in range(low, high)}

    band = around(diagonal(sources, targets), reach)
    assert {(j, i) for i, j in nodes(band)} == nodes(band.transposed())
    assert {(0, 0), (sources, targets)} <= nodes(band) and len(nodes(band)) == band.size


def test_a_long_text_is_searched_in_a_band_that_does_not_grow_with_its_square():
    side = document(["word"] * 30_000)
    texts = encode([side], [side])
    for budget in (sentences.LENGTH_NODES, sentences.WORD_NODES):
        assert around(diagonal(30_000, 30_000), sentences._reach(texts, [(0, 0)], budget)).size < 1.1 * budget


def test_one_pair_cannot_vouch_for_itself():
    sides = [["cat one", "cat two", "cat six", "owl"], ["Mieze eins", "Mieze zwei", "Mieze sechs", "Uhu"]]
    texts = encode(*([document(side)] for side in sides))
    forward, _ = learn_lexicons(texts, line_by_line(4), 1)
    assert forward.emitted.tolist() == [texts.target.terms[0]]
    assert forward.leftover[texts.source.terms[-1]] == 1


@pytest.mark.parametrize(("text", "expected"), [
    ("Président: 1,500 e\u0301lections?", ["presi", ":", "1", "500", "elect", "?"]),
    ("Президент Obama", ["prezi", "obama"]),
    ("٢٠١٩ ２０１９", ["2019", "2019"]),
    ("猫がiPhoneを", ["猫", "が", "iphon", "を"]),
    ("น้ำดื่ม", ["น้ำ", "ำดื่", "ดื่ม"]),
    ("नमस्ते", ["nmste"]),
    ("... 🍕", []),
])
def test_terms(text, expected):
    assert terms(text) == expected
