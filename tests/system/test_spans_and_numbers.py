"""Placeholders, names, codes and numbers, and what a model may not do to them."""

import json
from decimal import Decimal

import pytest
from babel.numbers import format_decimal, parse_decimal
from hypothesis import given
from hypothesis import strategies as st

from mtkit.system.search.restating import restated
from mtkit.system.spans.numbers import NumberStyle
from mtkit.system.terms.glossary import Glossary
from tests.support import run
from tests.system.stand_in_models import DICTIONARY, PRETRAINED, Scripted, Unruly, WordForWord

WHOLE = [
    "%dx%d",
    "%d-%d",
    "%H:%M",
    "%lc",
    "%'d",
    "%-*.*s",
    "%2$*1$d",
    "%+05ld",
    "%<PRIu64>",
    "%s[%d]",
    "--%s",
    "%s.txt",
    "{0,choice,no dogs|one dog}",
    "{0,number,#.##}",
    "<%= dog %>",
    ":dog",
    "##DOG##",
    "%%DOG%%",
    "@@dog@@",
    "[[dog]]",
    "|dog|",
    "Y/n/a",
    "HTTP/1.1",
    "red.dog.littleCat",
    "_red_dog",
    r"\dog_runs",
    "MMM d, yyyy",
    "DD/MM/YYYY HH:mm",
    "*|DOG|*",
    ":red_dog:",
    "doi:10.1000/dog.123.456",
    "10.1016/j.cell.2020.05.001",
    "arXiv:2106.01234",
    "2001:db8::ff00:42:8329",
    "00:1A:2B:3C:4D:5E",
    "dog>=1.21.0,<2.0",
    "^18.2",
    "2.0b3",
    "1.5.txt",
    "rgba(0, 0, 0, 0.5)",
    "firefox.com/pair",
    "red_dog.txt",
    "/home/red/dog",
    "~/.red/dog",
    "C:\\house\\dog.txt",
    "C:\\Program Files\\dog",
    "--exclude=PAT",
    "-a",
    "@little_girl",
    "#dogs",
    "iPhone",
    "1-800-RED-DOGS",
    "Dog®",
    ":)",
    "R&D",
    "Windows 8.1",
    "y^2",
    "&&",
    "B-52",
    "mp3",
    "2012-03-01T08:00", "2012-03-01T08:00:00.00Z", "2012-03-01T08:00:00.123+02:00",
    "dog()",
    'print("red dog")',
    "house.open('dog', mode=2)",
    'row["dog"]',
    'mode = "red"',
    '{"dog": 5, "cat": {"red": "a"}}',
    '["dog", "cat"]',
    '""',
    "$E = 0.5 mc^2$",
    r"$$\sum_{dog} \text{red cat}$$",
    r"\(a \in [0.5, 1]\)",
    r"\[a = b\]",
    r"\cite[p.~5]{dog,cat}",
    r"\ref{red dog}",
    r"\dog",
    r"HOUSE\dog",
    "ℝ",
    "a²",
    "aᵢ",
    "6(1)(a)",
    "1030(a)(2)(C)",
    "4.2(ii)",
    "(a)(i)",
    "Ctrl+S",
    "+00 555 0100 222",
    "(020) 555-0100",
    "4, 8, 15, 16",
    "Собака",
    "a" * 200,
]


@pytest.mark.parametrize("span", WHOLE)
def test_a_span_is_one_token_to_the_model_and_arrives_whole(translator, span):
    decoder = WordForWord(backwards=True)
    assert translator(decoder).translate([f"the dog sees {span} and a cat"]) == [f"Katze ein und {span} sieht Hund der"]
    assert decoder.requests[0].tokens == ["the", "dog", "sees", "x", "and", "a", "cat"]


def test_the_values_that_a_command_takes_stay_but_plural_forms_are_translated(translator):
    assert translator().translate(["the dog [red|little]", "a dog|a cat"]) == [
        "der Hund [red|little]", "ein Hund|ein Katze"]


def test_the_prose_in_a_tex_command_is_translated(translator):
    lines = [r"the \emph{red dog} sees \textbf{a} cat~\cite{dog}", r"\section*{the dog}"]
    assert translator(WordForWord()).translate(lines) == [
        r"der \emph{rot Hund} sieht \textbf{ein} Katze~\cite{dog}", r"\section*{der Hund}"]


