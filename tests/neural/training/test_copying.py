import numpy as np
import pytest

from mtkit.neural.training import copying
from mtkit.neural.training.corpus import Corpus, Side
from mtkit.neural.training.linked_sources import Sources
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.text.subwords.bpe import BpeSegmenter
from mtkit.text.subwords.unigram import SentencePieceSegmenter

# A name is copied, "the" and "der" share a piece by chance, and the full stop is a word of its own.
LINKS = [(0, 3), (0, 3), (0, 3), (3, 5), (3, 5), (5, 6), (0, 0)]
SPELLINGS = {
    "bpe": (BpeSegmenter(), "Mar@@ sh@@ all th@@ e .", "Mar@@ sh@@ all d@@ e ."),
    "sentencepiece": (object.__new__(SentencePieceSegmenter), "▁Mar sh all ▁th e ▁.", "▁Mar sh all ▁d e ▁."),
}


def changed(units, pairs, seed, factors=0):
    """The source and the target of each of these pairs, which are all the same at first."""
    segmenter, *texts = SPELLINGS[units]
    vocabulary = NeuralVocabulary.of(sorted(set(" ".join(texts).split())))
    source, target = (np.array([*vocabulary.encode(text.split()), vocabulary.end] * len(pairs)) for text in texts)
    lengths, side = np.full(len(pairs), 7), Side(target, np.array([0, len(target)]))
    parts = copying.word_parts(Corpus(side, side, ""), vocabulary, segmenter)
    sources = Sources(np.stack([source] * (1 + factors), axis=1) if factors else source, lengths,
                      np.array(LINKS * len(pairs)))
    (ids, _, _), gold = copying.with_random_copies(sources, target, lengths, np.array(pairs), parts, seed)
    assert not factors or (ids[:, 1] == source).all()
    sides = (ids.reshape(len(pairs), 7, -1)[:, :6, 0], gold.reshape(-1, 7)[:, :6])
    return [[[vocabulary.tokens[number] for number in row] for row in pair] for pair in zip(*sides, strict=True)]


@pytest.mark.parametrize("factors", [0, 1])
@pytest.mark.parametrize(("units", "by_place"), [
    ("bpe", [{"Mar@@", "sh@@", "d@@"}, {"Mar@@", "sh@@", "d@@"}, {"all", "e"}]),
    ("sentencepiece", [{"▁Mar", "▁d"}, {"sh", "all", "e"}, {"sh", "all", "e"}]),
])
def test_only_a_copied_word_changes_and_it_stays_one_word_and_a_copy(units, by_place, factors):
    pairs, (_, *texts) = changed(units, range(300), seed=1, factors=factors), SPELLINGS[units]
    assert all(source[:3] == target[:3] for source, target in pairs)
    assert all([side[3:] for side in pair] == [text.split()[3:] for text in texts] for pair in pairs)
    assert [{target[place] for _, target in pairs} for place in range(3)] == by_place
    assert 0.5 < np.mean([target == texts[1].split() for _, target in pairs]) < 0.9


def test_the_draws_change_with_the_seed_but_not_with_the_rest_of_the_batch():
    together = changed("bpe", range(40), seed=1)
    assert changed("bpe", range(20, 40), seed=1) == together[20:] != changed("bpe", range(20, 40), seed=2)
