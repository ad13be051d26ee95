"""Text as people write it: other spellings of the same thing, frames, paired marks and capitals."""

import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from mtkit import SearchSettings, Translator
from mtkit.system.reading.folding import fold
from mtkit.system.reading.known_words import KnownWords
from mtkit.system.reading.spellings import Spellings
from mtkit.text.normalizing import normalize
from mtkit.text.spans import edited
from tests.support import run, shell
from tests.system.stand_in_models import DICTIONARY, Scripted, Unruly, WordForWord, Writing

WORDS = list(DICTIONARY)[:16]
sentences = st.lists(st.sampled_from(WORDS), min_size=2, max_size=6, unique=True)


def plain(words):
    return " ".join(words).capitalize() + "."


def shown(translator, line, **settings):
    """The tokens of each sentence that the model is asked about."""
    decoder = WordForWord()
    translator(decoder, **settings).translate([line])
    return [" ".join(request.tokens) for request in decoder.requests]


@pytest.fixture(scope="module")
def real(trained):
    system = Translator(trained / "system", SearchSettings(threads=1, distortion_limit=0))
    return lambda line: system.translate([line])[0]


@pytest.mark.parametrize(
    "odd, usual",
    [
        ("didn’t", "didn't"),
        ("didnʼt", "didn't"),
        ("didn´t", "didn't"),
        ("A dog\u200b runs", "A dog runs"),
        ("A \ufb01le", "A file"),
        ("cafe\u0301", "café"),
        ("do\u00adg\u2060 ca\u200dt", "dog cat"),
        ("e\u2011mail", "e-mail"),
        ("“a” ‘b’ „c“ «d»", '"a" \'b\' "c" "d"'),
        ("\u1112\u1161\u11ab", "한"),
    ],
)
def test_one_spelling(odd, usual):
    assert normalize(odd) == usual


@pytest.mark.parametrize("text", ["می\u200cخواهم", "क्\u200dष", "👩\u200d👩\u200d👧", "אב\u200e 1", "m² x₁ ½"])
def test_what_carries_meaning_stays(text):
    assert normalize(text) == text


@given(
    sentences, st.lists(st.tuples(st.integers(0, 40), st.sampled_from("\u200b\u00ad\u2060\ufeff\u200c")), max_size=4)
)
def test_invisible_characters_and_ligatures_change_nothing(translator, words, insertions):
    line = odd = plain([*words, "café"])
    for position, character in insertions:
        odd = odd[:position] + character + odd[position:]
    odd = unicodedata.normalize("NFD", odd).replace("fi", "\ufb01")
    assert translator().translate([odd]) == translator().translate([line])


def test_kept_spans_and_copied_lines_keep_their_spelling(translator):
    lines = ["a `ﬁle’s`", "“%s”\u200b", "a\u200f dog\u200e"]
    assert translator().translate(lines) == ["ein `ﬁle’s`", lines[1], "ein\u200f Hund\u200e"]


@pytest.mark.parametrize("typed, written", [(" -- ", " -- "), ("--", " -- "), ("---", " --- "), (" - ", " - ")])
def test_a_dash_that_is_typed_as_hyphens_reads_as_a_dash(translator, typed, written):
    line = f"The dog{typed}a red dog{typed}runs."
    assert shown(translator, line) == ["the dog - a red dog - runs ."]
    assert translator().translate([line]) == [f"Der Hund{written}ein rot Hund{written}läuft."]


def test_a_typed_dash_stays_apart_from_a_kept_word(translator):
    assert translator().translate(["The dog sees myCat--a red cat."]) == ["Der Hund sieht myCat -- ein rot Katze."]


@pytest.mark.parametrize("kept", ["--all", "i--", "%s --", "`a--b`", "https://xn--bcher-kva.example"])
def test_other_doubled_hyphens_are_kept(translator, kept):
    line = f"The dog sees {kept} and runs."
    assert "-" not in shown(translator, line)[0]
    assert translator().translate([line]) == [f"Der Hund sieht {kept} und läuft."]