@given(st.sampled_from(WHOLE), st.integers(0, 1000))
def test_a_span_arrives_whatever_the_model_does(translator, span, seed):
    assert span in translator(Unruly(seed)).translate([f"The dog sees {span} and the cat runs."])[0]


@given(
    st.integers(0, 1000),
    st.sampled_from(
        [
            ("The file: %s", "", ": %s"),
            ("%s: the dog runs", "%s: ", ""),
            ("The dog: “%s”", "", ": „%s“"),
            ("%s: the dog runs: %d.", "%s: ", ": %d."),
        ]
    ),
)
def test_a_message_keeps_its_shape(translator, seed, case):
    line, start, end = case
    [text] = translator(Unruly(seed)).translate([line])
    assert text.startswith(start) and text.endswith(end)


@pytest.mark.parametrize(
    "line, hypothesis, translation",
    [
        ("See %s, line two", "sieh:0 x:1 Zeile:3 zwei:4", "Sieh %s, Zeile zwei"),
        ("A %d-bit file", "eine:0 x:1 Bit:2 Datei:3", "Eine %d-Bit Datei"),
        ("A dog™ runs", "ein:0 Hund:1 x:2 läuft:3", "Ein Hund™ läuft"),
    ],
)
def test_marks_that_touch_a_span_stay(translator, line, hypothesis, translation):
    assert translator(Scripted(hypothesis)).translate([line]) == [translation]


@pytest.mark.parametrize(
    "source, target, line, translation",
    [
        ("en", "de", "a 1,250 kg", "ein 1.250 kg"),
        ("en", "de", "a 1.250 kg", "ein 1,250 kg"),
        ("en", "de", "a $8.35 and 50%", "ein $8,35 und 50%"),
        ("en", "de", "1,234.50", "1.234,50"),
        ("en", "de", "a 1.5–2.5 km", "ein 1,5–2,5 km"),
        ("en", "de", "a 12345.678 and .5", "ein 12345,678 und 0,5"),
        ("en", "de", "a 1.5-liter", "ein 1,5-liter"),
        ("en", "de", "from 9.00 to 17.30", "from 9,00 to 17,30"),
        ("en", "de", "from 9.12 to 9.50 on Monday", "from 9,12 to 9,50 on Monday"),
        ("en", "de", "at about 1.30 metres", "at about 1,30 metres"),
        ("en", "de", "version 2.10 is now 2.5 times faster", "version 2.10 is now 2,5 times faster"),
        ("en", "de", "1:50,000 or 4.5/5 or 1/1,000", "1:50.000 or 4,5/5 or 1/1.000"),
        ("en", "de", "1.5-2.5-3.5 cm", "1,5-2,5-3,5 cm"),
        ("en", "de", "some table 1.5 metres long", "some table 1,5 metres long"),
        ("en", "de", "to release 2.8 million", "to release 2,8 million"),
        ("en", "de", "at 6.59 per cent vs 2.1", "at 6,59 per cent vs 2,1"),
        ("en", "de", "use --rate 0.5 or -r 2.5 for 1.5", "use --rate 0.5 or -r 2.5 for 1,5"),
        ("en", "de", "room 2.10 costs 99.50", "room 2.10 costs 99,50"),
        ("en", "de", "to version 3.1 from 2.9", "to version 3.1 from 2.9"),
        ("en", "de", "Rated 4.8 out of 5", "Rated 4,8 out of 5"),
        ("en", "de", "see 4.2(a) and 7.1, or 4.2(b), 2.5 tonnes", "see 4.2(a) und 7.1, or 4.2(b), 2,5 tonnes"),
        ("en", "de", "it stood at 12.50", "it stood at 12,50"),
        ("en", "de", "shares closed at 9.45", "shares closed at 9,45"),
        ("en", "de", "in March 2.5 people", "in March 2,5 people"),
        ("en", "de", "0.1234, 0.2345, 0.3456", "0,1234, 0,2345, 0,3456"),
        ("de", "en", "91,0/86,5 Joh 3:16,17 192.168.100.200/24", "91.0/86.5 Joh 3:16,17 192.168.100.200/24"),
        ("en", "de", "a 1,00,000", "ein 1.00.000"),
        ("en", "fr", "a 1,250.5", "ein 1\u202f250,5"),
        ("en", "de-CH", "1,250.5", format_decimal(1250.5, locale="de_CH")),
        ("de", "en", "a 1.250,5 and 3.11", "ein 1,250.5 und 3.11"),
        ("fr", "en", "a 10 000,5", "ein 10,000.5"),
        ("de", "en", "a 1.200,- and 5,– €", "ein 1,200 und 5 €"),
        ("de", "fr", "a 5,– €", "ein 5,– €"),
        ("ar", "de", "١٬٢٥٠٫٥ (٥٠٪)", "1.250,5 (50%)"),
        ("ar", "fa", "٢٠٢٠", "٢٠٢٠"),
        ("hi", "en", "२०२०", "2020"),
        ("ja", "en", "１，２５０．５", "1,250.5"),
        ("zh", "en", "33 万", "330,000"),
        ("zh", "en", "1亿2000万", "120 million"),
        ("ja", "en", "3千万", "30 million"),
        ("ja", "en", "1億2千5百万", "125 million"),
        ("ja", "en", "1万5千", "15,000"),
        ("zh", "en", "3百分点", "3百分点"),
        ("ko", "en", "제3조", "제3조"),
        ("ko", "en", "3만 5천", "35,000"),
        ("ko", "en", "1억 2천만", "120 million"),
        ("en", "zh", "1.5 billion", "15亿"),
        *(
            ("en", "de", line, line)
            for line in (
                "Python 3.11",
                "released on 18.12",
                "in section 2.1",
                "in sections 2.1 or 2.2",
                "in room 1.01 for lesson 3.10",
                "in Resolution 9.24 of 1994",
                "see Table 1.5 points",
                "near 48.8566, -2.3522",
                "by 3.30 pm",
                "at about 11.45", "shops closed at 9.45", "pre-8.0 servers", "5.1 surround sound",
                "by 09.30",
                "open from 9.00 to 17.30",
                "on Mondays 9.15–12.45",
                "from 9.30 to 11.30 pm",
                "on 3.10.2020",
                "on 2020-03-10",
                "by 10:30",
                "on 192.168.0.1",
                "in v1.2",
                "with Firefox 3.6",
                "version 2.10 replaces 2.9",
                "with Firefox 3.6 to 4.0",
                "> 5 mm",
            )
        ),
    ],
)
def test_a_quantity_gets_the_target_languages_separators(translator, source, target, line, translation):
    assert translator(source=source, target=target).translate([line])[0].casefold() == translation.casefold()


