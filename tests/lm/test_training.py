import gzip
import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.arrays.spool import Workspace
from mtkit.lm.estimation.training import Settings, train_language_model, write_model
from tests.support import SAMPLE, refusal, run, shared, write

TINY = "a red door\na red car\nthe car stops\n"

corpora = st.lists(st.lists(st.sampled_from("abcde"), max_size=7), min_size=1, max_size=25).filter(any)


def parse_arpa(text):
    """Each n-gram's log10 probability and backoff weight. Checks the sizes in the header."""
    entries = [line.split("\t") for line in text.split("\n") if "\t" in line]
    model = {tuple(words.split(" ")): (float(score), float(*backoff)) for score, words, *backoff in entries}
    sizes = [int(line.split("=")[1]) for line in text.split("\n") if line.startswith("ngram ")]
    assert len(entries) == len(model)
    assert sizes == [sum(len(ngram) == order for ngram in model) for order in range(1, len(sizes) + 1)]
    return model


def probability(model, context, word):
    if (*context, word) in model:
        return 10 ** model[*context, word][0]
    return 10 ** model.get(context, (0, 0))[1] * probability(model, context[1:], word)


def trained(folder, sentences, settings):
    text = "".join(" ".join(sentence) + "\n" for sentence in sentences)
    write_model([text.encode()], folder / "lm.arpa", settings, Workspace(1 << 30, 1))
    return parse_arpa((folder / "lm.arpa").read_text())


def count_ngrams(sentences, order):
    padded = [("<s>", *sentence, "</s>") for sentence in sentences]
    histories = [line[:end] for line in padded for end in range(2, len(line) + 1)]
    return Counter(history[-length:] for history in histories for length in range(1, min(order, len(history)) + 1))


def slow_kneser_ney(counts, order, prune, context, word):
    def adjusted(ngram):
        is_raw = len(ngram) == order or ngram[0] == "<s>"
        return counts[ngram] if is_raw else sum(other[1:] == ngram for other in counts)

    def is_kept(ngram):
        return counts[ngram] > prune[len(ngram) - 1] or ngram == ("</s>",)

    n = Counter(adjusted(ngram) for ngram in counts if len(ngram) == len(context) + 1)
    discounts = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3) if n[1] * n[2] * n[3]]
    if not discounts or min(discounts) <= 0:
        discounts = [0.5, 1, 1.5]
    seen = {ngram: adjusted(ngram) for ngram in counts if ngram[:-1] == context}
    own = {g[-1]: (c - discounts[min(c, 3) - 1]) / sum(seen.values()) for g, c in seen.items() if is_kept(g)}
    lower = slow_kneser_ney(counts, order, prune, context[1:], word) if context else 1 / (len(own) + 1)
    return own.get(word, 0) + (1 - sum(own.values())) * lower


@pytest.mark.parametrize("order", [3, 5])
def test_equals_lmplz(order):
    model = parse_arpa(run("train-lm", "-o", order, stdin=shared("golden/small/corpus.de").read_bytes()).stdout)
    expected = parse_arpa(gzip.decompress(shared(f"golden/small/lm{order}.arpa.gz").read_bytes()).decode())
    assert model.keys() == expected.keys()
    assert max(abs(a - b) for ngram in model for a, b in zip(model[ngram], expected[ngram], strict=True)) < 1e-5


@given(corpora, st.lists(st.sampled_from([0, 0, 0, 1, 2]), min_size=1, max_size=9).map(sorted), st.randoms())
def test_equals_the_formulas_and_sums_to_one(tmp_path, sentences, prune, draws):
    order = len(prune)
    model, counts = trained(tmp_path, sentences, Settings(order, prune=prune)), count_ngrams(sentences, order)
    kept = {ngram for ngram, count in counts.items() if count > prune[len(ngram) - 1]}
    assert model.keys() == kept | {("<unk>",), ("<s>",), ("</s>",)}
    words = [ngram[0] for ngram in model if len(ngram) == 1 and ngram != ("<s>",)]
    for context in {ngram[:-1] for ngram in counts}:
        assert sum(probability(model, context, word) for word in words) == pytest.approx(1, abs=1e-4)
    for ngram in draws.choices(sorted(counts), k=3):
        word = draws.choice(words)
        expected = slow_kneser_ney(counts, order, prune, ngram[:-1], word)
        assert probability(model, ngram[:-1], word) == pytest.approx(expected, rel=1e-4)


