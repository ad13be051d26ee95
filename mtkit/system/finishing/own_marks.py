"""Finding the brackets and quotation marks that a model was shown among those that it wrote."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, pairwise

import regex
from rapidfuzz import fuzz

from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word

MOST_CHOICES = 100  # of the pairs that the model added

_AS_SHOWN = {**dict.fromkeys('"“”„«»「」', '"'), **dict(zip("()[]（）", "()[]()", strict=True))}
_WITH_RARER = _AS_SHOWN | dict.fromkeys("《》『』‘’‚'", '"')
_LATIN_SEAM = regex.compile(r"[\p{Latin}\d]\p{Latin}")


def written_marks(draft: Draft) -> list[Word]:
    """Of the kinds that it was shown. Single ones, and those of a Chinese title, count only if they are needed."""
    shown, words = [mark.text for mark in draft.prepared.source.marks], draft.words
    usual = [word for word in words if not word.fixed and _AS_SHOWN.get(word.text) in shown]
    if len(usual) >= len(shown):
        return usual
    apostrophes = [word for before, word, after in zip(words, words[1:], words[2:], strict=False)
                   if not (word.gap or after.gap) and _LATIN_SEAM.fullmatch(before.text[-1:] + after.text[:1])]
    rarer = [word for word in words
             if not word.fixed and _WITH_RARER.get(word.text) in shown and word not in apostrophes]
    return rarer if len(rarer) == len(shown) else usual


def counterparts(draft: Draft, written: Sequence[Word]) -> list[Word]:
    """One for each mark that was shown, or none at all. The model may add pairs, as around a name's own spelling."""
    shown, own = [mark.text for mark in draft.prepared.source.marks], [_WITH_RARER[word.text] for word in written]
    if len(own) <= len(shown):
        return list(written) * (own == shown)
    choices = (set(chain(*added)) for added in islice(combinations(_pairs(own), (len(own) - len(shown)) // 2),
                                                      MOST_CHOICES))
    fitting = [[word for place, word in enumerate(written) if place not in added] for added in choices
               if [mark for place, mark in enumerate(own) if place not in added] == shown]
    return max(fitting, key=lambda marks: _likeness(draft, marks), default=[])


def _pairs(marks: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Those with no other mark inside."""
    for place, (first, second) in enumerate(pairwise(marks)):
        if first + second in ("()", "[]") or first + second == '""' and marks[:place].count('"') % 2 == 0:
            yield place, place + 1


def _likeness(draft: Draft, marks: Sequence[Word]) -> float:
    """Of what stands between the marks on either side, which often has the same digits or letters."""
    source = draft.prepared.source
    left = (source.text[first.position : last.position] for first, last in pairwise(source.marks))
    right = ("".join(word.gap + word.text for word in draft.words[start + 1 : stop])
             for start, stop in pairwise(map(draft.words.index, marks)))
    return sum(map(fuzz.ratio, left, right))