@pytest.mark.parametrize(
    "line, amount", [("in 9.58s", "9,58s"), ("after 30s", "30s"), ("in the 30s", "30"), ("for 1990s music", "1990")]
)
def test_seconds_stay_with_their_number_and_a_decade_is_the_models(translator, line, amount):
    system = translator()
    [record] = system.explain(system.candidates([line])[0][0])
    assert record["kept"] == [{"kind": "number", "text": amount}]


@given(st.lists(st.tuples(st.decimals(0, 10**4, places=1), st.sampled_from(["{}", "<b>{}</b>", "({})", "[{}]"])),
                min_size=2, max_size=5), st.sampled_from([", ", "; ", " ", "–"]))
def test_marks_in_a_list_stay_around_their_numbers(translator, items, gap):
    source, expected = (gap.join(mark.format(format_decimal(value, locale=language)) for value, mark in items)
                        for language in ("en", "de"))
    assert translator().translate([f"a {source} dog"]) == [f"ein {expected} Hund"]


@pytest.mark.parametrize("marks", ["**{}**", "_{}_", "~~{}~~", "„{}“", "({})", "„**{}**“"])
def test_a_span_is_whole_inside_any_pair_of_marks(translator, marks):
    spans = [marks.format(span) for span in ("-8", "/tmp/dog", "./dog", "--dog", "#dog", "a_dog", "$dog", "a/dog/")]
    found = translator().translate([f"a {span} man" for span in spans])
    assert found == [f"ein {span} Mann" for span in spans]


def test_verbatim_leaves_them(trained):
    assert run("translate", trained / "system", "--numbers", "verbatim", stdin="a 1,250.5\n").stdout == "ein 1,250.5\n"


