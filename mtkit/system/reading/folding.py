"""Giving words their usual case where capitals are only a way of writing, as in shouting and in headlines."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from mtkit.system.reading.known_words import KnownWords
from mtkit.system.reading.meant_capitals import is_greeting_or_sentence, is_letter, names_controls, names_person
from mtkit.system.spans.kept import TERM, Fixed
from mtkit.text.spans import Edit, Span, between
from mtkit.text.truecasing import ACRONYMS

LONGEST_MINOR_WORD = 4  # letters; a headline may leave one such as "with" in lower case
LONGEST_SHORT_SENTENCE = 3  # words; a capital in one such as "Call Will." is that of a name

WORD = regex.compile(r"(?<![\p{L}\p{M}])[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*+(?:-[\p{Lu}\p{Ll}\p{M}]++)*")
_LONG_WORD = re.compile(rf"[a-z] [a-zß-öø-ÿ]{{{LONGEST_MINOR_WORD + 1},}}+[ ,.]")
_UNCASED = regex.compile(r"\p{Lo}")
_CAPITALS = regex.compile(r"\p{Lu}[\p{Lu}\p{M}-]{2}")


class Casing(NamedTuple):
    folds: Sequence[Edit] = ()
    is_shouted: bool = False  # all in capitals
    is_headline: bool = False
    stressed: Sequence[Span] = ()  # single words in capitals
    starts: Sequence[Span] = ()  # words that start a sentence in a quotation


def free_words(text: str, fixed: Sequence[Fixed]) -> list[regex.Match]:
    """The words of scripts with case that lie outside the kept spans."""
    free = between((item.span for item in fixed if item.kind != TERM), len(text))
    return [word for start, end in free for word in WORD.finditer(text, start, end)]


def fold(text: str, fixed: Sequence[Fixed], known: KnownWords, quotations: Collection[int] = ()) -> Casing:
    """`quotations` are the positions at which one starts."""
    if text[2:].islower() and not text[:2].isupper():
        return Casing()
    if not quotations and is_prose(text, fixed):
        return Casing()
    words = free_words(text, fixed)
    if len(_UNCASED.findall(text)) >= len(words):  # The capitals of 電源を ON にする are those of a borrowed word.
        return Casing()
    if all(word[0].isupper() for word in words) and _is_shouting(words, known):
        return Casing(_folded(text, words, known), is_shouted=True)
    # With only estimated counts, a short word such as RAN is more likely an acronym.
    shortest = LONGEST_MINOR_WORD + 1 if known.is_estimated else 0
    stressed = [word for word in words if len(word[0]) >= shortest and _is_stressed(word[0], known)]
    if _is_headline(text, words, known):
        named = {word.start() for word, following in pairwise(words)
                 if _starts_name(word[0], following[0], known)}
        others = [word for word in words if word.start() not in named and not _is_acronym(word[0])
                  or word in stressed]
        return Casing(_folded(text, others, known), is_headline=True, stressed=_spans(stressed))
    starts = [word for word, following in pairwise(words[1:]) if word.start() in quotations
              and word[0].istitle() and (known.is_ordinary(word[0]) or word[0] == "I") and following[0].islower()]
    folded = sorted([*stressed, *starts], key=lambda word: word.start())
    return Casing(_folded(text, folded, known), stressed=_spans(stressed), starts=_spans(starts))


def is_prose(text: str, fixed: Sequence[Fixed] = ()) -> bool:
    """A quick first test. A long word in lower case, after the first, rules out shouting and a headline."""
    start = max((item.span.end for item in fixed), default=0)
    end = min((item.span.start for item in fixed), default=0)
    has_long_word = _LONG_WORD.search(text, start) or _LONG_WORD.search(text, 0, end)
    return bool(has_long_word) and not _CAPITALS.search(text)


def _is_shouting(words: Sequence[regex.Match], known: KnownWords) -> bool:
    if len(words) == 1:
        return _is_stressed(words[0][0], known) or words[0][0] in ("NO", "ON")
    return any(known.is_ordinary(word[0]) and word[0] not in ACRONYMS and len(word[0]) > 1 for word in words)


def _is_stressed(word: str, known: KnownWords) -> bool:
    is_plain = word.isupper() and len(word) > 2 and word not in ACRONYMS
    return is_plain and known.is_common(word) and known.count(word) <= known.count(word.lower()) / 10


def _is_acronym(word: str) -> bool:
    return word.isupper() and len(word) > 1


def _is_headline(text: str, words: Sequence[regex.Match], known: KnownWords) -> bool:
    later = [word[0] for word in words[1:] if text[word.start() - 1] != "'"]
    capitals = [word for word in later if word[0].isupper() and not _is_acronym(word)]
    small = list(filter(str.islower, later))
    if not capitals or words[0][0].islower() or any(len(word) > LONGEST_MINOR_WORD for word in small):
        return False
    is_short_sentence = len(words) <= LONGEST_SHORT_SENTENCE and text.endswith(".")
    if is_greeting_or_sentence(text, small) or known.is_estimated and (is_short_sentence or names_controls(text)):
        return False
    if known.is_estimated and len(words) == 2 and (known.usual(words[0][0]) or "").istitle():
        return False  # A pretrained model can tell "Peter Bone" from "Somerset Police", but only by its capitals.
    ordinary = sum(map(known.is_ordinary, capitals))
    are_many = len(capitals) == len(later) or ordinary > 1 and 3 * len(capitals) > len(later)
    return are_many and 2 * ordinary >= len(capitals)


def _starts_name(word: str, following: str, known: KnownWords) -> bool:
    """As "New" does in "New York"."""
    return (known.usual(following) or "").istitle() and known.count(word) > known.count(word.lower()) / 5


def _folded(text: str, words: Sequence[regex.Match], known: KnownWords) -> list[Edit]:
    edits = []
    for word in words:
        start, form = word.start(), word[0]
        is_first = not any(map(str.isalnum, text[max(0, start - 20) : start]))
        if text[start - 1 : start] == "'" and not is_first and len(form) < 3:  # DIDN'T
            usual = form.lower()
        elif form in ACRONYMS and text[max(0, start - 4) : start] == "THE " or is_letter(text, word):
            continue
        elif not form.islower() and names_person(text, start):
            usual = form.title() if form.isupper() else form
        elif form.islower() and known.is_estimated:  # The writer's word counts for more than an estimate.
            continue
        else:
            usual = known.usual(form) or "-".join(known.usual(part) or _unknown(part) for part in form.split("-"))
        usual = usual[0].upper() + usual[1:] if is_first and usual.islower() else usual
        edits += [Edit(Span(*word.span()), usual)] * (usual != form)
    return edits


def _unknown(word: str) -> str:
    return word.lower() if word.isupper() else word


def _spans(words: Sequence[regex.Match]) -> list[Span]:
    return [Span(*word.span()) for word in words]
