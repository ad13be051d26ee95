"""The checks for gross faults, and the mild errors that training plants."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.quality.faults import combined, severities
from mtkit.quality.learned.planting import Planter

RELATED = SimpleNamespace(similarity=lambda source, translation: 1.0)
LONG = "The council met on Monday and agreed to build a new bridge over the river."


class Words:
    """A text as an encoder would read it whose pieces had four bytes, and which knew no negation."""

    def __init__(self, text):
        self.text, self.negations = text, 0

    def __len__(self):
        return -(-len(self.text.encode()) // 4)


def faults(source, translation, reference=None):
    signs = [severities(RELATED, Words(source), Words(text)) if text is not None else {}
             for text in (translation, reference)]
    return combined(*signs)


@pytest.mark.parametrize("source, translation", [
    (LONG, "Der Rat tagte am Montag und beschloss, eine neue Brücke über den Fluss zu bauen."),
    (LONG, "委员会周一开会，同意在河上建一座新桥。"), ("", ""), ("Firefox", "Firefox"), ("%s: %d", "%s: %d"),
    ("It costs $1,250.50 at 5:00 p.m.", "Es kostet um 17 Uhr 1.250,50 $."), ("In 2019, 3 left.", "٢٠١٩ غادر ثلاثة."),
    ("330,000 people came.", "来了33万人。"), ("1,250,000 rupees", "12,50,000 रुपये"), ("10,000 m", "10 000 mètres"),
    ("Go, go, go!", "Los, los, los!"), ("the woman who has the key", "die Frau, die die Schlüssel hat"),
    ("See https://example.org/a/b/c now", "Siehe jetzt https://example.org/a/b/c"),
    ("He left the Bank of New York.", "Er verließ die Bank of New York."),
    ("The committee studies the problems of the village.", "คณะกรรมการศึกษาปัญหาของหมู่บ้านนานาชนิด"),
    ("There were various entities from the very start.", "もともといろいろなエンティティがありました。"),
])
def test_sound_translations_pass(source, translation):
    assert faults(source, translation) == (0, ())


@pytest.mark.parametrize("source, translation, name", [
    (LONG, "", "empty"), ("", "Hallo", "unlike the source"), (LONG, "Der Rat tagte am Montag.", "cut short"),
    (LONG, "Der Rat tagte am Montag und beschloss, eine neue Brücke", "cut short"), (LONG, LONG, "left untranslated"),
    (LONG, "Der Rat tagte on Monday and agreed to build a new bridge over the river.", "left untranslated"),
    ("Police Arrest Two Men Downtown", "Police Arrest Two Men Downtown", "left untranslated"),
    (LONG, "Der Rat tagte am Montag und beschloss, eine neue eine neue eine neue Brücke zu bauen.", "repeats itself"),
    (LONG, "委员会周一开会，同意在河上建新桥新桥新桥。", "repeats itself"),
    (LONG, "สภาตกลงสร้างสะพานใหม่สร้างสะพานใหม่", "repeats itself"),
    ("Yes.", "Ja, und außerdem gibt es hier noch sehr viel mehr zu erzählen.", "too long"),
    ("It weighs 1,250 kg.", "Es wiegt 12.500 kg.", "a number differs"), ("2 of 2", "2 von 3", "a number differs"),
])
def test_each_fault_is_named(source, translation, name):
    assert faults(source, translation) == (1, (name,))


def test_what_the_reference_does_too_is_no_fault():
    assert faults("60 miles", "97 km", "97 km").severity == 0 < faults("60 miles", "97 km", "60 Meilen").severity


@given(st.text(), st.text("12,. ٣万a-"))
def test_any_text_has_a_severity(first, second):
    assert 0 <= faults(first, second).severity <= 1 and 0 <= faults(second, first + second).severity <= 1


@given(st.integers(0, 1000))
def test_outside_its_errors_a_spoilt_text_has_only_words_of_the_original(pairs, seed):
    source, translation = (" ".join(side) for side in zip(*pairs[seed % 100 :][:4], strict=True))
    text, errors = Planter([de for _, de in pairs], seed).spoil(source, translation)
    ends = [0, *(at for span in errors for at in span), len(text)]
    assert errors and text != translation and ends == sorted(ends)
    assert all(text[start:end].strip() in translation for start, end in zip(ends[::2], ends[1::2], strict=True))
