import gzip

import pytest

from mtkit.formats.languages import base_language, find_language
from mtkit.formats.unit_files import read_units
from mtkit.formats.units import FORBIDDEN, UNFINISHED, Languages, Reading
from mtkit.streams import UserError
from tests.support import shared, write

EN_DE = Languages("en", "de")
PAIRS = [("dog", "Hund"), ("yes, sir", "jawohl")]

TMX = """<?xml version="1.0" encoding="{}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><header srclang="en-US"/><body>
<tu><tuv xml:lang="DE_at"><seg>Größe <bpt i="1">&lt;b></bpt>eins<ept i="1">&lt;/b></ept></seg></tuv>
<tuv lang="en-US"><seg>size<ph>&lt;br/></ph><hi>one</hi><!-- no text --></seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>alone</seg></tuv></tu></body></tmx>"""


def units(tmp_path, name, content, languages=EN_DE, **settings):
    """Each as its two texts, and its flaw if it has one."""
    found = read_units(write(tmp_path / name, content), languages, Reading(**settings))
    return [unit[: 3 if unit.flaw else 2] for unit in found]


@pytest.mark.parametrize("wanted, labels, position", [
    ("en", ["de", "EN_gb"], 1), ("pt-BR", ["pt-PT", "pt", "pt_br"], 2), ("pt-BR", ["pt-PT", "pt"], 1),
    ("de", ["note", "German (Austria)"], 1), ("de", ["Deutsch"], 0), ("de", ["ger"], 0), ("deu_Latn", ["de"], 0),
    ("zh-TW", ["zh-CN", "Chinese (Traditional)"], 1), ("zh-TW", ["zh-Hans"], None), ("en", ["end", "enm"], None),
    ("src", ["tgt", "SRC"], 1),
])
def test_finding_a_language(wanted, labels, position):
    assert find_language(wanted, labels) == position


def test_base_language():
    assert [base_language(label) for label in ("EN_gb", "ces_Latn", "French", "Foo")] == ["en", "cs", "fr", "foo"]


@pytest.mark.parametrize("content", [
    'dog,Hund\n"yes, sir",jawohl\n',
    "dog;Hund\r\n;\r\n\r\nyes, sir;jawohl",
    "dog\tHund\ta comment\nyes, sir\tjawohl\t\n",
    "dog;Hund\ryes, sir;jawohl\r",
    "dog ||| Hund\nyes, sir ||| jawohl\n",
    '\ufeffsep=;\n"de";"en"\n"Hund";"dog"\n"jawohl";"yes, sir"\n',
    'Our terms,,,\n,,,\nID, German (Germany), Notes, ENGLISH\n1, Hund, , dog\n2, jawohl, army, "yes, sir" \n',
    ";term_de-DE;Term (en)\n;Hund;dog\n;term_de-DE;Term (en)\n;jawohl;yes, sir\n",
    "Target term|Source term\nHund|dog\njawohl|yes, sir\n",
    "1\tdog\tHund\n2\tyes, sir\tjawohl\n",
    '"dog"\t"Hund"\n"yes, sir"\t"jawohl"\n',
    'dog\tHund\r\n"yes, sir"\tjawohl\r\n',
])
def test_tables_as_people_save_them(tmp_path, content):
    assert units(tmp_path, "table.csv", content) == PAIRS


def test_quotation_marks_in_a_corpus_are_text_but_a_spreadsheet_doubles_them(tmp_path):
    corpus = '"Hi," I said\t"Hi"\n"open\tb\n'
    assert units(tmp_path, "a.tsv", corpus) == [('"Hi," I said', '"Hi"'), ('"open', "b")]
    assert units(tmp_path, "b.tsv", '"say ""hi"""\t"a\nb"\n') == [('say "hi"', "a\nb")]
    speech = '"Yes, sir."\t"Ja, Herr."\nWell, go.\tGeh.\n'  # Excel would have quoted the second line's comma too.
    assert units(tmp_path, "c.tsv", speech) == [('"Yes, sir."', '"Ja, Herr."'), ("Well, go.", "Geh.")]


