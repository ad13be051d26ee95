"""A translation that has lost its negation gives way to one that has it."""

import pytest

from tests.system.stand_in_models import Scripted


def best(translator, line, *written, source="en", target="de"):
    system = translator(Scripted(*(" ".join(f"{word}:0" for word in text.split()) for text in written)), source, target)
    [[result]] = system.candidates([line])
    return result.text, next(system.explain(result))["flags"]


@pytest.mark.parametrize("source, target, line, wrong, right", [
    ("en", "de", "do not open it", "öffnen sie es", "öffnen sie es nicht"),
    ("en", "de", "we don’t sell fish", "wir verkaufen fisch", "wir verkaufen keinen fisch"),
    ("en", "fr", "it is never true", "il est vrai", "il ne est pas vrai"),
    ("de", "en", "das ist kein hund", "that is a dog", "that is no dog"),
])
def test_the_next_best_with_a_negation_is_taken(translator, source, target, line, wrong, right):
    assert best(translator, line, wrong, right, source=source, target=target) == (right, [])


def test_without_one_the_best_stays_and_is_flagged(translator):
    assert best(translator, "do not open it", "öffnen sie es", "öffne es") == ("öffnen sie es", ["left out a negation"])


@pytest.mark.parametrize("target, line, written", [
    ("de", "it is not possible", "es ist unmöglich"), ("de", "not until then", "erst dann am abend"),
    ("de", "a note on knots", "eine notiz über knoten"), ("sw", "it is not good", "si vizuri kabisa"),
])
def test_another_way_to_say_it_is_no_fault(translator, target, line, written):
    assert best(translator, line, written, "nicht das", target=target) == (written, [])
