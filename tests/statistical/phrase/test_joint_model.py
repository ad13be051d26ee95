import gzip
import random
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtkit.decoding.options import SearchSettings
from mtkit.decoding.protocol import Constraint, Request
from mtkit.formats.joint_model import JointNetwork, format_joint_model
from mtkit.formats.links import format_links
from mtkit.streams import UserError
from tests.decoding.searchers import searcher
from tests.statistical.phrase.test_operations import aligned_pairs
from tests.statistical.phrase.toy_models import SOURCE_WORDS, ToyModel, assert_n_best, links_of
from tests.support import run, write

WIDTH, HIDDEN = 3, 19


def random_network(seed):
    """It knows neither d nor z. Its numbers are exact in half precision."""
    draw = np.random.default_rng(seed)
    source, target, layer = (draw.integers(-8, 9, shape) / 16
                             for shape in ((5, WIDTH), (5, WIDTH + HIDDEN + 1), (10 * WIDTH + 2, HIDDEN)))
    return JointNetwork(list("abc"), list("wxy"), source, target, layer)


def plain_score(network, source, target, links):
    """The network as it is trained: one matrix over the joined vectors."""
    def vector(words, table, text, position):
        if not 0 <= position < len(text):
            return table[-2]
        return table[words.index(text[position]) if text[position] in words else -1]

    total, linked = 0, sorted({j for _, j in links})
    for position in range(len(target)):
        lender = next((j for j in linked if j >= position), linked[-1])
        centre = max(i for i, j in links if j == lender)
        window = [vector(network.source_words, network.source, source, centre + step) for step in range(-3, 4)]
        own, *history = (vector(network.target_words, network.target, target, position - back) for back in range(4))
        inputs = np.concatenate([*window, *(one[:WIDTH] for one in history), [position in linked, 1]])
        total += own[WIDTH:] @ [*np.maximum(inputs @ network.layer, 0), 1]
    return total


def with_joint_model(folder, lines):
    write(folder / "joint", "".join(f"{line}\n" for line in lines))
    ini = (folder / "moses.ini").read_text()
    write(folder / "moses.ini", ini.replace("[weight]", "JointModel path=joint\n[weight]\nJointModel0= 0.7"))
    return searcher(folder / "moses.ini", SearchSettings(beam=5000, threads=1))


@settings(max_examples=40)
@given(pair=aligned_pairs(), seed=st.integers(0, 100))
def test_a_phrase_pair_scores_as_the_plain_network_does(tmp_path_factory, pair, seed):
    folder, (source, target, links), network = tmp_path_factory.mktemp("model"), pair, random_network(seed)
    write(folder / "phrases", f"{' '.join(source)} ||| {' '.join(target)} ||| 1 ||| {format_links(links)}\n")
    write(folder / "moses.ini", "[feature]\nPhraseDictionaryMemory name=TM path=phrases\n[weight]\nTM= 1\n")
    (best,) = with_joint_model(folder, format_joint_model(network)).decode([Request(source, 0)], 1)[0]
    assert best.features["JointModel0"][0] == pytest.approx(plain_score(network, *pair), abs=1e-3)


@dataclass
class ToyWithJointModel(ToyModel):
    network: JointNetwork = None

    def _score(self, words, derivation, target):
        links = links_of(derivation)
        return super()._score(words, derivation, target) + 0.7 * plain_score(self.network, words, target, links)


def toy(folder, seed, spoil=list):
    model = ToyWithJointModel.draw(seed)
    model.network = random_network(seed)
    model.open(folder)
    return model, with_joint_model(folder, spoil(list(format_joint_model(model.network))))


@settings(max_examples=25)
@given(seed=st.integers(0, 10_000), words=st.lists(st.sampled_from(SOURCE_WORDS), min_size=1, max_size=4).map(tuple))
def test_the_n_best_list_is_that_of_brute_force(tmp_path_factory, seed, words):
    model, decoder = toy(tmp_path_factory.mktemp("model"), seed)
    assert_n_best(decoder, Request(words, 0), 15, model.best_scores(words))


@pytest.mark.parametrize("term", [[], ["long"] * 70])
def test_a_required_term_of_any_length_is_kept(tmp_path, term):
    (best,) = toy(tmp_path, 3)[1].decode([Request(["a"] * 5, 0, [Constraint(0, 5, [term])])], 1, beam=10)[0]
    assert best.tokens == term


@pytest.mark.parametrize(("spoil", "message"), [
    (lambda lines: lines[1:], "does not start with"),
    (lambda lines: [], "does not start with"),
    (lambda lines: lines[:-1], "cut short or damaged"),
    (lambda lines: lines[:20], "cut short or damaged"),
    (lambda lines: [lines[0], *lines[2:]], "cut short or damaged"),
    (lambda lines: [*lines[:-1], lines[-1][:-8]], "cut short or damaged"),
    (lambda lines: [line.replace("\tw\t", "\tw x\t") for line in lines], "cut short or damaged"),
    (lambda lines: [*lines[:2], "layer\t1\t?", *lines[3:]], "line 3: expected a table"),
])
def test_a_damaged_file_is_refused(tmp_path, spoil, message):
    with pytest.raises(UserError, match=message):
        toy(tmp_path, 1, spoil)


@pytest.fixture(scope="module")
def banks(tmp_path_factory):
    """Only the word two places before it tells which translation of "bank" is right."""
    folder, draw = tmp_path_factory.mktemp("banks"), random.Random(1)
    senses = [("river", "Fluss", "Ufer"), ("money", "Geld", "Bank")]
    write(folder / "pairs", "".join(f"{clue} f{filler} bank\t{word} F{filler} {sense}\t0-0 1-1 2-2\n" for (
        clue, word, sense), filler in ((draw.choice(senses), draw.randrange(50)) for _ in range(4000))))
    run("extract-phrases", folder / "pairs", "--max-phrase-length", 1, "--output", folder / "phrases")
    run("train-joint-model", folder / "pairs", "--epochs", 4, "--output", folder / "joint")
    run("compile-model", "--phrases", folder / "phrases", "--joint-model", folder / "joint",
        "--output", folder / "model")
    return folder


SOURCES = "river f3 bank\nmoney f3 bank\nriver new bank\n"
EXPECTED = ["Fluss F3 Ufer", "Geld F3 Bank", "Fluss new Ufer"]


def test_a_trained_model_chooses_a_sense_by_its_context(banks):
    assert run("decode-beam", banks / "model", stdin=SOURCES).lines == EXPECTED


def test_a_stored_model_keeps_the_network_through_filtering_and_lost_arrays(banks, tmp_path):
    write(tmp_path / "text", SOURCES)
    run("compile-model", banks / "model", "--filter", tmp_path / "text", "--output", small := tmp_path / "small")
    assert gzip.decompress((small / "joint-model.gz").read_bytes()) == (banks / "joint").read_bytes()
    (small / "arrays" / "joint.layer.npy").unlink()
    assert run("decode-beam", small, stdin=SOURCES).lines == EXPECTED


def test_a_large_corpus_is_sampled_and_the_seed_decides_the_result(banks):
    first, again = (run("train-joint-model", banks / "pairs", "--max-words", 5000) for _ in range(2))
    assert "learning from 1,366 of the 4,000 pairs" in first.stderr and first.lines == again.lines


def test_no_pairs_are_an_error():
    assert "no pairs to learn from" in run("train-joint-model", stdin="\t\t\n", status=1).stderr
