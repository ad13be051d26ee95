"""Telling when a pretrained model has copied a quotation, as it would a title, and not translated it.

It is the marks that mislead it, and a second search does not show them.
"""

from itertools import pairwise

import regex

from mtkit.system.finishing.babble import WORD
from mtkit.system.search.draft import Draft
from mtkit.system.spans.masking import Source

COPIED_QUOTATION = "left a quotation untranslated"
FEWEST_SMALL_WORDS = 3  # A quotation with fewer words in lower case may well be a name.
MOST_COPIED = 0.5  # of its pairs of neighbouring words

_SHORT_SPEECH = regex.compile(r"\p{Lu}[\p{Ll}'’]*(?: [\p{Ll}'’]+){1,2}[,.?!]")  # "Leave me alone," is no name.


def copies_quotation(draft: Draft, source: Source) -> bool:
    bounds = [mark.position for mark in source.marks if mark.text == '"' and not mark.is_lone]
    if not bounds:
        return False
    written = set(pairwise(WORD.findall(" ".join(word.text for word in draft.words if not word.fixed))))
    for start, end in zip(bounds[::2], bounds[1::2], strict=False):
        words = WORD.findall(source.text[max(start, 0) : end])
        copied = sum(pair in written for pair in pairwise(words))
        is_speech = _SHORT_SPEECH.match(source.text, max(start, 0), end + 1)
        is_prose = is_speech or sum(map(str.islower, words)) >= FEWEST_SMALL_WORDS
        if is_prose and copied > MOST_COPIED * (len(words) - 1):
            return True
    return False
