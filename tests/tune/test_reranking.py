import math
import shutil

import pytest
from sacrebleu import sentence_chrf, sentence_ter

from mtkit.formats.nbest import parse_entry
from tests.lm.backoff_oracle import write_arpa
from tests.neural.search.random_models import SENTENCES, store_random_model
from tests.support import refusal, run, shell, write

PHRASE_LIST = """\
0 ||| x y ||| TM0= -1 ||| -1 ||| 0-0
0 ||| y ||| TM0= -2 ||| -2 ||| 0-0
1 |||  ||| TM0= 0 ||| 0 |||
"""
NEURAL_LIST = """\
0 ||| y ||| Neural0= -0.5 ||| -0.5 ||| 0-0
0 ||| z z ||| Neural0= -3 ||| -3 ||| 0-1
1 |||  ||| Neural0= 0 ||| 0 |||
"""
FEATURES = ["--feature", "Big=lm:lm.arpa", "--feature", "Words=length"]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "source", "a\n\n")
    unigrams = {"<unk>": -5, "<s>": -99, "</s>": -1, "x": -3, "y": -2, "z": -0.25}
    write_arpa(tmp_path / "lm.arpa", {(word,): (value, 0) for word, value in unigrams.items()})
    return tmp_path


def test_concatenated_lists_are_pooled_and_given_features(folder):
    lines = run("rerank", "--source", "source", *FEATURES, stdin=PHRASE_LIST + NEURAL_LIST, cwd=folder).lines
    entries = [parse_entry(line, "") for line in lines]
    assert [(entry.line, entry.tokens, entry.score) for entry in entries] == [
        (0, ["x", "y"], -1), (0, ["y"], -2.5), (0, ["z", "z"], -3), (1, [], 0)
    ]
    assert entries[1].features == {
        "TM0": (-2,), "Neural0": (-0.5,), "Big": pytest.approx((-3 * math.log(10),)), "Words": (1,)
    }
    assert entries[2].links == [(0, 1)]


def test_weights_choose_the_best(folder):
    write(folder / "weights", "Big= 1\n")
    flags = ["--source", "source", *FEATURES, "--weights", "weights", "--best"]
    assert run("rerank", *flags, stdin=PHRASE_LIST + NEURAL_LIST, cwd=folder).lines == ["z z", ""]


def test_minimum_bayes_risk_prefers_the_consensus_to_a_lone_favourite(folder):
    texts = {"p q r s": -1.0, "a b c d e": -1.1, "a b c d": -1.2, "a b c e": -1.2}
    listed = "".join(f"0 ||| {text} ||| F= {score} ||| {score}\n" for text, score in texts.items())
    flags = ["--source", write(folder / "source", "s\n"), "--mbr"]
    assert run("rerank", *flags, stdin=listed).lines == ["a b c d"]
    assert run("rerank", *flags, "--mbr-scale", 100, stdin=listed).lines == ["p q r s"]


RIVALS = ["walking slowly home", "a b c d e f", "walked slowly homeward", "a b c d x y", "walks slow homes", "a"]


def most_central(merit):
    return max(RIVALS, key=lambda text: sum(merit(text, [other]) for other in RIVALS))


@pytest.mark.parametrize(("metric", "peer", "sign"), [("chrf", sentence_chrf, 1), ("ter", sentence_ter, -1)])
def test_minimum_bayes_risk_by_another_metric(folder, metric, peer, sign):
    listed = "".join(f"0 ||| {text} ||| F= 0 ||| 0\n" for text in RIVALS)
    chosen = run("rerank", "--source", write(folder / "source", "s\n"), "--mbr", "-m", metric, stdin=listed).lines
    assert chosen == [most_central(lambda *pair: sign * peer(*pair).score)] != ["a b c d e f"]  # BLEU's choice


def test_a_system_keeps_its_metric(folder):
    write(folder / "phrases", "".join(f"s ||| {text} ||| 0.5\n" for text in RIVALS))
    result = shell("""
        compile-model --phrases phrases --output model
        build-system model --src en --tgt de --tokenized --mbr --mbr-scale 0 -m chrf --output system
        translate system""", stdin="s\n", cwd=folder)
    assert result.lines == [most_central(lambda *pair: sentence_chrf(*pair).score)]


