import pytest

from mtkit.system.spans.kept import Keeper
from mtkit.system.terms.glossary import Glossary
from tests.support import write
from tests.system.stand_in_models import Scripted, WordForWord


@pytest.mark.parametrize("text, spans", [
    ("-5, 1,234.50, 10:30, 3/4 and 10\u00a0000 or 2 3.", "-5|1,234.50|10:30|3/4|10\u00a0000|2|3"),
    ("(see https://a.example/x_(y)?z=1), www.b.example.", "https://a.example/x_(y)?z=1|www.b.example"),
    ("写信给ann+x@mail.example.org吧", "ann+x@mail.example.org"),
    ("%s%s %-5.2f %lld %(n)s %2$@ %d%% 20%ige 5% off", "%s|%s|%-5.2f|%lld|%(n)s|%2$@|%d|%%|20|5"),
    ("{} {0:>4} {a.b} {{ c }} ${d} $HOME {not one}", "{}|{0:>4}|{a.b}|{{ c }}|${d}|$HOME"),
    ("{n, plural, one {# dog} other {# dogs}}!", "{n, plural, one {# dog} other {# dogs}}"),
    ("$5 + $10 or 5$ = 6$, $A=$B, $A_B/$C", "5|10|5|6|$A|$B|$A_B|$C"),
    (r"\(a dog\) one\ntwo\tthree \aBell", r"\n|\t"),
    ("voici :l'un, voici :qu'elle 10.1234/day at 10:30:15", "10.1234|10:30:15"),
    ("run `ls -l 2` or ``quoted'' 1️⃣ ❤️", "`ls -l 2`|1️⃣|❤️"),
])
def test_kept_spans(text, spans):
    assert [found.forms[0] for found in Keeper().find(text)] == spans.split("|")


@pytest.mark.parametrize("line, translation", [
    ("The dog runs.  A cat sleeps.\tThe man ", "Der Hund läuft.  Ein Katze schläft.\tDer Mann "),
    ("the dog", "der Hund"),
    ("A dog {w}x{h}px, %d%% file_%s", "Ein Hund {w}x{h}px, %d%% file_%s"),
    ("A <code>red dog</code> &amp; caf&eacute; &brand;", "Ein <code>red dog</code> &amp; caf&eacute; &brand;"),
    ("A <b>caf&eacute;</b> &lt;i&gt; less", "Ein <b>caf&eacute;</b> &lt;i&gt; &lt;"),
    ("A <b>dog</b> less cat", "Ein <b>Hund</b> &lt; Katze"),
    ("<b> The dog. </b>A cat<br>the man <x/>.", "<b> Der Hund. </b>Ein Katze<br>der Mann <x/>."),
    ("<ul><li>dog</li><li>cat</li></ul>", "<ul><li>Hund</li><li>Katze</li></ul>"),
    ("A 10<sup>2</sup> <b>red</b>-dog https://<i>host</i>.example",
     "Ein 10<sup>2</sup> <b>red</b>-dog https://<i>host</i>.example"),
    ("</b>A <i>dog<b></i>", "</b>Ein <i>Hund<b></i>"),
    ("<b></b>", "<b></b>"),
    ("12:30 … %s", "12:30 … %s"),
])
def test_layout_and_markup_come_through(translator, line, translation):
    assert translator().translate([line]) == [translation]


def test_tags_follow_their_words_and_printf_keeps_its_order(translator):
    lines = ["The <b>red <i>dog</i></b> sees <a>a cat</a>.", "%s sees %d and {a} {b}."]
    assert translator(WordForWord(backwards=True)).translate(lines) == [
        "<a>Katze ein</a> sieht <b><i>Hund</i> rot</b> der.", "{b} {a} und %s sieht %d.",
    ]


def test_sentences_are_spaced_as_the_target_language_spaces_them(translator):
    assert translator(source="ja").translate(["犬。猫。"]) == ["犬. 猫."]
    assert translator(target="ja").translate(["A dog. A cat."]) == ["Ein Hund。Ein Katze。"]


def test_keep_and_no_keep(translator):
    assert translator(keep=["red dog", r"\b[A-Z]\w+e\b"]).translate(["a red dog, a cat"]) == ["ein red dog, ein Katze"]
    assert translator(no_keep=["number", "code"]).translate(["two `a dog runs` %s"]) == ["2 `a Hund runs` %s"]


