"""The choices of Java's MessageFormat and of MediaWiki. Java itself formats the results in the thorough test."""

import json
import shutil
import subprocess

import javaproperties
import polib
import pytest
from babel import localedata

from mtkit.formats.plurals import counts_of, numbers_by_category
from tests.documents.translated_files import translated_file
from tests.support import run, write
from tests.system.stand_in_models import Scripted, Unruly
from tests.system.test_messages import Inflecting

PRINTER = """public class Print { public static void main(String[] names) throws Exception {
    var values = new java.util.Properties();
    values.load(new java.io.FileInputStream(names[0]));
    for (int key = 0; key < values.size(); key++)
        for (int count = 0; count < 3; count++)
            System.out.println(java.text.MessageFormat.format(values.getProperty("" + key), count, 2 - count));
}}"""
# Each with its translation, and what that shows for the arguments (0, 2), (1, 1) and (2, 0).
OF_JAVA = [
    ("The man sees {0,choice,0#a cat|1#one file|1<{0,number,integer} files}.",
     "{0,choice,0#Der Mann sieht ein Katze.|1#Der Mann sieht eine Datei.|1<Der Mann sieht {0,number,integer} Dateien.}",
     ["Der Mann sieht ein Katze.", "Der Mann sieht eine Datei.", "Der Mann sieht 2 Dateien."]),
    ("`a''b` sees {0, choice, 0#a cat| 2#{0} files}",
     "{0, choice, 0#`a''b` sieht ein Katze| 2#`a''''b` sieht {0} Dateien}",
     ["`a'b` sieht ein Katze", "`a'b` sieht ein Katze", "`a'b` sieht 2 Dateien"]),
    ("<b>{0,choice,0#cat|1#dog}</b> {1,number,#}",
     "{0,choice,0#'<b>Katze</b> {1,number,#}'|1#'<b>Hund</b> {1,number,#}'}",
     ["<b>Katze</b> 2", "<b>Hund</b> 1", "<b>Hund</b> 0"]),
    ("{0,choice,0#cat|1#dog} {0,choice,0#runs|1<sleeps}", "{0,choice,0#Katze läuft|1#Hund läuft|1<Hund schläft}",
     ["Katze läuft", "Hund läuft", "Hund schläft"]),
    ("{0,choice,0#cat|1#dog} {1,choice,0#runs|1#sleeps}",
     "{0,choice,0#'{1,choice,0#Katze läuft|1#Katze schläft}'|1#'{1,choice,0#Hund läuft|1#Hund schläft}'}",
     ["Katze schläft", "Hund schläft", "Hund läuft"]),
    ("{0,choice,0#cat '|' dog|1#'{1,choice,0#man|1#dog}'}", "{0,choice,0#'Katze | Hund'|1#'{1,choice,0#Mann|1#Hund}'}",
     ["Katze | Hund", "Hund", "Mann"]),
    ("the '{dog}' {0,choice,-∞<runs|1#sleeps}", "{0,choice,-∞<'der ''{dog}'' läuft'|1#'der ''{dog}'' schläft'}",
     ["der {dog} läuft", "der {dog} schläft", "der {dog} schläft"]),
    ("`a''b` runs. {0} file{0,choice,0#s|1#|1<s}", "`a''b` läuft. {0,choice,0#{0} Dateien|1#{0} Datei|1<{0} Dateien}",
     ["`a'b` läuft. 0 Dateien", "`a'b` läuft. 1 Datei", "`a'b` läuft. 2 Dateien"]),
]
PROPERTIES = javaproperties.dumps({str(key): case[0] for key, case in enumerate(OF_JAVA)})


def shown_by_java(folder, properties):
    if not shutil.which("javac"):
        pytest.skip("needs a JDK")
    files = write(folder / "Print.java", PRINTER), write(folder / "shown.properties", properties)
    return subprocess.check_output(["java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", *files]).decode()


def test_the_branches_of_java_are_whole_sentences_on_a_line_and_in_files(translator, tmp_path):
    messages, translations, _ = map(list, zip(*OF_JAVA, strict=True))
    assert translator().translate(messages) == translations
    output = translated_file("properties", write(tmp_path / "a.properties", PROPERTIES), translator())
    assert list(javaproperties.loads(output).values()) == translations
    template = "".join(f'#, java-format\nmsgid "{message}"\nmsgstr ""\n\n' for message in messages)
    output = translated_file("po", write(tmp_path / "a.pot", template), translator())
    assert [entry.msgstr for entry in polib.pofile(output.decode())] == translations


@pytest.mark.thorough
def test_java_shows_each_branch(translator, tmp_path):
    source = write(tmp_path / "a.properties", PROPERTIES)
    shown = shown_by_java(tmp_path, translated_file("properties", source, translator()))
    assert shown.splitlines() == [line for *_, lines in OF_JAVA for line in lines]


@pytest.mark.thorough
def test_java_fills_every_argument_whatever_the_model_writes(translator, tmp_path):
    message = "it''s {0,choice,0#a cat|1#the dog''s} and {1,choice,0#one file|1#files} of {1,number,'@'0}"
    values = {str(seed): translator(Unruly(seed)).translate([message])[0] for seed in range(40)}
    shown = shown_by_java(tmp_path, javaproperties.dumps(values)).splitlines()
    assert [f"@{2 - index % 3}" in line for index, line in enumerate(shown)] == [True] * 120


