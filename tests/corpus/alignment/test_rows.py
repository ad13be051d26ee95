import numpy as np
import pytest

from mtkit.corpus.alignment.rows import rows_of
from mtkit.corpus.alignment.search import Alignment
from tests.corpus.noisy_texts import document, sample_sides, write_lines
from tests.support import run

TRANSLATION = ["Anna climbed the north face with Paul in 1956 ."]


def by_shared_words(texts):
    words = sorted({word for text in texts for word in text.split()})
    vectors = np.array([[word in text.split() for word in words] for text in texts], float)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def rows(lines, embed=by_shared_words):
    one_group = Alignment(np.array([[0, 0], [len(lines), 1]]), 0.0, np.ones(1), np.zeros(1))
    return [row.sentences for row in rows_of(one_group, [document(lines), document(TRANSLATION)], embed)]


def test_a_caption_amid_a_sentence_stands_alone():
    lines = ["Anna climbed the", "Plate 7 .", "Photo : Alpine Club", "north face with Paul in 1956 ."]
    assert rows(lines) == [([0, 3], [0]), ([1], []), ([2], [])]
    assert rows(lines, embed=None) == [([0, 1, 2, 3], [0])]


@pytest.mark.parametrize("lines", [
    ["Anna climbed the north face with", "Paul", "in 1956 ."],  # only wrapped
    ["Anna climbed the north face .", "It was cold .", "with Paul in 1956 ."],  # nothing breaks off
    ["Anna climbed the north face with Paul in", "1956", "alone ."],
    ["* *", "Anna climbed the north face with Paul in 1956 ."],  # The search decides at a group's edges.
])
def test_lines_that_may_belong_stay(lines):
    assert rows(lines) == [(list(range(len(lines))), [0])]


@pytest.mark.parametrize("specks", ["- _ .", 'h * "'])
def test_specks_need_no_encoder(tmp_path, specks):
    sources, targets = sample_sides(0, 100)
    number = max(range(100), key=lambda line: len(targets[line]) * targets[line].split()[-2].islower())
    *start, before_last, last = targets[number].split()
    targets[number : number + 1] = [" ".join(start).rstrip(",.;:"), specks, f"{before_last} {last}"]
    paths = write_lines(tmp_path / "a", sources), write_lines(tmp_path / "b", targets)
    written = run("align-sentences", *paths, "--line-numbers").lines
    assert written[number : number + 2] == [f"{number}\t{number},{number + 2}", f"\t{number + 1}"]
    assert len(written) == 101


@pytest.mark.parametrize(("target", "expected"), [
    (["Paul cooked the soup .", "Anna", "climbed a face ."], [([0], [1, 2]), ([1], [0])]),
    (["Anna climbed a face .", "Paul cooked the soup ."], [([0, 1], [0, 1])]),
    (["Paul climbed the face .", "Anna cooked a soup ."], [([0, 1], [0, 1])]),
])
def test_swapped_sentences_are_paired_crosswise(target, expected):
    documents = [document(["Anna climbed a face .", "Paul cooked the soup ."]), document(target)]
    one_group = Alignment(np.array([[0, 0], [2, len(target)]]), 0.0, np.ones(1), np.zeros(1))
    assert [row.sentences for row in rows_of(one_group, documents, by_shared_words)] == expected
