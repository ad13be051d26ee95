"""Finding the spans that must reach the translation unchanged."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import regex

from mtkit.decoding.limits import MAX_WORD_CHARACTERS
from mtkit.streams import UsageError
from mtkit.system.spans import raw_patterns
from mtkit.text import patterns
from mtkit.text.spans import Span

# In order of precedence: a number inside a URL is part of the URL.
PATTERNS = {
    "code": patterns.CODE,
    "tag": patterns.TAG,
    "url": patterns.URL,
    "address": patterns.EMAIL,
    "placeholder": patterns.PLACEHOLDER,
    "entity": patterns.ENTITY,
    "emoji": patterns.EMOJI,
    "number": patterns.NUMBER,
}
# A tokeniser takes these apart, so they are found only in raw text. They come before numbers.
RAW_PATTERNS = {
    "data": raw_patterns.OVERLONG,
    "escape": raw_patterns.ESCAPE,
    "code": raw_patterns.CODE_WITH_STRINGS,
    "url": raw_patterns.CITATION_KEY,
    "path": raw_patterns.PATH,
    "mention": raw_patterns.MENTION,
    "telephone": raw_patterns.TELEPHONE,
    "identifier": raw_patterns.IDENTIFIER,
    "emoji": raw_patterns.EMOTICON,
}
# These come before all, since each of $E = mc^2$ and %%NAME%% starts with a shorter placeholder.
RAW_AND_FIRST = {"code": raw_patterns.TEX, "placeholder": raw_patterns.NAMED_FIELD}
NUMBER, PLACEHOLDER, TERM = "number", "placeholder", "term"
SYMBOL, NAME, FOREIGN, FRAME = "symbol", "name", "foreign", "frame"  # found by more than a pattern
SEPARATORS = "|•·‣→."  # symbols that stand between the items of a menu, and the dots that lead to a page or a price
KINDS = list(dict.fromkeys([*PATTERNS, *RAW_PATTERNS, SYMBOL, NAME]))

# A quick first test.
_ONLY_WORDS = re.compile(rf"(?:[A-Za-zÀ-ÖØ-öø-ž]{{1,{MAX_WORD_CHARACTERS}}}+(?:[,.!?]? |[.!?]?$))++")
# No span starts within these, and passing over them in one step spares trying every pattern at every letter.
_LETTERS = "[A-Za-zÀ-ÖØ-öø-ž]{1,30}+"
_WORD_RUN = rf"(?<!\S)(?:(?!{raw_patterns.TIME_ZONE}){_LETTERS}(?:['-]{_LETTERS}){{0,2}}+[,.]? (?![=!]))++"


class Fixed(NamedTuple):
    """A span of the source whose translation is not the model's to choose."""

    span: Span
    kind: str  # one of KINDS, "custom", FOREIGN, FRAME or TERM
    forms: Sequence[str]  # what may stand for it in the output

    def shifted(self, offset: int) -> "Fixed":
        return self._replace(span=self.span.shifted(offset))


class Keeper:
    def __init__(self, more: Iterable[str] = (), without: Collection[str] = (), in_tokens: bool = False) -> None:
        if unknown := set(without).difference(KINDS):
            raise UsageError(f"'{min(unknown)}' is not a kind of kept span; choose from {', '.join(KINDS)}")
        # In tokenised text &apos; and its kin are plain tokens.
        self.kinds = (PATTERNS.keys() - {"entity"} if in_tokens else set(KINDS)).difference(without)
        *first, number = PATTERNS.items()
        # Compiling them takes a fifth of a second, which a line of plain words need not wait for.
        self._basic = cache(lambda: _any_of([*first, number], self.kinds))
        with_raw = cache(lambda: _any_of([*RAW_AND_FIRST.items(), *first, *RAW_PATTERNS.items(), number], self.kinds))
        self._built_in = self._basic if in_tokens else with_raw
        self._custom = [_compiled(pattern) for pattern in more]

    def find(self, text: str, also: Iterable[tuple[Span, str]] = ()) -> list[Fixed]:
        """From left to right. Spans that overlap, those of `also` among them, become one."""
        return _merged(text, [*self._custom_spans(text), *also, *self._spans(self._built_in, text)])

    def find_again(self, translation: str, kept: Collection[str]) -> list[Fixed]:
        """The user's patterns describe the source, so here they only find what was `kept` from it.

        A word of the model's own such as CO2 is no fault, so only the basic patterns are tried.
        """
        custom = [found for found in self._custom_spans(translation) if translation[slice(*found[0])] in kept]
        return _merged(translation, [*custom, *self._spans(self._basic, translation)])

    def _custom_spans(self, text: str) -> list[tuple[Span, str]]:
        return [(Span(*match.span()), "custom") for pattern in self._custom for match in pattern.finditer(text)]

    def _spans(self, pattern: Callable[[], regex.Pattern], text: str) -> list[tuple[Span, str]]:
        matches = () if _ONLY_WORDS.fullmatch(text) else pattern().finditer(text)
        return [(Span(*match.span()), match.lastgroup) for match in matches if match.lastgroup in self.kinds]


def _any_of(alternatives: Iterable[tuple[str, str]], kinds: Collection[str]) -> regex.Pattern:
    # An entity is matched even when it is not kept, lest the 91 in &#91; pass for a number.
    groups = [f"(?P<{kind}>{pattern})" for kind, pattern in alternatives if kind in kinds or kind == "entity"]
    return regex.compile(f"(?V1){_WORD_RUN}|{'|'.join(groups)}")


def _merged(text: str, found: Iterable[tuple[Span, str]]) -> list[Fixed]:
    spans: list[Fixed] = []
    for (start, end), kind in sorted(found, key=lambda item: (item[0].start, -item[0].end)):
        start, end = end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())
        if start >= end:
            continue
        if spans and start < spans[-1].span.end:
            (start, earlier_end), earlier_kind, _ = spans.pop()
            end, kind = max(end, earlier_end), kind if earlier_kind == NUMBER else earlier_kind
        spans.append(Fixed(Span(start, end), kind, [text[start:end]]))
    return spans


def _compiled(pattern: str) -> regex.Pattern:
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise UsageError(f"--keep '{pattern}' is not a regular expression ({error}); escape signs with \\") from None
