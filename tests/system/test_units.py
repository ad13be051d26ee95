"""A number keeps its unit, whatever the model learnt from translators who converted both."""

import pytest

from mtkit.system.finishing.units import swapped
from mtkit.system.spans.locales import facts_of
from mtkit.system.spans.measures import measures_of
from tests.system.stand_in_models import Scripted


def translated(translator, languages, line, hypothesis, terms=()):
    system = translator(Scripted(" ".join(f"{token}:" for token in hypothesis.split())), *languages.split("-"))
    [[best]] = system.candidates([line], terms=[terms])
    return best.text, next(system.explain(best))


@pytest.mark.parametrize("languages, line, hypothesis, expected", [
    ("en-de", "It is 1,000 feet away", "es ist 1,000 Metern entfernt", "Es ist 1.000 Fuß entfernt"),
    ("en-de", "He is six feet tall", "er ist sechs Meter groß", "Er ist sechs Fuß groß"),
    ("en-de", "Twenty-five miles away", "fünfundzwanzig Kilometer entfernt", "Fünfundzwanzig Meilen entfernt"),
    ("en-de", "Just one mile away", "nur 1 km entfernt", "Nur 1 Meile entfernt"),
    ("en-de", "A 58-foot arm", "ein 58-Meter-Arm", "Ein 58-Fuß-Arm"),
    ("en-de", "It has 400 sq ft", "es hat 400 qm", "Es hat 400 Quadratfuß"),
    ("en-de", "It has 2 million acres", "es hat 2 Millionen Hektar", "Es hat 2 Millionen Acres"),
    ("en-de", "Some 18 feet or 5.5 metres", "etwa 18 Meter oder 5.5 Meter", "Etwa 18 Fuß oder 5,5 Meter"),
    ("en-de", "It cost 18 billion", "es kostete 18 Billionen", "Es kostete 18 Milliarden"),
    ("en-de", "Take 50 micrograms", "nimm 50 Milligramm", "Nimm 50 Mikrogramm"),
    ("en-de", "It is %d feet high", "es ist x Meter hoch", "Es ist %d Fuß hoch"),
    ("en-de", "After 3 years", "nach 3 Stunden", "Nach 3 Jahre"),
    ("de-en", "Noch 10 Kilometer", "another 10 miles", "Another 10 kilometers"),
    ("en-fr", "It has 400 square feet", "il a 400 mètres carrés", "Il a 400 pieds carrés"),
    ("en-ro", "It has 27 inches", "are 27 de cm", "Are 27 de inchi"),
    ("en-ro", "It has 5 feet", "are 5 metri", "Are 5 picioare"),
    ("en-ro", "At 350 degrees Fahrenheit", "la 350 de grade Celsius", "La 350 de grade Fahrenheit"),
    ("en-ru", "Some 22 miles", "ещё 22 километра", "Ещё 22 мили"),
    ("en-ru", "Some 25 miles", "ещё 25 километров", "Ещё 25 миль"),
    ("en-zh", "Some 15 miles", "大约 15 公里", "大约15英里"),
])
def test_a_changed_unit_is_put_right(translator, languages, line, hypothesis, expected):
    text, explanation = translated(translator, languages, line, hypothesis)
    assert text == expected and explanation["repairs"][-1].startswith("wrote ")


@pytest.mark.parametrize("source, target", [
    ("He is six feet tall", "Er ist zwei Meter groß"),  # converted
    ("It is 10 miles or 10 metres", "Es sind 10 Meter oder 10 Meilen"),
    ("3 years ago, 3 more months passed", "Nach 3-jähriger Pause vergingen 3 Monate"),
    ("Some 3 thousand million", "Etwa 3 Milliarden"),
    ("It cost 5 pounds for 5 kilos", "Es kostete 5 £ für 5 Kilogramm"),
    ("We walked for miles", "Wir gingen Kilometer weit"),
    ("At 5 in the morning, 5m long", "Um 5 Uhr morgens, 5 Meter lang"),
    ("It took 5 days", "Es waren 5 Meter"),
])
def test_a_right_unit_is_left_alone(source, target):
    assert not list(swapped(measures_of(facts_of("en")).find(source), measures_of(facts_of("de")).find(target)))


def test_a_glossary_overrules(translator):
    text, _ = translated(translator, "en-de", "Some 30 yards", "etwa 30 meter", [("yards", "Meter")])
    assert text == "Etwa 30 Meter"


def test_a_magnitude_that_the_language_lacks_is_flagged(translator):
    _, explanation = translated(translator, "en-hi", "Some 2 million", "लगभग 2 लाख")
    assert explanation["flags"] == ["changed a unit"]
