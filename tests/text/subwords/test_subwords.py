import io
import random
import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from mtkit.streams import split_tokens
from mtkit.text.subwords import open_codes
from mtkit.text.subwords.bpe import BpeSegmenter
from mtkit.text.subwords.bpe_learning import learn_merges
from mtkit.text.subwords.codes import format_merges
from mtkit.text.subwords.learning import learn_codes
from tests.support import BIN, SAMPLE, command, environment, refusal, run, shared, shell, write

AWKWARD = ["@@", "@", "</w>", "&#x40;", "&#x", "▁", "<unk>", "<0x41>", "|||", "\xa0", "\ufeff", "\u2028", "\0", "🍕"]
awkward_words = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8")).map("".join)
# Few letters make many ties and overlapping pairs.
plain_words = st.lists(st.text("abé", min_size=1, max_size=9), min_size=1, max_size=30)


@pytest.fixture(scope="module")
def codes(tmp_path_factory):
    """By type, learnt from text that has merges of every awkward string."""
    folder = tmp_path_factory.mktemp("codes")
    counts = Counter((SAMPLE / "train.de").read_text(encoding="utf-8").split())
    counts.update({first + second: 50 for first in AWKWARD[:-2] for second in [*AWKWARD, ""] if second != "\0"})
    return {kind: write(folder / kind, learn_codes(counts, kind, 600)) for kind in ("bpe", "sentencepiece", "char")}


@pytest.fixture(scope="module")
def segmenters(codes):
    plain = [open_codes(path) for path in codes.values()]
    return plain + [segmenter.restricted_to({"a", "a@@", "@@@"}) for segmenter in plain]


def test_multi30k_codes_and_pieces_equal_subword_nmts(tmp_path):
    train, val = shared("data/multi30k/tok/train.en"), shared("data/multi30k/tok/val.de")
    vocabulary = "--vocabulary ours.vocabulary --vocabulary-threshold 5"
    shell(
        f"""
        (sed -n 15001,17000p {train}; cat {val}) > text
        learn-bpe -s 1500 < text > ours.codes;  subword-nmt learn-bpe -s 1500 < text > peer.codes
        apply-bpe -c ours.codes < text > ours.pieces;  subword-nmt apply-bpe -c peer.codes < text > peer.pieces
        apply-bpe -c ours.codes --list-vocabulary < {val} > ours.vocabulary
        subword-nmt get-vocab < <(tail -n 1014 peer.pieces) > peer.vocabulary
        apply-bpe -c ours.codes {vocabulary} < text > ours.restricted
        subword-nmt apply-bpe -c peer.codes {vocabulary} < text > peer.restricted
        """,
        cwd=tmp_path,
        env={"PYTHONUTF8": "1"},
    )
    for name in ("codes", "pieces", "vocabulary", "restricted"):
        assert (tmp_path / f"ours.{name}").read_bytes() == (tmp_path / f"peer.{name}").read_bytes()
    assert (tmp_path / "ours.restricted").read_bytes() != (tmp_path / "ours.pieces").read_bytes()


@given(plain_words, plain_words)
def test_ties_and_overlaps_are_settled_as_in_subword_nmt(words, unseen):
    words += ["ab", "ab"]  # It cannot read codes with no merges.
    expected = io.StringIO()
    learn_bpe(io.StringIO(" ".join(words)), expected, 200)
    merges = list(learn_merges(Counter(words)))
    assert format_merges(merges).decode() == expected.getvalue()
    assert BpeSegmenter(merges).segment(words + unseen)[0] == BPE(expected).segment_tokens(words + unseen)


@given(st.lists(awkward_words, max_size=4), st.sampled_from([0.0, 0.5]))
def test_joining_undoes_segmenting(segmenters, texts, dropout):
    words = split_tokens(" ".join(texts))
    for segmenter in segmenters:
        pieces, word_of_piece = segmenter.segment(words, dropout)
        assert segmenter.join(split_tokens(" ".join(pieces))) == (words, word_of_piece)