@pytest.mark.parametrize("name, content, complaint", [
    ("a.csv", "English,French\ndog,chien\n", "its languages: English, French"),
    ("a.csv", "en,de\ndog,Hund\nyes, sir,jawohl\n", "line 3: 3 fields"),
    ("a.csv", 'dog,Hund\n"open,auf\ncat,Katze\n', "line 2: not valid CSV"),
    ("a.tsv", "a\tb\nc\td\ne\tf\tg\n", "line 3: 3 fields"),
    ("a.csv", "dog\ncat\n", "only one column"),
    ("a.tsv", "a dog\nyes, sir\n", "only one column"),
    ("a.csv", "a,ä\n".encode("cp1252"), "not UTF-8"),
    ("a.xlsx", b"PK", "not a readable workbook"),
    ("a.tmx", "<tmx><body>", "not well-formed"),
    ("a.tmx", TMX.format("utf-8").replace("DE_at", "fr"), "its languages: en, en-US, fr"),
    ("a.xlf", '<xliff version="3.0"><file><unit/></file></xliff>', "XLIFF 1.2 or 2.1"),
    ("a.po", 'msgid "a"\nmsgstr "b"\n\nmsgid "c"\nnonsense\n', "line 5"),
    ("a.po", 'msgid ""\nmsgstr "Language: fr\\n"\n', "its languages: fr"),
])
def test_a_refusal_names_the_cause(tmp_path, name, content, complaint):
    with pytest.raises(UserError, match=complaint):
        units(tmp_path, name, content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_tmx_follows_its_declaration(tmp_path, encoding):
    data = TMX.format(encoding).encode(encoding)
    assert units(tmp_path, "a.TMX.gz", gzip.compress(data)) == [("size one", "Größe eins"), ("alone", "")]
    assert units(tmp_path, "a.xml", data, Languages(), keep_codes=True)[0] == ("size<br/>one", "Größe <b>eins</b>")


def test_several_languages_need_naming(tmp_path):
    with pytest.raises(UserError, match="--src and --tgt"):
        units(tmp_path, "a.csv", "en,de,fr\ndog,Hund,chien\n", Languages())


def test_an_external_entity_is_not_read(tmp_path):
    other = write(tmp_path / "other.txt", "elsewhere")
    content = TMX.format("utf-8").replace('SYSTEM "tmx14.dtd"', f'[<!ENTITY e SYSTEM "{other}">]')
    with pytest.raises(UserError, match="external entities are never read"):
        units(tmp_path, "a.tmx", content.replace("alone", "&e;"))


@pytest.mark.parametrize("entry, section, group", [
    ("termEntry", "langSet", "tig"), ("conceptEntry", "langSec", "termSec"),
])
def test_tbx_gives_allowed_forms_preferred_first(tmp_path, entry, section, group):
    def term(text, status):
        return f'<{group}><term>{text}</term><termNote type="administrativeStatus">{status}</termNote></{group}>'

    german = term("Köter", "deprecatedTerm-admn-sts") + term("Wauwau", "") + term("Hund", "preferredTerm-admn-sts")
    content = (f'<tbx xmlns="urn:iso:std:iso:30042:ed-2"><{entry}><{section} xml:lang="de-DE">{german}</{section}>'
               f'<{section} xml:lang="en">{term("dog", "")}</{section}></{entry}></tbx>')
    assert units(tmp_path, "a.tbx", content) == [("dog", "Hund"), ("dog", "Köter", FORBIDDEN), ("dog", "Wauwau")]


def test_xliff_states_and_direction(tmp_path):
    content = """<xliff version="1.2"><file source-language="de" target-language="en-GB"><body>
    <trans-unit><source>ein <g id="1">Hund</g></source><target>a <g id="1">dog</g></target></trans-unit>
    <trans-unit><source>neu</source><target state="needs-review-translation">new</target></trans-unit>
    <trans-unit><source>leer</source><alt-trans><target>empty</target></alt-trans></trans-unit>
    <group translate="no"><trans-unit><source>x</source><target>x</target></trans-unit></group></body></file></xliff>"""
    assert units(tmp_path, "a.xlf", content) == [("a dog", "ein Hund"), ("new", "neu", UNFINISHED), ("", "leer")]


def xliff_of(target, attributes=""):
    return ('<xliff version="1.2" xmlns:mq="MQXliff"><file source-language="en" target-language="de"><body>'
            f"<trans-unit {attributes}><source>the dog</source><target>{target}</target></trans-unit>"
            "</body></file></xliff>")


@pytest.mark.parametrize("settings", [{}, {"keep_codes": True, "mark_codes": True}])
@pytest.mark.parametrize("deleted, added", [
    ('mtype="x-sdl-deleted"', 'mtype="x-sdl-added"'),
    ('mtype="x-mq-tc" mq:tctype="del"', 'mtype="x-mq-tc" mq:tctype="ins"'),
])
def test_tracked_changes_are_accepted(tmp_path, deleted, added, settings):
    content = xliff_of(f'der <mrk {deleted}><g id="1">Köter</g></mrk><mrk {added}>Hun</mrk><mrk {deleted}>t</mrk>d')
    assert units(tmp_path, "a.xlf", content, **settings) == [("the dog", "der Hund")]


@pytest.mark.parametrize("status, percent, flaws", [
    ("PreTranslated", 75, [UNFINISHED]), ("PreTranslated", 100, []), ("ManuallyConfirmed", 75, []),
])
def test_a_fuzzy_match_of_memoq_counts_once_it_is_confirmed(tmp_path, status, percent, flaws):
    content = xliff_of("der Hund", f'mq:status="{status}" mq:percent="{percent}"')
    assert units(tmp_path, "a.mqxliff", content) == [("the dog", "der Hund", *flaws)]


@pytest.mark.parametrize("target, text", [
    ("今すぐ<x/>保存<x/>をクリック。<x/>OK<x/>です", "今すぐ保存をクリック。OKです"), ("один<x/>два", "один два"),
])
def test_a_dropped_code_leaves_a_space_only_in_a_script_that_has_them(tmp_path, target, text):
    assert units(tmp_path, "a.xlf", xliff_of(target)) == [("the dog", text)]


def test_po_plurals_fuzzy_and_obsolete_entries(tmp_path):
    content = ('msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\\n"\n'
               'msgid "a file"\nmsgid_plural "files"\nmsgstr[0] "keine"\nmsgstr[1] "eine"\nmsgstr[2] "viele"\n\n'
               '#, fuzzy\nmsgctxt "menu"\nmsgid ""\n"two\\n"\n"lines"\nmsgstr "zwei"\n\n'
               '#~ msgid "old"\n#~ msgstr "alt"\n')
    assert units(tmp_path, "a.po", content) == [
        ("a file", "eine"), ("files", "viele"), ("two\nlines", "zwei", UNFINISHED),
    ]


@pytest.mark.parametrize("name, count", [
    ("tmx/omegat-sample.en-de.tmx", 306), ("tmx/omegat-tags.en-de.tmx", 52), ("xliff/firefox-ios.en-de.xliff", 835),
])
def test_real_files(name, count):
    assert sum(1 for unit in read_units(shared(f"data/formats/{name}"), EN_DE) if unit.source) == count
