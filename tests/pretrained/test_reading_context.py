"""A small random T5, taught to read the sentence before."""

import pytest
import torch
import transformers

from mtkit import SearchSettings, Translator
from mtkit.decoding.options import LoadOptions
from mtkit.decoding.protocol import Request
from mtkit.models.opening import open_scorer
from mtkit.neural.search.decoder import LOG_PROBABILITY
from mtkit.neural.training.interruption import Interruption
from mtkit.pretrained.files import Pair
from mtkit.pretrained.seq2seq.description import describe
from mtkit.pretrained.tuning.examples import seq2seq_examples
from mtkit.pretrained.tuning.settings import TuningSettings
from mtkit.pretrained.tuning.tuning import fine_tune
from tests.support import run

END = ("", "")
DOCUMENTS = [("A man sits", ""), ("He runs", "Mann"), END, ("Two dogs", ""), ("He runs", "Hunde"), END]
LINES = ["A man sits", "He runs", "", "Two dogs", "He runs"]


@pytest.fixture(scope="module")
def tuned(family, tmp_path_factory):
    settings = TuningSettings("full", epochs=120, learning_rate=0.05, context=1)
    work = tmp_path_factory.mktemp("context")
    return fine_tune(family("t5")[0], Pair("en", "de"), DOCUMENTS * 2, work, settings, "cpu", Interruption())


def test_each_pair_reads_the_sources_before_it_in_its_own_document(family):
    folder, stored = family("t5")
    texts = [("A man", "Mann"), ("sits", ""), ("Two dogs", "Hunde"), ("He runs", "Mann"), END, ("sits", "Hunde")]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    expected = [["A man"], ["Two dogs", "sits", "A man"], ["He runs", "Two dogs", "sits"], ["sits"]]
    assert [example.source for example in seq2seq_examples(describe(folder), Pair("en", "de"), texts, context=2)] == [
        [number for text in (stored.prompt + first, *rest) for number in tokenizer(text).input_ids]
        for first, *rest in expected
    ]


@pytest.mark.parametrize("engine", ["ctranslate2", "torch"])
def test_the_same_sentence_is_translated_by_what_came_before(tuned, engine):
    lines = Translator(tuned, SearchSettings(threads=1, engine=engine)).translate(LINES)
    assert (lines[1], lines[4]) == ("Mann", "Hunde")


def test_terms_and_tags_hold_with_context(tuned):
    translator = Translator(tuned, SearchSettings(threads=1))
    _, line = translator.translate(["Two dogs", "<b>He</b> runs"], [[], [("runs", "Zwei")]])
    assert "Zwei" in line and line.count("<b>") == line.count("</b>") == 1


def test_scores_with_context_are_those_of_transformers(tuned, family):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tuned)
    ids = tokenizer(family("t5")[1].prompt + "He runs").input_ids + tokenizer("Two dogs").input_ids
    labels = tokenizer(text_target="Mann", return_tensors="pt").input_ids
    loss = transformers.AutoModelForSeq2SeqLM.from_pretrained(tuned)(torch.tensor([ids]), labels=labels).loss
    request = Request(["He", "runs"], 0, context=[["Two", "dogs"]])
    [features] = open_scorer(tuned, LoadOptions(threads=1)).score([request], [["Mann"]])
    assert features[LOG_PROBABILITY][0] == pytest.approx(-loss.item() * labels.numel(), abs=1e-3)


def test_an_imported_copy_still_reads_context(tuned, tmp_path):
    run("import-model", tuned, "--output", tmp_path / "system")
    lines = Translator(tmp_path / "system", SearchSettings(threads=1)).translate(LINES)
    assert (lines[1], lines[4]) == ("Mann", "Hunde")
