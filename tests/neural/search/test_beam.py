import itertools
import math
from collections import Counter
from functools import partial

import pytest
import torch

from mtkit.decoding.protocol import Request, weighted_sum
from mtkit.models.opening import open_scorer
from mtkit.neural.model_directory import ModelDescription
from mtkit.neural.opening import decoder_for, open_neural_scorer
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import Task
from mtkit.neural.search.torch_engine import TorchEngine
from mtkit.neural.search.torch_predictor import BLOCK, best_continuations
from mtkit.neural.sentences import Sentences
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.streams import UserError
from tests.decoding.searchers import searcher
from tests.neural.search.random_models import (
    SENTENCES,
    on_cpu,
    random_network,
    requests_for,
    scores,
    store_random_model,
    texts,
)

ARCHITECTURES = ["transformer", "attention", "rnn", "conv"]
TOY = NeuralVocabulary.of("abc")


def next_log_probabilities(network, source, prefix):
    """From a full forward pass, with no cache."""
    hidden = network(Sentences.of([source]), Sentences.of([[TOY.start, *prefix]]))
    return network.logits(hidden).log_softmax(dim=1)


def log_probability(network, source, target):
    rows = next_log_probabilities(network, source, target)
    return sum(rows[position, number].item() for position, number in enumerate([*target, TOY.end]))


def toy_search(network, **settings):
    return partial(TorchEngine([network], Pieces(ModelDescription(network.settings, TOY))).search,
                   options=on_cpu(**settings))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_wide_beam_equals_exhaustive_search(architecture):
    network = random_network(TOY, architecture=architecture)
    tasks = [Task([2, 3, 4, TOY.end], max_length=3), Task([4, TOY.end], max_length=2)]
    for task, found in zip(tasks, toy_search(network, beam=100)(tasks), strict=True):
        lengths = range(1, task.max_length + 1)
        targets = [target for length in lengths for target in itertools.product(range(1, 5), repeat=length)]
        expected = {target: log_probability(network, task.source, target) for target in targets}
        assert len(found) == len(expected)
        assert {tuple(each.ids): each.log_probability for each in found} == pytest.approx(expected, abs=1e-4)


def test_a_beam_of_one_is_greedy():
    network = random_network(TOY, seed=3)
    network.output_bias[TOY.end] -= 3
    source, target = [2, 4, 3, 3, TOY.end], []
    while len(target) < 8:
        row = next_log_probabilities(network, source, target)[-1]
        best = int(row.argmax()) if target else 1 + int(row[1:].argmax())
        if best == TOY.end:
            break
        target.append(best)
    [[found]] = toy_search(network, beam=1)([Task(source, max_length=8)])
    assert found.ids == target


def search_with_margin(network, task, beam, margin):
    """One hypothesis at a time, with no cache."""
    unfinished, finished = {(): 0.0}, {}
    while unfinished and len(finished) < beam:
        moves = []
        for prefix, total in unfinished.items():
            row = next_log_probabilities(network, task.source, prefix)[-1].tolist()
            allowed = [TOY.end] if len(prefix) == task.max_length else range(0 if prefix else 1, len(row))
            moves += [(total + row[number], (*prefix, number)) for number in allowed]
        lowest = max([max(moves)[0], *finished.values()]) - margin
        moves = [move for move in sorted(moves, reverse=True) if move[0] >= lowest]
        finished |= {ids[:-1]: total for total, ids in moves[:beam] if ids[-1] == TOY.end}
        unfinished = dict([(ids, total) for total, ids in moves if ids[-1] != TOY.end][:beam])
    return finished


@pytest.mark.parametrize("changes", [{}, {"architecture": "attention"}])
def test_a_margin_drops_the_hypotheses_that_a_plain_search_would(changes):
    network = random_network(TOY, **changes)
    network.output_bias[TOY.end] -= 2
    tasks = [Task([*source, TOY.end], max_length=6) for source in itertools.product((2, 3, 4), repeat=3)]
    narrowed, whole = (toy_search(network, beam=4, beam_margin=margin)(tasks) for margin in (1.0, None))
    assert sum(map(len, narrowed)) < sum(map(len, whole))
    for task, found in zip(tasks, narrowed, strict=True):
        expected = search_with_margin(network, task, beam=4, margin=1.0)
        assert {tuple(each.ids): each.log_probability for each in found} == pytest.approx(expected, abs=1e-4)


def test_block_maxima_find_the_true_best_continuations():
    draws = torch.Generator().manual_seed(1)
    log_probabilities, totals = torch.randn(3, 4, 9 * BLOCK, generator=draws), torch.randn(3, 4, generator=draws)
    parents, columns, values = best_continuations(log_probabilities, totals, 8)
    expected = (log_probabilities + totals[:, :, None]).flatten(1).topk(8)
    assert (parents * 9 * BLOCK + columns).tolist() == expected.indices.tolist()
    assert values.tolist() == expected.values.tolist()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_search_and_the_scorer_agree_whatever_the_batch(tmp_path, architecture):
    model, requests = store_random_model(tmp_path, "words", architecture=architecture), requests_for(SENTENCES)
    first, *others = (searcher(model, on_cpu(batch_size=size)).decode(requests, 3) for size in (1, 2, 64))
    for ranked in others:
        assert texts(ranked) == texts(first)
        assert scores(ranked) == pytest.approx(scores(first), abs=1e-4)
    scorer = open_scorer(model, on_cpu())
    for request, hypotheses in zip(requests, first, strict=True):
        forced = scorer.score([request] * 3, [hypothesis.tokens for hypothesis in hypotheses])
        for hypothesis, features in zip(hypotheses, forced, strict=True):
            assert hypothesis.features == {name: pytest.approx(row, abs=1e-4) for name, row in features.items()}


