import re

import polib
import pytest
from babel import localedata
from hypothesis import given, settings
from hypothesis import strategies as st

from mtkit.formats.unit_files import read_units
from mtkit.formats.units import Languages
from mtkit.streams import UserError
from tests.documents.catalogues import compiled, filled, system
from tests.support import shared, write
from tests.system.stand_in_models import Unruly, WordForWord

TEMPLATE = r'''# A comment
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#: b.c:2 a.c:1
msgid "the "
"dog"
msgstr "mein "
"Köter"

#~ msgid "old"
#~ msgstr "alt"

#, c-format
#| msgid "before"
msgid "A \"dog\" %d percent\nruns\n"
msgstr ""

#, c-format
msgid "one file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, c-format
msgid "a percent"
msgstr ""
'''


def catalogue(entries, charset="UTF-8", fields=("Language: de",)):
    header = "".join(f'"{field}\\n"\n' for field in (*fields, f"Content-Type: text/plain; charset={charset}"))
    return f'msgid ""\nmsgstr ""\n{header}\n{entries}'


def test_what_is_there_stays_and_what_is_new_is_marked(tmp_path):
    result = filled("po", TEMPLATE, system(tmp_path)).decode()
    assert TEMPLATE[TEMPLATE.index("#: b.c") : TEMPLATE.index("#, c-format")] in result
    parsed = polib.pofile(result)
    assert (parsed.metadata["Language"], parsed.metadata["Plural-Forms"]) == ("de", "nplurals=2; plural=(n != 1);")
    assert [(entry.msgstr or entry.msgstr_plural, entry.flags) for entry in parsed.fuzzy_entries()] == [
        ('Ein „Hund“ %d Prozent\nläuft\n', ["fuzzy", "c-format"]),
        ({0: "eine Datei", 1: "%d Dateien"}, ["fuzzy", "c-format"]),
        ("ein %%", ["fuzzy", "c-format"]),
    ]
    assert filled("po", result, system(tmp_path)).decode() == result


@pytest.mark.parametrize("language, forms", [
    ("ja", ["%d Dateien"]), ("ru", ["%d Dateien"] * 3), ("pl", ["eine Datei", "%d Dateien", "%d Dateien"]),
    ("ar", ["%d Dateien", "eine Datei", *["%d Dateien"] * 4]), ("ceb", ["%d Dateien"] * 2),
    ("tg", ["eine Datei", "%d Dateien"]),
])
def test_plurals_follow_the_target_language(tmp_path, language, forms):
    result = filled("po", TEMPLATE, system(tmp_path, target=language), language)
    assert list(polib.pofile(result.decode()).find("one file").msgstr_plural.values()) == forms
    compiled(result)


@pytest.mark.thorough
def test_every_language_gets_plural_forms_that_msgfmt_accepts():
    for language in {code.partition("_")[0] for code in localedata.locale_identifiers()} - {"root"}:
        assert compiled(filled("po", TEMPLATE, target=language)).ngettext("one file", "", 5) == "%d files"


@pytest.mark.parametrize("language, code", [
    ("sr-Latn", "sr@latin"), ("zh-Hant", "zh_Hant"), ("pt-br", "pt_BR"), ("es-419", "es_419"), ("tlh", "tlh"),
    ("uz-Cyrl-UZ", "uz_UZ@cyrillic"), ("ca-valencia", "ca@valencia"),
])
def test_the_language_keeps_its_script_and_region(language, code):
    result = filled("po", TEMPLATE, target=language)
    assert compiled(result).info()["language"] == code
    assert filled("po", result, target=language) == result


@pytest.mark.parametrize("language", ["", "en"])
def test_a_template_with_the_plurals_of_its_source_gets_those_of_the_target(language):
    template = TEMPLATE.replace("INTEGER; plural=EXPRESSION", "2; plural=n != 1").replace('"mein "\n"Köter"', '""')
    result = compiled(filled("po", template.replace("Language: ", f"Language: {language}"), target="ru"))
    assert (result.info()["language"], [result.plural(count) for count in (21, 2, 5)]) == ("ru", [0, 1, 2])


@pytest.mark.parametrize("field, target", [
    ("Language: ru", "de"), ("Language-Team: Russian <ru@example.org>", "de"), ("Language: zh_CN", "zh-Hant"),
    ("Language: en", "de"),
])
def test_a_catalogue_for_another_language_is_refused(field, target):
    with pytest.raises(UserError, match=f"but this system translates into {target}"):
        filled("po", catalogue('msgid "a"\nmsgstr "b"\n\nmsgid "c"\nmsgstr ""\n', fields=[field]), target=target)


@pytest.mark.parametrize("language", ["de", "ja", "ru"])
def test_an_emptied_catalogue_comes_out_valid_and_otherwise_unchanged(tmp_path, language):
    def emptied(text):
        header, _, entries = text.partition("\n\n")
        return header + "\n\n" + re.sub(r'(?m)^(msgstr\S*) ".*"\n(?:".*"\n)*', r'\1 ""\n', entries)

    empty = emptied(shared(f"data/formats/po/django-comments.{language}.po").read_text())
    result = filled("po", empty, system(tmp_path, Unruly(1), language), language).decode()
    assert all(entry.fuzzy and (entry.msgstr or all(entry.msgstr_plural.values())) for entry in polib.pofile(result))
    assert emptied(result).replace("#, fuzzy\n", "").replace(" fuzzy,", "") == empty
    compiled(result.encode())


@pytest.mark.parametrize("saved", [
    lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.replace(b"\n", b"\r"),
    lambda data: b"\xef\xbb\xbf" + data, bytes.rstrip,
])
def test_line_ends_and_the_byte_order_mark_survive(saved):
    assert filled("po", saved(TEMPLATE.encode())) == saved(filled("po", TEMPLATE))


