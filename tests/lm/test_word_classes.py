import itertools
import math
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from mtkit.lm.word_classes import learn_classes
from tests.support import run


def class_bigram_likelihood(lines, classes):
    """Up to the terms that no choice of classes changes."""
    sequences = [[None, *(classes[word] for word in line), None] for line in lines if line]
    pairs = Counter(pair for sequence in sequences for pair in zip(sequence, sequence[1:], strict=False))
    sizes = Counter(first for first, _ in pairs.elements())
    return sum(count * math.log(count / (sizes[first] * sizes[second])) for (first, second), count in pairs.items())


@given(st.lists(st.lists(st.sampled_from("abcdefg"), max_size=6), max_size=8), st.integers(1, 4),
       st.sampled_from([1, 1 << 30]))
def test_no_single_move_makes_the_text_likelier(lines, number, max_memory):
    classes = dict(learn_classes((f"{' '.join(line)}\n".encode() for line in lines), number, max_memory))
    assert set(classes) == {word for line in lines for word in line}
    assert set(classes.values()) <= set(range(number))
    reached = class_bigram_likelihood(lines, classes)
    for word in classes:
        for other in range(number):
            assert class_bigram_likelihood(lines, classes | {word: other}) <= reached + 1e-5


def test_no_class_mixes_parts_of_speech():
    groups = [("the", "a"), ("cat", "dog", "<s>"), ("runs", "|||", "10\xa0km")]
    text = "".join(" ".join(words) + "\r\n" for words in itertools.product(*groups))
    classes = dict(line.split("\t") for line in run("learn-classes", "-n", 4, stdin=text).lines)
    used = [{classes[word] for word in group} for group in groups]
    assert sum(map(len, used)) == len(set.union(*used))
