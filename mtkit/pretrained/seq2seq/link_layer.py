"""Finding the decoder layer whose attention shows where the piece that the decoder has just read came from.

Chen et al. (2020), arXiv:2004.14837, find it to be the third of six, but it differs from model to model: in t5-base,
the third layer has a quarter of the alignment errors of the fourth. So the model is tried on lists of names and
numbers, whose links are known in any language.
"""

import random
from itertools import chain
from typing import Any

import numpy as np
import torch

from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.vocabulary import Vocabulary

WORDS = ("Anna", "Berlin", "Toyota", "Obama", "Madrid", "Google", "Maria", "Nokia", "Peter", "Tokyo", "Oslo", "NATO",
         "Lisa", "Roma", "Picasso", "Mozart", "1984", "37", "512", "2020", "65", "908", "7", "4400")
LISTS, WORDS_IN_LIST = 8, 8
NEARLY = 0.75  # of the best layer's accuracy


def link_layer(network: Any, model: Description) -> int:
    """The deepest of the early layers that are nearly the best at this. The very first know spelling but not meaning.

    The network must have been loaded with eager attention, since only that gives its weights.
    """
    chance = random.Random(1)
    lists = (chance.sample(WORDS, WORDS_IN_LIST) for _ in range(LISTS))
    right = sum(_rightly_linked(network, model, words, chance.sample(words, len(words))) for words in lists)
    early = np.asarray(right)[: model.decoder_layers // 3 + 1]
    return int(np.flatnonzero(early >= NEARLY * early.max())[-1])


def _rightly_linked(network: Any, model: Description, source: list[str], target: list[str]) -> np.ndarray:
    """For each layer, how many pieces of the target attend most to a piece of the same word."""
    source_ids, source_words = _pieces(source, model.source)
    target_ids, target_words = _pieces(target, model.target)
    with torch.inference_mode():
        output = network(input_ids=torch.tensor([[*source_ids, model.end]], device=network.device),
                         decoder_input_ids=torch.tensor([[model.start, *target_ids]], device=network.device),
                         output_attentions=True, use_cache=False)
    weights = torch.cat(output.cross_attentions).mean(dim=1)[:, 1:, :-1]  # (layers, target pieces, source pieces)
    return (source_words[weights.argmax(dim=2).cpu().numpy()] == target_words).sum(axis=1)


def _pieces(words: list[str], vocabulary: Vocabulary) -> tuple[list[int], np.ndarray]:
    """Their ids, and the word that each is part of."""
    ids = [[piece.id for piece in vocabulary.encode(word)] for word in words]
    return list(chain.from_iterable(ids)), np.repeat(words, list(map(len, ids)))