@given(st.decimals(0, 10**9, places=3), st.permutations(["en", "de", "fr", "ru", "es", "hi"]), st.integers(0, 1000))
def test_a_number_keeps_its_value(translator, value, languages, seed):
    source, target = languages[:2]
    line = f"the dog eats {format_decimal(value, locale=source)} €"
    words = translator(Unruly(seed), source, target, no_keep=["name"]).translate([line])[0].split(" ")
    figure = words[next(index for index, word in enumerate(words) if word.startswith("€")) - 1]
    assert parse_decimal(
        figure[next(i for i, sign in enumerate(figure) if sign.isdecimal()) :], locale=target
    ) == Decimal(value)


@pytest.mark.parametrize(
    "line, hypothesis, translation",
    [
        ("He is over sixty", "er:0 ist:1 über:2 60:3", "Er ist über 60"),
        ("He is over sixty", "er:0 ist:1 über:2 16:3", "Er ist über 60"),
        ("Two hundred and five dogs", "205:0 Hunde:4", "205 Hunde"),
        ("A low carbon footprint", "eine:0 niedrige:1 CO2-Bilanz:3", "Eine niedrige CO2-Bilanz"),
        ("A 4-month-old dog", "ein:0 vier:1 Monate:1 alter:1 Hund:2", "Ein vier Monate alter Hund"),
        ("See 3 dogs", "sieh:0 drei:1 Hunde:2", "Sieh 3 Hunde"),
        ("Pay $8.35 now", "zahle:0 8.35:2 jetzt:3", "Zahle $8,35 jetzt"),
        ("Take 4 and 42", "nimm:0 42:3 und:2 4:1", "Nimm 4 und 42"),
        ("5 men, 6 dogs or 7", "5:0 Männer:1 ,:2 7:6 Hunde:4 oder:5 6:3", "5 Männer, 6 Hunde oder 7"),
        ("Page 3 of 10", "von:2 10:3 Seite:0 3:1", "Von 10 Seite 3"),
    ],
)
def test_values_are_compared_and_not_spellings(translator, line, hypothesis, translation):
    assert translator(Scripted(hypothesis)).translate([line]) == [translation]


@pytest.mark.parametrize("hypothesis", ["330,000:0 people:1", "33:0 million:0 people:1"])
def test_ten_thousands_are_not_millions(translator, hypothesis):
    system = translator(Scripted(hypothesis), "zh", "en")
    assert system.translate(["33 万人"]) == ["330,000 people"]


def test_a_crowd_of_numbers_is_asked_for_in_small_parts(translator):
    decoder, line = WordForWord(), " ".join(f"{number} dog" for number in range(100, 150))
    assert translator(decoder).translate([line]) == [line.replace("dog", "Hund")]
    assert max(len(request.constraints) for request in decoder.requests) < 10


@pytest.mark.parametrize(
    "language, terms, text, found",
    [
        (
            "en",
            ["dog", "child", "glasses", "building"],
            "dogs, children, a glass, builds, buildings",
            ["dog", "child", "building"],
        ),
        ("en", ["file", "files", "Apple", "red dog"], "files, apples, red dogs", ["files", "red dog"]),
        ("xx", ["dog"], "dogs dog", ["dog"]),
    ],
)
def test_a_term_matches_its_inflected_forms(language, terms, text, found):
    assert [item.forms[0] for item in Glossary(zip(terms, terms, strict=True), language).find(text)] == found


def test_a_term_takes_the_place_of_the_models_word(translator):
    system = translator(Scripted("sein:0 vierbeiner:1 Hund:1 läuft:2"))
    assert system.translate(["his dogs run"], [[("dog", "Vierbeiner")]]) == ["sein Vierbeiner läuft"]


