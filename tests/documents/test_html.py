import codecs

import pytest
from hypothesis import given, settings, strategies
from lxml import etree

from mtkit.streams import UserError
from tests.documents.web_pages import (
    AWKWARD_TEXT,
    between_tags,
    outline,
    parsed,
    segments,
    sides,
    translated,
    word_for_word,
)

PAGE = """<!DOCTYPE html>
<HTML lang=«en¦"de"»><head><title>«The dog¦Der Hund»</title><meta name=description content='«A dog¦Ein Hund»'>
<style>a > b { color: red }</style><script>if (a < b) dog("<p>the cat</p>")</script></head>
<body><!-- the dog -->
  <P class=dog>
    «The <b>red
      dog</b> runs. A cat less &amp; ¦Der <b>rot Hund</b> läuft. Ein Katze &lt; &amp; »<code>the file</code><br>
    «a man¦ein Mann» <img src="dog.png" alt="«a dog¦ein Hund»"> <span translate="no">the <i>dog</i></span>.
  <pre>the  dog</pre><div class="notranslate"><div>a dog</div>a cat</div>
  <p>«a dog less cat¦ein Hund &lt; Katze» &lt;script&gt;
  <input type=submit value=«save¦"speichern"» data-x="title='dog'">
</body></HTML>"""
DOG = "«A dog¦Ein Hund»"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_the_text_changes(line_end):
    source, target = sides(PAGE.replace("\n", line_end))
    assert translated("html", source) == target


@pytest.mark.parametrize("marked", [
    f'<ul><li translate="no">A dog<li>{DOG}</ul><p>{DOG}</p>',
    f"<p translate=NO>A dog<div>{DOG}</div>",
    f"<dl><dt translate=no>A dog<dd>{DOG}</dl><table><tr translate=no><td>A dog<tr><td>{DOG}</table>",
    f'<select><option translate=no>A dog<option«¦ value="A dog"»>{DOG}</select>',
    f"<div><span translate=no>A dog</div>{DOG}",
    f"<p><b translate=no>A dog<p>A dog</b><p>{DOG}",  # The parser opens <b> again.
    f"<table translate=no>{DOG}<tr><td>A dog</table>",  # It moves the text out of the table.
    f"<div translate=no/>{DOG}</div><div translate='no'/>A dog</div>",
    f'<div translate=no title="A dog">A dog <b translate=yes title="{DOG}">{DOG}</b><p translate="">{DOG}</div>',
    f"<p>{DOG} <span translate=no>the <b translate=yes>{DOG}</b></span> «runs¦läuft»",
    f"<pre translate=yes>{DOG}\n  {DOG}\r{DOG}</pre><script translate=yes>A dog</script>",
    f'<p lang=fr title="A dog">A dog <b lang="«en-GB¦de»">{DOG}</b><p lang="">{DOG}<p lang=zxx>A dog',
    f'<html lang=fr><p>A dog<p lang="«en¦de»">{DOG}',
    f'<html lang="{{{{ code }}}}"><body lang="«EN¦de»">{DOG} <code lang=en>A dog</code>',
    f'<textarea placeholder="{DOG}">A dog</textarea><select><optgroup label="{DOG}"><option label="{DOG}"></select>',
    f'<table><tr><th abbr="{DOG}"></table>',
    f'<meta name="Twitter:Title" content="{DOG}"><meta name=author content="A dog">',
    f'<input value="A dog" ARIA-LABEL = "{DOG}"><svg aria-label="{DOG}"><title/><text>A dog</text></svg>{DOG}',
    f"<noscript><p>{DOG}</p></noscript><template><p>{DOG}</template><iframe>A dog</iframe>",
    '<iframe srcdoc="«<p>A dog¦&lt;p&gt;Ein Hund»"></iframe>',
    f"<p>{DOG} {{{{ a && b }}}} «runs¦läuft»<p>{DOG} <%= x %> «runs¦läuft»<p>{DOG} <?= $a->dog ?>",
    f"<p>{{% if n < 3 %}}{DOG}{{% else %}}{DOG}{{% endif %}}{{# the dog #}}<?php if ($a > 1) {{ ?>{DOG}<?php }} ?>",
    f'<a {{% if n > 3 %}}class="dog"{{% endif %}} title="{DOG} {{{{ f("the dog") }}}}">{DOG}</a>',
    f'<div class="mermaid">graph TD\n  dog --> cat</div><mat-icon title="{DOG}">dog</mat-icon>',
    "<p><code>{{</code> «dog¦Hund» <code>}}</code>",
    "<p>&copy 2020 AT&T & «dog¦Hund» &#x2192; caf&eacute; 1 < 2 &own;",
    "<p><span class=initial>«T¦D»</span>«he dog¦er Hund»",
    f"<p>{DOG}<a href='the dog",
    "<p>{n, plural, «¦one {{{n}} <b>Hund</b>} »other {{{n}} <b>«dog¦Hund»</b>}}",
])
def test_the_standard_says_what_is_translated(marked):
    source, target = sides(marked)
    assert translated("html", source) == target


