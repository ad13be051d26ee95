"""Training and using an aligner from Python."""

import math
import random

import numpy as np
import pytest

from mtkit.align import sweep
from mtkit.align.aligner import UNALIGNABLE, Aligner
from mtkit.align.corpus import encode_corpus
from mtkit.align.storage import serialise
from mtkit.align.training import train_aligner
from mtkit.formats.lexicon import Entry
from mtkit.formats.links import parse_gold_links, parse_links
from mtkit.metrics.aer import LinkCounts
from mtkit.streams import read_lines, read_parallel
from tests.align.enumeration import textbook_model1
from tests.support import SAMPLE, shared

METHODS = ["model1", "diagonal", "hmm", "fertility"]
TOY = [
    ("red house", "maison rouge"),
    ("red car", "voiture rouge"),
    ("blue house", "maison bleue"),
    ("the house", "la maison"),
    ("the car", "la voiture"),
]


@pytest.fixture(scope="module")
def sample():
    return list(read_parallel(SAMPLE / "train.en", SAMPLE / "train.de"))


def invented_corpus(pairs, seed=1):
    """Stems that share no spelling, each side in its own order, and an ending on every target word."""
    draw = random.Random(seed)
    stems = [["".join(draw.choices(letters, k=5)) for letters in ("abcdefghijkl", "mnopqrstuvwx")] for _ in range(60)]
    corpus, links = [], []
    for _ in range(pairs):
        words, order = draw.sample(stems, 6), draw.sample(range(6), 6)
        corpus.append(([word[0] for word in words], [words[i][1] + draw.choice(["y", "z", "yz"]) for i in order]))
        links.append(sorted((i, j) for j, i in enumerate(order)))
    return corpus, links


def test_model1_equals_the_textbook():
    pairs = [(source.split(), target.split()) for source, target in TOY]
    aligner = train_aligner(pairs, "model1")
    for direction, sides in enumerate([pairs, [pair[::-1] for pair in pairs]]):
        table = textbook_model1(sides, passes=5)
        for entry in aligner.lexicon():
            words = (entry.target, entry.source) if direction else (entry.source, entry.target)
            # The lexicon shares out only the links that it keeps.
            assert entry[2 + direction] == pytest.approx(table[words], abs=0.1)
        expected = [
            sum(math.log(sum(table[e, f] for e in [None, *given]) / (len(given) + 1)) for f in emitted)
            for given, emitted in sides
        ]
        assert aligner.log_probabilities(pairs)[:, direction] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("method", ["model1", "hmm", "fertility"])
def test_five_pairs_are_enough_to_learn_a_swap(method):
    assert train_aligner(TOY, method).align(TOY) == [[(0, 1), (1, 0)]] * 3 + [[(0, 0), (1, 1)]] * 2


@pytest.mark.parametrize("method", ["hmm", "fertility"])
def test_unseen_words_are_linked_by_case_prefix_and_spelling(method):
    corpus, links = invented_corpus(300)
    aligner = train_aligner(corpus, method)
    assert aligner.align(corpus) == links
    source, target = corpus[0]
    assert aligner.align([([word.upper() for word in source], [word[:5] + "ish" for word in target])]) == links[:1]
    names = ("Novosibirsk 1984 Sokrates", "Σωκράτης Новосибирск 1984")
    assert aligner.align([names]) == [[(0, 1), (1, 2), (2, 0)]]


@pytest.mark.parametrize("method", METHODS)
def test_a_dictionary_decides_what_the_corpus_cannot(method):
    corpus, _ = invented_corpus(100)
    pair = ("one two three", "uno dos tres")
    prior = [Entry("one", "tres"), Entry("three", "uno"), Entry("two", "dos"), Entry("owl", "buho")]
    assert train_aligner([*corpus, pair], method).align([pair]) != [[(0, 2), (1, 1), (2, 0)]]
    aligner = train_aligner([*corpus, pair], method, prior=prior)
    assert aligner.align([pair, ("owl two", "dos buho")]) == [[(0, 2), (1, 1), (2, 0)], [(0, 1), (1, 0)]]