def test_only_sentences_that_need_it_get_constraints_or_a_second_search(translator):
    decoder = WordForWord()
    translator(decoder).translate(["A dog.", "A 4-month-old dog.", "3 dogs see https://example.org."])
    assert [len(request.constraints) for request in decoder.requests] == [0, 0, 2]


@pytest.mark.parametrize("line, hypotheses, translation", [
    ("Pay 25 now", ["zahle:0 52:1 jetzt:2"], "Zahle 25 jetzt"),
    ("Pay 25 now", ["zahle:0 jetzt:2"], "Zahle 25 jetzt"),
    ("Pay 25 now", ["zahle:0 25:1 25:1 jetzt:2"], "Zahle 25 jetzt"),
    ("Two dogs", ["2:0 Hunde:1", "zwei:0 Hunde:1"], "2 Hunde"),
    ("Two dogs", ["3:0 Hunde:1"], "2 Hunde"),
    ("One dog", ["3:0 Hund:1", "ein:0 Hund:1"], "Ein Hund"),
    ("One dog", ["3:0 Hund:1"], "One Hund"),
    ("An mp3 file", ["eine:0 mp4:1 Datei:2"], "Eine mp3 Datei"),
    ("From 10 to 30", ["von:0 10:1 ::2 30:3"], "Von 10: 30"),
    ("See %s now", ["sieh:0 x:1 x:1 %:2 jetzt:2"], "Sieh %s jetzt"),
    ("A dog", [""], "A dog"),
])
def test_what_the_model_gets_wrong_is_mended(translator, line, hypotheses, translation):
    assert translator(Scripted(*hypotheses)).translate([line]) == [translation]


def test_japanese_may_write_a_month_in_digits(translator):
    assert translator(Scripted("1:1 月:1 に:0"), target="ja").translate(["In January"]) == ["1月に"]


@pytest.mark.parametrize("text, found", [
    ("the central bank, a bank, banks", ["Zentralbank", "Bank"]),
    ("Central Bank holidays, central bank robberies", ["Zentralbank", "Überfälle"]),
    ("an apple from Apple or APPLE", ["Apple Inc.", "Apple Inc."]),
    ("may May", ["dürfen", "Mai"]),
    ("THE BANK", ["BANK"]),
    ("Windows 10, not Windows 10.5", ["Win 10", "10.5"]),
    ("https://bank.example {bank} bank-owned", ["https://bank.example", "{bank}", "Bank"]),
    ("cafe\u0301 d’or, 去银行了, C++", ["Goldcafé", "Bank", "C++"]),
])
def test_finding_terms(text, found):
    glossary = Glossary([
        ("bank", "Bank"), ("central bank", "Zentralbank"), ("bank robberies", "Überfälle"),
        ("Apple", "Apple Inc."),
        ("may", "dürfen"), ("May", "Mai"), ("Windows 10", "Win 10"), ("café d'or", "Goldcafé"), ("银行", "Bank"),
        ("C++", "C++"),
    ])
    assert [item.forms[0] for item in glossary.find(text, Keeper().find(text))] == found


def test_a_glossary_offers_every_form_and_a_term_can_start_a_sentence(translator, tmp_path):
    decoder = WordForWord()
    glossary = write(tmp_path / "terms.csv", "German;English\nKöter | Wauwau;dog\nTöle;dog\nknallrot;red\n;cat\n")
    assert translator(decoder, glossary=glossary).translate(["Red dog-man."]) == ["Knallrot Töle Mann."]
    assert decoder.requests[0].constraints[1].alternatives == [["köter"], ["wauwau"], ["töle"]]


def test_capitals_that_every_row_has_do_not_count(translator, tmp_path):
    glossary = write(tmp_path / "terms.csv", "Red cat,Rotkatze\nDog,Köter\nMan,Man AG\n")
    assert translator(glossary=glossary).translate(["a dog, a red cat, a man"]) == ["ein Köter, ein Rotkatze, ein Mann"]


def test_the_memory_comes_first_unless_it_would_break_a_placeholder(translator, tmp_path):
    memory = write(tmp_path / "memory.tsv", "A dog.\tWau.\nA cat %s\tMiau\nSave <b>it</b>\t<b>Es</b> sichern\n")
    lines = ["A dog.", "A cat. <i>A  dog.</i>", "A cat %s", 'Save <a href="x">it</a>', "A dog!"]
    assert translator(memory=memory, memory_similarity=1).translate(lines) == [
        "Wau.", "Ein Katze. <i>Wau.</i>", "Ein Katze %s", '<a href="x">Es</a> sichern', "Ein Hund!",
    ]
