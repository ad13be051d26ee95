"""Words that a program reads are kept, and those that are only stressed or quoted are translated."""

import pytest

from mtkit.system.reading.keywords import keywords
from mtkit.system.reading.quoted_names import quoted_names
from mtkit.system.spans.kept import Keeper
from tests.system.stand_in_models import WordForWord


def kept(text):
    found = [(span, "code") for span in (*keywords(text), *quoted_names(text))]
    return [item.forms[0] for item in Keeper().find(text, found) if item.kind == "code"]


@pytest.mark.parametrize(("text", "expected"), [
    ("Use ORDER BY to sort the rows.", ["ORDER BY"]),
    ("RIGHT JOIN keeps every row.", ["RIGHT JOIN"]),
    ("The value must be NOT NULL.", ["NOT NULL"]),
    ("Add a WHERE clause.", ["WHERE"]),
    ("Send a POST request.", ["POST"]),
    ("MERGE is not supported in WITH", ["MERGE", "WITH"]),
    ("Views with UNION, INTERSECT or EXCEPT are slow.", ["UNION", "INTERSECT", "EXCEPT"]),
    ("Run SELECT name FROM users WHERE id = 5 to see it.", ["SELECT name FROM users WHERE id = 5"]),
    ("SELECT a, count(*) FROM t GROUP BY a ORDER BY a DESC gives the top.",
     ["SELECT a, count(*) FROM t GROUP BY a ORDER BY a DESC"]),
    ("Try UPDATE t SET a = 'x y' WHERE b IS NULL and wait.", ["UPDATE t SET a = 'x y' WHERE b IS NULL"]),
    ("INSERT INTO t (a, b) VALUES (1, 2); adds a row.", ["INSERT INTO t (a, b) VALUES (1, 2);"]),
    ("DELETE FROM removes rows.", ["DELETE FROM"]),
    ("Mit ORDER BY sortieren Sie die Zeilen.", ["ORDER BY"]),
    ('It lacks a "name" attribute.', ["name"]),
    ("Use 'safe' with --quoting.", ["safe"]),
    ("%s has no 'word' function, and no “old-files-age”.", ["word", "old-files-age"]),
    ("Reply STOP to opt out.", ["STOP"]),
])
def test_what_a_program_reads(text, expected):
    assert kept(text) == expected


@pytest.mark.parametrize("text", [
    "DO NOT DELETE this column.", "Do not CLOSE it while the function runs.", "You MUST CHECK whether %s exists.",
    "Then CLOSE the window, or the transaction fails.", "This command is VERY SLOW.", "JOIN us today!",
    "CHECK IN starts at noon.", "UPDATE: the column has moved.", "WHERE are you?", "This is a FALSE statement.",
    'They chose the "nuclear" option.', 'Mark %s as "read".', "It was `regrettable' that @ann_b left.",
    "Do NOT ALTER the settings.", "First INSERT the card.", "Please SELECT one FROM the menu.",
    "CREATE TABLE", "It is in GOOD condition.",
])
def test_what_is_prose(text):
    assert kept(text) == []


def test_a_keyword_is_left_to_the_model_with_other_code(translator):
    for settings, is_read in (({}, False), ({"no_keep": ["code"]}, True)):
        decoder = WordForWord()
        translator(decoder, **settings).translate(["the dog likes ORDER BY a lot"])
        assert ("order" in " ".join(decoder.requests[0].tokens).lower()) == is_read