def test_pruning_can_be_left_to_longer_texts():
    whole, pruned = (run("train-lm", "-o", 3, *flags, stdin=TINY).stdout for flags in ([], ["--prune", 0, 1]))
    sentences = len(TINY.splitlines())
    at, above = (run("train-lm", "-o", 3, "--prune", 0, 1, "--prune-above", limit, stdin=TINY).stdout
                 for limit in (sentences, sentences - 1))
    assert at == whole != pruned == above


def test_fixed_weights_mix_relative_frequencies():
    flags = ["-o", 3, "--smoothing", "interpolated", "--weights", 0.6, 0.25, 0.1]
    model = parse_arpa(run("train-lm", *flags, stdin=TINY).stdout)
    uniform = 0.05 / 8  # six words, </s> and <unk>
    assert probability(model, ("a", "red"), "car") == pytest.approx(0.6 / 2 + 0.25 / 2 + 0.1 * 2 / 12 + uniform)
    assert probability(model, ("red", "car"), "stops") == pytest.approx(0.25 / 2 + 0.1 / 12 + uniform)
    assert probability(model, ("a", "red"), "<unk>") == pytest.approx(uniform)


@pytest.mark.parametrize("weights", [None, (0.7, 0.3)])
def test_fixed_weights_by_default_or_with_nothing_left_over(tmp_path, weights):
    model = trained(tmp_path, map(str.split, TINY.splitlines()), Settings(2, "interpolated", weights))
    words = [ngram[0] for ngram in model if len(ngram) == 1 and ngram != ("<s>",)]
    assert sum(probability(model, ("red",), word) for word in words) == pytest.approx(1, abs=1e-5)
    assert all(math.isfinite(number) for entry in model.values() for number in entry)


@pytest.mark.parametrize("order", [3, 6])
def test_tiny_corpus_warns_and_loads_in_kenlm(tmp_path, order):
    kenlm = pytest.importorskip("kenlm")
    assert "fallback discounts" in run("train-lm", "-o", order, "--output", tmp_path / "lm", stdin=TINY).stderr
    model = parse_arpa((tmp_path / "lm").read_text())
    expected = probability(model, ("<s>",), "the") * probability(model, ("<s>", "the"), "<unk>")
    assert kenlm.Model(str(tmp_path / "lm")).score("the bus", eos=False) == pytest.approx(math.log10(expected))


def test_symbols_in_the_text_are_words(tmp_path):
    train_language_model(["was <s> 20 </s> now", "an <unk>\n<UNK> &#x3C;s> 1\u00a0km"], tmp_path / "lm", order=2)
    model = parse_arpa((tmp_path / "lm").read_text())
    assert {("was", "&#x3C;s>"), ("&#x3C;/s>", "now"), ("&#x3C;unk>", "&#x3C;UNK>")} <= model.keys()
    assert ("&#x26;#x3C;s>", "1\u00a0km") in model


def test_same_bytes_on_threads_and_on_disk(tmp_path):
    draws, words = random.Random(1), (SAMPLE / "train.de").read_text().split()
    starts = draws.choices(range(len(words)), k=20_000)
    text = write(tmp_path / "text", "".join(" ".join(words[start : start + start % 9]) + "\n" for start in starts))
    (spill := tmp_path / "spill").mkdir()
    in_memory = run("train-lm", text, "--threads", 1, "--prune", 0, 0, 1).stdout
    flags = ["--threads", 3, "--prune", 0, 0, 1, "--max-memory", "100K"]
    assert run("train-lm", *flags, stdin=text.read_bytes(), env={"TMPDIR": str(spill)}).stdout == in_memory
    assert not any(spill.iterdir())


def test_empty_lines_are_sentences_as_for_lmplz_with_a_warning():
    result = run("train-lm", "-o", 2, stdin=f"\n{TINY} \r\n")
    assert ("<s>", "</s>") in parse_arpa(result.stdout)
    assert "each empty line, 2 in all" in result.stderr


def test_no_words_is_an_error_and_leaves_no_file(tmp_path):
    assert "no words" in refusal("train-lm", "--output", tmp_path / "lm", stdin="\n \n")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--prune 0 2 1", "never falling"),
        ("--weights 0.5 0.3 0.1", "--smoothing interpolated"),
        ("--smoothing interpolated --weights 0.5 0.4 0.3", "at most 1"),
    ],
)
def test_settings_that_do_not_fit(flags, complaint):
    assert complaint in run("train-lm", "-o", 3, *flags.split(), stdin=TINY, status=2).stderr
