import shutil
import subprocess

import javaproperties
import pytest
from hypothesis import given

from mtkit.streams import UserError
from tests.documents.string_files import AWKWARD, texts, translated
from tests.support import write

PRINTER = """public class Print { public static void main(String[] names) throws Exception {
    var values = new java.util.Properties();
    values.load(new java.io.FileInputStream(names[0]));
    for (int key = 0; key < values.size(); key++)
        System.out.print(java.text.MessageFormat.format(values.getProperty("" + key), "@") + "\\0");
}}"""


def test_only_values_change():
    source = "# dog\r\n! dog\r\n  the\\ dog\\= : the \\\r\n    dog: #1\r\ncat cat\r\nempty\r\nb=\\u0041\r\nc=dog\\"
    assert translated("properties", source, str) == source
    assert translated("properties", source) == (
        "# dog\r\n! dog\r\n  the\\ dog\\= : der Hund: #1\r\ncat Katze\r\nempty\r\nb=\\u0041\r\nc=Hund")


@pytest.mark.parametrize("source, expected", [
    (b"a=runs", b"a=l\\u00e4uft"), ("#é\na=runs".encode(), "#é\na=läuft".encode()),
    (b"#\xe9\na=\xe9 runs", b"#\xe9\na=\\u00e9 l\\u00e4uft"),
])
def test_only_a_file_in_utf8_does_without_escapes(source, expected):
    assert translated("properties", source) == expected


@given(texts)
def test_a_translation_stays_text(text):
    output = translated("properties", "a=dog\nb dog\nc : dog\n", lambda line: text)
    assert javaproperties.loads(output) == dict.fromkeys("abc", text)


@pytest.mark.parametrize("value, shown, expected", [
    ("It''s {0}", "It's {0}", "l''eau {0}"), ("See {0}", "See {0}", "l''eau {0}"),
    ("It's {0}", "It's {0}", "l'eau {0}"),
])
def test_a_pattern_doubles_its_apostrophes(value, shown, expected):
    assert translated("properties", f"a={value}", lambda line: "l'eau {0}", asked=(asked := [])) == f"a={expected}"
    assert asked[0][0] == shown


def test_existing_values_are_kept_as_they_are():
    assert translated("properties", "a=dog\nb\nc={0}", existing="a=l''eau\nb=x\nc=l'{0}") == "a=l''eau\nb=x\nc=l'{0}"


def test_a_bad_escape_is_refused():
    with pytest.raises(UserError, match="line 2: .*double the backslash"):
        translated("properties", "a=b\nc=C:\\users")


@pytest.mark.thorough
def test_java_reads_what_the_translator_wrote(tmp_path):
    if not shutil.which("javac"):
        pytest.skip("needs a JDK")
    cases = [text for text in AWKWARD if "{" not in text]
    source = "".join(f"{number} \\ {number} {{0}}\n" for number in range(len(cases)))
    path = write(tmp_path / "a", translated("properties", source, lambda line: cases[int(line.split()[0])] + "{0}"))
    command = ["java", "-Dfile.encoding=UTF-8", write(tmp_path / "Print.java", PRINTER), path]
    assert subprocess.check_output(command).decode() == "".join(f" {text}@\0" for text in cases)
