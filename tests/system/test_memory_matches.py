"""Which stored translation `translate` uses, and what it carries over from the text."""

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from mtkit.system.memory.arguments import carried_placeholders
from tests.documents.catalogues import compiled
from tests.documents.translated_files import translated_file
from tests.support import run, write

RUSSIAN = "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2;"


@pytest.fixture
def recalled(translator, tmp_path):
    def recall(stored, line, name="memory.tsv", **options):
        """The translation if it came from the memory, and else None."""
        [[best]] = translator(memory=write(tmp_path / name, stored), **options).candidates([line])
        return best.text if any(sentence.match for sentence in best.sentences) else None

    return recall


def tmx(*units):
    return "<tmx>" + "".join(
        f'<tu {attributes}><tuv lang="en"><seg>{source}</seg></tuv><tuv lang="de"><seg>{target}</seg></tuv></tu>'
        for source, target, attributes in units) + "</tmx>"


@pytest.mark.parametrize("stored, line, expected", [
    ("Delete 5 files\t5 Dateien löschen", "Delete 12 files", "12 Dateien löschen"),
    ("Delete 5 files\t5 Dateien löschen", "Delete 1 files", None),
    ("Page 2 of 9\tVon 9 Seite 2", "Page 3 of 7.", "Von 7 Seite 3."),
    ("Page 2 of 2\tSeite 2 von 2", "Page 3 of 7", None),
    ("Wait 2 days\tZwei Tage warten", "Wait 3 days", None),
    ("Open at 9:30\tOffen ab 9:30", "Open at 10:45", "Offen ab 10:45"),
    ("Get Python 3.10\tHol Python 3.10", "Get Python 3.11", "Hol Python 3.11"),
    ("Get Python 3\tHol Python 3", "Get Python 3.11", "Hol Python 3.11"),
    ("It weighs 1,250 kg\tEs wiegt 1.250 kg", "It weighs 2,500.5 kg", "Es wiegt 2.500,5 kg"),
    ("It costs $8\tEs kostet 8 $", "It costs $9.10", "Es kostet 9,10 $"),
    ("Size: %dx%d\tGröße: %dx%d", "Size: %ux%u", "Größe: %ux%u"),
    ("It's a \"fish\"\tEs ist ein „Fisch“", "It’s a “\ufb01\u00adsh”", "Es ist ein „Fisch“"),
    ("See 1.2.3\tSiehe 1.2.3", "See 1.4.10", "Siehe 1.4.10"),
    ("Save 5 files\tfalsch 5\nSave 7 files\tSieben sichern", "Save 7 files", "Sieben sichern"),
    ("Hello %s\tHallo %s", "Hello {name}", "Hallo {name}"),
    ("Hello %s\tHallo %s", "Hello <br/>", None),
    ("{a} sees {b}\t{b} wird von {a} gesehen", "{b} sees {c}", "{c} wird von {b} gesehen"),
    ("{a} sees {b}\t{b} wird von {a} gesehen", "%s sees %s", None),
    ("%s has %d dogs\t%d Hunde hat %s", "%s has %d dogs", None),
    ("%s has %d dogs\t%d Hunde hat %s\n%s has %d dogs\t%2$d Hunde hat %1$s", "%s has %d dogs", "%2$d Hunde hat %1$s"),
    ("%s has %d dogs\t%2$d Hunde hat %1$s", "%s has %u dogs", "%2$u Hunde hat %1$s"),
    ("%s has %d dogs\t%2$d Hunde hat %s", "%s has %d dogs", None),
    ("The dog runs.\tDer Hund rennt.", "the dog runs", "der Hund rennt"),
    ("the dog runs\tder Hund rennt", "The dog runs.", "Der Hund rennt."),
    ("Open file\tDatei öffnen", "open file", "Datei öffnen"),
    ("Open it\tÖffne es\nPlease open\tBitte öffne", "open it", "öffne es"),
    ("The dog runs.\tDer Hund rennt.", "The dog runs?", None),
    ("Wait...\tWarte...", "Wait", None),
    ("It's a dog.\tEs ist'n Hund.", "It&#39;s a dog.", "Es ist&#39;n Hund."),
    ("Tom &amp; Jo\tJo &amp; Tom", "Tom & Jo", "Jo & Tom"),
    ("Tom & Jo\tJo & Tom", "<i>Tom &amp; Jo</i>", "<i>Jo &amp; Tom</i>"),
    ("Sit. Stay.\tSitz und bleib.", '<a href="x"> Sit. Stay.</a><br>', '<a href="x"> Sitz und bleib.</a><br>'),
    ("Click <b>Go</b> now.\tAuf <b>Los</b> klicken.", "<a>Click <i>Go</i> now.</a>", "<a>Auf <i>Los</i> klicken.</a>"),
    ("Click <b>Go</b> now.\tAuf <b>Los</b> klicken.", "Click Go now.", "Auf Los klicken."),
    ("Click <b>Go</b> now.\tAuf <b>Los</b> klicken.", "A dog. Click <i>Go</i> now.",
     "Ein Hund. Auf <i>Los</i> klicken."),
    ("<a x=1>Up</a> or <a x=2>down</a>\t<a x=2>Ab</a> oder <a x=1>auf</a>", "<b>Up</b> or <i>down</i>",
     "<i>Ab</i> oder <b>auf</b>"),
])
def test_a_match_takes_on_what_differs(recalled, stored, line, expected):
    assert recalled(stored, line) == expected


