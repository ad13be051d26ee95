"""Sounds that captions name in one word of capitals, such as [APPLAUSE], which a model would take for an acronym."""

from collections.abc import Sequence

import regex

from mtkit.documents.subtitles.sentences import Cue, Fragment

_ONE_WORD = regex.compile(r"[\[(](\p{Lu}{4,})[\])]")
_ENDINGS_OF_VERBS = ("S", "ING")


def is_sound_in_capitals(sentence: Sequence[Fragment], cues: Sequence[Cue]) -> bool:
    """Above a line of speech, such a word may be the speaker's name instead."""
    first, *others = sentence
    if others or not (word := _ONE_WORD.fullmatch(first.text)):
        return False
    is_last = first.line is next(line for line in reversed(cues[first.cue].lines) if line.letters)
    return is_last or word[1].endswith(_ENDINGS_OF_VERBS)