@pytest.mark.parametrize(
    "line, hypotheses, translation, flags",
    [
        ("Red", ["rot:0 gekleidete:0 rot:0 .:0", "rot:0"], "Rot", []),
        ("Red", ["rot:0 gekleidete:0 rot:0 .:0"], "Rot gekleidete", ["repeats itself"]),
        (
            "The dog runs far away",
            ["der:0 Hund:1 läuft:2 weit:3 weg:4 weit:3 weg:4"],
            "Der Hund läuft weit weg",
            ["repeats itself"],
        ),
        ("The published", ["die:0 erschienenen:1"], "Die erschienenen", []),
        ("The published", ["die:0 erschienenenenen:1"], "Die erschien", ["repeats itself"]),
        ("It is very very very red", ["sehr:2 sehr:3 sehr:4 rot:5 ist:1 es:0"], "Sehr sehr sehr rot ist es", []),
        (
            "Dog",
            ["ein:0 kleiner:0 brauner:0 Hund:0 rennt:0 draußen:0"],
            "Ein kleiner brauner Hund rennt draußen",
            ["too long"],
        ),
        ("The little brown dog runs outside in the snow", ["Hund:3"], "Hund", ["too short"]),
        ("dog", ["-:0 -:0 -:0 -:0 -:0"], "- - - - -", ["too short"]),
    ],
)
def test_babble_is_searched_again_and_flagged_if_it_stays(translator, line, hypotheses, translation, flags):
    system = translator(Scripted(*hypotheses))
    [[best]] = system.candidates([line])
    assert (best.text, next(system.explain(best))["flags"]) == (translation, flags)


def test_lines_in_an_unknown_script_are_copied_and_counted(trained, tmp_path):
    lines = ["Собака «бежит», 1,250.", "A dog runs.", "犬が走る。"]
    result = run("translate", trained / "system", "--explain", tmp_path / "log", stdin="\n".join(lines))
    assert result.lines == [lines[0], "Ein Hund läuft.", lines[2]] and "copied 2 line(s)" in result.stderr
    assert json.loads((tmp_path / "log").read_text().splitlines()[0])["flags"] == ["unknown script"]


def test_a_term_takes_the_place_of_a_compounds_head(translator, monkeypatch):
    monkeypatch.setitem(DICTIONARY, "sandy", "Sandstrand")
    monkeypatch.setitem(DICTIONARY, "beach", "Strand")
    assert translator().translate(["The sandy beach."], [[("beach", "Gestade")]]) == ["Der Sand-Gestade."]


@pytest.mark.parametrize("line, translation", [("%s<br/>Dog", "%s<br/>Hund"), ("Cat<br/>Dog", "Katze<br/>Hund")])
def test_a_break_parts_sentences_that_no_space_does(translator, line, translation):
    assert translator(target="ja").translate([line]) == [translation]


@pytest.mark.parametrize("line", ["<b>(red)%s</b> (>) <b>dog</b>", "dog > <b>{count} (red)</b> cat"])
@given(seed=st.integers(0, 1000))
def test_no_tag_enters_a_placeholder_that_is_joined_to_a_sign(translator, line, seed):
    [text] = translator(Unruly(seed)).translate([line])
    assert "%s" in text or "{count}" in text


def test_the_stop_of_a_time_also_ends_its_sentence(translator):
    [text] = translator(WordForWord(backwards=True)).translate(["Cat sleeps 5 p.m. The dog runs."])
    assert text.endswith("schläft Katze. Läuft Hund der.")


def test_a_time_keeps_its_zone(translator):
    [text] = translator(Scripted("um:0 9:1 am:2 läuft:4")).translate(["At 9 am EST he runs"])
    assert "EST" in text


def test_numbers_are_not_joined_across_a_line_break(translator):
    assert translator().translate(["17,542<br/>32,000<br/>3,508"]) == ["17.542<br/>32.000<br/>3.508"]


@pytest.mark.parametrize("source, written, expected", [
    ("Paid $2,500.", "bezahlte:0 2:2 500:2 €:1 .:3", "Bezahlte 2.500 $."),
    ("Paid $1.5 million.", "bezahlte:0 1,5:2 Millionen:3 Euro:1 .:4", "Bezahlte 1,5 Millionen $."),
    ("Paid $1.5 million.", "bezahlte:0 1,5:2 Millionen:3 Dollar:1 .:4", "Bezahlte 1,5 Millionen Dollar."),
    ("Paid $1.5 million.", "bezahlte:0 $:1 1.5:2 Millionen:3 Dollar:1 .:4", "Bezahlte 1,5 Millionen Dollar."),
    ("Just 5 per cent, 7%.", "nur:0 5:1 %:2 ,:4 7:5 %:6 .:7", "Nur 5 %, 7%."),
    ("Rose 7.8%.", "stieg:0 7,8:1 Prozent:2 .:3", "Stieg 7,8%."),
    ("Sold 14 thousand.", "verkaufte:0 14:1 000:2 .:3", "Verkaufte 14 000."),
])
def test_an_amount_is_recognised_however_the_model_writes_it(translator, source, written, expected):
    assert translator(Scripted(written)).translate([source]) == [expected]


