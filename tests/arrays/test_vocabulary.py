from hypothesis import given
from hypothesis import strategies as st

from mtkit.arrays.vocabulary import Vocabulary, concatenate

lines = st.lists(st.text("ab é\t\xa0\x1c|", max_size=12), max_size=8)


@given(st.lists(lines, max_size=4))
def test_ids_count_up_in_order_of_first_appearance(batches):
    vocabulary, ids = Vocabulary(), {}
    words, starts = concatenate(vocabulary.encode_lines(batch) for batch in batches)
    tokens = [line.encode().split() for batch in batches for line in batch]
    expected = [[ids.setdefault(token.decode(), len(ids)) for token in line] for line in tokens]
    assert [words[start:end].tolist() for start, end in zip(starts, starts[1:], strict=False)] == expected
    assert vocabulary.words() == list(ids)


def test_a_trimmed_table_finds_its_words_and_no_others():
    vocabulary = Vocabulary()
    vocabulary.encode(b"a bb ccc\n")
    stored = Vocabulary(vocabulary.trimmed())
    assert stored.encode(b"ccc cc a\n", grow=False).words.tolist() == [2, -1, 0]
    assert stored[1] == "bb"
