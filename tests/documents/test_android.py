import os
import shutil
import subprocess

import pytest
from hypothesis import given
from lxml import etree

from mtkit.streams import UserError
from tests.documents.string_files import AWKWARD, texts, translated, word_for_word
from tests.support import write


def resources(content):
    return f"""<?xml version='1.0' encoding="utf-8"?>
<!DOCTYPE resources [<!ENTITY app "dog">]>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- <string name="c">dog</string> -->
    {content}
</resources>
"""


@pytest.mark.parametrize("value, shown, expected", [
    ("the dog\\'s \\\"cat\\\"\\nruns", "the dog's \"cat\"\nruns", "der Hund\\'s \\\"Katze\\\"\\nläuft"),
    ("\n  the\n  dog &amp; \\u0063at\n", "the dog & cat", "\n  der Hund &amp; Katze\n"),
    ('" the  dog\'s "', " the  dog's ", "\\u0020der \\u0020Hund\\'s\\u0020"),
    ("the <b>dog</b> &app;", "the <mtkit0.b>dog</mtkit0.b> {mtkit1.x}", "der <b>Hund</b> &app;"),
    ('<xliff:g id="a">dog</xliff:g> runs', "{mtkit0.g} runs", '<xliff:g id="a">dog</xliff:g> läuft'),
    ('%d <xliff:g id="a">%d</xliff:g> dogs', "%d %d dogs", '%d <xliff:g id="a">%d</xliff:g> Hunde'),
    ('<![CDATA[<a href="x">dog</a>]]>', '<a href="x">dog</a>', '<![CDATA[<a href="x">Hund</a>]]>'),
    ('&lt;a href=\\"x\\">dog', '<a href="x">dog', '&lt;a href=\\"x\\"&gt;Hund'),
    ("\\@dog", "@dog", "\\@Hund"),
])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_string_is_read_as_aapt_does(value, shown, expected, line_end):
    source, expected = (resources(f'<string name="dog">{each}</string>').replace("\n", line_end)
                        for each in (value, expected))
    assert translated("android", source, asked=(asked := [])) == expected
    assert [line for line, _ in asked] == [shown]
    assert translated("android", source, str) == source


def test_what_is_no_text_stays():
    source = resources("""<string name="a" translatable="false">dog</string><string name="b">@string/dog</string>
        <string-array name="c" translatable="false"><item>dog</item></string-array><color name="d">dog</color>
        <string-array name="e"><item>?dog</item><item>cat</item></string-array><string name="f"/>""")
    assert translated("android", source) == source.replace("cat<", "Katze<")


@pytest.mark.parametrize("target, forms", [("ja", ["other"]), ("pl", ["one", "few", "many", "other"])])
def test_quantities_follow_the_target_language(target, forms):
    def plurals(items):
        return resources("<plurals name='n'>" + "".join(f"\n\t<item quantity='{q}'>{text}</item>" for q, text in items)
                         + "\n</plurals>")

    source = plurals([("one", "%d dog"), ("other", "%d dogs")])
    assert translated("android", source, target=target) == plurals(
        (form, "%d Hund" if form == "one" else "%d Hunde") for form in forms)


@given(texts)
def test_a_translation_is_read_back_as_it_was(text):
    source = resources("<string name='a'>dog</string><string name='b'><![CDATA[dog]]></string>")
    output = translated("android", source, lambda line: f"{text}.")
    assert not etree.fromstring(output.encode()).findall("string/*")
    translated("android", output, asked=(asked := []))
    assert [line for line, _ in asked] == [f"{text}."] * 2


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16"])
def test_the_declared_encoding_stays(encoding):
    source = resources('<string name="a">é dog</string>').replace("utf-8", encoding).encode(encoding)
    assert etree.fromstring(translated("android", source, lambda line: word_for_word(line) + "€"))[1].text == "é Hund€"


def test_existing_values_keep_their_markup():
    source = resources('<string name="a">dog</string><string name="b">cat</string><string name="c"/>')
    earlier = resources('<string name="c">x</string><string name="a">"ein  <b>Köter</b>"</string>')
    assert translated("android", source, existing=earlier) == resources(
        '<string name="a">"ein  <b>Köter</b>"</string><string name="b">Katze</string><string name="c">x</string>')


def test_other_xml_is_refused():
    with pytest.raises(UserError, match="root <manifest>"):
        translated("android", "<manifest/>")


@pytest.mark.thorough
def test_aapt_reads_what_the_translator_wrote(tmp_path):
    framework = "/usr/share/android-framework-res/framework-res.apk"
    if not (shutil.which("aapt2") and os.path.exists(framework)):
        pytest.skip("needs Debian's aapt and android-framework-res")
    cases = [(f"s{number}{len(value)}", value.format(number), text)
             for number, text in enumerate(AWKWARD) for value in ("{:02}", "<![CDATA[{:02}]]>")]
    cases.append(("spaced", '" 00 "', f" {AWKWARD[0]} "))  # A translation takes the spaces at its source's ends.
    source = resources("".join(f'<string name="{name}">{value}</string>' for name, value, _ in cases))
    (tmp_path / "res/values").mkdir(parents=True)
    write(tmp_path / "res/values/strings.xml", translated("android", source, lambda line: AWKWARD[int(line)]))
    write(tmp_path / "AndroidManifest.xml", '<manifest package="a.b"/>')
    dump = subprocess.run(
        f"aapt2 compile --dir res -o r.zip && aapt2 link r.zip -I {framework} --manifest AndroidManifest.xml -o a.apk "
        "&& aapt2 dump strings a.apk", shell=True, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout
    # aapt writes each half of an emoji by itself.
    dump = dump.decode(errors="surrogatepass").encode("utf-16", "surrogatepass").decode("utf-16")
    assert [text for _, _, text in cases if f" : {text}\n" not in dump] == []
