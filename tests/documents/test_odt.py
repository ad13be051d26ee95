import pytest

from mtkit.streams import UserError
from tests.documents.office_files import (
    AWKWARD,
    DECLARATION,
    changed,
    found,
    lines_of,
    member,
    reversing_translator,
    shouted,
    zipped,
)

ODF = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = " ".join(f'xmlns:{prefix}="{ODF}:{name or prefix}:1.0"' for prefix, name in {
    "office": "", "text": "", "style": "", "table": "", "manifest": "", "draw": "drawing", "svg": "svg-compatible",
    "fo": "xsl-fo-compatible",
}.items()) + ' xmlns:officeooo="http://openoffice.org/2009/office"'
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text"><style:text-properties {properties}/></style:style>'
    for name, properties in (("Typed", 'officeooo:rsid="01"'), ("Bold", 'fo:font-weight="bold"'))
)
DEFAULTS = ('<office:styles><style:default-style style:family="paragraph">'
            '<style:text-properties fo:language="en" fo:country="US"/></style:default-style></office:styles>')
NOTE = "<text:note><text:note-citation>1</text:note-citation><text:p>cat</text:p></text:note>"


def span(style, content):
    return f'<text:span text:style-name="{style}">{content}</text:span>'


def odt(body, manifest=""):
    files = {
        "content.xml": f"<office:automatic-styles>{STYLES}</office:automatic-styles><office:text>{body}</office:text>",
        "styles.xml": f"{DEFAULTS}<style:header><text:p>man</text:p></style:header>",
        "META-INF/manifest.xml": manifest,
    }
    return zipped({name: f"{DECLARATION}<root {NAMESPACES}>{content}</root>" for name, content in files.items()})


@pytest.mark.parametrize(("content", "line"), [
    (f"A d{span('Typed', 'og r')}<text:soft-page-break/>uns.", "A dog runs."),
    (f"\n  A\n  {span('Bold', ' red ' + span('Typed', 'dog'))} <text:s/>runs.", "A <em>red dog</em>  runs."),
    (f"Run {span('Source_20_Text', 'a b')} or {span('Source_Text', 'c d')}.",
     "Run <code>a b</code> or <code>c d</code>."),
    ("Page <text:page-number>1</text:page-number><text:tab/>End", "Page {field}|End"),
    ('A <text:bookmark-start text:name="a"/>dog<text:bookmark-end text:name="a"/>.', "A <mark>dog</mark>."),
])
def test_a_sentence_is_read_whole_with_few_tags(content, line):
    assert lines_of("odt", odt(f"<text:p>{content}</text:p>")) == [*line.split("|"), "man"]


def test_formatting_follows_its_words(tmp_path):
    body = f"<text:h>The {span('Bold', 'red')} <text:a>dog</text:a> runs.{NOTE}</text:h>"
    result = changed("odt", odt(body), reversing_translator(tmp_path))
    expected = f"<text:h>Läuft <text:a>Hund</text:a> {span('Bold', 'rot')} der.{NOTE.replace('cat', 'Katze')}</text:h>"
    assert expected in member(result, "content.xml")
    assert found(result, "styles.xml", "//@fo:* | //text:p/text()") == ["de", "DE", "Mann"]


def test_deleted_text_and_values_are_left():
    body = ("<text:tracked-changes><text:p>old</text:p></text:tracked-changes>"
            '<table:table-cell office:value-type="date"><text:p>may</text:p></table:table-cell>'
            "<table:table-cell><text:p>cell<draw:frame><svg:title>alt</svg:title><text:p>box</text:p></draw:frame>"
            "</text:p></table:table-cell>")
    assert found(changed("odt", odt(body), shouted), "content.xml", "//text()") == ["old", "may", "CELL", "ALT", "BOX"]


def test_the_same_text_changes_only_the_language():
    data = odt(f"<text:p>A d{span('Typed', 'og')}{NOTE}</text:p>")
    assert changed("odt", data, target="en-US") == data


def test_a_translation_stays_text_with_its_spaces():
    data = odt("<text:p>dog</text:p>")
    assert found(changed("odt", data, lambda line: AWKWARD + "\x02"), "content.xml", "//text()") == [AWKWARD]
    spaced = member(changed("odt", data, lambda line: " a   b\tc\nd"), "content.xml")
    assert '<text:p><text:s/>a <text:s text:c="2"/>b<text:tab/>c<text:line-break/>d</text:p>' in spaced


def test_arabic_runs_from_the_right_and_stays_bold():
    result = changed("odt", odt("<text:p>dog</text:p>"), target="ar")
    assert found(result, "styles.xml", "//@style:writing-mode | //@style:language-complex") == ["rl-tb", "ar"]
    assert found(result, "styles.xml", "//@fo:text-align") == ["right"]
    assert found(result, "content.xml", "//@style:font-weight-complex") == ["bold"]


def test_an_encrypted_file_is_refused():
    with pytest.raises(UserError, match="encrypted"):
        lines_of("odt", odt("", "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"))
