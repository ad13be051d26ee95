import gzip
import re
from xml.etree import ElementTree

import pytest
from babel.messages.pofile import read_po

from mtkit.corpus.data_sources import Languages, read_pairs
from mtkit.corpus.importing import Importer
from mtkit.streams import UserError
from tests.support import refusal, run, shared, write

TMX = """<?xml version="1.0" encoding="UTF-16"?><tmx version="1.4"><header srclang="en-US"/><body>
<tu><tuv xml:lang="en-US"><seg>Press <bpt i="1">&lt;b></bpt>Save<ept i="1">&lt;/b></ept>
   now</seg></tuv><tuv xml:lang="DE_at"><seg>Jetzt\t<hi>Speichern</hi> drücken</seg></tuv></tu>
<tu><tuv xml:lang="EN_gb"><seg>OK</seg></tuv><tuv xml:lang="de"><seg>OK</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Later</seg></tuv><tuv xml:lang="fr"><seg>Plus tard</seg></tuv></tu>
</body></tmx>""".encode("utf-16")
PO = """msgid ""\nmsgstr "Language: de\\n"\n
msgid "Two\\nlines"\nmsgstr "Zwei\\nZeilen"\n
#, fuzzy\nmsgid "Guess"\nmsgstr "Raten"\n
msgid "Open"\nmsgstr ""\n"""
XLIFF = """<xliff version="1.2"><file source-language="en" target-language="{}"><body>
<trans-unit id="1"><source>Yes</source>{}</trans-unit></body></file></xliff>"""
WMT_XML = """<dataset><doc id="d"><src lang="en"><p><seg id="1">One &amp; two</seg><seg id="2">Three</seg></p></src>
<hyp system="S" lang="de"><p><seg id="1">falsch</seg></p></hyp>
<ref lang="de" translator="A"><p><seg id="2">Drei</seg><seg id="1">Eins &amp; zwei</seg></p></ref>
<ref lang="de" translator="B"><p><seg id="1">Eins, zwei</seg></p></ref></doc></dataset>"""
SOURCE_SGML = """<srcset setid="s" srclang="any">\r
<DOC docid=a><seg id=1> AT&T < 5 &amp; more?a=1&copy=2 </seg></DOC>\r
<doc docid='b'><p><seg id="1">Second\r\nline</seg></p></doc></srcset>"""
REFERENCE_SGML = """<refset trglang="de" srclang="any">
<doc sysid="ref" docid="b"><seg id="1">Zweite</seg></doc><doc docid="a"><seg id="1">Erste</seg></doc></refset>"""
SGML_PAIRS = [("AT&T < 5 & more?a=1&copy=2", "Erste"), ("Second line", "Zweite")]


def imported(*paths, languages=("en", "de")):
    return list(Importer(*languages).pairs(paths))


def words(pairs):
    return [tuple(side.split() for side in pair) for pair in pairs if all(side.strip() for side in pair)]


def test_several_formats_at_once_with_what_was_skipped_counted(tmp_path):
    paths = write(tmp_path / "a.tmx.gz", gzip.compress(TMX)), write(tmp_path / "b.po", PO)
    result = run("import-corpus", *paths, "--src", "en", "--tgt", "de")
    assert result.lines == ["Press Save now\tJetzt Speichern drücken", "OK\tOK", "Two lines\tZwei Zeilen"]
    assert "imported 3 of 6 units; skipped 1 marked fuzzy or for review, 2 with no target" in result.stderr
    assert (
        run("import-corpus", paths[0], "--src", "de", "--tgt", "en", "--keep-codes")
        .lines[0]
        .endswith("<b>Save</b> now")
    )


def test_an_absent_language_is_refused_with_those_present(tmp_path):
    message = refusal("import-corpus", write(tmp_path / "a.tmx", TMX), "--src", "en", "--tgt", "es")
    assert "'es'" in message and "DE_at, EN_gb, de, en, en-US, fr" in message


def test_a_byte_order_mark_in_a_table():
    table = "\ufeffgood day\tguten Tag\ngood day\tguten Tag\n"
    assert run("import-corpus", "--src", "en", "--tgt", "de", stdin=table).lines == ["good day\tguten Tag"] * 2


@pytest.mark.parametrize(("name", "text"), [
    ("a.xlf", XLIFF.format("de", "")),
    ("a.xlf", XLIFF.format("en", "")),
    ("a.pot", 'msgid "Yes"\nmsgstr ""\n'),
    ("a.xml", '<dataset><doc><src lang="en"><seg id="1">Yes</seg></src></doc></dataset>'),
    ("a-src.en.sgm", SOURCE_SGML),
    ("a.csv", "en,de\nYes,\n"),
])
def test_a_file_with_no_target_side_says_so(tmp_path, name, text):
    with pytest.raises(UserError, match="no target side"):
        imported(write(tmp_path / name, text))


def test_an_untranslated_file_among_others_is_only_a_warning(tmp_path, capsys):
    paths = (
        write(tmp_path / "a.xlf", XLIFF.format("de", "")),
        write(tmp_path / "b.xlf", XLIFF.format("de", "<target>Ja</target>")),
    )
    assert imported(*paths) == [("Yes", "Ja")]
    assert "a.xlf has no target side" in capsys.readouterr().err


def test_wmt_xml_gives_every_reference_and_no_system_output(tmp_path):
    path, expected = (
        write(tmp_path / "a.xml", WMT_XML),
        [("One & two", "Eins & zwei"), ("Three", "Drei"), ("One & two", "Eins, zwei")],
    )
    assert imported(path) == expected
    assert sorted(imported(path, languages=("de", "en"))) == sorted(pair[::-1] for pair in expected)


