"""Telling when a reply is not in the target language: the model has copied the text, or fallen back on English."""

from collections.abc import Iterable

import regex

from mtkit.formats.languages import base_language
from mtkit.pretrained.files import Pair
from mtkit.text import patterns

FEWEST_WORDS = 3  # Only those without a capital count, since the others may be names.
MOST_COPIED = 0.75

_COMMON_IN_ENGLISH = regex.compile("the|this|that|these|with|you|your|not|and|it|is|are|have|of|to|for|from|which|what"
                                   "|there|can|cannot|would|will|be|or|as|my")
_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")
_SMALL = regex.compile(r"[\p{Ll}\p{Lo}][\p{L}\p{M}]*")


def is_off_target(translation: str, source: str, pair: Pair, copied: Iterable[str] = ()) -> bool:
    """`copied` are the spans that the model was told to copy. Text in a third language is rightly copied."""
    source_language, target_language = (base_language(language or "") for language in pair)
    given = set(_WORD.findall(" ".join(copied)))
    words = [word for word in _WORD.findall(translation) if _SMALL.fullmatch(word) and word not in given]
    if len(words) < FEWEST_WORDS or source_language == target_language:
        return False
    known = set(_WORD.findall(source))
    if sum(word in known for word in words) >= MOST_COPIED * len(words):
        return _is_in(source_language, translation, target_language)
    seems_english = len(set(filter(_COMMON_IN_ENGLISH.fullmatch, words))) >= FEWEST_WORDS
    return seems_english and target_language != "en" and _is_in("en", translation, target_language)


def _is_in(language: str, text: str, wanted: str) -> bool:
    # The identifier takes half a second to load, which sound replies are spared.
    from mtkit.corpus.language_checks import WRONG_LANGUAGE_ODDS, identifier_code, language_probabilities

    chances = language_probabilities(text)
    own = chances.get(identifier_code(language), 0.0)
    return own == max(chances.values()) and own > WRONG_LANGUAGE_ODDS * chances.get(identifier_code(wanted), 0.0)
