import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.formats.compounds import Compound
from mtkit.text.compounds import Compounds, learn_compounds
from tests.support import refusal, run, write

NOUNS = ["Arbeit", "Markt", "Politik", "Haus", "Garten", "Wasser", "Leben", "Amt"]
COUNTS = dict.fromkeys([*NOUNS, *(f"{noun}s" for noun in NOUNS), "lang", "seiner"], 9) | {"Arbeit": 20}
COMPOUNDS = Compounds([Compound("Arbeits", "Arbeit", "Markt"), Compound("Wasser", "Wasser", "Politik"),
                       Compound("EU-", "EU", "Wasserpolitik"), Compound("lebens", "Leben", "lang")])


@pytest.mark.parametrize(("word", "count", "expected"), [
    ("Arbeitsmarkt", 1, ("Arbeits", "Arbeit", "Markt")),
    ("Hausgarten", 5, ("Haus", "Haus", "Garten")),
    ("lebenslang", 1, ("lebens", "Lebens", "lang")),
    ("Max-Planck-Institut", 50, ("Max-Planck-", "Max-Planck", "Institut")),
    ("Hausgarten", 6, None),
    ("Arbeitsamt", 1, None),  # The head is too short to trust.
    ("Hauslang", 1, None),  # A noun does not end in an adjective.
    ("Hausboot", 1, None),
    ("Anti-NATO", 1, None),
    ("1990-1995", 1, None),
])
def test_what_is_a_compound(word, count, expected):
    assert list(learn_compounds(COUNTS | {word: count})) == ([expected] if expected else [])


@pytest.mark.parametrize(("tokens", "words", "places"), [
    ("der Wasser￭ Markt .", "der Wassermarkt .", [0, 1, 1, 2]),
    ("EU-￭ Arbeits￭ Wasser￭ Politik", "EU-Arbeitswasserpolitik", [0, 0, 0, 0]),
    ("Arbeits￭ seiner EU-￭", "Arbeit seiner EU", [0, 1, 2]),
    ("Arbeits￭ lang", "Arbeit lang", [0, 1]),
    ("Arbeits￭ PXQA Markt", "Arbeit PXQA Markt", [0, 1, 2]),
    ("fremd￭ Markt", "fremd￭ Markt", [0, 1]),
])
def test_joining(tokens, words, places):
    assert COMPOUNDS.join(tokens.split()) == (words.split(), places)


@given(st.lists(st.lists(st.sampled_from([*NOUNS, *map(str.lower, NOUNS), "-", "s", "EU", "İ", "ß"]), min_size=1,
                         max_size=4).map("".join)))
def test_joining_undoes_splitting(words):
    compounds = Compounds(learn_compounds(COUNTS | dict.fromkeys(words, 3)))
    assert compounds.join([part for word in words for part in compounds.split(word)])[0] == words


def test_the_tools_keep_every_line(tmp_path):
    text = "Haus Garten Markt\n" * 3 + "\nder Hausgarten am EU-Gartenmarkt\nGartenmarkt\n"
    listed = write(tmp_path / "list", run("learn-compounds", stdin=text).stdout)
    split = run("split-compounds", listed, stdin=text)
    assert split.lines[3:] == ["", "der Haus￭ Garten am EU-￭ Garten￭ Markt", "Garten￭ Markt"]
    assert run("split-compounds", listed, "--undo", stdin=split.stdout).stdout == text


def test_another_kind_of_list_is_refused(tmp_path):
    listed = write(tmp_path / "list", "Haus\tHaus\tTür\r\n\r\nHaustür\tHaus Tür Tor\r\n")
    assert "line 3: expected a modifier" in refusal("split-compounds", listed, stdin="Haustür\n")