def test_dropout_gives_subword_nmts_distribution():
    merges = [("a", "a"), ("aa", "b"), ("a", "b</w>"), ("aa", "aa")]
    peer, ours, draws = BPE(io.StringIO(format_merges(merges).decode())), BpeSegmenter(merges), random.Random(1)
    random.seed(1)
    expected = Counter(tuple(peer.segment_tokens(["aaaabab"], dropout=0.3)) for _ in range(4000))
    drawn = Counter(ours.sample_word("aaaabab", 0.3, draws) for _ in range(4000))
    assert len(expected) > 5
    assert max(abs(expected[pieces] - drawn[pieces]) for pieces in expected | drawn) < 120


@pytest.mark.parametrize("kind", ["bpe", "sentencepiece"])
def test_dropout_is_seeded_by_line(codes, kind):
    def second_line(first, seed):
        text = f"{first}\n{'nicht und einen ' * 10}\n"
        return run("apply-bpe", "-c", codes[kind], "--dropout", 0.3, "--seed", seed, stdin=text).lines[1]

    assert second_line("a", 1) == second_line("ganz andere Wörter", 1) != second_line("a", 2)


def test_sentencepiece_keeps_frequent_words_whole(tmp_path):
    counts = {"several": 90, "operating": 50, "seven": 1, "opera": 1}
    segmenter = open_codes(write(tmp_path / "codes", learn_codes(counts, "sentencepiece", 100)))
    assert segmenter.segment(["several", "operating"])[0] == ["▁several", "▁operating"]


def test_zero_merges(tmp_path):
    result = run("learn-bpe", "-s", 1000, "--output", tmp_path / "codes", stdin="ab cd\n")
    assert "learnt 0 merges" in result.stderr
    assert run("apply-bpe", "-c", tmp_path / "codes", stdin="ab cd\n").lines == ["a@@ b c@@ d"]


def test_markers_in_text_and_in_model_output(codes):
    assert run("apply-bpe", "-c", codes["bpe"], "--undo", stdin="the gard@@\n@@\n").lines == ["the gard", ""]
    script = "apply-bpe -c {0} | apply-bpe -c {0} --undo"
    for path in codes.values():
        assert shell(script.format(path), stdin="mail me@@ now\n\n").lines == ["mail me@@ now", ""]


def test_only_a_line_feed_ends_a_line(codes):
    text = "one\ftwo\nthree\x85four\nfive\u2028six\n"
    assert len(run("apply-bpe", "-c", codes["bpe"], stdin=text).lines) == 3


def test_a_very_long_word(codes):
    segmenter, word = open_codes(codes["bpe"]), "einenundnicht" * 5000
    assert segmenter.join(segmenter.split_word(word))[0] == [word]


@pytest.mark.parametrize(
    "text",
    [
        "#version: 0.2\nl o\nlo w</w>\n",
        "\ufeff#version: 0.2\r\n\r\nl\to\r\nlo w</w> \r\n",
        "#version: 0.2\rl o\rlo w</w>\r",
        "l o 7\nlo w</w> 5\n",  # fastBPE
        "l o\nw </w>\nlo w</w>\n",  # subword-nmt before version 0.2
    ],
)
def test_codes_as_other_tools_and_editors_save_them(tmp_path, text):
    assert open_codes(write(tmp_path / "codes", text)).segment(["low", "lows"])[0] == ["low", "lo@@", "w@@", "s"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a line of text\n", "line 1"),
        (b"#version: 9\n", "version 9"),
        (b"\xff\xfe", "neither"),
        (b"\n\x0e\n\x05<unk>\x15\0\0", "damaged"),
    ],
)
def test_unusable_codes(tmp_path, content, cause):
    assert cause in refusal("apply-bpe", "-c", write(tmp_path / "codes", content), stdin="a\n")


def test_pipes(codes):
    script = f"set +o pipefail; yes 'a b' | head -n 200000 | {BIN}/apply-bpe -c {codes['char']} | head -n 1"
    result = shell(script)
    assert (result.stdout, result.stderr) == ("a b\n", "")
    argv = command("apply-bpe", "-c", codes["char"])
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment()) as process:
        process.stdin.write(b"hi\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"h@@ i\n"