def test_only_the_missing_form_and_the_open_fields_are_written():
    entry = 'msgid "a" msgid_plural "b"\nmsgstr[0] "x"\n  "y"\nmsgstr[1] "{}"\n'
    header = 'msgid ""\nmsgstr "Language: de\\n"\n"Content-Type: text/plain; "\n"charset=utf-8\\n"\n{}\n{}'
    assert filled("po", header.format("", entry.format(""))).decode() == header.format(
        '"Plural-Forms: nplurals=2; plural=(n != 1);\\n"\n', "#, fuzzy\n" + entry.format("b"))


def test_a_catalogue_without_a_header_gets_one():
    assert compiled(filled("po", '# note\nmsgid "a"\nmsgstr ""\n', lambda line: "ä")).gettext("a") == "ä"


@pytest.mark.parametrize("charset, written, source, translation", [
    ("UTF-8", r"the caf\303" '" "' r"\251 dog", "the café dog", "Hund café der"),
    ("ISO-8859-1", r"the caf\xe9 dog", "the café dog", "Hund café der"),
    ("UTF-8", r"\033[1mred dog\033[0m runs.\a", "\033[1mred dog\033[0m runs.\a", "läuft \033[1mHund rot\033[0m.\a"),
    ("UTF-8", r"dog\tcat\vman\r\n", "dog\tcat\vman\r\n", "Hund\tKatze\vMann\r\n"),
])
def test_escapes_are_read_as_gettext_reads_them(tmp_path, charset, written, source, translation):
    result = filled("po", catalogue(f'msgid "{written}"\nmsgstr ""\n', charset), system(tmp_path, WordForWord(True)))
    assert compiled(result).gettext(source) == translation
    [unit] = read_units(write(tmp_path / "de.po", result), Languages("en", "de"))
    assert unit[:2] == (source, translation)


@pytest.mark.parametrize("charset, old, new, written, declared", [
    ("ISO-8859-1", "Tür", "„läuft“", '"läuft"', "ISO-8859-1"), ("KOI8-R", "дверь", "бежит", "бежит", "KOI8-R"),
    ("SHIFT_JIS", "表示", "能力", "能力", "SHIFT_JIS"), ("ISO-8859-1", "Tür", "„Łódź“", "„Łódź“", "UTF-8"),
    ("ASCII", "Tor", "„läuft“", "„läuft“", "UTF-8"),
])
def test_the_character_set_stays_if_it_can_hold_the_translation(charset, old, new, written, declared):
    octal = "".join(f"\\{byte:o}" for byte in old.encode(charset))
    entries = f'# {old}\nmsgid "a"\nmsgstr "{old}"\n\nmsgid "b"\nmsgstr "{octal}"\n\nmsgid "c"\nmsgstr ""\n'
    result = filled("po", catalogue(entries, charset).encode(charset), lambda line: new)
    read = compiled(result)
    assert (read.charset(), *map(read.gettext, "abc")) == (declared, old, old, written)
    assert f"# {old}\n" in result.decode(declared)


@settings(max_examples=25)
@given(st.text('"\\\n\r\t\a\1\x1b\x7f\x85\u2028 7xn#ä😀'))
def test_a_translation_stays_text(text):
    result = filled("po", catalogue('msgid "a"\nmsgstr ""\n'), lambda line: f"<{text}>")
    assert compiled(result).gettext("a") == f"<{text}>"


@pytest.mark.parametrize("kind, source", [
    ("c", "the %m dog % d sees %-*s less percent"), ("python", "%(a b)s sees percent %(c)r"),
    ("lisp", "the ~A sees ~D dog~:P"), ("gcc-internal", "the %qs sees %<dog%> %wd"), ("sh", "the $A sees ${B}"),
    ("boost", "%1% sees %|2$5| percent"), ("object-pascal", "%0:s sees %1:d"), ("qt", "the %1 sees %L2 %12"),
    ("php", "%'*5s sees %b"), ("java", "the man''s {0} sees {1,number}"), ("python-brace", "{{dog}} sees {a:>{b}}"),
    ("csharp", "{0,-5:N2} sees {{ {1}"), ("c", "  [[-]dog [<cat>]]  [[-]man [<cat>]]\\n"),
])
def test_every_kind_of_format_string_stays_valid(tmp_path, kind, source):
    entry = catalogue(f'#, {kind}-format\nmsgid "{source}"\nmsgstr ""\n')
    for decoder in WordForWord(backwards=True), Unruly(1), Unruly(2), Unruly(3):
        assert compiled(filled("po", entry, system(tmp_path, decoder))).gettext(source.replace("\\n", "\n")) != source


@pytest.mark.parametrize("data, complaint", [
    (catalogue('msgid "a"\nmsgstr "b\n').encode(), "line 7: not a PO entry"),
    (catalogue('msgid "a"\n\nmsgid "b"\nmsgstr ""\n').encode(), "line 8: not a PO entry"),
    (catalogue('msgid "ä"\nmsgstr ""\n').encode("latin-1"), "line 6: byte 0xe4 is not UTF-8"),
    (catalogue('msgid "\\377"\nmsgstr ""\n').encode(), "line 6: its escapes"),
    (catalogue("", "EUC-TW").encode(), "msgconv"), (catalogue("", "base64").encode(), "msgconv"),
    (catalogue("").encode("utf-16"), "UTF-16"),
])
def test_a_refusal_names_the_cause(data, complaint):
    with pytest.raises(UserError, match=complaint):
        filled("po", data)