def test_a_model_that_learnt_curly_apostrophes_still_gets_them(tmp_path):
    shell(
        """
        echo 'it ’ s red' > en; echo 'es ist rot' > de; echo '0-0 1-1 3-2' > links
        extract-phrases en de links > phrases; train-lm -o 2 < de > lm.arpa
        compile-model --phrases phrases --lm lm.arpa --output model
        build-system model --src en --tgt de --output system
    """,
        cwd=tmp_path,
    )
    assert run("translate", tmp_path / "system", stdin="it's red\nit’s red\n").lines == ["es ist rot"] * 2


@given(
    sentences,
    st.sampled_from(
        ["", "• ", "- ", "* ", "> ", "## ", "1. ", "2) ", "(a) ", "  - [x] ", "2.1 ", "@ann ", "🐕 ", "> > ", "— "]
        + ["(NL) ", "[WIP] ", "- (NL) ", "A: ", "- Q: ", "  -o, --output=FILE    ", "-m {a,b} DOG  ", "  run     "]
    ),
    st.sampled_from(["", " 🐕", "🐕", " :)", " #dogs #cats", " @ann"]),
)
def test_the_frame_is_put_back_and_never_shown(translator, words, before, after):
    [translation] = translator().translate([plain(words)])
    assert translator().translate([before + plain(words) + after]) == [before + translation + after]
    assert shown(translator, before + plain(words) + after) == shown(translator, plain(words))


@pytest.mark.parametrize(
    "line, source, tokens",
    [
        ("1. Mai", "de", ["1. mai"]),
        ("2.The dog runs.", "en", ["the dog runs ."]),
        ("a)The dog runs.", "en", ["the dog runs ."]),
        ("> 5 dogs", "en", ["x dogs"]),
        ("@ann runs", "en", ["x runs"]),
        ("Girl: A dog runs!", "en", ["girl", "a dog runs !"]),
        ("A cat. - (NL) A dog runs", "en", ["a cat .", "a dog runs"]),
        ("A dog (EU) Cat", "en", ["a dog eu cat"]),
        ("A dog is in the U.S. The cat runs.", "en", ["a dog is in the u.s.", "the cat runs ."]),
        ("Home | News", "en", ["home", "news"]),
        ("  -d DOG  the DOG runs", "en", ["the x runs"]),
        ("-A dog runs.  A cat", "en", ["a dog runs .", "a cat"]),
        ("Dog;Red cat;", "en", ["dog", "red cat"]),
        ("Dog;;Cat", "en", ["dog", "cat"]),
        ("Dogs ........ $4.50", "en", ["dogs"]),
        ("A dog runs.\\nA cat", "en", ["a dog runs .", "a cat"]),
        *(
            (line, "en", [tokens])
            for line, tokens in [
                ("He climbs Mt. Baker.", "he climbs mt . x ."),
                ("He is no. 1 now", "he is no . 1 now"),
                ("A dog, e.g. The dog", "a dog , e.g. the dog"),
                ("Pay approx. 5 now", "pay approx . 5 now"),
                ("Acme Inc. Labs", "acme inc. labs"),
            ]
        ),
    ],
)
def test_what_is_one_sentence(translator, line, source, tokens):
    assert shown(translator, line, source=source) == tokens


def test_a_word_in_brackets_is_no_code(real):
    assert real("(RED) A dog runs.").lower().count("rot") == 1 and real("(XQZ) A dog runs.").startswith("(XQZ) Ein")


@pytest.mark.parametrize(
    "line, translation",
    [
        ("A dog runs.'", "Ein Hund läuft.“"),
        ("A dog runs!’ A cat runs.", "Ein Hund läuft!“ Ein Katze läuft."),
        ("A dog runs,' a cat runs.", "Ein Hund läuft“, ein Katze läuft."),
        ("'A dog runs.", "„Ein Hund läuft."),
    ],
)
def test_a_single_quotation_mark_whose_partner_is_on_another_line_stays(translator, line, translation):
    assert translator().translate([line]) == [translation]


@pytest.mark.parametrize(
    "target, endings",
    [
        ("de", ["", ".", "!", "?", "?!", "...", ":"]),
        ("fr", ["", ".", " !", " ?", " ?!", "...", " :"]),
        ("ja", ["", "。", "！", "？", "？！", "...", "："]),
        ("ar", ["", ".", "!", "؟", "؟!", "...", ":"]),
    ],
)
def test_a_translation_ends_as_its_source_does(translator, target, endings):
    lines = [f"Water{ending}" for ending in ("", ".", "!", "?", "?!", "...", ":")]
    assert translator(Scripted("wasser:0 .:0"), target=target).translate(lines) == [f"Wasser{end}" for end in endings]


