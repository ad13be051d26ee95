"""Telling when a model has run wild: it repeats itself, or writes far more or less than the source says."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import regex

from mtkit.system.search.draft import Draft
from mtkit.text import patterns
from mtkit.text.spans import between

LOOP, TOO_LONG, TOO_SHORT, UNTRANSLATED = "repeats itself", "too long", "too short", "left untranslated"
MOST_TIMES_LONGER, SLACK = 2.5, 12  # letters; the slack lets a short word have a long translation
LONGEST_UNIT, LONGEST_PHRASE = 8, 4  # words
FLUENT_LETTERS = 5  # A shorter word is often a pronoun or an article.
FLUENT_COPIES = 4  # of a phrase; people write "over and over and over again"
LONGEST_DOUBLED = 4  # letters
LONGEST_STUMP = 3  # letters
STEM = 3  # letters; the translation of one word needs no two that start alike
SHORT_SOURCE = 3  # words; its translation needs no word twice
FEWEST_COPIED, MOST_COPIED = 3, 0.75  # words; their share

WORD = regex.compile(r"[\p{L}\p{M}]+")
# Two letters may come three times, as in "erschienenen".
_STUTTER = regex.compile(r"(?|(\p{L}{2})\1{3,}|(\p{L}{3,6}?)\1{2,})|(\p{L})\2{4,}", regex.IGNORECASE)
_ONLY_MARKS = regex.compile(r"(?: *+\p{P}){4,}+ *+")  # With fewer, "and" may have become "&", or an article nothing.
_UNSPACED = regex.compile(f"[{patterns.UNSPACED}]")
_SYLLABLES = regex.compile(r"[\p{Han}\p{Hangul}]")  # Each says as much as three letters.


def faults(draft: Draft, is_pretrained: bool) -> list[str]:
    """A pretrained model is fluent, and means it when it writes "nous nous" or "great-great-great-grandson"."""
    source, own = _free_source(draft), " ".join(word.text for word in draft.words if not word.fixed)
    copies, letters = (FLUENT_COPIES, FLUENT_LETTERS) if is_pretrained else (2, STEM)
    repeats = _repeated(draft, copies) or _doubled(draft, SHORT_SOURCE, letters)
    found = [LOOP] if repeats or _STUTTER.search(own) and not _STUTTER.search(source) else []
    source_size, size = _size(source), _size(own)
    if size > MOST_TIMES_LONGER * source_size + SLACK:
        found.append(TOO_LONG)
    elif source_size > MOST_TIMES_LONGER * size + SLACK or source_size and _ONLY_MARKS.fullmatch(own):
        found.append(TOO_SHORT)
    return found


def is_copy(draft: Draft) -> bool:
    """Only words in lower case count, since the others may be names."""
    words = [word.text for word in draft.words if not word.fixed and word.text.isalpha() and word.text.islower()]
    source = set(WORD.findall(draft.prepared.source.text))
    return len(words) >= FEWEST_COPIED and sum(word in source for word in words) >= MOST_COPIED * len(words)


def cut_loops(draft: Draft) -> None:
    """For when no search avoids them. A sentence may need a word twice: "Vous devez vous excuser"."""
    while repeated := _repeated(draft) or _doubled(draft, 1, STEM):
        draft.repairs.append(f"took out {' '.join(draft.words[index].text for index in repeated)}")
        for index in repeated:
            draft.rewrite(draft.words[index], "")
    for word in draft.words if not _STUTTER.search(_free_source(draft)) else ():
        if not word.fixed and _STUTTER.search(word.text):
            draft.repairs.append(f"shortened {word.text}")
            word.text = _STUTTER.sub(r"\1\2", word.text)


def remove_stumps(draft: Draft, is_word: Callable[[str], bool]) -> None:
    """A network may take a span that was forced on it for the start of a word, and write an ending after it."""
    forced = {constraint.start for constraint in draft.prepared.request.constraints}
    for word, following in pairwise(draft.words if forced else ()):
        is_stump = len(following.text) <= LONGEST_STUMP and following.text.islower() and following.text.isalpha()
        is_stump &= not following.fixed and following.text not in WORD.findall(draft.prepared.source.text)
        if word.fixed and word.sources & forced and is_stump and not is_word(following.text):
            draft.rewrite(following, "")


def _doubled(draft: Draft, longest_source: int, letters: int) -> list[int]:
    """The places of words of so many letters that come a second time in the translation of a short source."""
    if len(source := WORD.findall(_free_source(draft).casefold())) > longest_source or len(set(source)) < len(source):
        return []
    places, keys = _keys(draft)
    if _UNSPACED.search("".join(source + keys)):
        return []
    stems = [key[:letters] if len(source) == 1 else key for key in keys]
    return [places[number] for number, stem in enumerate(stems)
            if stem.isalpha() and len(stem) >= letters and stem in stems[:number]]


def _repeated(draft: Draft, copies: int = 2) -> list[int]:
    """The places of words that say again what came just before, unless the source does so too."""
    places, keys = _keys(draft)
    if len(set(keys)) == len(keys) or not (loop := _first_loop(keys, max(3, copies), copies)):
        return []
    source = WORD.findall(_free_source(draft).casefold())
    is_echoed = any(len(word) > STEM and word == later for word, later in zip(source, source[2:], strict=False))
    if _first_loop(source, 2) or is_echoed and not _first_loop(keys[loop.start :]):  # "country to country"
        return []
    return [places[number] for number in loop]


def _keys(draft: Draft) -> tuple[list[int], list[str]]:
    """The places of the words with text, and what each is compared by. No two kept spans are equal."""
    places = [index for index, word in enumerate(draft.words) if word.text]
    return places, [f" {index}" if draft.words[index].fixed else draft.words[index].text.casefold() for index in places]


def _first_loop(words: Sequence[str], times_for_one: int = 3, times_for_phrase: int = 2) -> range | None:
    """All but its first copy. One word may come twice, as in German "die die"."""
    for size in range(1, LONGEST_UNIT + 1):
        times = times_for_one if size == 1 else times_for_phrase if size <= LONGEST_PHRASE else 2
        run, needed = 0, (times - 1) * size
        for index in range(size, len(words)):
            run = run + 1 if words[index] == words[index - size] else 0
            if run < needed or not WORD.search(unit := " ".join(words[index - size + 1 : index + 1])):
                continue
            # Where each letter is a token, a few of them twice are a word, such as もともと or 一个一个.
            may_be_word = size <= LONGEST_DOUBLED and all(map(_UNSPACED.fullmatch, regex.findall(r"\p{L}+", unit)))
            if not may_be_word:
                return range(index - needed + 1, index + 1)
            goes_on = words[index + 1 : index + 2] == words[index + 1 - size : index + 2 - size]
            if run >= max(needed, 2 * size) and not goes_on:
                return range(index - run // size * size + 1, index + 1)
    return None


def _free_source(draft: Draft) -> str:
    text, fixed, *_ = draft.prepared.source
    return " ".join(text[start:end] for start, end in between((item.span for item in fixed), len(text)))


def _size(text: str) -> int:
    return sum(map(len, WORD.findall(text))) + (0 if text.isascii() else 2 * len(_SYLLABLES.findall(text)))
