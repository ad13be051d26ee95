"""One spelling for what is the same text to a reader.

Accents are composed, ligatures taken apart, and characters that only guide line breaking are dropped. Whatever carries
meaning stays: the joiners of Persian, Indian scripts and emoji, direction marks, and superscripts. That rules out NFKC,
which would turn m² into m2.
"""

import re
import unicodedata
from collections.abc import Iterator

import regex

from mtkit.text.spans import Edit, Span, edited

_NEEDS_NO_JOINER = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{P}\s0-9]"
_UNSEEN = r"[\u00ad\u200b-\u200d\u2060-\u2064\ufeff]{0,9}"
_INVISIBLE = (
    r"[\u00ad\u200b\u2060-\u2064\ufeff]"
    rf"|(?<=(?:^|{_NEEDS_NO_JOINER}{_UNSEEN}\p{{M}}?){_UNSEEN})[\u200c\u200d\u034f]"
    rf"(?={_UNSEEN}(?:{_NEEDS_NO_JOINER}|[\u0300-\u036f]|$))"
)
_ODD = regex.compile(
    rf"(?P<invisible>{_INVISIBLE})"
    r"|(?P<apostrophe>(?<=[\p{L}\p{M}\d])[’‘ʼ´`′＇](?=[\p{Latin}\p{Greek}\p{Cyrillic}]))"
    r"|(?P<hyphen>[\u2010\u2011])"
    r"|(?P<compatible>[\ufb00-\ufb06ĲĳＡ-Ｚａ-ｚ\ufb50-\ufdef\ufe70-\ufefc])"
    r"|\p{L}[\p{M}\u1160-\u11ff]{1,30}"
)
_MAY_BE_ODD = re.compile("[^\0-_a-\xac\xae-\xb3\xb5-\xffŒœ–—“”„€]")  # a quick first test
_UNIT_IN_ONE = re.compile("[℃℉㍱-㍺㎀-㏟]")
_REPLACEMENTS = {"invisible": "", "apostrophe": "'", "hyphen": "-"}
_PLAIN_MARKS = str.maketrans({**dict.fromkeys("“”„‟«»「」『』＂", '"'), **dict.fromkeys("‘’‚‛‹›", "'"), "…": "..."})
_HAS_MARKS = re.compile(f"[{''.join(map(chr, _PLAIN_MARKS))}]")


def normalize(text: str) -> str:
    return plain_marks(edited(text, spelling_edits(text)))


def spelling_edits(text: str) -> Iterator[Edit]:
    """All but quotation marks, whose shapes still tell which of them opens and which closes."""
    if text.isascii() and "`" not in text or not _MAY_BE_ODD.search(text):
        return
    for match in _ODD.finditer(text):
        form = "NFKC" if match.lastgroup == "compatible" else "NFC"
        plain = _REPLACEMENTS.get(match.lastgroup or "", unicodedata.normalize(form, match[0]))  # type: ignore[arg-type]
        if plain != match[0]:
            yield Edit(Span(*match.span()), plain)


def unit_edits(text: str) -> Iterator[Edit]:
    """East Asian fonts have one character for a unit such as °C or m². NFKC would go on to m2."""
    for unit in _UNIT_IN_ONE.finditer(text):
        letters = "".join(chr(int(code, 16)) for code in unicodedata.decomposition(unit[0]).split()[1:])
        yield Edit(Span(*unit.span()), letters.replace("ℓ", "l").replace("∕", "/"))


def plain_marks(text: str) -> str:
    return text if text.isascii() or not _HAS_MARKS.search(text) else text.translate(_PLAIN_MARKS)