@pytest.mark.parametrize("method", ["diagonal", "fertility"])
def test_threads_and_memory_change_no_byte_of_the_model(sample, method, monkeypatch):
    monkeypatch.setattr(sweep, "CHUNK_CELLS", 2000)
    expected = serialise(train_aligner(sample, method).stored)
    assert serialise(train_aligner(sample, method, threads=3).stored) == expected
    assert serialise(train_aligner(sample, method, threads=2, max_memory=1000).stored) == expected


def test_cells_are_kept_only_within_the_budget(sample, monkeypatch):
    monkeypatch.setattr(sweep, "CHUNK_CELLS", 500)
    corpus = encode_corpus([sample * 4])
    unlimited = sweep.Sweeper(corpus, 1)
    spare = 2 * corpus.pairs.cell_starts[-1]  # half of what the cells need
    limited = sweep.Sweeper(corpus, 1, sweep.ENTRY_BYTES * len(unlimited.table.targets) + spare)
    assert 0 < sum(chunk.entries.nbytes for segment in limited._kept for chunk in segment) <= spare
    entries = [np.concatenate(list(sweeper.map(lambda chunk: chunk.entries))) for sweeper in (unlimited, limited)]
    assert np.array_equal(*entries)


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_model_treats_a_pair_the_same_alone_and_among_others(sample, method, tmp_path):
    aligner = train_aligner(sample[:500], method)
    aligner.save(tmp_path / "aligner")
    loaded, pairs = Aligner.load(tmp_path / "aligner"), sample[480:520]
    assert [loaded.align([pair])[0] for pair in pairs] == aligner.align(pairs)
    assert [loaded.score([pair])[0] for pair in pairs] == aligner.score(pairs).tolist()
    assert list(loaded.lexicon()) == list(aligner.lexicon())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("pairs", [[], [("", "")], [("a", "")], [("a", "x")]])
def test_a_model_that_learnt_nothing_still_answers(method, pairs, tmp_path):
    train_aligner(pairs, method).save(tmp_path / "aligner")
    aligner = Aligner.load(tmp_path / "aligner")
    assert aligner.align([("", "x"), ("a", "x")]) == [[], [(0, 0)]]
    assert np.isfinite(aligner.score([("b c", "y")])).all()


def test_scores_expose_mismatched_pairs_even_in_the_training_data(sample):
    pairs = list(sample)
    for line in range(0, len(pairs), 10):
        pairs[line] = (sample[line][0], sample[line - 777][1])
    scores = train_aligner(pairs).score(pairs)
    wrong, right = scores[::10], np.delete(scores, np.s_[::10])
    assert (wrong[:, None] < right).mean() > 0.95


def test_skipped_pairs_score_below_all_others():
    aligner = train_aligner(TOY)
    pairs = [("red house", ""), ("a " * 1001, "x"), ("red house", "la voiture bleue")]
    assert aligner.score(pairs)[:2].tolist() == [UNALIGNABLE] * 2
    assert aligner.log_probabilities(pairs)[:, 0].argsort().tolist() == [1, 0, 2]


def test_diagonal_gives_nearly_the_links_of_fast_align():
    folder = shared("golden/small")
    pairs = list(read_parallel(folder / "corpus.en", folder / "corpus.de"))
    aligner = train_aligner(pairs, "diagonal")
    for how in ("forward", "reverse", "grow-diag-final-and"):
        counts = LinkCounts()
        for links, line in zip(aligner.align(pairs, how), read_lines(folder / f"links.{how}"), strict=True):
            counts.add(links, parse_links(line, how))
        assert counts.error_rate < 0.07


def test_error_rate_on_a_thousand_hansards_pairs():
    folder = shared("data/hansards")
    test = list(read_parallel(folder / "test.en", folder / "test.fr"))
    more = zip(read_lines(folder / "train.en.gz"), read_lines(folder / "train.fr.gz"), strict=True)
    counts = LinkCounts()
    aligner = train_aligner(test + [next(more) for _ in range(1000)])
    for links, line in zip(aligner.align(test), read_lines(folder / "test.gold"), strict=True):
        counts.add(links, *parse_gold_links(line, "gold"))
    assert counts.error_rate < 0.11  # eflomal's best is about 0.14
