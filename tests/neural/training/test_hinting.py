import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Constraint, Request
from mtkit.models.opening import open_decoder
from mtkit.neural.model_directory import read_description
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.training import hinting
from mtkit.neural.training.batching import make_batch
from mtkit.neural.training.corpus import open_corpus
from mtkit.neural.training.linked_terms import linked_terms
from mtkit.streams import UserError
from tests.neural.training.toy_runs import assert_same_outcome, corpus_arguments, random_lines, train_here
from tests.support import write

SHOWN = {"hint term": "(", "hint translation": "=", "hint end": ")", None: "END"}


def hinted_run(folder, sources, targets, links, *flags, name="model"):
    arguments = [*corpus_arguments(folder, sources, targets), "--links", write(folder / "links", "\n".join(links))]
    return train_here(folder / name, *arguments, "--hints", "de", *flags)


@pytest.fixture(scope="module")
def worked_example(tmp_path_factory):
    sources = ["<old> big dogs", "a b", "the dogs saw it", "dog"]
    targets = ["die Hunde", "c", "die Hunde sahen es", "Hund"]
    links = ["0-0 2-1", "0-0", "0-0 1-1 2-2 3-3", "0-0"]
    return hinted_run(tmp_path_factory.mktemp("hinted"), sources, targets, links, "--max-updates", 1, "--tag", "<old>")


def shown(model, pairs, seed=0):
    corpus, vocabulary, _ = open_corpus(model / "checkpoint" / "corpus")
    batch = make_batch(corpus, np.array(pairs), vocabulary.start, torch.device("cpu"), seed)
    sentences = batch.source.ids.split(batch.source.lengths.tolist())
    tokens = [[vocabulary.tokens[number] for number in ids] for ids in sentences]
    return [" ".join(SHOWN.get(token, token) for token in own) for own in tokens], batch.links.tolist()


def test_a_hint_is_the_lemma_and_links_move_with_the_words(worked_example, monkeypatch):
    monkeypatch.setattr(hinting, "HINTED_SHARE", 1)
    monkeypatch.setattr(hinting, "MISMATCHED_SHARE", 0)
    sentences, links = shown(worked_example, [2, 1, 0])
    assert sentences == ["the ( dogs = Hund ) saw it END", "a b END", "big ( dogs = Hund ) END tag <old>"]
    linked = [list(range(*ends)) for ends in links]
    #                 die     Hunde sahen es  end c    end die Hunde end
    assert linked == [[0, 1], [4], [6], [7], [], [0], [], [], [4], []]


def test_hints_change_with_the_seed_but_not_with_the_rest_of_the_batch(worked_example, monkeypatch):
    monkeypatch.setattr(hinting, "HINTED_SHARE", 0.5)
    alone = [shown(worked_example, [2], seed)[0][0] for seed in range(200)]
    assert alone == [shown(worked_example, [0, 1, 2], seed)[0][2] for seed in range(200)]
    assert 70 < alone.count("the dogs saw it END") < 130
    assert any("= Hund" in sentence and "dogs" not in sentence for sentence in alone)


def test_a_search_shows_a_hint_as_training_does_and_forces_the_other_terms(worked_example):
    terms = [Constraint(1, 2, [["Hund"], ["Hunde"]], is_hint=True), Constraint(3, 4, [["es"]])]
    request = Request(["the", "dogs", "saw", "it"], 0, terms)
    segmented, word_of_piece = Pieces(read_description(worked_example)).segmented(request)
    assert " ".join(SHOWN.get(piece, piece) for piece in segmented.tokens) == "the ( dogs = Hund ) saw it"
    assert word_of_piece == [0, 1, 1, 1, 1, 1, 2, 3] and segmented.constraints == [Constraint(7, 8, [["es"]])]


def test_a_model_of_lower_cased_text_gets_lower_cased_hints(tmp_path, monkeypatch):
    monkeypatch.setattr(hinting, "HINTED_SHARE", 1)
    monkeypatch.setattr(hinting, "MISMATCHED_SHARE", 0)
    model = hinted_run(tmp_path, ["dogs", "dog"], ["hunde", "hund"], ["0-0", "0-0"], "--max-updates", 1)
    request = Request(["dogs"], 0, [Constraint(0, 1, [["Hund"]], is_hint=True)])
    assert shown(model, [0])[0] == ["( dogs = hund ) END"]
    assert "hund" in Pieces(read_description(model)).segmented(request)[0].tokens


def word_for_word(count):
    sources = [" ".join(letter * 4 for letter in line.split()) for line in random_lines(count, longest=4)]
    links = [" ".join(f"{i}-{i}" for i in range(len(line.split()))) for line in sources]
    return sources, [line.upper() for line in sources], links


def test_a_network_obeys_a_hint_that_contradicts_all_its_training(tmp_path, monkeypatch):
    monkeypatch.setattr(hinting, "HINTED_SHARE", 0.3)
    monkeypatch.setattr("mtkit.neural.training.link_encoding.dictionary_form", lambda _: str)
    model = hinted_run(tmp_path, *word_for_word(1500), "--max-updates", 400, "--batch-tokens", 192, "--dropout", 0,
                       "--learning-rate", 0.02, "--average", 1, "--validate-every", 400, "--decoder-layers=2")
    decoder, words = open_decoder(model, LoadOptions(threads=1)), ["aaaa", "bbbb", "cccc"]
    requests = [Request(words, 0), Request(words, 0, [Constraint(1, 2, [["FFFF"]], is_hint=True)])]
    free, hinted = (best for best, *_ in decoder.decode(requests, SearchOptions()))
    assert (free.tokens, hinted.tokens) == (["AAAA", "BBBB", "CCCC"], ["AAAA", "FFFF", "CCCC"])
    assert hinted.links == [(0, 0), (1, 1), (2, 2)] and decoder.capabilities.reads_hints


def test_a_run_with_hints_resumes_exactly(tmp_path):
    flags = ["--batch-tokens", 64, "--validate-every", 4, "--decay", "inverse-sqrt", "--warmup", 2, "--average", 1]
    whole = hinted_run(tmp_path, *word_for_word(60), *flags, "--max-updates", 8, name="whole")
    for updates in (4, 8):
        broken = hinted_run(tmp_path, *word_for_word(60), *flags, "--max-updates", updates, name="broken")
    assert_same_outcome(whole, broken)


def test_a_corpus_without_terms_makes_a_model_that_claims_no_hints(tmp_path):
    model = hinted_run(tmp_path, ["a b"], ["c d"], ["0-0 1-1"], "--max-updates", 1)
    assert not open_decoder(model, LoadOptions(threads=1)).capabilities.reads_hints


def test_hints_need_links(tmp_path):
    with pytest.raises(UserError, match="add --links"):
        train_here(tmp_path / "model", *corpus_arguments(tmp_path, ["a"]), "--hints", "de")


def test_terms_are_content_words_and_compounds():
    source, target = map(str.split, ("the central bank will , raise rates", "die Zentralbank wird Zinsen , erhöhen"))
    terms = linked_terms(source, target, [(0, 0), (1, 1), (2, 1), (4, 4), (5, 2), (5, 5), (6, 3)])
    assert terms == [(range(1, 3), range(1, 2)), (range(6, 7), range(3, 4))]


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=10))
def test_no_link_leaves_a_term_and_terms_do_not_overlap(links):
    terms = linked_terms(["word"] * 8, ["Wort"] * 8, sorted(links))
    assert all((i in term.source) == (j in term.target) for term in terms for i, j in links)
    covered = [i for term in terms for i in term.source]
    assert covered == sorted(set(covered))
