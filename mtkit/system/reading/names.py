"""Words that a model could only garble: names that it has not learnt, and words of a script that it never saw."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import regex

from mtkit.system.reading.folding import Casing, free_words
from mtkit.system.reading.known_words import OFTEN, KnownWords
from mtkit.system.spans.kept import FOREIGN, NAME, Fixed
from mtkit.system.spans.locales import facts_of
from mtkit.text import patterns
from mtkit.text.abbreviations import Abbreviations
from mtkit.text.spans import Span, between

CAPITALISE_NOUNS = frozenset({"de", "lb"})  # There an unknown word with a capital is most often a compound.
FAMILIAR = 30  # A word seen less often than this is part of the name that it follows.
MOST_IN_A_SENTENCE = 50  # Checking them takes time in the square of their number, so any more are left to the model.
LONGEST_ACRONYM = 4  # letters; among capitals, nothing else tells one from an unknown word
TITLES = frozenset({"Mr", "Mrs", "Ms", "Dr", "Prof", "Mt", "St", "Ft"})

_MIXED_SCRIPTS = {"Hans": ["Han"], "Hant": ["Han"], "Jpan": ["Han", "Hiragana", "Katakana"], "Kore": ["Hangul", "Han"]}
_LETTERS = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\u200c\u200d]--[{patterns.UNSPACED}]]++|[{patterns.UNSPACED}]\p{{M}}*")
_INNER_CAPITAL = regex.compile(r"[A-Za-z]*[a-z][A-Z][A-Za-z]*")
_WITHIN_NAME = regex.compile(r"\.? |[-']")
_WITHIN_FOREIGN = regex.compile(r"[\s\p{P}]{0,3}")


class NameFinder:
    def __init__(self, known: KnownWords, source_language: str, target_language: str) -> None:
        self._known, self._source, self._target = known, facts_of(source_language), facts_of(target_language)

    @cached_property
    def _abbreviations(self) -> Abbreviations:
        return Abbreviations(self._source.language)

    def with_names(self, text: str, fixed: Sequence[Fixed], casing: Casing) -> list[Fixed]:
        foreign = [] if text.isascii() and self._is_latin(self._source.language) else self._foreign(text, fixed)
        fixed = sorted([*fixed, *_joined(text, foreign, FOREIGN, _WITHIN_FOREIGN)])
        if text[1:].islower() and self._known.is_ordinary(text.partition(" ")[0]):
            return fixed
        return sorted([*fixed, *_joined(text, self._names(text, fixed, casing), NAME, _WITHIN_NAME)])

    def _foreign(self, text: str, fixed: Sequence[Fixed]) -> list[Span]:
        free = between((item.span for item in fixed), len(text))
        return [Span(*word.span()) for span in free for word in _LETTERS.finditer(text, *span)
                if word[0][0].isalpha() and self._is_foreign(word[0])]

    def _is_foreign(self, word: str) -> bool:
        script = self._source.script
        return bool(script and not _letters_of(script).search(word) and not self._known.can_read(word))

    def _names(self, text: str, fixed: Sequence[Fixed], casing: Casing) -> Iterator[Span]:
        known, folded = self._known, {edit.span.start for edit in casing.folds}
        words = free_words(text, [item._replace(kind=NAME) for item in fixed])
        copies = self._source.language not in CAPITALISE_NOUNS and self._share_script() and not casing.is_shouted
        previous: regex.Match | None = None
        was_name = False
        for word in words:
            form = word[0]
            is_name = bool(_INNER_CAPITAL.fullmatch(form)) and known.count(form) < OFTEN
            if is_name and text.startswith(".", word.end()) and known.can_read(form):
                is_name = not self._abbreviations.keeps_stop(form, "")  # German "MwSt." is "VAT".
            if copies and not is_name and form[0].isupper() and len(form) > 1 and word.start() not in folded:
                is_first = previous is None and not any(map(str.isalnum, text[: word.start()]))
                goes_on = bool(previous and (was_name or previous[0] in TITLES) and not casing.is_headline
                               and _WITHIN_NAME.fullmatch(text, previous.end(), word.start()))
                is_unlearnt = all(known.is_unlearnt(part, is_first) for part in (form, form.partition("-")[0]))
                is_rare = known.count(form) < FAMILIAR and not known.is_estimated
                is_name = is_unlearnt or goes_on and is_rare or known.lacks_characters_of(form)
            elif casing.is_shouted and 1 < len(form) <= LONGEST_ACRONYM:
                is_contraction = "'" in text[max(0, word.start() - 1) : word.end() + 1]
                is_name = known.is_large and not known.is_word(form) and not is_contraction
            if is_name:
                is_abbreviated = text.startswith(". ", word.end())  # or else the sentence would have ended
                yield Span(word.start(), word.end() + is_abbreviated)
            previous, was_name = word, is_name

    def _share_script(self) -> bool:
        """Otherwise a name is to be transliterated, which only the model can do."""
        languages = self._source.language, self._target.language
        return all(map(self._is_latin, languages)) or self._source.script == self._target.script

    @staticmethod
    def _is_latin(language: str) -> bool:
        """The commonest are listed, since asking Babel would delay the first line."""
        return language in ("en", "de", "fr", "es", "it", "pt", "nl") or facts_of(language).script in ("Latn", None)


@cache
def _letters_of(script: str) -> regex.Pattern:
    names = [*_MIXED_SCRIPTS.get(script, [script]), "Common"]
    return regex.compile("|".join(rf"\p{{Script={name}}}" for name in names))


def _joined(text: str, spans: Iterator[Span] | list[Span], kind: str, between: regex.Pattern) -> list[Fixed]:
    runs: list[Span] = []
    for span in spans:
        if runs and between.fullmatch(text, runs[-1].end, span.start):
            span = Span(runs.pop().start, span.end)
        runs.append(span)
    return [Fixed(span, kind, [text[span.start : span.end]]) for span in runs[:MOST_IN_A_SENTENCE]]