@pytest.mark.parametrize("page, expected", [
    ("A man with a <my-chip>black dog</my-chip> walks.", ["A man with a <span>black dog</span> walks."]),
    ("Press <button>Go</button> or <label>this</label>.", ["Press <span>Go</span> or <label>this</label>."]),
    ("A <svg><title>cat</title><path/></svg> dog.", ["A <svg/> dog."]),
    ("Show <select><option>ten<option>all</select> dogs.", ["ten", "all", "Show <select/> dogs."]),
    ("A <b>black dog runs.", ["A <b/>black dog runs."]),
    ("<span>The </span><a>dog</a><span> runs.</span>", ["<span>The </span><a>dog</a><span> runs.</span>"]),
    ('<a><i class="material-icons">home</i>Home</a>', ["Home"]),
    ('Press <span class="big material-symbols-outlined">search</span> now.', ["Press <span/> now."]),
    ("Use a &lt;div&gt; here.", ["Use a {x} here."]),
    ("Sure? <button>Yes</button> <button>No</button>", ["Sure? <span>Yes</span>", "No"]),
    ("<span>Home</span><span>About us</span>", ["Home", "About us"]),
])
def test_a_sentence_is_one_segment(page, expected):
    assert segments("html", page) == expected


@pytest.mark.parametrize("source, target", [
    ('<a href="1">red dog</a>\n <a href="2">cat</a>', '<a href="1">Hund rot</a>\n <a href="2">Katze</a>'),
    ("dog {% if a %}red cat{% endif %} runs", "läuft {% if a %}Katze rot{% endif %} Hund"),
    ('<b title="dog">cat</b> sees <i lang=fr>the dog</i>', '<i lang=fr>the dog</i> sieht <b title="Hund">Katze</b>'),
])
def test_markup_follows_its_words(source, target):
    assert translated("html", source, word_for_word(backwards=True)) == target


@pytest.mark.parametrize("source, target, marked", [
    ("en", "ar", '<html«¦ dir="rtl"» lang="«en¦ar»"><body><p dir="«ltr¦rtl»">x<p dir=auto>x<code dir=ltr>x</code>'),
    ("en", "he", '<p«¦ dir="rtl"»>x <b>x</b></p>'),
    ("en", "pa_Arab", '<html dir="«ltr¦rtl»" lang="«en¦pa-Arab»">x'),
    ("fa", "de", '<html dir="«rtl¦ltr»"><p>x<p lang=he dir=rtl>x'),
])
def test_the_direction_follows_the_language(source, target, marked):
    page, expected = sides(marked)
    assert translated("html", page, between_tags(str), source, target) == expected


@pytest.mark.parametrize("page", ["<html lang=fr><p>Un chien", "<title>Un chien</title><body lang=fr-CA>Un chien"])
def test_a_page_in_another_language_is_refused(page):
    with pytest.raises(UserError, match="declares that it is in 'fr.*correct the page's lang"):
        translated("html", page)


@pytest.mark.parametrize("mark, head, codec, written", [
    (b"", '<meta charset="iso-8859-1">', "latin-1", "Tür &#8222;&#20013;"),
    (b"", '<meta http-equiv=Content-Type content="text/html; charset=Windows-1252">', "cp1252", "Tür „&#20013;"),
    (b"", '<!-- <meta charset="koi8-r"> -->', "utf-8", "Tür „中"),
    (b"", '<?xml version="1.0" encoding="ISO-8859-15"?>', "iso-8859-15", "Tür &#8222;&#20013;"),
    (codecs.BOM_UTF8, "", "utf-8", "Tür „中"),
    (codecs.BOM_UTF16_LE, "", "utf-16-le", "Tür „中"),
    (codecs.BOM_UTF16_BE, "", "utf-16-be", "Tür „中"),
])
def test_the_encoding_survives(mark, head, codec, written):
    def page(text):
        return mark + f"{head}<pre>é</pre><p>{text}</p>".encode(codec)

    assert translated("html", page("café"), between_tags({"café": "Tür „中"}.get)) == page(written)