def test_an_ellipsis_with_spaces_is_an_ellipsis(translator):
    assert translator().translate(["A dog . . . A cat runs . . ."]) == ["Ein Hund... Ein Katze läuft..."]


@pytest.mark.parametrize("line, translation", [
    ("The dog sees '89 and a cat.", "Der Hund sieht '89 und ein Katze."),
    ("The dog / a cat and dog/cat.", "Der Hund / ein Katze und Hund/Katze."),
])
def test_a_copied_apostrophe_or_slash_keeps_its_spaces(translator, line, translation):
    assert translator().translate([line]) == [translation]


def test_the_apostrophes_of_a_name_open_no_quotation(real):
    assert real("The man sees O'McHara's dog.").startswith("Der Mann sieht O'McHara")


def test_spanish_opens_a_question_and_a_thai_source_leaves_the_ending_to_the_model(translator):
    assert translator(Scripted("agua:0"), target="es").translate(["Water?"]) == ["¿Agua?"]
    assert translator(Scripted("water:0 .:0"), source="th", target="en").translate(["น้ำ"]) == ["Water."]


@pytest.mark.parametrize(("source", "written", "expected"), [
    ("Go on? (a/b)", "¿Seguir? (a/b)", "¿Seguir? (a/b)"),
    ("You did what?!", "¿Qué hiciste?", "¡¿Qué hiciste?!"),
    ("If it rains, will you come?", "Si llueve, ¿vendrás?", "Si llueve, ¿vendrás?"),
    ("Tell me where it is.", "Dime, ¿dónde está?", "Dime, dónde está."),
    ("Go away!", "¿Vete?", "¡Vete!"),
    ("We open from 9am to 6pm.", "Abrimos de 9 a 18.", "Abrimos de 9 a 18."),
    ("Tel.: 555", "Teléfono.", "Teléfono: 555"),
    ("Tel.: 555", "Tel.", "Tel.: 555"),
])
def test_marks_and_spaces_of_a_spanish_translation(translator, source, written, expected):
    assert translator(Writing(written), target="es").translate([source]) == [expected]


@pytest.mark.parametrize(("target", "source", "written", "expected"), [
    ("ro", "You know the prices in Muş.", "Ştiţi preţurile din Muş.", "Știți prețurile din Muş."),
    ("tr", "Five things.", "Beş şey.", "Beş şey."),
    ("fr", "Note: it is at 10:30; come.", "Note: c'est à 10:30; venez.", "Note : c'est à 10:30 ; venez."),
    ("fr", "It opens at 9; come.", "Il ouvre à 9; venez.", "Il ouvre à 9 ; venez."),
    ("fr", "There is some; come.", "Il y en a; venez.", "Il y en a ; venez."),
    ("fr", "It rose 5%; buy.", "Il a pris 5%; achetez.", "Il a pris 5% ; achetez."),
    ("fr", "Open drive C: now.", "Ouvrez le lecteur C: maintenant.", "Ouvrez le lecteur C: maintenant."),
    ("fr", "He told Yahoo! about it.", "Il a parlé à Yahoo! de cela.", "Il a parlé à Yahoo! de cela."),
    ("fr", "For 200+ clients", "Pour 200+ clients+", "Pour 200+ clients"),
])
def test_a_pretrained_model_is_made_to_write_by_the_rules(translator, target, source, written, expected):
    assert translator(Writing(written), target=target).translate([source]) == [expected]


def test_an_abbreviation_with_an_inner_capital_is_no_name(translator):
    system = translator(Writing("It includes VAT and tax."), source="de", target="en")
    assert system.translate(["Das enthält MwSt. und Zoll."]) == ["It includes VAT and tax."]
    assert "McLaren" in system.translate(["Das enthält McLaren."])[0]


