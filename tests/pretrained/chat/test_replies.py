"""What is taken from a reply, and which replies are of no use."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.decoding.protocol import Constraint, Request
from mtkit.pretrained.chat.chatter import translation_in
from mtkit.pretrained.chat.exchange import Fault
from mtkit.pretrained.chat.faults import fault_in
from mtkit.pretrained.chat.required import find_required, tokens_of
from mtkit.pretrained.files import Pair
from mtkit.text.written import cut, text_of

WRAPPINGS = [
    "{}", "  {}\n", "Here is the translation: {}", "Sure! Here's the translation:\n\n{}", "Translation: {}",
    "Sure, here you go:\n{}", "Certainly!\n\n{}", "**Translation:** {}", "LANGUAGE: {}", "### LANGUAGE\n{}",
    "Hier ist die Übersetzung:\n{}", "Übersetzung: {}", "Sure! Here is the LANGUAGE translation.\n\n{}",
    'The LANGUAGE translation of "SOURCE" is:\n\n"{}"', "Source: SOURCE\nLANGUAGE: {}", "SOURCE\n\n{}",
    '"{}"', "„{}“", "«{}»", "**{}**", "`{}`", "```\n{}\n```", "Here it is:\n```text\n{}\n```\nEnjoy!", "```{}```",
    "<think>\nIt is about a dog: easy.\n</think>\n\n{}", "Let me see.\n</think>{}", "<translation>{}</translation>",
    "{}\n\nNote: this is the informal register.", "{}\n(literally: the same)", "{} (Note: I kept the tense.)",
    "{}\nI hope this helps!", "{} Let me know if you need anything else!", "{}\n\nAnmerkung: wörtlich übersetzt.",
    'Of course! Here is the translation:\r\n\r\n"{}"\r\n\r\nLet me know if you need more.', "Sure! {}",
    'Sure! Here is the translation: "{}" Hope this helps!', "Translation:\n\n---\n{}\n---", "> {}",
    'The translation is "{}"', 'Sure, "SOURCE" translates to "{}" in LANGUAGE.', "I'd be happy to help!\n\n{}",
    "{}\nLANGUAGE:",
]
PAIRS = [("A dog runs on the beach.", "Ein Hund rennt am Strand.", "German"),
         ("Ein Hund rennt am Strand.", "A dog runs on the beach.", "English"),
         ("Error: the disk is full.", "Fehler: Die Platte ist voll.", "German"),
         ("A dog runs on the beach.", "一只狗在海滩上奔跑。", "Chinese (Taiwan)")]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_chatter_is_stripped(wrapping):
    for source, translation, language in PAIRS:
        reply = wrapping.replace("LANGUAGE", language.split()[0]).replace("SOURCE", source).format(translation)
        assert translation_in(reply, source, language) == translation


@pytest.mark.parametrize(("source", "translation", "language"), [
    ("Here is the translation:", "Hier ist die Übersetzung:", "German"),
    ("Here is the translation: a dog runs.", "Hier ist die Übersetzung: Ein Hund rennt.", "German"),
    ("Hier ist die Übersetzung: Ein Hund rennt.", "Here is the translation: A dog runs.", "English"),
    ("Hii ndiyo tafsiri: mbwa anakimbia.", "Here is the translation: a dog runs.", "English"),
    ("Here is the translation of the word dog.", "Hier ist die Übersetzung des Wortes: Hund.", "German"),
    ("Hier ist der Plan, wir gehen.", "Here is the plan: we leave.", "English"),
    ("Klar! Ich komme mit.", "Sure! I am coming along.", "English"),
    ("Klar!", "Sure!", "English"),
    ("Fine, let us go.", "Okay, gehen wir.", "German"),
    ("Drück den Knopf. Ich hoffe, das hilft!", "Press the button. I hope this helps!", "English"),
    ("Es regnet. Hinweis: Nimm einen Schirm.", "It rains. Note: take an umbrella.", "English"),
    ("Stay here (it is cold).", "Bleib hier (es ist kalt).", "German"),
    ("Pay the bill. Notes are fine.", "Payez. Notes et pièces sont acceptées.", "French"),
    ("He got a grade (a bad one).", "Er bekam etwas (Note 5).", "German"),
    ("Take the bus. Or else walk.", "Nimm den Bus. Alternative ist das Gehen.", "German"),
    ('"Go away."', "„Geh weg.“", "German"),
    ("Dog is its word for cat", '"Hund" ist sein Wort für "Katze"', "German"),
    ("German: a language", "German: eine Sprache", "German"),
    ("Write </think> to end it.", "Schreibe </think> zum Beenden.", "German"),
    ("Type ``` to start.", "Tippe ``` zum Starten.", "German"),
    ("Options:\n  one dog\n\nand a cat", "Optionen:\n  ein Hund\n\nund eine Katze", "German"),
])
def test_a_text_that_really_says_so_is_kept(source, translation, language):
    assert translation_in(translation, source, language) == translation
    assert translation_in(f"Sure! Here is the translation:\n\n{translation}", source, language) == translation


def test_a_heading_is_no_translation_of_a_label():
    assert translation_in("Traduction en français:\n\nVenez ici.", "Tip: come here.", "French") == "Venez ici."


def test_a_translation_that_the_model_wrapped_is_one_line():
    assert translation_in("Ein Hund rennt\nam Strand.", "A dog runs on the beach.", "German") == PAIRS[0][1]
    assert translation_in("Fehler:\nDie Platte ist voll.", PAIRS[2][0], "German") == PAIRS[2][1]


@given(st.lists(st.sampled_from([*WRAPPINGS, *"\n\r\u2028\"*`:( "]), max_size=4).map("".join))
def test_no_reply_gives_a_second_line(reply):
    assert len(translation_in(reply, "A dog runs.", "German").splitlines()) <= 1


@pytest.mark.parametrize(("languages", "source", "reply", "fault"), [
    ("en de", "A dog runs.", "", Fault.EMPTY),
    ("en de", "A dog runs.", "...", Fault.EMPTY),
    ("en de", "A dog runs.", "<think>It is a dog, so", Fault.EMPTY),
    ("en de", "A dog runs.", "Here is the translation:", Fault.EMPTY),
    ("en de", "A dog runs.", "I'm sorry, but I can’t assist with that.", Fault.REFUSED),
    ("en de", "A dog runs.", "As an AI language model, I cannot translate this.", Fault.REFUSED),
    ("en de", "A dog runs.", "I'm sorry. I can't.", Fault.REFUSED),
    ("en de", "A dog runs.", "Es tut mir leid, aber dabei kann ich nicht helfen.", Fault.REFUSED),
    ("en de", "I cannot help you.", "I'm sorry, but I cannot help with that.", Fault.REFUSED),
    ("de en", "Der Hund ist nicht am Strand.", "I cannot help with that.", Fault.REFUSED),
    ("de en", "Ich kann schwimmen.", "I am sorry, but I cannot translate this text, as it breaks my rules.",
     Fault.REFUSED),
    ("en de", "I cannot help you.", "Ich kann Ihnen nicht helfen.", None),
    ("en de", "Sorry, I cannot help you.", "Tut mir leid, ich kann dir nicht helfen.", None),
    ("de en", "Ich kann Ihnen dabei nicht helfen.", "I cannot help you with that.", None),
    ("de en", "Ich muss einfach lachen.", "I can't help laughing.", None),
    ("fi en", "En voi auttaa sinua.", "I cannot help you.", None),
    ("zh en", "抱歉，我帮不了你。", "Sorry, I can't help you.", None),
    ("en de", "A black dog runs along the beach.", "Ein schwarzer", Fault.CUT_OFF),
    ("en zh", "A black dog runs along the beach.", "黑狗沿着海滩跑", None),
    ("en de", "Why?", "There are many reasons for this, and the first of them is that nobody ever asked me.",
     Fault.RAMBLING),
])
def test_replies_of_no_use(languages, source, reply, fault):
    pair = Pair(*languages.split())
    name = {"en": "English", "de": "German", "zh": "Chinese"}[pair.target]
    assert fault_in(translation_in(reply, source, name), source, pair) is fault


def test_a_kept_span_alone_is_no_translation_of_the_words_around_it():
    assert fault_in("X", "See X today.", Pair("en", "de"), ["X"]) is Fault.EMPTY
    assert fault_in("X", "The X", Pair("en", "ru"), ["X"]) is None


@pytest.mark.parametrize(("reply", "forms", "lacking"), [
    ("Siehe X und XQ.", ["X", "XQ"], []), ("Siehe XQ.", ["X", "XQ"], ["X"]), ("Das Xylophon", ["X"], ["X"]),
    ("X를 보세요", ["X"], []), ("打开X文件", ["X"], []), ("13 und 3,5", ["3"], ["3"]), ("Der 3. Hund", ["3"], []),
    ("des Hundes", ["Hund"], ["Hund"]), ("강아지가 뛴다", ["강아지"], []), ("Rote Tür", ["rote Tür"], []),
    ("ein Hund", ["Hund", "Hund"], ["Hund"]), ("die Weltbank", ["Bank"], ["Bank"]),
    ("die Europäische Bank", ["Bank", "Europäische Bank"], ["Bank"]),
])
def test_a_required_form_counts_only_as_words_of_its_own(reply, forms, lacking):
    constraints = [Constraint(number, number + 1, [cut(form)]) for number, form in enumerate(forms)]
    assert [text_of(each.alternatives[0]) for each in find_required(reply, constraints)[1]] == lacking
    if not lacking:
        assert text_of(tokens_of(reply, Request(cut("a b c"), 0, constraints))).lower() == reply.lower()


@given(st.text("ab X,.狗", min_size=1).filter(str.strip),
       st.lists(st.sampled_from(["X", "ab a", "狗", "7"]), max_size=3), st.sampled_from([cut, str.split]))
def test_every_required_form_ends_up_in_tokens_of_its_own(reply, forms, tokenize):
    constraints = [Constraint(number, number + 1, [tokenize(form)]) for number, form in enumerate(forms)]
    tokens = tokens_of(reply, Request(tokenize("one two three four"), 0, constraints))
    for form in set(forms):
        words = form.split()
        assert sum(tokens[start : start + len(words)] == words for start in range(len(tokens))) >= forms.count(form)
    assert "".join(tokens).count(",") == reply.count(",") and "".join(tokens).count("X") >= reply.count("X")