@pytest.mark.parametrize("target, stored, line, expected", [
    ("ru", "2 files\t2 файла", "23 files", "23 файла"), ("ru", "2 files\t2 файла", "5 files", None),
    ("ru", "5 files\t5 файлов", "21 files", None), ("ja", "2 files\t2個のファイル", "1 files.", "1個のファイル。"),
    ("fr", "The 1st day\tLe 1er jour", "The 21st day", None),
    ("fr", "The 4th day\tLe 4e jour", "The 5th day", "Le 5e jour"),
])
def test_a_number_must_keep_its_plural_category(recalled, target, stored, line, expected):
    assert recalled(stored, line, target=target) == expected


@settings(max_examples=60)
@given(st.permutations(range(3)), st.sampled_from(["{}", "{%d}", "{x%d}"]), st.sampled_from(["{}", "{%d}", "{y%d}"]))
def test_carried_placeholders_print_what_the_stored_ones_did(order, old, new):
    def placeholders(style, numbers):
        return [style % number if "%" in style else style for number in numbers]

    def printed(texts):
        return " ".join(texts).format(*"abc", **{f"{name}{n}": "abc"[n] for name in "xy" for n in range(3)})

    translated = placeholders("{%d}" if old == "{}" else old, order)
    assert printed(carried_placeholders(placeholders(old, range(3)), translated, placeholders(new, range(3)))) == (
        printed(translated))


@pytest.mark.parametrize("source, target", [
    ('Click <bpt i="1"/>Print<ept i="1"/> now.', 'Jetzt auf <bpt i="1"/>Drucken<ept i="1"/> klicken.'),
    (r'Click <bpt i="1" x="7">{\b </bpt>Print<ept i="1">}</ept> now.',
     r'Jetzt auf <bpt i="2" x="7">{\b </bpt>Drucken<ept i="2">}</ept> klicken.'),
    ("Click <hi>Print</hi> now.", "Jetzt auf <hi>Drucken</hi> klicken."),
])
def test_codes_that_hold_no_tag_still_give_their_positions(recalled, source, target):
    stored = tmx((source, target, ""))
    assert recalled(stored, "Click <b>Print</b> now.", "a.tmx") == "Jetzt auf <b>Drucken</b> klicken."


def test_the_glossary_holds_over_the_memory(translator, tmp_path):
    memory = write(tmp_path / "memory.tsv", "A dog.\tEin Hund.\nThe dog.\tDer Hund.\nThe dog.\tDes Vierbeiners.\n")
    made = translator(memory=memory, glossary=write(tmp_path / "terms.csv", "dog,Vierbeiner\n"))
    assert made.translate(["A dog.", "The dog.", "A cat. A dog."]) == [
        "Ein Vierbeiner.", "Des Vierbeiners.", "Ein Katze. Ein Vierbeiner.",
    ]


