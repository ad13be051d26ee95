import pytest

from mtkit.system.tags.correspondence import correspond
from mtkit.system.tags.markup import lift
from mtkit.system.tags.placement import place_tags
from mtkit.text.spans import Span


def span_of(word, text):
    return Span(text.index(word), text.index(word) + len(word))


@pytest.mark.parametrize("expected", [
    "Öffne Feld <b>Schnellsuche</b> jetzt", "Öffne <b>Rasche Suche</b> jetzt",
])
def test_unlinked_words_are_taken_as_far_as_their_length_fits(expected):
    markup, target = lift("Open box <b>Quick Find</b> now"), lift(expected).text
    linked = ("Open", "Öffne"), ("now", "jetzt")
    links = [(span_of(word, markup.text), span_of(other, target)) for word, other in linked]
    sentences = [(Span(0, len(markup.text)), Span(0, len(target)))]
    assert place_tags(markup, correspond(markup, target, sentences, links, [])) == expected


def test_an_element_that_moves_to_the_end_of_its_parent_brings_no_space_along():
    markup, target = lift("See <a><i>Help</i> page</a> now"), "Siehe Seite Hilfe jetzt"
    linked = ("See", "Siehe"), ("Help", "Hilfe"), ("page", "Seite"), ("now", "jetzt")
    links = [(span_of(word, markup.text), span_of(other, target)) for word, other in linked]
    sentences = [(Span(0, len(markup.text)), Span(0, len(target)))]
    placed = place_tags(markup, correspond(markup, target, sentences, links, []))
    assert placed == "Siehe <a>Seite <i>Hilfe</i></a> jetzt"


def test_words_without_links_do_not_go_around_a_full_stop():
    markup, target = lift("He reads a <i>newspaper</i>."), "Er liest Zeitung."
    linked = ("He", "Er"), ("reads", "liest"), (" a ", "Zeitung"), (".", ".")
    links = [(span_of(word, markup.text), span_of(other, target)) for word, other in linked]
    sentences = [(Span(0, len(markup.text)), Span(0, len(target)))]
    assert place_tags(markup, correspond(markup, target, sentences, links, [])) == "Er liest <i>Zeitung</i>."


@pytest.mark.parametrize("line, expected", [
    ('<i class="icon"></i> Save the file', '<i class="icon"></i> Speichern der Datei'),
    ("The dog <b></b> sleeps.", "Der Hund <b></b> schläft."),
    ("The dog (<b></b>) sleeps.", "Der Hund (<b></b>) schläft."),
    ("The dog sees <b></b>.", "Der Hund sieht <b></b>."),
])
def test_an_empty_element_keeps_the_spaces_around_it(translator, line, expected):
    assert translator().translate([line]) == [expected]
