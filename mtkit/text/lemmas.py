"""Dictionary forms of words, from simplemma, so that a term is found however it is inflected."""

from collections.abc import Callable
from functools import cache, lru_cache

from mtkit.formats.languages import base_language

CACHE_SIZE = 100_000
_OWN_CODES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb", "fil": "tl"}


@cache
def lemmatizer(language: str) -> Callable[[str], str]:
    """From a word to its caseless lemma."""
    lemma = dictionary_form(language)
    return lambda word: lemma(word).casefold()


@cache
def dictionary_form(language: str) -> Callable[[str], str]:
    """From a word to its lemma, in lower case if the word is. Where simplemma lacks the language, that is the word."""
    code = _code_of(language)

    @lru_cache(CACHE_SIZE)
    def lemma(word: str) -> str:
        found = _lemmatize(code)(word) if word.isalpha() else word
        return found.lower() if word.islower() else found

    return lemma


def is_word(text: str, language: str) -> bool:
    """False where simplemma lacks the language."""
    from simplemma import is_known

    return _lemmatize(_code_of(language)) is not str and is_known(text, _code_of(language))


def _code_of(language: str) -> str:
    return _OWN_CODES.get(base_language(language), base_language(language))


@cache
def _lemmatize(code: str) -> Callable[[str], str]:
    import simplemma

    try:
        simplemma.lemmatize("a", code)
    except ValueError:
        return str
    return lambda word: simplemma.lemmatize(word, code)