PAIRS = [
    ("(", ")"),
    ("[", "]"),
    ("**", "**"),
    ("*", "*"),
    ("_", "_"),
    ("~~", "~~"),
    ("[", "](https://example.org/a_(b))"),
    ("{% if a %}", "{% endif %}"),
    ("{{#a}}", "{{/a}}"),
    ('<x id="START_LINK_1"/>', '<x id="CLOSE_LINK"/>'),
    ("[b]", "[/b]"),
    ("[dog]", "[/dog]"),
    ('[cat size="a dog" red=1]', "[/cat]"),
    ("<color=#ff0000>", "</color>"),
    ("\u2068", "\u2069"),
]
QUOTES = [('"', '"'), ("“", "”"), ("‘", "’"), ("'", "'"), ("« ", " »"), ("`", "'")]


@given(sentences, st.data(), st.sampled_from(PAIRS + QUOTES))
def test_a_pair_hugs_its_words_when_they_move(translator, words, data, pair):
    start = data.draw(st.integers(0, len(words) - 1))
    end = data.draw(st.integers(start + 1, len(words)))
    opening, closing = ("„", "“") if pair in QUOTES else pair
    line = " ".join([*words[:start], pair[0] + " ".join(words[start:end]) + pair[1], *words[end:]])
    before, inside, after = (
        [DICTIONARY[word] for word in reversed(part)] for part in (words[end:], words[start:end], words[:start])
    )
    expected = " ".join([*before, opening + " ".join(inside) + closing, *after])
    assert translator(WordForWord(backwards=True)).translate([line]) == [expected]


@pytest.mark.parametrize("on, off", [("\x1b[1;31m", "\x1b[0m"), (r"\033[1m", r"\033[m"), (r"\e[1m", r"\e[0m"),
                                     (r"\x1b[1m", r"\x1b[0m"), ("§7", "§r"), (r"\fB", r"\fR"),
                                     ('[cat id="1"]', "[/dog]")])
def test_a_colour_or_a_shortcode_that_touches_a_word_leaves_it_to_be_translated(translator, on, off):
    assert translator().translate([f"the {on}red dog{off} runs"]) == [f"der {on}rot Hund{off} läuft"]


@given(st.integers(0, 1000))
def test_pairs_stay_in_order_and_nested_whatever_the_model_does(translator, seed):
    [text] = translator(Unruly(seed)).translate(["A man (in “the [red] file”) sees the dog."])
    assert [mark for mark in text if mark in '()[]„“”"'] == list("(„[]“)")


@pytest.mark.parametrize(
    "line, target, translation",
    [
        ('Save "%s"?', "de", "Speichern „%s“?"),
        ('Save "%s"?', "fr", "Speichern «\u00a0%s\u00a0» ?"),
        ("a “man ‘runs’”", "de", "ein „Mann ‚läuft‘“"),
        ("a “man”", "de-CH", "ein «Mann»"),
        ("a (man)", "ja", "ein （Mann）"),
        ('"Dog," a man', "de", "„Hund“, ein Mann"),
        ("“A dog runs.", "de", "„Ein Hund läuft."),
        ("the dogs' file, 5\" red", "de", "der dogs' Datei, 5\" rot"),
        *((line, "de", line) for line in ("H<sub>2</sub>O", "m<sup>2</sup>", "10&nbsp;kg")),
        ("a H<sub>2</sub>O 10&nbsp;dog<sup>1</sup>", "de", "ein H<sub>2</sub>O 10&nbsp;Hund<sup>1</sup>"),
    ],
)
def test_marks_are_the_target_languages_own(translator, line, target, translation):
    assert translator(target=target).translate([line]) == [translation]


@pytest.mark.parametrize(
    "line, read, translation",
    [
        ("3 file(s)", "3 files", "3 Datei(en)"),
        ("the <b>file(s)</b> (red) and files", "the files red and files", "der <b>Datei(en)</b> (rot) und Dateien"),
        ("the book(s)", "the books", "der Bücher"),
        ("the entry(ies) and child(ren)", "the entries and children", "der entry(ies) und Kind(er)"),
        ("the plugin(s)", "the plugins", "der plugin(s)"),
        ("the sin(x) and `file(s)`", "the q and xx", "der sin(x) und `file(s)`"),
    ],
)
def test_a_plural_in_brackets_gets_the_target_languages_ending(translator, monkeypatch, line, read, translation):
    monkeypatch.setitem(DICTIONARY, "books", "Bücher")
    monkeypatch.setitem(DICTIONARY, "children", "Kinder")
    assert shown(translator, line) == [read] and translator().translate([line]) == [translation]


