"""XLIFF 1.2. In the examples «this¦that» is what the file has before and after."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from mtkit.formats.unit_files import read_units
from mtkit.formats.units import Languages
from mtkit.streams import UserError
from tests.documents.catalogues import before_and_after, filled, system
from tests.support import shared, write
from tests.system.stand_in_models import Scripted, Unruly, WordForWord

REVIEW = 'state="needs-review-translation"'
XLIFF = """<?xml version='1.0' encoding='UTF-8'?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2"
       version='1.2'>
  <file source-language="en" target-language="de-CH" datatype="plaintext" original="a"><body>
    {}
    <trans-unit id="2"><source>dog</source><target state="final" >K&#246;ter</target><note></note></trans-unit>
    <group translate="no"><trans-unit id="3"><source>dog</source><note><![CDATA[<a>]]></note></trans-unit></group>
  </body></file><!-- <target/> -->
</xliff>
"""


def with_source(source, target="", attributes=""):
    return XLIFF.format(f'<trans-unit id="1"{attributes}>\n  <source>{source}</source>{target}\n</trans-unit>')


def with_target(source, target, attributes=""):
    return with_source(source, f"\n  <target {REVIEW}>{target}</target>", attributes)


@pytest.mark.parametrize("source, target", [
    ("<g id='1'>red dog</g> sees <x id='2' /> cat", "Katze <x id='2' /> sieht <g id='1'>Hund rot</g>"),
    ('<bpt id="1">&lt;b&gt;</bpt>dog<ept id="1">&lt;/b&gt;</ept> runs',
     'läuft <bpt id="1">&lt;b&gt;</bpt>Hund<ept id="1">&lt;/b&gt;</ept>'),
    ("<![CDATA[<b>dog</b>]]> <!-- a -->runs", "läuft &lt;b&gt;Hund&lt;/b&gt;"),
    ('<g id="1">dog</g> less cat', 'Katze &lt; <g id="1">Hund</g>'),
    ('<mrk mtype="protected">red dog</mrk> runs', 'läuft <mrk mtype="protected">red dog</mrk>'),
    ('dog<mrk mtype="x-sdl-deleted"> sees a cat</mrk>', 'Hund<mrk mtype="x-sdl-deleted"> sees a cat</mrk>'),
    ('a <x id="START_LINK_1"/> red dog <x id="CLOSE_LINK"/> runs',
     'läuft <x id="START_LINK_1"/> Hund rot <x id="CLOSE_LINK"/> ein'),
    ('<ph id="1">&lt;img alt="<sub>red cat</sub>"></ph> runs',
     'läuft <ph id="1">&lt;img alt="<sub>Katze rot</sub>"></ph>'),
    ("\n    the red\n    dog runs\n  ", "\n    läuft Hund rot der\n  "),
    ("red\ndog\n\nred cat.\nRed man\n- a file", "Hund rot\n\nKatze rot.\nMann rot\n- Datei ein"),
    ('{VAR_PLURAL, plural, =1 {a dog} other {<x id="INTERPOLATION"/> files}}',
     '{VAR_PLURAL, plural, =1 {Hund ein} one {Hund ein} other {Dateien <x id="INTERPOLATION"/>}}'),
])
def test_a_unit_gets_a_target_for_review(tmp_path, source, target):
    result = filled("xliff", with_source(source), system(tmp_path, WordForWord(backwards=True)))
    assert result.decode() == with_target(source, target)


def test_preserved_line_breaks_stay(tmp_path):
    source, space = "red\ndog", ' xml:space="preserve"'
    result = filled("xliff", with_source(source, "", space), system(tmp_path, WordForWord(backwards=True)))
    assert result.decode() == with_target(source, "rot\nHund", space)


SEGMENTED = ('<source>a. b. c.</source><seg-source><mrk mtype="seg" mid="1">a.</mrk> <mrk mtype="seg" mid="2">b.</mrk> '
             '<mrk mtype="seg" mid="3">c.</mrk></seg-source>')
A, B, C, OLD = (f'<mrk mtype="seg" mid="{mid}">{text}.</mrk>' for mid, text in zip("1232", "ABCx", strict=True))


@pytest.mark.parametrize("unit", [
    f'« approved="yes"¦»><source>a</source><target«/>¦ {REVIEW}>A</target>»',
    f'><source>a</source><target «state="new" state-qualifier="exact-match">a¦{REVIEW}>A»</target>',
    '><source>a</source><target>a</target>',
    f'><source xml:lang="en">a</source>«¦<target xml:lang="de-CH" {REVIEW}>A</target>»'
    "<alt-trans><target/></alt-trans>",
    ' restype="x-gettext-domain-header"><source>a</source>',
    ' xmlns:mq="MQXliff" mq:locked="locked"><source>a</source>',
    f">{SEGMENTED}«¦<target {REVIEW}>{A} {B} {C}</target>»",
    f'>{SEGMENTED}<target«¦ {REVIEW}»>«<mrk mtype="seg" mid="1"/>¦{A}» {OLD} «<mrk mtype="seg" mid="3"> </mrk>¦{C}»'
    "</target>",
    f">{SEGMENTED}<target«¦ {REVIEW}»>«¦{A} »{OLD}«¦ {C}»</target>",
    f">{SEGMENTED}<target>x. y. z.</target>",
])
def test_only_what_is_missing_is_filled(unit):
    before, after = before_and_after(XLIFF.format(f'<trans-unit id="1"{unit}</trans-unit>'))
    assert filled("xliff", before, str.upper).decode() == after


def test_a_partly_translated_unit_gives_a_pair_for_each_segment(tmp_path):
    path = write(tmp_path / "a.xlf", XLIFF.format(f'<trans-unit id="1">{SEGMENTED}<target>{OLD}</target></trans-unit>'))
    pairs = [unit[:2] for unit in read_units(path, Languages("en", "de")) if not unit.objection]
    assert pairs == [("b.", "x."), ("dog", "Köter")]


@pytest.mark.parametrize("attributes, target, note", [
    ('maxwidth="10"', "Hündchen", ""), ('maxwidth="8" size-unit="byte"', "Hund", ""), ('maxbytes="8"', "Hund", ""),
    ('maxwidth="10" size-unit="pixel"', "Vierbeinerchen", ""),
    ('maxwidth="3" size-unit="char"', "Vierbeinerchen", "The translation has 14 characters, but must have at most 3."),
    ('minwidth="20"', "Vierbeinerchen", "The translation has 14 characters, but must have at least 20."),
])
def test_the_best_candidate_that_fits_is_taken_or_else_a_note_is_left(tmp_path, attributes, target, note):
    translator = system(tmp_path, Scripted("Vierbeinerchen:0", "Hündchen:0", "Hund:0"))
    result = filled("xliff", with_source('<g id="1">dog</g>', "", f" {attributes}"), translator)
    unit = etree.fromstring(result).find(".//{*}trans-unit")
    assert (unit.findtext("{*}target/{*}g"), unit.findtext("{*}note", "")) == (target, note)


@pytest.mark.parametrize("old, new", [
    ('"de-CH"', '"fr"'), ('"en"', '"fr"'), ('"de-CH"', '"en"'), ('state="final"', 'xml:lang="fr"'),
])
def test_a_file_for_other_languages_is_refused(old, new):
    with pytest.raises(UserError, match="but this system translates en to de"):
        filled("xliff", with_source("dog").replace(old, new))


def test_of_several_files_those_for_the_target_are_filled(capsys):
    part = '<file source-language="en"{}><body><trans-unit id="1"><source>a</source>{}</trans-unit></body></file>'
    before, after = before_and_after("<xliff>" + "".join([
        part.format(' target-language="fr"', ""),
        part.format('«¦ target-language="de"»', f"«¦<target {REVIEW}>A</target>»"),
        part.format(' target-language="«en¦de»"', f"<target«>a¦ {REVIEW}>A»</target>"),
    ]) + "</xliff>")
    assert filled("xliff", before, str.upper).decode() == after
    assert "for en to fr" in capsys.readouterr().err


@pytest.mark.parametrize("declared, codec, mark, line_end", [
    ("UTF-8", "utf-8", "\ufeff", "\r\n"), ("UTF-16", "utf-16-be", "\ufeff", "\n"),
    ("UTF-16", "utf-16-le", "\ufeff", "\r\n"), ("ISO-8859-1", "latin-1", "", "\n"),
    ("windows-1252", "cp1252", "", "\r"),
])
def test_the_encoding_and_the_line_ends_survive(declared, codec, mark, line_end):
    def saved(text):
        return (mark + text.replace("UTF-8", declared).replace("\n", line_end)).encode(codec, "xmlcharrefreplace")

    assert filled("xliff", saved(with_source("é")), lambda line: f"„{line}\nŁ“") == saved(with_target("é", "„é\nŁ“"))


@given(st.text("<&>]#;'\"\r\n\t\0\x1b\x85\ufffe aä😀"))
def test_a_translation_stays_text(text):
    result = etree.fromstring(filled("xliff", with_source("dog"), lambda line: f"({text})"))
    assert result.findtext(".//{*}target") == re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", f"({text})")


def test_xml_may_nest_up_to_the_limit(tmp_path):
    def nested(depth, text):  # The source is itself the fifth element down.
        return '<g id="1">' * (depth - 5) + text + "</g>" * (depth - 5)

    assert nested(256, "Hund") in filled("xliff", with_source(nested(256, "dog")), system(tmp_path)).decode()
    with pytest.raises(UserError, match="line 6: elements are nested over 256 deep"):
        filled("xliff", with_source(nested(257, "dog")))


def test_an_external_entity_is_left_unread(tmp_path):
    other = write(tmp_path / "other.txt", "elsewhere")
    doctype = f'<!DOCTYPE xliff [<!ENTITY e SYSTEM "{other}"><!ENTITY f "<a>]>">]><xliff'
    result = filled("xliff", with_source("a &e; dog").replace("<xliff", doctype), system(tmp_path))
    assert result.decode() == with_target("a &e; dog", "ein &e; Hund").replace("<xliff", doctype)


def test_a_real_template_gains_targets_and_their_language_only(tmp_path):
    original = shared("data/formats/xliff/firefox-ios.untranslated.xliff").read_text()
    result = filled("xliff", original, system(tmp_path, Unruly(1)))
    for unit in etree.fromstring(result).iter("{*}trans-unit"):
        source, target = (sorted(re.findall(r"%(?:\d\$)?[@d]", element.text)) for element in unit[:2])
        assert source == target and unit[1].get("state") == "needs-review-translation"
    without = re.sub(r"(?s)\s*<target .*?</target>", "", result.decode())
    assert without == original.replace('target-language="en"', 'target-language="de"')
