"""Finding out what a system's model can read, so that its input can be made to suit it."""

from collections.abc import Callable
from functools import lru_cache

from mtkit.decoding.capabilities import Capabilities
from mtkit.formats.languages import base_language
from mtkit.system.opening.text_chain import TextChain
from mtkit.system.reading.known_words import CACHE_SIZE, KnownWords
from mtkit.system.reading.spellings import Spellings
from mtkit.system.spans.showing import Showing

_WITH_APOSTROPHE = {"en": "it's", "fr": "l'on", "it": "l'uomo"}


def adapt_to(model: Capabilities, chain: TextChain, exact_terms: bool) -> tuple[KnownWords, Showing]:
    can_read = None if chain.has_own_steps else _reading_test(model.knows, chain)
    first_words = chain.preparation.first_words if chain.preparation else None
    names = chain.preparation.copied_names if chain.preparation else ()
    # A network that has learnt to use hints writes better around them, even where the listed form is then demanded.
    gives_hints = model.reads_hints and not (exact_terms and model.reads_text)
    showing = Showing(chain.preparation is not None, model.constraints != "free", chain.reads_raw_text,
                      can_read or (lambda text: False), model.reads_text, gives_hints,
                      samples_counts=model.reads_text and not model.reads_examples)  # Examples keep their "%d".
    if can_read and chain.reads_raw_text and not chain.preparation and not model.reads_text:
        # Its training text was not normalised, and may have had only curly apostrophes. Asking loads the tokeniser.
        sample = _WITH_APOSTROPHE.get(base_language(chain.source_language), "'")
        showing.apostrophe = lambda: "’" if not can_read(sample) and can_read("’") else "'"
    spellings = Spellings(model.counts) if model.reads_text or model.counts else None
    usual = spellings if chain.truecaser is None else chain.truecaser
    return KnownWords(usual, can_read, model.reads_subwords, first_words, names), showing


def _reading_test(knows: Callable[[str], bool] | None, chain: TextChain) -> Callable[[str], bool] | None:
    if knows is None or chain.writes_factors:
        return None
    return lru_cache(CACHE_SIZE)(lambda text: all(map(knows, chain.tokens_of_word(text))))