def test_a_metric_without_minimum_bayes_risk_is_refused(folder):
    assert "add --mbr" in run("rerank", "--source", folder / "source", "-m", "chrf", status=2).stderr


def test_a_list_of_another_source_is_refused(folder):
    message = refusal("rerank", "--source", write(folder / "source", "a\n\nb\n"), stdin=PHRASE_LIST)
    assert "entries for 2 sentences" in message and "has 3 lines" in message


def test_a_system_pools_its_models_and_reranks_after_a_move(folder):
    write(folder / "one", "a ||| x ||| 0.9\na ||| y ||| 0.1\n")
    write(folder / "other", "a ||| x ||| 0.9\na ||| z ||| 0.1\n")
    write(folder / "weights", "Big= 1\nSame= 0.5\n")
    shell("""
        compile-model --phrases one --output first; compile-model --phrases other --output second
        build-system first second --src en --tgt de --tokenized --output built/system --weights weights \\
            --feature Big=lm:lm.arpa --feature Same=agreement:first
        rm -r first second lm.arpa weights""", cwd=folder)
    system = shutil.move(folder / "built/system", folder / "moved")
    entries = [line.split(" ||| ") for line in run("translate", system, "--nbest", 5, stdin="a\n").lines]
    assert [entry[1] for entry in entries] == ["z", "y", "x"]
    assert float(entries[2][3]) == pytest.approx(-4 * math.log(10) + 0.5)
    assert sorted(path.name for path in (system / "models").iterdir()) == ["feature-Big", "main", "model2"]


def test_consensus_counts_the_n_grams_that_a_sentence_s_own_candidates_share(tmp_path):
    (tmp_path / "source").write_text("one\ntwo\n")
    lists = [(0, "a b"), (0, "a b a"), (0, "c"), (0, "c"), (1, "a b")]
    lines = run("rerank", "--source", tmp_path / "source", "--drop-own", "--feature", "Shared=consensus",
                stdin="".join(f"{line} ||| {text} ||| F= 0 ||| 0\n" for line, text in lists)).lines
    # Among the three distinct ones, the mean counts are 1 of a, 2/3 of b and of "a b", and 1/3 of the rest.
    assert [float(line.split(" ||| ")[2].split()[1]) for line in lines] == pytest.approx([7 / 3, 3, 1 / 3, 3])


def values_of(feature, sources, candidates, folder):
    listed = "".join(f"{line} ||| {text} ||| F= 0 ||| 0\n" for line in range(len(sources)) for text in candidates)
    source = write(folder / "source", "".join(f"{text}\n" for text in sources))
    lines = run("rerank", "--source", source, "--drop-own", "--feature", f"Value={feature}", stdin=listed).lines
    return [parse_entry(line, "").features["Value"][0] for line in lines]


def test_samples_give_a_word_its_mean_count_in_the_draws_on_any_line(tmp_path):
    model = store_random_model(tmp_path / "model", "words")
    drawn = run("decode-beam", model, "--sample", "--top-k", 10, "--nbest", 12, "--beam", 12, stdin=SENTENCES[0]).lines
    drawn = [word for line in drawn for word in parse_entry(line, "").tokens]
    words = [*sorted(set(drawn)), "unseen"]
    expected = [min(1, drawn.count(word) / 12) for word in words]
    assert len(set(expected)) > 2
    assert values_of(f"samples:{model}", SENTENCES[:1] * 3, words, tmp_path) == pytest.approx(expected * 3, abs=1e-4)


def test_a_model_that_cannot_draw_samples_is_refused(folder):
    write(folder / "table", "a ||| x ||| 0.9\n")
    run("compile-model", "--phrases", "table", "--output", "model", cwd=folder)
    message = refusal("rerank", "--source", "source", "--feature", "Drawn=samples:model", stdin=PHRASE_LIST, cwd=folder)
    assert "samples:model" in message and "name a network" in message