@pytest.mark.parametrize(
    "language, line, read",
    [
        *(("de", f"die Kund{mark}innen", "die kunden") for mark in ("*", ":", "_", "/", "/-")),
        ("de", "die LehrerInnen und Mitarbeiter(innen)", "die lehrer und mitarbeiter"),
        ("de", "ein Ärzt*in, Kund(in) oder Patient/-in", "ein arzt , kunde oder patient"),
        ("de", "bei LinkedIn und `Kund:innen`", "bei x und q"),
        ("fr", "les étudiant·e·s sont venu(e)s", "les étudiants sont venus"),
        ("es", "bienvenido/a, querido(a) amigo", "bienvenido , querido amigo"),
    ],
)
def test_a_word_for_both_genders_is_read_in_its_generic_form(translator, language, line, read):
    assert shown(translator, line, source=language, target="en") == [read]


@pytest.mark.parametrize("written, expected", [("2e", "2<sup>e</sup>"), ("zweite", "zweite<sup></sup>")])
def test_an_ordinal_gets_the_target_languages_raised_ending(translator, monkeypatch, written, expected):
    monkeypatch.setitem(DICTIONARY, "2nd", written)
    line = "the 2<sup>nd</sup> dog<sup>1</sup> runs"
    assert translator().translate([line]) == [f"der {expected} Hund<sup>1</sup> läuft"]


def test_a_street_and_its_number_are_one_sentence(translator):
    assert len(shown(translator, "Er wohnt Hauptstr. 5 und läuft.", source="de", target="en")) == 1


def test_a_plural_in_brackets_is_found_in_other_languages(translator):
    assert translator(Scripted("the:0 files:1"), "de", "en").translate(["die Datei(en)"]) == ["the file(s)"]


@pytest.mark.parametrize(
    "line, parts, translation",
    [
        *((f"Dog {mark} Cat {mark} Man", ["dog", "cat", "man"], f"Hund {mark} Katze {mark} Mann")
          for mark in (">", "»", "›", "->", "::", "/")),
        ("<a>Dog</a> &raquo; <a>Cat</a>", ["dog", "cat"], "<a>Hund</a> &raquo; <a>Katze</a>"),
        ("« Dog | Cat »", ["dog", "cat"], "« Hund | Katze »"),
        ("The man sees File > Save.", ["the man sees file", "save ."], "Der Mann sieht Datei > Speichern."),
        ("A « dog » runs", ["a dog runs"], "Ein „Hund“ läuft"),
        ("dog > cat", ["dog x cat"], "Hund > Katze"),
    ],
)
def test_the_steps_of_a_menu_are_translated_apart(translator, line, parts, translation):
    assert shown(translator, line) == parts and translator().translate([line]) == [translation]


def test_a_comma_of_the_models_own_stays_outside_a_pair(translator):
    decoder = Scripted("ein:0 Mann:1 ,:2 der:2 läuft:3 ,:3 isst:4")
    assert translator(decoder).translate(["a man (who runs) eats"]) == ["ein Mann, (der läuft), isst"]


def test_the_models_own_quotation_marks_are_typeset_unless_the_source_has_some(translator):
    quoting = Scripted("ein:0 &quot;: Hund:1 &quot;:")
    assert translator(quoting).translate(["a dog", "a “dog”"]) == ["ein „Hund“"] * 2
    assert translator(Scripted("ein:0 (: Hund:1 &quot;:")).translate(["a dog"]) == ["ein Hund"]


@pytest.mark.parametrize(
    "line, translation",
    [
        ("_Save the file", "_Speichern der Datei"),
        ("Save the &file", "&Speichern der Datei"),
        ("Ru_ns", "_Läuft"),
        ("The &amp;dog", "&amp;Der Hund"),
        ("red_dog runs", "red_dog läuft"),
        ("R&D runs", "R&D läuft"),
        ("The dog & a cat", "Der Hund & ein Katze"),
    ],
)
def test_access_keys(real, line, translation):
    assert real(line) == translation


@given(sentences)
def test_capitals_are_folded_and_restored(real, words):
    assume(words[-1] != "a")  # With a capital, it would be the letter of "Plan A".
    translation = real(plain(words))
    assert real(plain(words).upper()) == translation.upper()
    assert real(plain(words).title()) == translation


