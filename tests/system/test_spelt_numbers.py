"""A number that the source spells out keeps its value."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from mtkit.system.spans.locales import facts_of
from tests.system.stand_in_models import DICTIONARY, Scripted, WordForWord


def values(text, language="en"):
    return [value for _, value in facts_of(language).spelt.numbers(text)]


@given(st.sampled_from(["en", "de", "fr"]), st.integers(1, 999_999))
def test_a_number_is_read_back_from_its_spelling(language, number):
    spelling = RbnfEngine.for_language(language).format_number(number).text.replace("\u00ad", "")
    assert values(spelling, language) == [number]


@pytest.mark.parametrize("text, expected", [
    ("Three hundred and forty-eight dogs", [348]),
    ("between twenty and thirty, or twenty-five hundred", [20, 30, 2500]),
    ("in nineteen eighty-four at six-thirty", [None, None]),
    ("a thousandth of the tenants", []),
])
def test_runs_of_number_words(text, expected):
    assert values(text) == expected


@pytest.mark.parametrize("written", ["zweiundzwanzig", "sechzig", "sixty-two"])
def test_a_changed_number_is_searched_again_as_digits(translator, monkeypatch, written):
    monkeypatch.setitem(DICTIONARY, "sixty-two", written)
    assert translator().translate(["The sixty-two files."]) == ["Der 62 Dateien."]


@pytest.mark.parametrize("target, word, written, expected", [
    ("de", "thirty", "dreiunddreißig", "30"), ("fr", "eighty", "quatre-vingt-dix", "80"),
    ("de", "fifteen", "fünfzig", "15"), ("de", "forty-fifth", "fünfzigste", "45"), ("ro", "sixtieth", "şasea", "60"),
])
def test_so_is_a_round_number_or_an_ordinal(translator, monkeypatch, target, word, written, expected):
    monkeypatch.setitem(DICTIONARY, word, written)
    assert translator(target=target).translate([f"The {word} files."])[0].startswith(f"Der {expected}")


def test_a_large_number_gets_its_groups(translator):
    assert translator().translate(["The thirty thousand files."]) == ["Der 30.000 Dateien."]


@pytest.mark.parametrize("target, line, written", [
    ("ro", "seventy-two", "şaptezeci şi doi"),
    ("de", "the forty-fifth", "die fünfundvierzigste"),
    ("fr", "the forty-fifth", "le quarante-cinquième"),
    ("fr", "the twenty-first century", "le XXIe siècle"),
    ("fr", "about fifteen dogs and two cats", "une quinzaine de chiens et deux chats"),
    ("de", "a thirty-second delay", "dreißig Sekunden Verzögerung"),
    ("de", "at half past six", "um halb sieben"),
    ("de", "sixty-two", "zweiundsechzig"),
    ("de", "sixty-two-year-old", "zweiundsechzigjähriger"),
    ("de", "two hundred thousand", "zweihunderttausend"),
    ("de", "two hundred thousand dogs", "200.000 Hunde"),
    ("es", "thirty-two", "treinta y dos"),
    ("sw", "forty-eight", "arobaini na nane"),
    ("fr", "ninety-one", "quatre-vingt-onze"),
    ("ru", "two hundred and five", "двести пять"),
    ("zh", "sixty-two", "六十二"),
    ("de", "one tablet twice daily", "zweimal täglich eine Tablette"),
    ("ro", "one tablet twice daily", "o tabletă de două ori pe zi"),
    # None of these is checked.
    ("de", "a thousand thanks", "vielen Dank dafür"),
    ("de", "a few hundred thousand", "viele Hunderttausende"),
    ("de", "forty two-year-olds", "vierzig Zweijährige"),
    ("de", "by Twenty One Pilots", "von Twenty One Pilots"),
])
def test_a_right_number_stays_as_the_model_wrote_it(translator, target, line, written):
    system = translator(Scripted(" ".join(f"{token}:0" for token in written.split())), target=target)
    [[best]] = system.candidates([line])
    assert (best.text, next(system.explain(best))["flags"]) == (written, [])


def test_numbers_can_be_left_to_the_model(translator, monkeypatch):
    monkeypatch.setitem(DICTIONARY, "sixty-two", "sechzig")
    monkeypatch.setitem(DICTIONARY, "feet", "Meter")
    assert translator(no_keep=["number"]).translate(["sixty-two and 5 feet"]) == ["sechzig und 5 Meter"]


def test_a_part_of_a_number_is_never_made_digits(translator):
    system = translator(Scripted("sixty-four:0 thousand:2"), "pl", "en")
    assert system.translate(["sześćdziesiąt cztery tysiące"]) == ["sixty-four thousand"]


def test_a_part_of_another_number_does_not_count(translator, monkeypatch):
    monkeypatch.setitem(DICTIONARY, "eighty-five", "quatre-vingt-cinq-mille")
    assert translator(WordForWord(), target="fr").translate(["eighty-five"]) == ["85"]


@pytest.mark.parametrize(("word", "digits"), [("eight", "8"), ("twenty", "20")])
def test_a_number_for_which_the_model_wrote_other_digits_is_not_lost(translator, monkeypatch, word, digits):
    monkeypatch.setitem(DICTIONARY, word, "80")
    assert translator(WordForWord()).translate([f"the dog sees {word}"]) == [f"der Hund sieht {digits}"]