@pytest.mark.parametrize("source_name", ["t-src.en.sgm", "source.sgm"])
def test_wmt_sgml_is_joined_by_document_and_segment(tmp_path, source_name):
    paths = write(tmp_path / "t-ref.de.sgm", REFERENCE_SGML), write(tmp_path / source_name, SOURCE_SGML)
    assert imported(*paths) == SGML_PAIRS


@pytest.mark.parametrize(("reference", "message"), [
    (REFERENCE_SGML.replace('"de"', '"fr"'), "its languages: en, fr"),
    (REFERENCE_SGML.replace('docid="', 'docid="other'), "no document in common"),
    (REFERENCE_SGML.replace("Zweite</seg>", "Zweite"), "line 2: this <seg> is never closed"),
    ("Erste\nZweite\n", "is not WMT SGML"),
])
def test_bad_sgml(tmp_path, reference, message):
    with pytest.raises(UserError, match=message):
        imported(write(tmp_path / "t-src.en.sgm", SOURCE_SGML), write(tmp_path / "ref.sgm", reference))


@pytest.mark.parametrize(("files", "data", "expected"), [
    ({"a.po": PO}, "a.po", [("Two lines", "Zwei Zeilen")]),
    ({"a.xlf": XLIFF.format("de", "<target>Ja</target>")}, "a.xlf", [("Yes", "Ja")]),
    ({"a.CSV": 'German;English\n"Ja; gut";Yes\n'}, "a.CSV", [("Yes", "Ja; gut")]),
    ({"a.tsv": "de\ten\nJa\tYes\n"}, "a.tsv", [("Yes", "Ja")]),
    ({"a.tsv": "Yes\tJa\nNo\t\n"}, "a.tsv", [("Yes", "Ja"), ("No", "")]),
    ({"a.tsv": 'Yes\tJa\n"Say ""no"""\tNein\n'}, "a.tsv", [("Yes", "Ja"), ('Say "no"', "Nein")]),
    ({"a.tsv": '"Yes"\t"Ja"\nSay "no"\t\n'}, "a.tsv", [('"Yes"', '"Ja"'), ('Say "no"', "")]),
    ({"t-src.en.sgm": SOURCE_SGML, "t-ref.de.sgm": REFERENCE_SGML}, "t", SGML_PAIRS),
])
def test_as_the_data_of_a_recipe(tmp_path, files, data, expected):
    for name, text in files.items():
        write(tmp_path / name, text)
    assert list(read_pairs(str(tmp_path / data), Languages("en", "de"))) == expected


def test_prepare_data_reads_a_memory_twice_and_reports_once(tmp_path):
    memory = write(tmp_path / "a.tmx", TMX)
    result = run("prepare-data", "--src=en", "--tgt=de", "--train", memory, "--test", write(tmp_path / "t", "a\tb\n"),
                 "--output", tmp_path / "data")
    assert result.stderr.count("imported 2 of 3 units") == 1
    assert len((tmp_path / "data/train.tgt").read_text().splitlines()) == 1  # The other is held out.


@pytest.mark.parametrize("name", ["sample", "tags", "notes-alternatives"])
def test_real_memories_against_another_parser(name):
    path = shared(f"data/formats/tmx/omegat-{name}.en-de.tmx")
    units = ElementTree.parse(path).iter("tu")
    texts = [{tuv.get("lang")[:2].lower(): tuv.findtext("seg") for tuv in unit.iter("tuv")} for unit in units]
    assert words(imported(path)) == words((unit["en"], unit.get("de", "")) for unit in texts)


@pytest.mark.parametrize("language", ["de", "fr"])
def test_real_xliff_against_another_parser(language):
    path = shared(f"data/formats/xliff/firefox-ios.en-{language}.xliff")
    units = ElementTree.parse(path).iterfind(".//{*}trans-unit")
    expected = [(unit.findtext("{*}source"), unit.findtext("{*}target", "")) for unit in units]
    assert words(imported(path, languages=("en", language))) == words(expected)


@pytest.mark.parametrize("language", ["de", "fr", "ja", "ru"])
def test_real_catalogues_against_another_parser(language):
    path, expected = shared(f"data/formats/po/django-comments.{language}.po"), []
    with open(path, "rb") as file:
        for message in read_po(file):
            if message.pluralizable:
                expected += [(message.id[0], message.string[0]), (message.id[1], message.string[:2][-1])]
            elif message.id and not message.fuzzy:
                expected.append((message.id, message.string))
    assert words(imported(path, languages=("en", language))) == words(expected)


@pytest.mark.parametrize(("name", "languages"), [
    ("newssample2021.en-ha.src-ref.xml", ("en", "ha")), ("wmttest2022.de-fr.all.xml", ("de", "fr")),
])
def test_real_wmt_xml_against_another_parser(name, languages):
    path = shared(f"data/formats/wmt-xml/{name}")
    expected = [
        (source.text, target.text)
        for document in ElementTree.parse(path).iter("doc")
        for source, target in zip(document.iterfind("src//seg"), document.iterfind("ref//seg"), strict=False)
    ]
    assert words(imported(path, languages=languages)) == words(expected)


def test_real_wmt_sgml_against_its_lines():
    paths = [shared(f"data/formats/wmt-sgml/newstest2009-{side}.sgm") for side in ("src.fr", "ref.en")]
    expected = zip(*(re.findall(r"<seg[^>]*>(.*)</seg>", path.read_text()) for path in paths), strict=True)
    assert words(imported(*paths, languages=("fr", "en"))) == words(expected)