@pytest.mark.parametrize("message, translation", [
    ("The man sees $1 {{PLURAL:$1|file|files}}.", "{{PLURAL:$1|Der Mann sieht $1 Datei.|Der Mann sieht $1 Dateien.}}"),
    ("A dog runs. {{plural:$2| 0=a cat | one file | $2 files }} and {{SITENAME}}",
     "Ein Hund läuft. "
     "{{plural:$2|0=ein Katze und {{SITENAME}}|eine Datei und {{SITENAME}}|$2 Dateien und {{SITENAME}}}}"),
    ("{{PLURAL:$1|$1 files|1=a dog}}", "{{PLURAL:$1|1=ein Hund|ein Hund|$1 Dateien}}"),
    ("$1 {{GENDER:$1|sees}} {{GENDER:$1|a man|a cat}}", "{{GENDER:$1|$1 sieht ein Mann|$1 sieht ein Katze}}"),
    ("{{GENDER:|man|cat|dog}} {{GENDER:|runs|sleeps}}", "{{GENDER:|Mann läuft|Katze schläft|Hund läuft}}"),
    ("{{PLURAL:$1|dog|files}} {{GENDER:{{PAGENAME}}|runs}}",
     "{{GENDER:{{PAGENAME}}|{{PLURAL:$1|Hund läuft|Dateien läuft}}}}"),
    ("{{PLURAL:$1|a [[dog|cat]]|the {{GRAMMAR:dog|{{cat}}}}}}",
     "{{PLURAL:$1|ein [[dog|cat]]|der {{GRAMMAR:dog|{{cat}}}}}}"),
    ("cat | {{PLURAL:$1|dog|files}}", "Katze | {{PLURAL:$1|Hund|Dateien}}"),
    ("the `{{PLURAL:$1|dog|files}}`", "der `{{PLURAL:$1|dog|files}}`"),
])
def test_the_forms_of_mediawiki_are_whole_sentences(translator, message, translation):
    assert translator().translate([message]) == [translation]


@pytest.mark.parametrize("language, forms", [
    ("ja", "$1 Dateien"), ("es", "ein Hund|$1 Dateien"), ("cs", "ein Hund|$1 Dateien|$1 Dateien"),
    ("tlh", "ein Hund|$1 Dateien"),
])
def test_the_forms_follow_the_target(translator, language, forms):
    assert translator(target=language).translate(["{{PLURAL:$1|a dog|$1 files}}"]) == ["{{PLURAL:$1|" + forms + "}}"]


def test_the_model_inflects_for_a_sample_of_each_branch(translator):
    messages = ["{{PLURAL:$1|one dog|$1 dogs}}", "{0} {0,choice,1#dogs|2#dogs|5#dogs}"]
    assert translator(Inflecting(), target="ru").translate(messages) == [
        "{{PLURAL:$1|$1 sobaka|$1 sobaki|$1 sobak}}", "{0,choice,1#{0} sobaka|2#{0} sobaki|5#{0} sobak}"]


def test_in_every_language_the_last_form_can_serve_those_that_are_left_out():
    for language in {name for name in localedata.locale_identifiers() if name.isalpha()}:
        assert all(map(counts_of, list(numbers_by_category(language).values())[:-2])), language


def test_a_bar_of_the_models_ends_no_branch(translator):
    assert translator(Scripted("ja:0 |:0 nein:0")).translate(["{{GENDER:$1|dog}}", "{0,choice,0#dog}"]) == [
        "{{GENDER:$1|ja {{!}} nein}}", "{0,choice,0#'ja | nein'}"]


@pytest.mark.parametrize("message, cause", [
    ("{{PLURAL:$1|a dog|dogs", "never closed"), ("{{GENDER:|" * 21 + "dog" + "}}" * 21, "over 20 deep"),
    ("{0,choice,1#a dog|dogs}", "rising limits"), ("{0,choice,1#a dog|0#dogs}", "rising limits"),
    ("{0,choice,0#" * 4 + "dog" + "}" * 4, "over 3 deep"),
])
def test_a_broken_message_is_copied_with_a_warning(translator, capsys, message, cause):
    assert translator().translate([message, "a dog"]) == [message, "ein Hund"]
    assert cause in capsys.readouterr().err


def test_the_memory_is_asked_for_the_whole_message(translator, tmp_path):
    pairs = {"the {{PLURAL:$1|dog|dogs}}": "{{PLURAL:$1|der Wauwau|die Wauwaus}} hier",
             "the {0,choice,1#dog|1<dogs}": "{0,choice,1#der Wauwau|1<die Wauwaus} hier"}
    memory = write(tmp_path / "memory.tsv", "".join(f"{source}\t{target}\n" for source, target in pairs.items()))
    assert translator(memory=memory).translate(list(pairs)) == list(pairs.values())


def test_the_tool_puts_a_link_in_each_form(trained, tmp_path):
    path = write(tmp_path / "en.json", json.dumps({"a": "The man sees [[dog:$2|{{PLURAL:$1|a dog|$1 files}}]]."}))
    assert json.loads(run("translate", trained / "system", path).stdout) == {
        "a": "{{PLURAL:$1|Der Mann sieht [[dog:$2|ein Hund]].|Der Mann sieht [[dog:$2|$1 Dateien]].}}"}
