"""The E-steps against enumeration of every alignment."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mtkit.align.fertility import FERTILITIES, STEP, weigh_by_fertility
from mtkit.align.hmm import forward_backward
from mtkit.align.levels import exp_digamma
from mtkit.align.positions import Diagonal, Fertility, Hmm, Uniform
from mtkit.arrays.lanes import LANES
from tests.align.enumeration import (
    diagonal_prior,
    enumerate_alignments,
    expected_fertility_weight,
    hmm_prior,
    jumps_of,
    marginals,
    pairs_of,
    random_lattice,
)

# Short pairs, skipped ones, and given sides on both sides of a whole number of lanes.
SHAPES = st.lists(
    st.tuples(st.integers(1, 4), st.integers(1, 4)) | st.sampled_from([(0, 0), (15, 2), (16, 2), (17, 2), (33, 1)]),
    min_size=1,
    max_size=3,
)
SEEDS = st.integers(0, 1000)
close = partial(assert_allclose, rtol=2e-4, atol=1e-6)


def check_posteriors(before, lattice, prior):
    """Returns each pair's ranks and the posterior of each of its alignments."""
    found = []
    for pair, ((ranks, cells, null), after) in enumerate(zip(before, lattice.matrices(), strict=True)):
        if len(ranks):
            posteriors, log_ratio = enumerate_alignments(cells, null, partial(prior, ranks=ranks))
            for actual, expected in zip(after, marginals(posteriors, cells.shape), strict=True):
                close(actual, expected)
            assert lattice.log_ratios[pair] == pytest.approx(log_ratio, abs=1e-4)
            found.append((ranks, posteriors))
    return found


@settings(max_examples=20)
@given(SHAPES, SEEDS)
def test_model1_equals_enumeration(shapes, seed):
    before = pairs_of(lattice := random_lattice(shapes, seed))
    Uniform().infer(lattice, {})
    check_posteriors(before, lattice, lambda links, ranks: (len(ranks) + 1) ** -len(links))


@settings(max_examples=20)
@given(SHAPES, SEEDS, st.floats(0, 7))
def test_model2_equals_enumeration(shapes, seed, tension):
    before = pairs_of(lattice := random_lattice(shapes, seed))
    Diagonal().infer(lattice, {"tension": np.array([tension]), "unaligned": np.array([0.1])})
    check_posteriors(before, lattice, lambda links, ranks: diagonal_prior(links, len(ranks), tension, 0.1))


@settings(max_examples=25)
@given(SHAPES, SEEDS)
def test_forward_backward_equals_enumeration(shapes, seed):
    weights = np.random.default_rng(seed).uniform(0.01, 1, (5, 5))
    before = pairs_of(lattice := random_lattice(shapes, seed))
    sums = forward_backward(lattice, weights, 0.2, count=True)
    taken, offered = np.zeros((2, *weights.shape))
    for ranks, posteriors in check_posteriors(before, lattice, partial(hmm_prior, weights=weights, unaligned=0.2)):
        for links, probability in posteriors.items():
            for row, column, possible in jumps_of(links, ranks, weights):
                taken[row, column] += probability
                np.add.at(offered[row], possible, probability / weights[row, possible].sum())
    close(sums, [taken, offered])


@settings(max_examples=20)
@given(SHAPES | st.just([(2, 6)]), SEEDS)
def test_fertility_factors_equal_enumeration(shapes, seed):
    lattice, random = random_lattice(shapes, seed), np.random.default_rng(seed)
    lattice.cells[:] = random.uniform(0, 0.99, len(lattice.cells))
    weights, factors = random.uniform(0.01, 1, (3, FERTILITIES)), np.ones_like(lattice.cells)
    counts, own, work = np.zeros_like(weights), np.ones(FERTILITIES * LANES, np.float32), np.empty(7 * STEP, np.float32)
    weigh_by_fertility(lattice, weights, factors, counts, own, work)
    expected_counts = np.zeros_like(counts)
    for (ranks, posteriors, _), (_, actual, _) in zip(
        pairs_of(lattice), pairs_of(lattice._replace(cells=factors)), strict=True
    ):
        for i, row in enumerate(np.minimum(ranks, 2)):
            beliefs = [expected_fertility_weight(posteriors[:, i], one, 0) for one in np.diag(weights[row])]
            expected_counts[row] += beliefs / np.sum(beliefs)
            for j in range(len(posteriors)):
                weight = partial(expected_fertility_weight, np.delete(posteriors[:, i], j), weights[row])
                close(actual[j, i], weight(1) / weight(0))
    close(counts, expected_counts)


@pytest.mark.parametrize("model", [Diagonal(), Hmm()])
def test_updates_raise_the_likelihood(model):
    parameters, likelihoods = model.initial(), []
    for _ in range(3):
        lattice = random_lattice([(12, 14)] * 100, seed=1)
        parameters |= model.update(parameters, model.infer(lattice, parameters))
        likelihoods.append(lattice.log_ratios.sum())
    assert likelihoods[0] < likelihoods[1] <= likelihoods[2] + 1e-3


@pytest.mark.parametrize("model", [Uniform(), Diagonal(), Hmm(), Fertility()])
def test_the_longest_pairs_and_most_extreme_ratios_give_probabilities(model):
    lattice = random_lattice([(1, 1000), (1000, 1), (150, 200)], seed=1)
    random = np.random.default_rng(1)
    for ratios in (lattice.cells, lattice.null):
        ratios[:] = random.choice([1e-12, 1e8], len(ratios), p=[0.9, 0.1])
    statistics = model.infer(lattice, model.initial())
    for cells, null in lattice.matrices():
        assert_allclose(cells.sum(axis=1) + null, 1, atol=1e-3)
    assert all(np.isfinite(values).all() for values in (lattice.log_ratios, *statistics.values()))


def test_exp_digamma_at_known_values():
    numbers = np.array([0.5, 1, 2, 100])
    exp_digamma(numbers)
    at_one = -np.euler_gamma
    assert_allclose(np.log(numbers), [at_one - 2 * np.log(2), at_one, at_one + 1, 4.600161853], atol=1e-4)
