"""Finding the sentences of subtitles: which lines go on from the one before, and where they end."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from mtkit.documents.subtitles.lines import Letter, Line, text_of
from mtkit.text.lengths import length_in_words
from mtkit.text.patterns import UNSPACED
from mtkit.text.sentences import SentenceSplitter

LONGEST_PAUSE = 3.0  # seconds inside a sentence
LONGEST_SENTENCE = 60  # words; anything longer has lost its punctuation
LONGEST_SOUND = 3  # lines
UNPUNCTUATED = range(8, 25)  # the words in a part of such a text

_ENDED = regex.compile(r"""(?r)[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}"'“‘«\s]*""")
_BROKEN_OFF = regex.compile(r"(?r)--|—")
_DOTS = regex.compile(r"(?r)\s*(?:\.\.\.|…)")
_SOUND = regex.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）")
_FIRST_WORD = regex.compile(r"\W*(\w*)")
_TELLING_TAG = regex.compile(r"(?i)<font|<c\.|\{\\an")
_TOUCHING = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u3000-\u303f\uff00-\uffef]")
_UNSPACED = regex.compile(rf"[{UNSPACED}]{{2}}")


class Cue(NamedTuple):
    start: float  # in seconds
    end: float
    lines: Sequence[Line]


class Fragment(NamedTuple):
    """The part of a sentence that one line has."""

    cue: int
    line: Line
    start: int  # among the line's letters
    end: int

    @property
    def letters(self) -> list[Letter]:
        return self.line.letters[self.start : self.end]

    @property
    def text(self) -> str:
        return text_of(self.letters)


def space_between_sentences(left: str, right: str) -> str:
    return "" if _TOUCHING.match(left[-1:]) and _TOUCHING.match(right[:1]) else " "


def space_between_lines(left: str, right: str) -> str:
    """Thai has a space after a sentence, but none between its words."""
    return "" if _UNSPACED.match(left[-1:] + right[:1]) else space_between_sentences(left, right)


class SentenceFinder:
    def __init__(self, cues: Sequence[Cue], language: str) -> None:
        self._cues, self._split = cues, SentenceSplitter(language).spans
        self._lines = [Fragment(number, line, 0, len(line.letters))
                       for number, cue in enumerate(cues) for line in cue.lines if line.letters]
        self._small_words = {word for line in self._lines for word in regex.findall(r"\b\p{Ll}\w*", line.text)}
        sounds = [sound for cue in cues for sound in _sounds([line for line in cue.lines if line.letters])]
        self._starts_sound, self._ends_sound = ({sound[end].start for sound in sounds} for end in (0, -1))

    def sentences(self, without: set[int]) -> Iterator[list[Fragment]]:
        """`without` has the starts of lines to pass over."""
        stretch: list[Fragment] = []
        for line in (line for line in self._lines if line.line.start not in without):
            if stretch and not self._goes_on(stretch[-1], line):
                yield from self._sentences_in(stretch)
                stretch = []
            elif stretch:
                stretch[-1] = _without_dots(stretch[-1], line)
            stretch.append(line)
        yield from self._sentences_in(stretch)

    def _goes_on(self, first: Fragment, second: Fragment) -> bool:
        """False if something other than a full stop parts the two."""
        left, right, word = first.text, second.text, _FIRST_WORD.match(second.text)[1]
        is_other_voice = second.line.voice not in ("", first.line.voice)
        if second.line.opens_turn or is_other_voice or second.line.is_sung or first.line.start in self._ends_sound:
            return False
        if second.line.start in self._starts_sound:
            return False
        if self._pause(first, second) > LONGEST_PAUSE or self._is_out_of_turn(first, second):
            return False
        if not _has_telling_capital(word) or left.endswith(",") or _ENDED.match(left):
            return True
        is_title = left.isupper() and len(left) > 3 and not right.isupper() and first.cue != second.cue
        is_shouted = right.isupper() and len(right.split()) > 2 and not left.isupper() and first.cue != second.cue
        starts_anew = word.lower() in self._small_words and not right.isupper()
        frames = {first.line.before, second.line.before}  # Colours and positions tell speakers apart.
        is_set_apart = len(frames) > 1 and all(_TELLING_TAG.search(frame) for frame in frames)
        return not (is_title or is_shouted or starts_anew or is_set_apart or _BROKEN_OFF.match(left))

    def _pause(self, first: Fragment, second: Fragment) -> float:
        return self._cues[second.cue].start - self._cues[first.cue].end if first.cue != second.cue else -1.0

    def _is_out_of_turn(self, first: Fragment, second: Fragment) -> bool:
        """A cue that does not start after the one before is a sign, or another speaker."""
        earlier, later = self._cues[first.cue], self._cues[second.cue]
        return first.cue != second.cue and later.start <= earlier.start < earlier.end

    def _sentences_in(self, lines: Sequence[Fragment]) -> Iterator[list[Fragment]]:
        texts = [line.text for line in lines]
        texts = [left + space_between_lines(left, right) for left, right in pairwise([*texts, ""])]
        index = offset = 0
        for start, end in self._split("".join(texts)):
            sentence = []
            while index < len(lines) and offset < end:
                line = lines[index]
                if offset + line.end > start:
                    sentence.append(line._replace(start=max(0, start - offset), end=min(line.end, end - offset)))
                if offset + line.end > end:
                    break
                index, offset = index + 1, offset + len(texts[index])
            yield from self._of_bounded_length(sentence) if sentence else ()

    def _of_bounded_length(self, sentence: list[Fragment]) -> Iterator[list[Fragment]]:
        words = [length_in_words(fragment.text) for fragment in sentence]
        if sum(words) <= LONGEST_SENTENCE and _ENDED.match(sentence[-1].text):
            yield sentence
            return
        start = 0
        while start < len(sentence):
            end = self._end_of_part(sentence, words, start)
            yield sentence[start:end]
            start = end

    def _end_of_part(self, sentence: Sequence[Fragment], words: Sequence[int], start: int) -> int:
        """Without punctuation, a capital starts a sentence. Failing that, a comma or the longest pause ends a part."""
        length = 0
        choices: list[tuple[bool, bool, float, int]] = []
        for end in range(start + 1, len(sentence) + 1):
            length += words[end - 1]
            if length >= UNPUNCTUATED.stop:
                return max(choices)[-1] if choices else max(end - 1, start + 1)
            if end == len(sentence):
                break
            first, second = sentence[end - 1 : end + 1]
            if first.cue != second.cue and _has_telling_capital(_FIRST_WORD.match(second.text)[1]):
                return end
            if length in UNPUNCTUATED:
                choices.append((first.cue != second.cue, first.text[-1] in ",;、，", self._pause(first, second), end))
        return len(sentence)


def _sounds(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """The runs of a cue's lines that are all in one pair of brackets."""
    runs = (lines[start : start + length] for start in range(len(lines)) for length in range(1, LONGEST_SOUND + 1))
    return (run for run in runs if _SOUND.fullmatch("".join(line.text for line in run)))


def _has_telling_capital(word: str) -> bool:
    return word[:1].isupper() and word != "I"


def _without_dots(first: Fragment, second: Fragment) -> Fragment:
    """Dots that only say that the sentence goes on are no part of it."""
    dots = _DOTS.match(first.text)
    goes_on = dots and (second.line.has_leading_dots or second.text[:1].islower())
    return first._replace(end=dots.start()) if goes_on else first
