"""Awkward text through several tools in a row, which must agree about it. Each tool's own tests have it singly."""

import math
import select
import subprocess

import pytest

from tests.support import environment, run, shell, write

SECONDS_TO_ANSWER = 300  # Only a pipeline that waits for more input gets near this.


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    write(folder / "text", "a red door\na red car\nthe car stops\n")
    shell("""
        echo 'Say hello there .' | learn-truecase > casing
        echo 'ab cd' | learn-bpe -s 1000 > codes
        train-lm -o 3 < text > lm.arpa
    """, cwd=folder)
    return folder


def test_bars_survive_from_raw_text_to_translation(tmp_path):
    text = "home | news\nleft ||| right\n"
    result = shell("""
        tee raw | tokenize -l en --no-escape > tokens
        align tokens tokens --append | extract-phrases > phrases
        train-lm -o 2 < tokens > lm.arpa
        compile-model --phrases phrases --lm lm.arpa --output model
        build-system model --src en --tgt en --output system
        translate system < raw
    """, stdin=text, cwd=tmp_path)
    assert result.stdout.lower() == text
    assert {row.count("|||") for row in (tmp_path / "phrases").read_text().splitlines()} == {6}


def test_cleaning_aligning_and_extracting_count_the_same_tokens():
    pair = "10\xa0km \xa0 away\t10 km entfernt"  # Split at no-break spaces too, the source would have other tokens.
    pairs = f"{pair}\n10\xa0km\t10\n\xa0 x\tkm y\naway\tentfernt\n"
    rows = shell("clean-corpus --max-length 3 | align --append | extract-phrases", stdin=pairs).lines
    assert pair.split("\t") in [row.split(" ||| ")[:2] for row in rows]


def test_a_model_of_three_lines_scores_any_line(folder):
    scores = list(map(float, run("score-lm", folder / "lm.arpa", stdin="a red car\nstops door the\n<s> bus\n\n").lines))
    assert len(scores) == 4 and all(map(math.isfinite, scores)) and scores[0] > scores[1]


@pytest.mark.parametrize("tool", ["tokenize -l en", "score-lm lm.arpa"])
def test_a_reader_that_leaves_early_stops_the_tool_silently(folder, tool):
    result = shell(f"set +o pipefail; yes 'a b' | {tool} | head -n 1", cwd=folder)
    assert (len(result.lines), result.stderr) == (1, "")


def test_a_chain_of_filters_answers_while_its_input_is_open(folder):
    chain = "tokenize -l en | truecase casing | apply-bpe -c codes"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(chain, shell=True, cwd=folder, env=environment(), **pipes) as tools:
        tools.stdin.write(b"Hello there.\n")
        assert select.select([tools.stdout], [], [], SECONDS_TO_ANSWER)[0]
        assert tools.stdout.readline() == b"h@@ e@@ l@@ l@@ o t@@ h@@ e@@ r@@ e .\n"
