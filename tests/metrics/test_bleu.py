import csv
import importlib.util
import json
import subprocess

import pytest

from mtkit.metrics.metric import MetricSettings, summed
from mtkit.metrics.opening import open_metric
from mtkit.streams import read_parallel
from tests.support import BIN, refusal, run, shared, write

HYPOTHESES = "The cat sat on the mat.\nIt's raining, isn't it?\n\nA dog\n"
REFERENCES = ("The cat sat on a mat.\nIt is raining, isn't it?\nNothing here\nThe dog barks.\n",
              "A cat sits on the mat.\nit's raining\n\nA dog\n")


@pytest.mark.parametrize("system", ["JDExploreAcademy", "Online-B", "Online-W", "OpenNMT", "PROMT"])
def test_the_published_wmt22_scores(system):
    folder = shared("data/wmt22")
    with open(folder / "scores.tsv") as file:
        published = next(row for row in csv.DictReader(file, delimiter="\t") if row["system"] == system)
    # All thirty figures cost too much for every run, so each system checks one reference set, with both metrics.
    names = {"JDExploreAcademy": "A+B", "Online-B": "A", "Online-W": "B"}.get(system)
    metrics = ["bleu", "chrf"] if names else ["bleu"]
    names = names or "A+B"
    rows = list(read_parallel(folder / f"hyp.{system}.de", *(folder / f"ref.{name}.de" for name in names.split("+"))))
    for name in metrics:
        metric = open_metric(name, MetricSettings())
        score = metric.score(summed(metric.statistics(None, [row[0] for row in rows], [row[1:] for row in rows])))
        assert f"{score.value:.4f}" == published[f"{name}_ref{'s' * (len(names) > 1)}_{names}"]


@pytest.mark.parametrize("flags", [
    [], ["-m", "bleu", "chrf", "ter", "-w", "3"], ["-b", "-m", "bleu", "ter"], ["-sl"], ["-sl", "-b", "-m", "chrf"],
    ["-f", "text", "-lc", "-tok", "intl", "-s", "add-k", "-sv", "2"], ["-m", "chrf", "-cw", "2"],
])
def test_the_output_is_sacrebleus(tmp_path, flags):
    references = [write(tmp_path / f"ref{number}", text) for number, text in enumerate(REFERENCES)]
    peer = subprocess.run([BIN / "sacrebleu", *references, *flags], input=HYPOTHESES, capture_output=True, text=True)
    assert run("bleu", *references, *flags, stdin=HYPOTHESES).stdout == peer.stdout


def test_the_textbook_example(tmp_path):
    first = write(tmp_path / "first", "in order to give this lecture I have traveled to Athens\n")
    second = write(tmp_path / "second", "I came to Athens in order to give this lecture\n")
    result = run("bleu", first, second, "--brevity", "linear", "--order", "2",
                 stdin="to teach this class I have come to Athens\n")
    score = json.loads(result.stdout)
    assert score["score"] == round(100 * 9 / 10 * (6 / 9 * 2 / 8) ** 0.5, 1) == 36.7
    assert (score["brevity"], score["order"]) == ("linear", "2")


def test_sentence_scores_keep_one_line_for_each_segment(tmp_path):
    reference = write(tmp_path / "ref", "a b\nc d\ne\n")
    result = run("bleu", reference, "-sl", "-b", "-m", "bleu", "ter", stdin="a b\n\ne\n")
    assert result.lines == ["100.0\t0.0", "0.0\t100.0", "100.0\t0.0"]


def test_a_carriage_return_does_not_end_a_segment(tmp_path):
    reference = write(tmp_path / "ref", "the cat sat\ron the mat\r\n")
    assert run("bleu", reference, "-b", stdin="the cat sat on the mat\n").lines == ["100.0"]


def test_unequal_files_give_both_names_and_counts_and_no_score(tmp_path):
    write(tmp_path / "hyp", "a b c d\ne f g h\n")
    write(tmp_path / "ref", "a b c d\n")
    assert "hyp has 2 lines but ref has 1" in refusal("bleu", "ref", "-i", "hyp", "--output", "out", cwd=tmp_path)
    assert not (tmp_path / "out").exists()


