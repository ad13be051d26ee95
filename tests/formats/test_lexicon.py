import pytest

from mtkit.formats.lexicon import Entry, read_dictionary
from mtkit.streams import UserError
from tests.support import write


@pytest.mark.parametrize("text", [
    "dog\tHund\t0.9\t0.5\ncat\tKatze\t1\t1\n",
    "dog\tHund\t0,9\t0,5\ncat\tKatze\n",
    "dog,Hund,0.9,0.5\rcat,Katze,1,1\r",
    '"dog"\t"Hund"\t"0.9"\t"0.5"\n"cat"\t"Katze"\t"1"\t"1"\n',
    "Our lexicon;;;\r\n\r\nsource;target;forward;reverse\r\ndog;Hund;0,9;0,5\r\n;Maus;1;1\r\ncat;Katze;;\r\n",
])
def test_probabilities_survive_a_spreadsheet(tmp_path, text):
    assert read_dictionary(write(tmp_path / "lexicon", text)) == [Entry("dog", "Hund", 0.9, 0.5), Entry("cat", "Katze")]


def test_a_quotation_mark_is_a_word_and_a_count_is_no_probability(tmp_path):
    assert read_dictionary(write(tmp_path / "lexicon", '"\t"\t0.5\t0.5\n')) == [Entry('"', '"', 0.5, 0.5)]
    assert read_dictionary(write(tmp_path / "terms", "a,x,12\nb,y,1\n")) == [Entry("a", "x"), Entry("b", "y")]


@pytest.mark.parametrize(("text", "cause"), [
    ("a\tx\tn/a\t0.5\nb\ty\t0.5\t0.5\n", "line 1"), ("a;x;0,5\nb;y;#DIV/0!\n", "line 2"), ("", "holds no word"),
])
def test_what_cannot_be_used_is_named(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read_dictionary(write(tmp_path / "lexicon", text))
