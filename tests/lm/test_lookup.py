import gzip
import math
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.formats.arpa_reader import ArpaReader
from mtkit.lm import table_filling
from mtkit.lm.lookup import LanguageModels
from mtkit.lm.scoring import open_language_model
from mtkit.streams import UserError, read_blocks
from tests.lm.backoff_oracle import log10_probability, random_ngrams, write_arpa
from tests.support import run, shared, write

BIGRAMS = {("<s>",): (-99, -0.5), ("</s>",): (-1, 0), ("a",): (-0.5, -0.25), ("<s>", "a"): (-0.125, 0)}


def our_table(*paths, block_bytes=1 << 20, max_memory=math.inf):
    readers = [ArpaReader(read_blocks(path, block_bytes), path.name) for path in paths]
    return LanguageModels.build(readers, [None] * len(paths), max_memory)


@given(st.integers(0, 1000), st.lists(st.lists(st.sampled_from("abcde"), max_size=9), max_size=5), st.integers(9, 999))
def test_models_that_share_a_table_each_score_by_the_definition(tmp_path_factory, seed, sentences, block_bytes):
    rng, folder = random.Random(seed), tmp_path_factory.mktemp("lm")
    models = [random_ngrams(rng, words, rng.randint(1, 7)) for words in ("abc", "dcb")]
    table = our_table(*(write_arpa(folder / f"{n}", model) for n, model in enumerate(models)), block_bytes=block_bytes)
    for number, model in enumerate(models):
        expected = [log10_probability(model, sentence) for sentence in sentences]
        assert table.score(sentences, number) == pytest.approx(expected, abs=1e-4)


@given(st.integers(0, 1000), st.integers(9, 999), st.integers(1, 3000))
def test_the_table_is_the_same_in_any_batches(tmp_path_factory, seed, block_bytes, max_memory):
    arpa = write_arpa(tmp_path_factory.mktemp("lm") / "lm", random_ngrams(random.Random(seed), "abcd", 4))
    whole, in_batches = our_table(arpa), our_table(arpa, block_bytes=block_bytes, max_memory=max_memory)
    assert in_batches.automaton.transitions.tobytes() == whole.automaton.transitions.tobytes()


def test_a_table_in_a_file_is_written_in_few_sweeps(monkeypatch):
    sweeps = []
    monkeypatch.setattr(table_filling, "insert", lambda table, added, numbers: sweeps.append(numbers >> 32))
    filler = table_filling.TableFiller(10_000, max_memory=2_000 * table_filling.BYTES_PER_WAITING)
    for start in range(1, 6_000, 100):
        filler.room_for(100)["key"] = range(start, start + 100)
    filler.flush()
    assert list(map(len, sweeps)) == [2_000] * 3
    assert all(slots.tolist() == sorted(slots) and slots[-1] - slots[0] > 9_000 for slots in sweeps)


def test_our_table_equals_kenlm(tmp_path):
    pytest.importorskip("kenlm")
    arpa = write(tmp_path / "lm", gzip.decompress(shared("golden/small/lm5.arpa.gz").read_bytes()))
    sentences = [line.split() for line in shared("data/multi30k/tok/val.de").read_text().splitlines()]
    sentences += [[], ["<s>", "ein", "</s>", "<unk>"], ["ein\0", "mann"], ["10\xa0km"]]
    kenlm, ours = open_language_model(arpa), our_table(arpa)
    assert not isinstance(kenlm, LanguageModels)
    assert ours.score(sentences) == kenlm.score(sentences)
    assert [ours.count_unknown(words) for words in sentences] == [kenlm.count_unknown(words) for words in sentences]


def test_a_kenlm_binary_without_kenlm_is_refused_with_the_cure(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    with pytest.raises(UserError, match="is a KenLM binary.*pip install kenlm"):
        open_language_model(write(tmp_path / "lm", "mmap lm http"))
    assert open_language_model(write_arpa(tmp_path / "arpa", BIGRAMS)).score([["a"]]) == [-1.375]


def test_score_lm_on_a_worked_example(tmp_path):
    arpa = write_arpa(tmp_path / "lm", BIGRAMS)
    assert run("score-lm", arpa, stdin="a\n\nb\n").lines == ["-1.37500", "-1.50000", "-101.50000"]
    assert run("score-lm", arpa, "--per-word", stdin="a\n").lines == ["-0.68750"]
    assert float(run("score-lm", arpa, "--perplexity", stdin="a\n\n").stdout) == pytest.approx(10 ** (2.875 / 3), 1e-4)


def test_other_layouts_score_the_same(tmp_path):
    text = write_arpa(tmp_path / "lm", BIGRAMS).read_text()
    text = "made by hand\n" + text.replace("\t", "  ").replace("ngram 1=", "ngram  1=  ").replace("\n", " \r\n")
    assert open_language_model(write(tmp_path / "lm", text)).score([["a"]]) == [-1.375]


@pytest.mark.parametrize(("old", "new", "message"), [
    ("\\data\\", "", "not an ARPA model"),
    ("-0.125\t<s> a\n", "", "promises 1 2-grams but holds 0"),
    ("ngram 1=3", "ngram 1=2", "promises 2 1-grams but holds more"),
    ("<s> a", "<s> b", "line 11"),
    ("-0.25", "x", "line 8"),
    ("</s>", "end", "has no </s>"),
])
def test_a_broken_model_is_explained(tmp_path, old, new, message):
    text = write_arpa(tmp_path / "lm", BIGRAMS).read_text()
    with pytest.raises(UserError, match=message):
        our_table(write(tmp_path / "lm", text.replace(old, new)))