def test_empty_files_have_no_score(tmp_path):
    assert "is empty" in refusal("bleu", write(tmp_path / "ref", ""))


def test_tokenised_translations_get_sacrebleus_score_and_one_warning(tmp_path):
    from sacrebleu import corpus_bleu

    hypotheses, references = ["we don &apos;t know it ."] * 100, ["we don't know it."] * 100
    result = run("bleu", write(tmp_path / "ref", "\n".join(references)), "-b", stdin="\n".join(hypotheses))
    assert result.lines == [f"{corpus_bleu(hypotheses, [references], force=True).score:.1f}"]
    assert result.stderr.count("\n") == 1 and "detokenize" in result.stderr


@pytest.mark.parametrize("pair", ["en-zh", "en-US-zh-Hans", "eng_Latn-zho_Hans"])
def test_the_language_picks_the_chinese_tokeniser(tmp_path, pair):
    result = run("bleu", write(tmp_path / "ref", "我今天想去公园跑步。\n"), "-l", pair, stdin="我今天想去公园散步。\n")
    score = json.loads(result.stdout)
    assert (score["score"], score["tok"], result.stderr) == (70.7, "zh", "")


@pytest.mark.parametrize("text", ["我今天想去公园跑步。\n", "วันนี้ฉันอยากไปวิ่งที่สวนสาธารณะ\n"])
def test_unspaced_text_without_a_language_gets_a_warning(tmp_path, text):
    assert "-tok char" in run("bleu", write(tmp_path / "ref", text), stdin=text).stderr


def test_each_tool_warns_of_a_metric_that_finds_no_words(tmp_path):
    def warnings(*arguments):
        said = run(*arguments).stderr
        return [name for name in ("BLEU", "TER") if f"{name} will be far too" in said]

    sentence, other = "我今天想去公园跑步。", "我今天想去公园散步。"
    text = write(tmp_path / "text", f"{sentence}\n")
    rows = f"hypothesis,reference,score\n{sentence},{sentence},1\n{other},{sentence},0\n"
    table, by_ter = write(tmp_path / "table.csv", rows), ("bleu", text, "-i", text, "-m", "ter")
    assert warnings(*by_ter, "-l", "en-zh") == ["TER"]
    assert warnings(*by_ter, "--ter-asian-support", "--ter-normalized") == []
    assert warnings("compare-systems", "--ref", text, text, "-l", "en-zh") == ["TER"]
    assert warnings("compare-systems", "--ref", text, text, "-m", "chrf") == ["BLEU"]
    assert warnings("correlate-metric", table, "-m", "bleu", "ter") == ["BLEU", "TER"]
    assert warnings("correlate-metric", table, "-m", "bleu", "chrf", "-l", "en-zh") == []


@pytest.mark.skipif(importlib.util.find_spec("MeCab") is not None, reason="MeCab is installed")
def test_japanese_without_mecab_counts_characters_unless_mecab_was_asked_for(tmp_path):
    reference = write(tmp_path / "ref", "今日は公園に行きたい。\n")
    result = run("bleu", reference, "-l", "en-ja", stdin=reference.read_text())
    assert json.loads(result.stdout)["tok"] == "char" and "sacrebleu[ja]" in result.stderr
    assert "sacrebleu[ja]" in refusal("bleu", reference, "-tok", "ja-mecab", stdin=reference.read_text())


def test_ignoring_tags_scores_the_words_alone_and_says_so(tmp_path):
    from sacrebleu import corpus_bleu

    reference = write(tmp_path / "ref", 'The <a href="x">black cat</a> sat<br>on the <b>m</b>at <x/>today.\n')
    result = run("bleu", reference, "--ignore-tags", stdin='The <a href="x">black cat</a> sat on a <unk> today.\n')
    expected = corpus_bleu(["The black cat sat on a <unk> today."], [["The black cat sat on the mat today."]])
    score = json.loads(result.stdout)
    assert (score["score"], score["tags"]) == (round(expected.score, 1), "no") and "without the inline" in result.stderr
    plain = write(tmp_path / "plain", REFERENCES[0])
    assert run("bleu", plain, "--ignore-tags", stdin=HYPOTHESES).stdout == run("bleu", plain, stdin=HYPOTHESES).stdout