@pytest.mark.parametrize("language, source, written, expected", [
    ("fr", "Paid $99.50.", "payé:0 99,50:2 dollars:3 .:3", "Payé 99,50 $."),
    ("fr", "Paid $5 million.", "payé:0 5:2 millions:3 de:3 dollars:3 .:4", "Payé 5 millions de dollars."),
    ("fr", "Paid €5 million.", "payé:0 5:2 millions:3 d':3 euros:3 .:4", "Payé 5 millions d'euros."),
    ("fr", "Paid £5 million.", "payé:0 5:2 millions:3 d':3 euros:3 .:4", "Payé 5 millions £."),
    ("fr", "Paid $5 of costs.", "payé:0 5:2 des:3 frais:4 .:5", "Payé $5 des frais."),
    ("ro", "Paid £5 million.", "plătit:0 5:2 milioane:3 de:3 lire:3 sterline:3", "Plătit 5 milioane de lire sterline."),
    ("ro", "Paid £500.", "plătit:0 500:2 de:2 USD:3 .:3", "Plătit 500 £."),
])
def test_an_amount_has_its_own_currency_once(translator, language, source, written, expected):
    assert translator(Scripted(written), target=language).translate([source]) == [expected]


@pytest.mark.parametrize("time, written, found", [
    ("2 p.m.", "um 14.00 Uhr", "14.00"), ("2pm", "um 14 : 00", "14 : 00"), ("9.30 am", "um 09 : 30", "09 : 30"),
    ("12 am", "um 0 Uhr", "0"), ("12 pm", "um 12 Uhr", "12"), ("2 pm", "um 2 Uhr", ""), ("2 pm", "um 14 : 30", ""),
    ("2.30 pm", "um 14 Uhr", ""), ("2:30pm", "at 14 : 30 pm", ""), ("2 p.m.", "at 14 p . m .", ""),
    ("2 pm", "um 14 am Montag", "14"),
])
def test_a_time_is_recognised_on_the_24_hour_clock(time, written, found):
    assert "".join(written[slice(*one.target)] for one in restated(time, written, NumberStyle("en", "de"))) == found


class Pretrained(Scripted):
    capabilities = PRETRAINED


def test_the_symbols_of_an_amount_are_not_written_twice(translator):
    decoder = Pretrained("bezahlte:0 =:1 2:3 500:3 $:2 *:4 jetzt:5 .:6")
    assert translator(decoder).translate(["Paid = $2,500* now."]) == ["Bezahlte = $2.500* jetzt."]


@pytest.mark.parametrize("source, written, expected", [
    ("From 7 to 9 pm", "von:0 7:1 bis:2 21:3 Uhr:4", "Von 19 bis 21 Uhr"),
    ("From 7 to 9 pm", "von:0 19:1 bis:2 21:3 Uhr:4", "Von 19 bis 21 Uhr"),
    ("From 7 to 9 pm", "von:0 7:1 bis:2 9:3 pm:4", "Von 7 bis 9 pm"),
    ("From 9 to 5 pm", "von:0 9:1 bis:2 17:3 Uhr:4", "Von 9 bis 17 Uhr"),
    ("From 7 to 9 am", "von:0 7:1 bis:2 9:3 Uhr:4", "Von 7 bis 9 Uhr"),
])
def test_both_hours_of_a_range_are_on_one_clock(translator, source, written, expected):
    assert translator(Pretrained(written)).translate([source]) == [expected]


def test_a_unit_inside_a_compound_is_not_written_twice(translator):
    decoder = Pretrained("eine:0 3,5:1 -:2 mm:2 -:3 Buchse:3")
    assert translator(decoder).translate(["a 3.5 mm jack"])[0].replace(" ", "") == "eine3,5-mm-Buchse"


def test_a_placeholder_that_ends_the_translation_leaves_its_comma_behind(translator):
    decoder = Scripted("nachts:4 auf:0 X:1 .:5")
    assert translator(decoder).translate(["On %s, at night."]) == ["Nachts auf %s."]
