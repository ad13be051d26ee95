"""Rough words for comparing raw text in any language, where no tokeniser has been chosen yet."""

import unicodedata
from functools import lru_cache

import regex
from anyascii import anyascii

STEM_LETTERS = 5

_IDEOGRAPH = r"[\p{Han}\p{Hiragana}]"
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_WORD = regex.compile(
    rf"(?V1)\d+|[[\p{{L}}\p{{M}}]--{_IDEOGRAPH}--{_UNSPACED}]+|{_IDEOGRAPH}|(?:[{_UNSPACED}&&\p{{L}}]\p{{M}}*)+"
    r"|[?!:;(%？！：；（％؟]"
)
_UNSPACED_LETTER = regex.compile(rf"(?V1)[{_UNSPACED}&&\p{{L}}]\p{{M}}*")
_IS_IDEOGRAPH = regex.compile(_IDEOGRAPH)


def terms(text: str) -> list[str]:
    """Word stems, numbers and the punctuation that translations keep.

    Stems are romanised, so that names, numbers and many cognates are the same term in both languages. In scripts
    without spaces, a term is an ideograph or a pair of letters.
    """
    return [term for word in _WORD.findall(text) for term in _terms_of(word)]


@lru_cache(maxsize=1 << 18)
def _terms_of(word: str) -> tuple[str, ...]:
    if _IS_IDEOGRAPH.match(word):
        return (word,)
    if letters := _UNSPACED_LETTER.findall(word):
        return tuple(map(str.__add__, letters, letters[1:])) or (word,)
    roman = "".join(anyascii(unicodedata.normalize("NFC", word)).lower().split()) or word
    return (roman if word.isdecimal() else roman[:STEM_LETTERS],)
