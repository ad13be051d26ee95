import math

import numpy as np
import pytest
import torch

from mtkit.neural.model_directory import load_network, read_description
from mtkit.neural.sentences import Sentences
from mtkit.neural.training.batching import Batch, make_batch
from mtkit.neural.training.corpus import open_corpus
from mtkit.neural.training.guiding import Guide, link_loss, watching_links
from mtkit.streams import UserError
from tests.neural.training.toy_runs import ON_GPU, corpus_arguments, random_lines, train_here
from tests.support import run, write


def small_run(folder, sources, targets, links, *flags):
    arguments = corpus_arguments(folder, sources, targets)
    arguments[arguments.index("--decoder-layers") + 1] = 2
    return train_here(folder / "model", *arguments, "--links", write(folder / "links", links), *flags)


@pytest.fixture(scope="module")
def worked_example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guided")
    codes = write(folder / "codes", "#version: 0.2\na b</w>\n")
    sources, targets = ["ab cd e", "", "ab ab ab ab ab ab", "e"], ["dc ab e", "ab", "ab", "ab"]
    return small_run(folder, sources, targets, "2-1 0-1 1-0\r\n\r\n0-0\r\n\r\n", "--codes", codes, "--max-length", 5,
                     "--max-updates", 1)


def test_links_between_words_become_ranges_of_pieces_and_skipped_pairs_have_none(worked_example):
    corpus, _, _ = open_corpus(worked_example / "checkpoint" / "corpus")
    #                                 d       c       ab      e       end     ab      end
    assert corpus.links.tolist() == [[1, 3], [1, 3], [0, 4], [0, 0], [0, 0], [0, 0], [0, 0]]


def test_the_loss_is_that_of_the_attention_that_a_search_reports(worked_example):
    corpus, vocabulary, _ = open_corpus(worked_example / "checkpoint" / "corpus")
    network = load_network(worked_example, read_description(worked_example).settings)
    batch = make_batch(corpus, np.array([1, 0]), vocabulary.start, torch.device("cpu"))
    with watching_links(network, batch) as watched:
        network(batch.source, batch.target)
    first = make_batch(corpus, np.array([0]), vocabulary.start, torch.device("cpu"))
    state, expected = network.start(first.source, 1, 9, [network.link_layer]), 0
    for piece, (start, end) in zip(first.target.ids, [(1, 3), (1, 3), (0, 1)], strict=False):  # ab is copied.
        expected -= math.log(network.step(state, piece.view(1, 1)).attention[0, 0, 0].mean(dim=0)[start:end].sum())
    assert link_loss(watched[-1], network.settings.heads, batch).item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("device", [[], pytest.param(ON_GPU, marks=pytest.mark.gpu)], ids=["cpu", "cuda"])
def test_a_network_learns_links_that_translating_alone_would_not_give(device, tmp_path):
    lines = random_lines(1500)
    links = "".join(" ".join(f"0-{j}" for j in range(len(line.split()))) + "\n" for line in lines)
    model = small_run(tmp_path, lines, lines, links, "--max-updates", 300, "--batch-tokens", 192, "--dropout", 0,
                      "--learning-rate", 0.02, "--average", 1, "--validate-every", 300, *device)
    fields = run("decode-beam", model, "--nbest", 1, "--beam", 1, stdin="a c e b\n").stdout.strip().split(" ||| ")
    assert (fields[1], fields[-1]) == ("a c e b", "0-0 0-1 0-2 0-3")


@pytest.mark.parametrize(("links", "flags", "message"), [
    ("0-0\n", [], "fewer lines than there are pairs"),
    ("0-0\n0-0\n0-0\n", [], "more lines than there are pairs"),
    ("0-0\n0-1\n", [], "line 2: the link 0-1 points past the end"),
    ("a\ta\t0-0\n0-0\n", [], "line 1: 'a' is not a link"),
    ("0-0\n0-0\n", ["--arch", "conv"], "--links is for a transformer"),
    ("0-0\n0-0\n", ["--context", 1, "--hints", "de"], "--hints does not go with context"),
])
def test_links_that_do_not_suit_are_refused(tmp_path, links, flags, message):
    with pytest.raises(UserError, match=message):
        small_run(tmp_path, ["a", "b"], ["a", "b"], links, *flags)


def test_a_run_does_not_resume_with_other_links(tmp_path):
    small_run(tmp_path, ["a b"], ["a b"], "0-0\n", "--max-updates", 1)
    with pytest.raises(UserError, match="other training data"):
        small_run(tmp_path, ["a b"], ["a b"], "1-0\n", "--max-updates", 2)


def test_a_copied_piece_is_linked_to_itself_alone_and_any_other_to_its_whole_word():
    source, target = Sentences.of([[9], [4, 5, 6, 4]]), Sentences.of([[0], [0, 5, 7]])
    batch = Batch(source, target, gold=torch.tensor([5, 5, 7, 4]), links=torch.tensor([[0, 1], [0, 3], [0, 3], [0, 3]]))
    even_attention = [torch.zeros(4, 2), torch.zeros(5, 4)]
    loss = link_loss(Guide(1.0, batch.gold, batch.links, even_attention), 1, batch)
    assert loss.item() == pytest.approx(-math.log(1 * 1 / 4 * 3 / 4 * 1 / 4))