def test_a_page_converted_to_utf8_gets_the_right_declaration():
    page = '<meta charset="iso-8859-1"><p>café runs'.encode()
    assert parsed(translated("html", page)).findtext(".//p") == "café läuft"


def test_bytes_that_nothing_declares_are_refused():
    with pytest.raises(UserError, match="line 2: byte 0xe9 is not UTF-8; declare"):
        translated("html", b"<p>\ncaf\xe9")


def test_xhtml_follows_xml():
    source, target = sides(
        '<!DOCTYPE html [<!ENTITY me "<b>a dog</b>">]><html xml:lang="«en¦de»"><script src="a"/><title/>'
        f'<p translate="no"><div>A dog</div></p><p translate="no"/>{DOG} &me;<p>«<![CDATA[dog < cat]]>¦Hund &lt; Katze»'
        "</p></html>"
    )
    assert translated("html", source, name="page.xhtml") == target


@settings(max_examples=100)
@given(AWKWARD_TEXT)
def test_a_translation_stays_text(text):
    page = "<p title='x' alt=\"x\">x &amp; &lt;</p>"
    result = translated("html", page, between_tags(lambda _: f"{text}\x01"))
    for paragraph in (parsed(result).find(".//p"), etree.fromstring(result)):
        assert [value.split() for value in (paragraph.text, *paragraph.attrib.values())] == [text.split()] * 3


@settings(max_examples=150)
@given(strategies.lists(strategies.sampled_from([
    "<p>", "</p>", "<b>", "</b>", "<i translate=no>", "</i>", "<table>", "<td>", "<li>", "<svg>", "</svg>", "<title>",
    "<script>", "</script>", "<!--", "-->", "<a title='", "'>", "</>", "<select>", "dog", " ", "\r\n", "&amp", "é",
]), max_size=14).map("".join))
def test_any_markup_keeps_its_bytes_and_its_tree(page):
    assert translated("html", page, between_tags(str)) == page
    changed = translated("html", page, between_tags(lambda text: text.replace("dog", "Hund")))
    assert outline(parsed(changed)) == outline(parsed(page))


@pytest.mark.parametrize("marked, expected", [
    ('It rains.<sup><a href="#n"><span>[</span>1]</a></sup> We stay.', "It rains.<sup/> We stay."),
    ("It rains,<sup>2</sup> so<sup>*</sup> we stay.", "It rains,<sup/> so<sup/> we stay."),
    ('It rains.<a href="#n">3</a> We stay.', "It rains.<a/> We stay."),
    ('It has 20 m<sup>2</sup> on page <a href="p">2</a>.', "It has 20 m<sup>2</sup> on page <a>2</a>."),
])
def test_the_sign_of_a_note_is_no_word(marked, expected):
    assert segments("html", f"<p>{marked}") == [expected]


@pytest.mark.parametrize("marked, expected", [
    ("Thank you. <a>Track it</a> <a>Log out</a>", ["Thank you. <a>Track it</a>", "Log out"]),
    ("<b>More:</b> <a>Help</a> | <a>Log out</a>", ["<b>More:</b> <a>Help</a> |", "Log out"]),
    ("It is a <a>red</a> <a>dog</a>.", ["It is a <a>red</a> <a>dog</a>."]),
    ("Look. <a>Cats</a>, <a>dogs</a> and <a>red</a> <a>hens</a> run.", None),
])
def test_links_in_a_row_after_a_sentence_are_a_menu(marked, expected):
    assert segments("html", f"<p>{marked}") == (expected or [marked])


def test_inline_elements_may_nest_up_to_the_limit():
    def nested(name, depth, text):
        return f"<p>\n{f'<{name}>' * depth}{text}{f'</{name}>' * depth}</p>\n"

    assert translated("html", nested("span", 256, "A dog.")) == nested("span", 256, "Ein Hund.")
    assert translated("html", nested("div", 2000, "A dog.")) == nested("div", 2000, "Ein Hund.")
    assert translated("html", "<font>" * 300 + "<b>dog</b>\n") == "<font>" * 300 + "<b>Hund</b>\n"
    for name in ("span", "svg"):
        with pytest.raises(UserError, match=f"line 2: inline elements such as <{name}> are nested over 256 deep"):
            translated("html", nested(name, 257, "A dog."))
