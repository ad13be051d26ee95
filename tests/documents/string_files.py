"""Taking a file of app strings through a scripted translator."""

import re

from hypothesis import strategies

from mtkit.documents.translating import format_named, translate_document

WORDS = {"dog": "Hund", "dogs": "Hunde", "cat": "Katze", "runs": "läuft", "One": "Ein", "the": "der", "year": "Jahr"}
AWKWARD = [
    "a: b # c", "'", '"', "\\", "\\n", "<b>&amp;", "]]>", "@home", "?x", "a  b", "a\nb\n\n c\nd", "a\tb", "\x01\x85",
    "\u2028\u3000", "no", "1e3", "1,000", ":a", "*a", "- a", "{a}, [b]", "=", "#", "!", "😀", "/* a */", "a\r\nb",
    "l'a",
]
texts = strategies.lists(strategies.sampled_from(AWKWARD) | strategies.text(min_size=1, max_size=4), min_size=1,
                         max_size=3).map("".join).map(lambda text: text.strip(" \t\r\n")).filter(bool)


def word_for_word(line):
    return re.sub(r"\w+", lambda word: WORDS.get(word[0], word[0]), line)


def translated(format, data, each=word_for_word, *, source="en", target="de", name="file", existing=None, asked=None):
    """Text for text, and bytes for bytes. `asked` collects each line with its place."""
    def translate(lines, places):
        (asked if asked is not None else []).extend(zip(lines, places, strict=True))
        return list(map(each, lines))

    document = format_named(format)(name, source, target)
    if existing is not None:
        document.keep_existing(existing.encode(), "earlier")
    result = translate_document(document, data if isinstance(data, bytes) else data.encode(), translate)
    return result if isinstance(data, bytes) else result.decode()
