"""Noise on the pieces of a batch, which keeps a network from learning a small corpus by heart.

Subword dropout cuts some pieces in two, so that the network learns what the parts of a word mean (after Provilkov et
al. 2020, arXiv:1910.13267). Word dropout hides some of the pieces that it reads (Sennrich and Zhang 2019,
arXiv:1905.11901). The draws for a pair do not depend on the rest of its batch.
"""

from typing import NamedTuple

import numpy as np

from mtkit.neural.model_directory import ModelDescription
from mtkit.neural.source_format import is_symbol
from mtkit.neural.training.corpus import joined_ranges
from mtkit.neural.training.linked_sources import Sources, uniform
from mtkit.neural.training.preparation import segmenters_of
from mtkit.neural.training.settings import TrainingSettings
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.text.subwords import Segmenter

# Of the rate of each kind. A source that lacks much would teach the network to make things up.
SHARE_CUT_AGAIN, SHARE_HIDDEN_IN_SOURCE = 0.5, 0.5
CUTTING, CUTTING_AGAIN, HIDING_SOURCE, HIDING_TARGET = range(1, 5)  # added to the seed


class Noise(NamedTuple):
    subword_dropout: float
    word_dropout: float
    halves: list[np.ndarray]  # for the source and the target: see `_halves`
    hidden: np.ndarray  # what each id becomes when it is hidden. Tags and other symbols stay.


def noise_for(description: ModelDescription, settings: TrainingSettings) -> Noise | None:
    if not (settings.subword_dropout or settings.word_dropout):
        return None
    vocabulary, segmenters = description.vocabulary, segmenters_of(description)
    halves = [_halves(vocabulary, segmenter, description.settings.output_size) for segmenter in segmenters]
    hidden = [vocabulary.unknown if token and not is_symbol(token) else number
              for number, token in enumerate(vocabulary.tokens)]
    return Noise(settings.subword_dropout, settings.word_dropout, halves, np.array(hidden))


def with_cut_pieces(
    source: Sources, gold: np.ndarray, lengths: np.ndarray, pairs: np.ndarray, noise: Noise, seed: int
) -> tuple[Sources, np.ndarray, np.ndarray]:
    """The new sources, targets and target lengths. A piece is cut throughout its pair, so that a copy stays a copy."""
    for salt, rate in ((CUTTING, noise.subword_dropout), (CUTTING_AGAIN, SHARE_CUT_AGAIN * noise.subword_dropout)):
        ids, places = _cut(source.ids, pairs.repeat(source.lengths), noise.halves[0], rate, seed + salt)
        gold, gold_places = _cut(gold, pairs.repeat(lengths), noise.halves[1], rate, seed + salt)
        edges = np.append(0, source.lengths.cumsum())
        offsets = edges[:-1].repeat(lengths)[:, None]
        links = (places[source.links + offsets] - places[offsets]).repeat(np.diff(gold_places), axis=0)
        source, lengths = Sources(ids, np.diff(places[edges]), links), np.diff(gold_places[lengths.cumsum()], prepend=0)
    return source, gold, lengths


def with_hidden_pieces(
    source: Sources, inputs: np.ndarray, lengths: np.ndarray, pairs: np.ndarray, noise: Noise, seed: int
) -> tuple[Sources, np.ndarray]:
    """The new sources and inputs of the decoder, in which some pieces are the unknown symbol."""
    def hidden(ids: np.ndarray, lengths: np.ndarray, rate: float, salt: int) -> np.ndarray:
        ids = ids.copy()
        pieces = ids.reshape(len(ids), -1)[:, 0]  # Factors and roles follow each piece.
        is_drawn = uniform(joined_ranges(pairs << 20, lengths), seed + salt) < rate
        pieces[is_drawn] = noise.hidden[pieces[is_drawn]]
        return ids

    ids = hidden(source.ids, source.lengths, SHARE_HIDDEN_IN_SOURCE * noise.word_dropout, HIDING_SOURCE)
    return source._replace(ids=ids), hidden(inputs, lengths, noise.word_dropout, HIDING_TARGET)


def _halves(vocabulary: NeuralVocabulary, segmenter: Segmenter, output_size: int) -> np.ndarray:
    """(ids, 2): the two pieces that spell each one, as even and as common as can be; or -1.

    The halves of a piece that the network can write are such pieces too.
    """
    halves, ids = np.full((len(vocabulary), 2), -1), vocabulary.ids
    for piece, number in ids.items():
        cuts, limit = segmenter.cuts(piece), output_size if number < output_size else len(vocabulary)
        known = [(min(place, len(cuts) - 1 - place), ids[left], ids[right]) for place, (left, right) in enumerate(cuts)
                 if max(ids.get(left, limit), ids.get(right, limit)) < limit]
        if known and not is_symbol(piece):
            halves[number] = max(known, key=lambda cut: (cut[0], -max(cut[1:])))[1:]
    return halves


def _cut(
    ids: np.ndarray, pairs: np.ndarray, halves: np.ndarray, rate: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The new ids, and where each old place, up to the one after the last, lies among them."""
    pieces = ids.reshape(len(ids), -1)[:, 0]
    is_cut = (halves[pieces, 0] >= 0) & (uniform(pairs * len(halves) + pieces, seed) < rate)
    new, places = ids.repeat(1 + is_cut, axis=0), np.append(0, (1 + is_cut).cumsum())
    new.reshape(len(new), -1)[places[:-1][is_cut, None] + [0, 1], 0] = halves[pieces[is_cut]]
    return new, places
