"""Terms with a network that reads hints."""

from dataclasses import replace

import pytest

from mtkit.text.inflection import holds_term, inflected
from mtkit.text.lemmas import lemmatizer
from tests.system.stand_in_models import WordForWord


class Hinted(WordForWord):
    """Writes its own words for a hint, and the listed ones for a constraint."""

    capabilities = replace(WordForWord.capabilities, constraints="costly", reads_hints=True)

    def __init__(self, words):
        super().__init__()
        self.words = words.split()

    def phrases(self, request):
        terms = [replace(term, alternatives=[self.words]) if term.is_hint else term for term in request.constraints]
        return super().phrases(replace(request, constraints=terms))


@pytest.mark.parametrize(("forms", "written", "expected", "searches"), [
    (["Vierbeiner"], "Vierbeinern", "Vierbeinern", 1),
    (["Vierbeiner"], "Vierbeiner", "Vierbeiner", 1),
    (["treuer Freund"], "treuen Freunden", "treuen Freunden", 1),
    (["Vierbeiner"], "Hunden", "Vierbeiner", 2),
    (["Vierbeiner"], "Vierbeinung", "Vierbeiner", 2),
    (["Köter", "Töle"], "Kötern", "Töle", 2),
])
def test_a_form_of_the_term_is_kept_and_anything_else_is_searched_again(translator, forms, written, expected, searches):
    model = Hinted(written)
    terms = [[("dog", form) for form in forms]]
    assert translator(model).translate(["A cat sees dogs."], terms) == [f"Ein Katze sieht {expected}."]
    hinted = [term.is_hint for request in model.requests for term in request.constraints]
    assert hinted == [True, False][:searches]


def test_exact_terms_are_written_as_listed(translator):
    exact = translator(Hinted("Vierbeinern"), exact_terms=True)
    assert exact.translate(["A cat sees dogs."], [[("dog", "Vierbeiner")]]) == ["Ein Katze sieht Vierbeiner."]


@pytest.mark.parametrize(("term", "written", "expected"), [
    ("Stadt", "städte", "Städte"),
    ("Apfel", "äpfel", "Äpfel"),
    ("STADT", "Städte", "STÄDTE"),
    ("iCloud-Speicher", "icloud-Speichern", "iCloud-Speichern"),
    ("iCloud-Speicher", "Cloud-Speichern", None),
    ("Dateien", "Datei", None),
    ("Kinder", "Kindern", "Kindern"),
    ("Europäische Union", "europäischen Union", "Europäischen Union"),
    ("Europäische Union", "Union", None),
])
def test_only_the_ending_is_the_models(term, written, expected):
    assert inflected(term, term.split(), written.split(), lemmatizer("de")) == expected


@pytest.mark.parametrize(("word", "linked", "expected"), [
    ("Tests", [1], True),
    ("Tests", [0], False),  # It translates another word.
    ("Sprachtest", [0, 1], True),
    ("Protest", [1], False),  # It translates the term alone, so it is no compound.
    ("Attest", [0, 1], False),
])
def test_a_longer_word_holds_a_term_only_if_its_links_say_so(word, linked, expected):
    assert holds_term(["Test"], word, linked, range(1, 2)) == expected
