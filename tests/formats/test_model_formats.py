import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.arrays.vocabulary import Vocabulary
from mtkit.formats.escapes import escape_bars, escape_lm_word, unescape
from mtkit.formats.nbest import Entry, format_entry, parse_entry
from mtkit.formats.table_reader import read_table
from mtkit.formats.weights import read_weights
from mtkit.streams import UserError
from mtkit.streams.reading import Block
from tests.support import write

words = st.lists(st.sampled_from(["|", "&#x", "7C;", "26;", "&#124;", "<s>", "a", "="]), min_size=1).map("".join)


@given(words)
def test_escapes_are_undone(word):
    assert "|" not in escape_bars(word) and escape_lm_word(word) != "<s>"
    assert unescape(escape_bars(word)) == unescape(escape_lm_word(word)) == word


@given(st.lists(words, max_size=4), st.sampled_from([None, [], [(0, 1), (2, 0)]]))
def test_n_best_entries_round_trip(tokens, links):
    entry = Entry(3, tokens, {"LM0": (-1.5,), "TM": (0.25, 0.0)}, -2.0, links)
    assert parse_entry(format_entry(entry), "") == entry


def test_weights_as_people_type_them(tmp_path):
    path = write(tmp_path / "weights", "# tuned\r\n\r\nLM0=0.5\r\nTM =\t1 -2e-1  # two\r\n")
    assert read_weights(path) == {"LM0": (0.5,), "TM": (1.0, -0.2)}
    with pytest.raises(UserError, match="line 1: unexpected '0,5'"):
        read_weights(write(path, "LM0= 0,5\n"))


def test_a_table_row_is_read_whole():
    vocabulary = Vocabulary()
    (rows,) = read_table([Block(1, b"\na b ||| b ||| 0.5 0 ||| 1-0 ||| 4 3 2 ||| |||\n")], "", 2, vocabulary)
    assert (vocabulary.words(), rows.source.tolist(), rows.target.tolist()) == (["a", "b"], [0, 1], [1])
    assert rows.scores[0] == pytest.approx([math.log(0.5), -100])
    assert (rows.links.tolist(), rows.counts.tolist()) == ([[1, 0]], [2])


@pytest.mark.parametrize(("row", "message"), [
    ("a\tb\t0.5", "expected 'source"),
    ("a ||| b ||| 0.5 0.5", "expected 1 scores"),
    ("a ||| b ||| -0.7", "none below 0"),
    ("a ||| b ||| 1 ||| 0-1", "links as i-j inside"),
])
def test_a_bad_row_is_named(row, message):
    with pytest.raises(UserError, match=f"table, line 8: .*{message}"):
        list(read_table([Block(7, f"a ||| b ||| 1\n{row}\n".encode())], "table", 1, Vocabulary()))
