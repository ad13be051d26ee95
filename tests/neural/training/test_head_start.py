import random

import numpy as np
import pytest
import torch

from mtkit.neural.architectures.layers import split_heads
from mtkit.neural.architectures.positions import with_positions
from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.sentences import Sentences
from mtkit.neural.training.head_start import give_head_start
from tests.neural.training.toy_runs import encoded

WORDS = 200


@pytest.fixture(scope="module")
def linked():
    """The word s7 is t7, and so on."""
    draws = random.Random(1)
    numbers = [draws.choices(range(WORDS), k=6) for _ in range(1000)]
    corpus, vocabulary, outputs = encoded([[" ".join(f"{side}{n}" for n in own) for side in "st"] for own in numbers])
    links = np.array([*((i, i + 1) for i in range(6)), (0, 0)] * len(numbers))
    return corpus._replace(links=links), vocabulary, outputs


def started(linked, **settings):
    torch.manual_seed(0)
    corpus, vocabulary, outputs = linked
    network = Transformer(NetworkSettings(len(vocabulary), outputs, **settings))
    give_head_start(network, corpus)
    return network.eval()


@pytest.mark.parametrize("settings", [{}, {"tie": "none"}, {"cell": "ssru"}])
def test_an_untrained_network_translates_single_words(linked, settings):
    network, vocabulary = started(linked, **settings), linked[1]
    source = Sentences.of([[vocabulary.ids[f"s{n}"]] for n in range(WORDS)])
    logits = network.logits(network(source, Sentences.of([[vocabulary.start]] * WORDS)))
    logits[:, vocabulary.end] = -torch.inf
    right = [vocabulary.tokens[best] == f"t{n}" for n, best in enumerate(logits.argmax(dim=1).tolist())]
    assert sum(right) > 0.95 * WORDS


def test_besides_a_word_itself_two_heads_look_at_the_one_before_and_the_one_after(linked):
    network = started(linked)
    sentence = Sentences.of([list(range(10, 30))])
    block = network.encoder[0].self_attention
    projected = block.query_key_value(block.enter(with_positions(network.embed_source(sentence.ids), sentence)))
    queries, keys, _ = split_heads(projected[None], 12)[0].chunk(3)
    offsets = ((queries @ keys.mT - 1e9 * torch.eye(20)).argmax(dim=2) - torch.arange(20))[:2, 1:-1]
    assert offsets.median(dim=1).values.tolist() == [-1, 1]


@pytest.mark.parametrize("settings", [{"width": 512, "heads": 8}, {"width": 12, "heads": 4}, {"width": 8, "heads": 1}])
def test_any_size_gets_finite_weights_even_without_a_single_link(linked, settings):
    unlinked = linked[0]._replace(links=np.zeros_like(linked[0].links))
    network = started((unlinked, *linked[1:]), encoder_layers=1, decoder_layers=1, **settings)
    assert all(parameter.isfinite().all() for parameter in network.parameters())
