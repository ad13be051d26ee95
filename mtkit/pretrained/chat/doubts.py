"""Guessing that a reply is no translation: the model has copied, answered or obeyed the text, or written English."""

from collections.abc import Iterable, Sequence
from enum import Enum

import regex

from mtkit.formats.languages import base_language
from mtkit.pretrained.chat.chatter import size
from mtkit.pretrained.chat.faults import SHORTEST_JUDGED
from mtkit.pretrained.files import Pair
from mtkit.text import patterns
from mtkit.text.lemmas import dictionary_form, is_word

FEWEST_WORDS = 3  # Only those without a capital count, since the others may be names.
MOST_COPIED = 0.75
MOST_TIMES_SHORTER, SLACK = 4, 5  # letters
ASKING_WITHOUT_A_MARK = frozenset({"ja", "th", "lo", "my", "km", "hy"})  # Armenian's stands inside a word.

_COMMON_IN_ENGLISH = regex.compile("the|this|that|these|with|you|your|not|and|it|is|are|have|of|to|for|from|which|what"
                                   "|there|can|cannot|would|will|be|or|as|my")
_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")
_SMALL = regex.compile(r"[\p{Ll}\p{Lo}][\p{L}\p{M}]*")
_ENDS_AS_QUESTION = regex.compile(r"(?r)\w\W{0,3}[?？؟]\W{0,3}$")
_QUESTION_MARK = regex.compile(r"[?？؟;\u037e¿፧]")  # Greek's is a semicolon.
_LABEL, _COLON = regex.compile(r"\p{L}+ ?: \w"), regex.compile(r"[:：,，、!！–—]")
_ENDS_AS_SENTENCE = regex.compile(r"(?r)\p{STerm}$")


class Doubt(Enum):
    """In the words of the report. Being only a good guess, it does not discard a reply as a fault does."""

    LANGUAGE = "the model's reply still seems not to be in the target language"
    ANSWER = "the model's reply is still no question, and may be its answer to one"
    LABEL = "the model's reply still seems to lack the words before a colon"
    SHORT = "the model's reply is still far shorter than the text"


def doubt_about(translation: str, source: str, pair: Pair, copied: Iterable[str] = ()) -> Doubt | None:
    """`copied` are the spans that the model was told to copy."""
    source_language, target_language = (base_language(language or "") for language in pair)
    given = set(_WORD.findall(" ".join(copied)))
    words = [word for word in _WORD.findall(translation) if word[0].isalpha() and word not in given]
    if source_language != target_language and _is_off_target(words, translation, source, source_language,
                                                             target_language):
        return Doubt.LANGUAGE
    is_asked = target_language not in ASKING_WITHOUT_A_MARK and _ENDS_AS_QUESTION.search(source)
    if is_asked and not _QUESTION_MARK.search(translation):
        return Doubt.ANSWER
    if _LABEL.match(source) and not _COLON.search(translation):
        return Doubt.LABEL
    return Doubt.SHORT if size(source) > max(SHORTEST_JUDGED, MOST_TIMES_SHORTER * size(translation) + SLACK) else None


def _is_off_target(words: Sequence[str], translation: str, source: str, source_language: str, wanted: str) -> bool:
    """Text in a third language is rightly copied."""
    known, small = set(_WORD.findall(source)), list(filter(_SMALL.fullmatch, words))
    if len(small) < FEWEST_WORDS:
        return bool(words) and known.issuperset(words) and _needs_translating(words, source, source_language, wanted)
    if sum(word in known for word in small) >= MOST_COPIED * len(small):
        return _is_in(source_language, translation, wanted)
    seems_english = len(set(filter(_COMMON_IN_ENGLISH.fullmatch, small))) >= FEWEST_WORDS
    return seems_english and wanted != "en" and _is_in("en", translation, wanted)


def _needs_translating(words: Sequence[str], source: str, language: str, wanted: str) -> bool:
    """For too few words to identify their language: half are the source language's alone, and they are no name."""
    if not (any(map(_SMALL.fullmatch, words)) or _ENDS_AS_SENTENCE.search(source)):
        return False
    own = [word for word in words if is_word(word, language) and not is_word(word, wanted)]
    return 2 * len(own) >= len(words) and any(dictionary_form(language)(word).islower() for word in own)


def _is_in(language: str, text: str, wanted: str) -> bool:
    # The identifier takes half a second to load, which sound replies are spared.
    from mtkit.corpus.language_checks import WRONG_LANGUAGE_ODDS, identifier_code, language_probabilities

    chances = language_probabilities(text)
    own = chances.get(identifier_code(language), 0.0)
    return own == max(chances.values()) and own > WRONG_LANGUAGE_ODDS * chances.get(identifier_code(wanted), 0.0)
