"""How a term is written into a pretrained model's translation, or into its source."""

import numpy as np
import pytest

from mtkit.decoding.protocol import Constraint
from mtkit.neural.search.tasks import Form, Task
from mtkit.pretrained.seq2seq.missing import missing_terms
from mtkit.pretrained.seq2seq.planting import planted
from mtkit.pretrained.seq2seq.wording import Wording, compound_around


def term(*forms, is_hint=True):
    return Constraint(0, 1, [form.split() for form in forms], is_hint)


@pytest.mark.parametrize(("pieces", "shares", "asked", "ways"), [
    ([" Ärzte", "n"], [0.9, 0.7], term("Mediziner"), ["Mediziner", "Medizinern"]),
    ([" Ärzte", "n"], [0.9, 0.7], term("Mediziner", is_hint=False), ["Mediziner"]),
    ([" Ärzten"], [0.9], term("Doktor", "Doktoren"), ["Doktoren"]),
    ([" Sprach", "test"], [0.1, 0.9], term("Klausur"), ["Sprach-Klausur"]),
    ([" Urlaubs", "saison"], [0.9, 0.1], term("Ferien"), ["Ferien-Saison"]),
    ([" israel", "ischen"], [0.9, 0.1], term("jüdisch"), ["jüdisch", "jüdischen"]),
])
def test_a_term_keeps_the_ending_and_the_compound_of_the_word_that_it_replaces(pieces, shares, asked, ways):
    wording = Wording(asked, "de")
    assert list(wording.in_place_of(compound_around(pieces, shares, wording))) == ways


@pytest.mark.parametrize(("translation", "terms", "missing"), [
    ("mit den Kindern", [term("Kind")], []),
    ("mit den Kindern", [term("Kind", is_hint=False)], [0]),
    ("mit den Kindern", [term("Kind", "Gör")], [0]),
    ("ein Kind", [term("Kind"), term("Kind")], [1]),
    ("die Europäische Union", [term("Union"), term("Europäische Union")], [0]),
])
def test_each_term_needs_words_of_its_own(translation, terms, missing):
    assert missing_terms(translation.split(), [], terms, "de") == missing


@pytest.mark.parametrize(("longest", "source", "origins"), [
    (512, [5, 20, 8, 1], [[1, 0, 0, 0], [0, 0.5, 0.5, 0], [0, 0, 0, 1]]),
    (4, [5, 6, 7, 8, 1], np.eye(4).tolist()),
])
def test_a_planted_term_stands_for_the_pieces_that_it_replaced_if_it_fits(longest, source, origins):
    task = Task([5, 6, 7, 8, 1], max_length=10, spans=[(1, 3)], forms=[Form(0, ["Heft"], [20])])
    result = planted(task, [0], longest)
    assert (list(result.task.source), result.origins.tolist()) == (source, origins)
