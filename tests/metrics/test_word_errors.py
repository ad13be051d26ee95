from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from mtkit.metrics.word_errors import WordErrors, inversions


def test_a_worked_example():
    errors = WordErrors()
    errors.add(["er", "hat", "gesehen", "den", "den", "Hund"], ["er", "hat", "den", "alten", "Hund", "gesehen"])
    errors.add(["ja"], ["ja", "ja"])
    assert errors.omitted == {"alten": 1, "ja": 1} and errors.repeated == {"den": 1} and errors.cut_short == 1
    assert (errors.swapped_pairs, errors.ordered_pairs) == (1, 6)
    # Unseen: hat, gesehen and Hund of 3 written and 4 expected. Common: er, den and ja of 4 and 4.
    assert errors.accuracy_by_frequency({"er": 9, "den": 5, "ja": 5}, [0, 1, 5]) == [100 * 6 / 7, None, 75]


@given(st.permutations(range(8)))
def test_inversions(values):
    assert inversions(values) == sum(first > second for first, second in combinations(values, 2))
