"""A model reads English from a chat in its standard spelling."""

import pytest

from mtkit.system.reading.informal import standard_spellings
from mtkit.text.spans import edited
from tests.system.stand_in_models import WordForWord


@pytest.mark.parametrize(("typed", "standard"), [
    ("I dont know why it doesnt work.", "I don't know why it doesn't work."),
    ("Im sorry, but thats not what youre paying for.", "I'm sorry, but that's not what you're paying for."),
    ("Cant stop, and we wont. Ive tried.", "Can't stop, and we won't. I've tried."),
    ("I dunno. Dunno!", "I don't know. I don't know!"),
    ("Gimme a minute, I gotta go. We've gotta go.", "Give me a minute, I have to go. We've got to go."),
    ("Tell 'em what you’re doin’ (pls).", "Tell them what you’re doing (please)."),
    ("can u send ur address tmrw? ur the best, thx", "can you send your address tomorrow? you're the best, thanks"),
])
def test_what_is_respelt(typed, standard):
    assert edited(typed, list(standard_spellings(typed))) == standard


@pytest.mark.parametrize("text", [
    "As is his wont, he was wont to sing.", "The cant of the roof, and thieves' cant.", "Jony Ive said so.",
    "He read Im Westen nichts Neues.", "It has THX sound.", "Let u be the speed.", "The city of Ur fell.",
    "It has the locales ur and hi.",
    "He called it 'too thin' and left.", "Open dont.txt or a/pls/b.", "Write 'em' for the unit.", "Ask Ann Gotta.",
])
def test_what_only_looks_informal(text):
    assert not list(standard_spellings(text))


@pytest.mark.parametrize(("language", "read"), [("en", "i don 't run"), ("fr", "i dont run")])
def test_only_english_is_respelt(translator, language, read):
    decoder = WordForWord()
    translator(decoder, language, "de").translate(["i dont run"])
    assert " ".join(decoder.requests[0].tokens).replace("&apos;", "'").lower() == read