def test_lists_are_distinct_and_ranked_by_the_weights(tmp_path):
    decoder = searcher(store_random_model(tmp_path), on_cpu(length_penalty=0.5))
    for weights in (decoder.weights, {"Neural0": (1.0,), "NeuralLength0": (4.0,)}):
        for hypotheses in decoder.decode(requests_for(SENTENCES), 8, weights=weights):
            assert len({tuple(hypothesis.tokens) for hypothesis in hypotheses}) == len(hypotheses) > 5
            assert scores([hypotheses]) == sorted((weighted_sum(weights, h.features) for h in hypotheses), reverse=True)
            [total], [normalized], [length] = hypotheses[0].features.values()
            assert normalized == pytest.approx(total / math.sqrt(length))


def test_links_follow_attention(tmp_path):
    network = random_network(TOY, seed=2)
    network.output_bias[TOY.end] -= 3
    words = list("abcacb")
    [[best]] = decoder_for(network, ModelDescription(network.settings, TOY)).decode([Request(words, 0)], on_cpu())
    state = network.start(Sentences.of([[*TOY.encode(words), TOY.end]]), 1, 99, (network.link_layer,))
    steps = [network.step(state, torch.tensor([[number]])) for number in [TOY.start, *TOY.encode(best.tokens)]]
    attended = [int(step.attention[0, 0, 0].mean(dim=0)[:-1].argmax()) for step in steps[:-1]]
    assert len(set(attended)) > 1
    assert best.links == sorted((source, target) for target, source in enumerate(attended))


def test_an_ensemble_averages_probabilities(tmp_path):
    models = [
        store_random_model(tmp_path / architecture, "words", seed, architecture=architecture)
        for seed, architecture in enumerate(["transformer", "rnn"])
    ]
    requests = requests_for(SENTENCES)
    best = [hypotheses[0] for hypotheses in searcher(models, on_cpu()).decode(requests, 1)]
    forced = open_neural_scorer(models, on_cpu()).score(requests, [hypothesis.tokens for hypothesis in best])
    assert [h.features["Neural0"][0] for h in best] == pytest.approx([f["Neural0"][0] for f in forced], abs=1e-4)
    # An empty target is a single step.
    both, *each = (open_neural_scorer(some, on_cpu()) for some in (models, models[:1], models[1:]))
    probabilities = [math.exp(scorer.score(requests[:1], [[]])[0]["Neural0"][0]) for scorer in (both, *each)]
    assert probabilities[0] == pytest.approx(sum(probabilities[1:]) / 2, rel=1e-4)
    with pytest.raises(UserError, match="different vocabularies"):
        searcher([models[0], store_random_model(tmp_path / "pieces")], on_cpu())


@pytest.mark.parametrize(("temperature", "top_k", "few"), [(1.0, None, 2), (0.5, 2, 2), (0.5, 2, 1)])
def test_samples_follow_the_distribution(temperature, top_k, few, monkeypatch):
    monkeypatch.setattr("mtkit.neural.search.sampling.FEW_PIECES", few)
    network, source = random_network(TOY, seed=1), [2, 3, TOY.end]
    search = toy_search(network, sample=True, temperature=temperature, top_k=top_k)
    drawn = Counter(found.ids[0] for found, in search([Task(source, 1, line) for line in range(3000)]))
    odds = (next_log_probabilities(network, source, [])[0, 1:] / temperature).exp()
    odds[odds < odds.topk(top_k or 4).values[-1]] = 0
    assert [drawn[number] / 3000 for number in range(1, 5)] == pytest.approx((odds / odds.sum()).tolist(), abs=0.03)


def test_samples_depend_on_seed_and_line_but_not_on_the_batch(tmp_path):
    model, requests = store_random_model(tmp_path), requests_for(SENTENCES + SENTENCES)
    alone, together, reseeded = (
        texts(searcher(model, on_cpu(sample=True, seed=seed, batch_size=size)).decode(requests, 3))
        for seed, size in [(1, 1), (1, 64), (2, 64)]
    )
    assert alone == together != reseeded
    assert alone[:5] != alone[5:]


def test_weights_that_are_not_numbers_are_reported():
    network = random_network(TOY)
    network.output_bias[2] = math.nan
    with pytest.raises(UserError, match="damaged"):
        toy_search(network)([Task([2, TOY.end], 5)])


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_bfloat16_stays_close_to_float32(tmp_path, device):
    model, requests = store_random_model(tmp_path, "words"), requests_for(SENTENCES)
    decoder = searcher(model, on_cpu(device=device, precision="bfloat16"))
    best = [ranked[0] for ranked in decoder.decode(requests, 1)]
    exact = open_scorer(model, on_cpu()).score(requests, [hypothesis.tokens for hypothesis in best])
    assert scores([best]) == pytest.approx([features["NeuralNormalized0"][0] for features in exact], abs=0.05)


@pytest.mark.gpu
def test_cuda_finds_what_the_cpu_finds(tmp_path):
    model, requests = store_random_model(tmp_path), requests_for([*SENTENCES, "a man eats 🍕 outside"])
    cpu, cuda = (searcher(model, on_cpu(device=device)).decode(requests, 1) for device in ("cpu", "cuda"))
    assert texts(cuda) == texts(cpu)