@pytest.mark.parametrize(
    "line, translation",
    [
        ("Man: A dog runs.", "Mann: Ein Hund läuft."),
        ("The man sees a RED dog.", "Der Mann sieht ein ROT Hund."),
        ("A US man sees IT.", "Ein US Mann sieht IT."),
        ("THE DOG SEES %s.", "DER HUND SIEHT %s."),
        ("The man sees “A dog runs”.", "Der Mann sieht „Ein Hund läuft“."),
    ],
)
def test_capitals_in_part_of_a_sentence(real, line, translation):
    assert real(line) == translation


@pytest.mark.parametrize("line, folded", [("Red Plan A", "Red plan A"), ("BUY A PLAN A.", "Buy a plan A.")])
def test_the_letter_a_is_told_from_the_article(line, folded):
    known = KnownWords(Spellings(lambda form: 100.0 * form.islower()), None, False, (), ())
    assert edited(line, fold(line, (), known).folds) == folded


@pytest.mark.parametrize("line, folded", [
    ("Dear Rose,", None),
    ("Call Will.", None),
    ("I read the Evening Star.", None),
    ("Under Privacy, tap Clear Data.", None),
    ("Click Next", None),
    ("Go to File > Save As.", None),
    ("Ask Mr. White or Ms. Green.", None),
    ("Dr. Jane Cook, Head of Research", "Dr. Jane Cook, head of research"),
    ("Mr Brown Visits the Zoo", "Mr Brown visits the zoo"),
    ("CALL MRS. BAKER AT HOME", "Call Mrs. Baker at home"),
    ("Select Payment Method", "Select payment method"),
    ("Press Release Is Out", "Press release is out"),
    ("Vitamin A Helps the Eyes", "Vitamin A helps the eyes"),
    ("Who Is in the Garden?", "Who is in the garden?"),
])
def test_the_capitals_of_names_and_buttons_are_told_from_those_of_a_headline(line, folded):
    known = KnownWords(Spellings(lambda form: 100.0 * form.islower()))
    assert edited(line, fold(line, (), known).folds) == (folded or line)


def test_a_tokenized_system_is_given_its_tokens_as_they_are(trained, tmp_path):
    run("build-system", trained / "model", "--src", "en", "--tgt", "de", "--tokenized", "--output", tmp_path / "system")
    decoder, line = WordForWord(), "• THE \ufb01le ( 1,250 ) ’ red_dog.txt !"
    assert Translator(tmp_path / "system", decoder=decoder).translate([line]) == [line]
    assert decoder.requests[0].tokens == line.split()


@pytest.mark.parametrize(("line", "parts"), [
    ("Dog        Red hat    Cat", ["Dog", "Red hat", "Cat"]),
    ("Dog    12     Cat   3", ["Dog", "Cat"]),
    ("Dog <x/> <y/> Cat", ["Dog Cat"]),
    ("the dog   runs,    the  Cat runs", ["the dog runs , the Cat runs"]),
])
def test_columns_are_translated_apart(translator, line, parts):
    assert [read.lower() for read in shown(translator, line)] == [part.lower() for part in parts]


@pytest.mark.parametrize("target", ["de", "ja"])
def test_columns_keep_their_spacing(translator, target):
    assert translator(WordForWord(), "en", target).translate(["Dog      Cat   12"]) == ["Hund      Katze   12"]


@pytest.mark.parametrize(("line", "expected"), [
    ("A dog runs.<br/>{n} cat", "Ein Hund läuft.<br/>{n} Katze"),
    ("<p>A dog runs.</p><p>%d cat</p>", "<p>Ein Hund läuft.</p><p>%d Katze</p>"),
    ("<li>A dog runs.</li><li>red cat</li>", "<li>Ein Hund läuft.</li><li>rot Katze</li>"),
    ("dog 1,<br>200 cat", "Hund 1,<br>200 Katze"),
    ("<td>Version</td><td>2.5</td>", "<td>Version</td><td>2.5</td>"),
    ("dog <code>a dog<br>a cat</code>", "Hund <code>a dog<br>a cat</code>"),
])
def test_only_code_runs_across_a_block_tag(translator, line, expected):
    assert translator().translate([line]) == [expected]
