"""Dropping pairs with a side in the wrong language, or with the source copied in place of a translation."""

from collections.abc import Iterator, Sequence
from functools import cache

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from rapidfuzz.distance import Indel

from mtkit.corpus.cleaning import Check, Pair
from mtkit.formats.languages import base_language
from mtkit.streams import warn

# How many times likelier another language must be. Short texts seldom get that far, so they have the benefit of doubt.
WRONG_LANGUAGE_ODDS = 20
MOST_COPIED = 0.85  # Past this share of words in common, in order, a target is a copy.

_IDENTIFIER_CODES = {"nb": "no", "fil": "tl", "ki": "kik", "gn": "gug", "ff": "fuv", "kok": "gom"}
_NO_LANGUAGE = "zxx"  # numbers, markup and the like
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_MARKUP = regex.compile(r"<[^<>]*>|\{[^{}]*\}|%\(\w+\)\w|\w+://\S+")


def untranslated() -> Check:
    def drops(pair: Pair) -> bool:
        source, target = (_WORD.findall(_prose(side).casefold()) for side in (pair.source, pair.target))
        return Indel.normalized_similarity(source, target) > MOST_COPIED

    return Check("untranslated", lambda pairs: map(drops, pairs))


def wrong_language(source_language: str, target_language: str) -> Iterator[Check]:
    """A check for each side whose language the identifier knows."""
    for side, (role, language) in enumerate((("source", source_language), ("target", target_language))):
        code = identifier_code(language)
        if code in _identifier().nb_classes:
            yield _language_check(f"with the {role} not in {language}", side, code)
        else:
            warn(f"the {role}'s language was not checked: the identifier does not know '{language}'")


def identifier_code(language: str) -> str:
    return _IDENTIFIER_CODES.get(base_language(language), base_language(language))


def language_probabilities(text: str) -> dict[str, float]:
    """By the identifier's codes."""
    return dict(_identifier().rank(_prose(text)))


def likeliest_language(text: str) -> str:
    """By the identifier's code."""
    return _identifier().classify(_prose(text))[0]


def _language_check(reason: str, side: int, code: str) -> Check:
    def drops(pairs: Sequence[Pair]) -> list[bool]:
        return [_is_other_language(_prose((pair.source, pair.target)[side]), code) for pair in pairs]

    return Check(reason, drops)


def _is_other_language(text: str, code: str) -> bool:
    best, probability = _identifier().classify(text)
    if best in (code, _NO_LANGUAGE):
        return False
    return probability > WRONG_LANGUAGE_ODDS * dict(_identifier().rank(text))[code]


def _prose(text: str) -> str:
    """Without tags, placeholders and URLs, which are the same in every language."""
    return _MARKUP.sub(" ", text)


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