@pytest.mark.parametrize("name, stored", [
    ("a.tmx", tmx(*[("Yes", "alt", 'creationdate="20100101T000000Z"')] * 2,
                  ("Yes", "neu", 'creationdate="20050101T000000Z" changedate="20250101T000000Z"'))),
    *(("a.csv", f"en;de;Last modified\nYes;alt;{old}\nYes;alt;\nYes;neu;{new}\n") for old, new in [
        ("2025-02-11", "2025-03-01"), ("11.02.2025", "01.03.2025"), ("12/01/2025", "13/01/2025"),
        ("01/13/2025", "02/01/2025"), ("Feb 11, 2025", "1 March 2025"), ("45000", "45001"), ("3/2/2010", "1/2/2025"),
    ]),
])
def test_the_newer_entry_wins(recalled, name, stored):
    assert recalled(stored, "Yes", name) == "neu"


def test_the_earlier_file_wins(trained, tmp_path):
    write(tmp_path / "client.tsv", "x\tYes\tJawohl\n")
    write(tmp_path / "old.tmx", tmx(*[("Yes", "Ja", 'changedate="20250101T000000Z"')] * 2))
    flags = ["--tm=client.tsv", "--tm=old.tmx", "--columns=client.tsv=2,3"]
    assert run("translate", trained / "system", *flags, stdin="Yes\n", cwd=tmp_path).lines == ["Jawohl"]


@pytest.mark.parametrize("language, rule, forms", [
    ("de", "nplurals=2; plural=n != 1;", ["ein Schaf", "%d Schafe"]),
    ("ru", RUSSIAN, ["%d овца", "%d овцы", "%d овец"]),
])
def test_context_and_number_choose_in_a_catalogue(translator, tmp_path, language, rule, forms):
    def catalogue(name, is_filled):
        made = polib.POFile()
        made.metadata = {"Language": language, "Plural-Forms": rule, "Content-Type": "text/plain; charset=UTF-8"}
        made += [polib.POEntry(msgctxt=context, msgid="Open", msgstr=text * is_filled)
                 for context, text in [("verb", "Öffnen"), ("state", "Offen"), (None, "Auf")]]
        made.append(polib.POEntry(msgid="%d sheep", msgid_plural="%d sheep", flags=["c-format"],
                                  msgstr_plural={form: text * is_filled for form, text in enumerate(forms)}))
        return write(tmp_path / name, str(made))

    made = translator(target=language, memory=catalogue("memory.po", True))
    result = translated_file("po", catalogue("new.po", False), made, language).decode()
    assert [entry.msgstr or list(entry.msgstr_plural.values()) for entry in polib.pofile(result)] == [
        "Öffnen", "Offen", "Auf", forms,
    ]
    assert made.translate(["Open", "%d sheep"]) == ["Auf", forms[1]]
    compiled(result.encode())


def xliff(*units):
    body = "".join(f'<trans-unit id="{key}"><source>Open <x id="1"/></source>{target}</trans-unit>'
                   for key, target in units)
    return f'<xliff version="1.2"><file source-language="en" target-language="de">{body}</file></xliff>'


@pytest.mark.parametrize("name, stored", [
    ("a.xlf", xliff(("verb", '<target>Öffne <x id="1"/></target>'), ("state", '<target>Offen <x id="1"/></target>'))),
    ("a.tmx", tmx(("Open <ph/>", "Öffne <ph/>", 'tuid="verb"'), ("Open <ph/>", "Offen <ph/>", 'tuid="state"'))),
    ("a.csv", "Key,en,de\nverb,Open %s,Öffne %s\nstate,Open %s,Offen %s\n"),
])
def test_the_id_chooses_in_xliff(translator, tmp_path, name, stored):
    made = translator(memory=write(tmp_path / name, stored))
    path = write(tmp_path / "new", xliff(("state", ""), ("verb", "")))
    targets = etree.fromstring(translated_file("xliff", path, made)).iter("target")
    assert [(target.text, target[0].tag) for target in targets] == [("Offen ", "x"), ("Öffne ", "x")]


@pytest.mark.parametrize("source, translation", [
    ("Go to File > Save.", "Sichern Sie über das Menü."),
    ("Note: The dog runs.", "Achtung, freilaufender Hund."),
    ("Choose Dog → Cat.", "Wählen Sie die Katze."),
    ("Save the file(s).", "Alles sichern."),
])
def test_a_stored_sentence_is_not_taken_apart_inside_a_paragraph(recalled, source, translation):
    assert recalled(f"{source}\t{translation}", f"A dog runs. {source}") == f"Ein Hund läuft. {translation}"
