"""Telling when a model has run wild: it repeats itself, or writes far more or less than the source says."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import regex

from mtkit.system.search.draft import Draft
from mtkit.text import patterns
from mtkit.text.spans import between

LOOP, TOO_LONG, TOO_SHORT = "repeats itself", "too long", "too short"
MOST_TIMES_LONGER, SLACK = 2.5, 12  # letters; the slack lets a short word have a long translation
LONGEST_UNIT = 8  # words
LONGEST_DOUBLED = 4  # letters
LONGEST_STUMP = 3  # letters
STEM = 3  # letters; the translation of one word needs no two that start alike
SHORT_SOURCE = 3  # words; its translation needs no word twice
FEWEST_COPIED, MOST_COPIED = 3, 0.75  # words; their share

WORD = regex.compile(r"[\p{L}\p{M}]+")
# Two letters may come three times, as in "erschienenen".
_STUTTER = regex.compile(r"(?|(\p{L}{2})\1{3,}|(\p{L}{3,6}?)\1{2,})|(\p{L})\2{4,}", regex.IGNORECASE)
_UNSPACED = regex.compile(f"[{patterns.UNSPACED}]")
_SYLLABLES = regex.compile(r"[\p{Han}\p{Hangul}]")  # Each says as much as three letters.


def faults(draft: Draft) -> list[str]:
    source, own = _free_source(draft), " ".join(word.text for word in draft.words if not word.fixed)
    found = [LOOP] if _repeated(draft) or _STUTTER.search(own) and not _STUTTER.search(source) else []
    source_size, size = _size(source), _size(own)
    if size > MOST_TIMES_LONGER * source_size + SLACK:
        found.append(TOO_LONG)
    elif source_size > MOST_TIMES_LONGER * size + SLACK:
        found.append(TOO_SHORT)
    return found


def is_copy(draft: Draft) -> bool:
    """Only words in lower case count, since the others may be names."""
    words = [word.text for word in draft.words if not word.fixed and word.text.isalpha() and word.text.islower()]
    source = set(WORD.findall(draft.prepared.source.text))
    return len(words) >= FEWEST_COPIED and sum(word in source for word in words) >= MOST_COPIED * len(words)


def cut_loops(draft: Draft) -> None:
    """For when no search avoids them."""
    while repeated := _repeated(draft):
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


def _repeated(draft: Draft) -> list[int]:
    """The places of words that say again what came just before, unless the source does so too."""
    places = [index for index, word in enumerate(draft.words) if word.text]
    keys = [draft.words[index].text.casefold() if not draft.words[index].fixed else f" {index}" for index in places]
    if len(set(keys)) == len(keys) and len(draft.prepared.request.tokens) > 2:
        return []
    source = WORD.findall(_free_source(draft).casefold())
    if len(set(source)) == len(source) <= SHORT_SOURCE and not _UNSPACED.search("".join(source + keys)):
        stems = [key[:STEM] if len(source) == 1 else key for key in keys]
        return [place for number, (place, stem) in enumerate(zip(places, stems, strict=True))
                if stem.isalpha() and len(stem) >= STEM and stem in stems[:number]]
    if not (loop := _first_loop(keys)) or _first_loop(source, 2):
        return []
    is_echoed = any(len(word) > STEM and word == later for word, later in zip(source, source[2:], strict=False))
    if is_echoed and not _first_loop(keys[loop.start :]):  # "country to country"
        return []
    return [places[number] for number in loop]


def _first_loop(words: Sequence[str], times_for_one: int = 3) -> range | None:
    """The last copy of it. One word may come twice, as in German "die die"."""
    for size in range(1, LONGEST_UNIT + 1):
        run, needed = 0, times_for_one - 1 if size == 1 else size
        for index in range(size, len(words)):
            run = run + 1 if words[index] == words[index - size] else 0
            if run < needed or not WORD.search(unit := " ".join(words[index - size + 1 : index + 1])):
                continue
            # Where each letter is a token, a few of them twice are a word, such as もともと or 一个一个.
            may_be_word = size <= LONGEST_DOUBLED and all(map(_UNSPACED.fullmatch, regex.findall(r"\p{L}+", unit)))
            if not may_be_word:
                return range(index - needed + 1, index + 1)
            if run >= needed + size and words[index + 1 : index + 2] != words[index + 1 - size : index + 2 - size]:
                return range(index - run // size * size + 1, index + 1)
    return None


def _free_source(draft: Draft) -> str:
    text, fixed, *_ = draft.prepared.source
    return " ".join(text[start:end] for start, end in between((item.span for item in fixed), len(text)))


def _size(text: str) -> int:
    return sum(map(len, WORD.findall(text))) + (0 if text.isascii() else 2 * len(_SYLLABLES.findall(text)))
