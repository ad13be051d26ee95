"""How a term is written in place of a model's own word: with that word's ending, and with the rest of its compound."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

from mtkit.decoding.protocol import Constraint
from mtkit.text.inflection import inflected
from mtkit.text.lemmas import is_word, lemmatizer
from mtkit.text.written import cut, text_of

LEAST_SHARE = 0.3  # of the attention of a word or a piece on a term, for it to be the term's translation
ONLY_SHARE = 0.6  # With so much from every piece, a word translates nothing else.
LONGEST_ENDING, LONGEST_JOINT, SHORTEST_PART = 3, 2, 4  # letters


class Compound(NamedTuple):
    before: str
    own: str  # the part that translates the term
    after: str

    @property
    def is_whole(self) -> bool:
        return not (self.before or self.after)


class Wording:
    def __init__(self, term: Constraint, language: str) -> None:
        self.term, self.forms, self.language = term, list(map(text_of, term.alternatives)), language
        self._may_inflect = term.is_hint and len(self.forms) == 1

    def in_place_of(self, compound: Compound) -> Iterator[str]:
        """Hyphens keep the term a word of its own, and need no knowledge of how a language joins its compounds."""
        before, own, after = compound
        # Of several forms, the one that ends most like the model's own word is likeliest to fit the sentence.
        form = max(self.forms, key=lambda form: len(commonprefix([own[::-1], form[::-1]])))
        if after and (before + own)[0].isupper():
            after = after[0].upper() + after[1:]
        joint = " " if form[:1].islower() and (before + own)[0].isupper() else "-"
        for text in (form, *(self._with_endings(form, own) if self._may_inflect and not after else ())):
            yield joint.join(filter(None, (before, text, after)))

    def _with_endings(self, form: str, own: str) -> Iterator[str]:
        for size in range(1, min(LONGEST_ENDING, len(own)) + 1):
            if text := inflected(form, cut(form), cut(form + own[-size:]), lemmatizer(self.language)):
                yield text


def compound_around(pieces: Sequence[str], shares: Sequence[float], wording: Wording) -> Compound:
    """`shares` are those of each piece's attention that rest on the term. What is no word by itself stays in `own`."""
    text = "".join(pieces)
    whole = Compound("", text.strip(), "")
    if " " in whole.own or min(shares) >= ONLY_SHARE:
        return whole
    bounds = [0, *accumulate(map(len, pieces))]
    attending = [place for place, share in enumerate(shares) if share >= LEAST_SHARE]
    spelt = [(start, start + len(form)) for form in wording.forms if (start := text.lower().find(form.lower())) >= 0]
    for start, stop in [*spelt, (bounds[attending[0]], bounds[attending[-1] + 1])]:
        before, after = _part_before(text[:start].strip()), _part_after(text[stop:], wording.language)
        if after and text.islower() and lemmatizer(wording.language)(after) != after:
            after = ""  # It is likelier a suffix that looks like some form of a word, as in "israelischen".
        if before or after:
            return Compound(before, text[start if before else 0 : stop if after else None].strip(), after)
    return whole


def _part_before(text: str) -> str:
    """No dictionary is asked, since a first part may have a joint, as "Arbeits" does, or be cut, as "Sprach" is."""
    named, _, last = text.rpartition("-")
    return text if len(last) >= SHORTEST_PART else named


def _part_after(text: str, language: str) -> str:
    first, _, named = text.partition("-")
    joints = (size for size in range(LONGEST_JOINT + 1)
              if len(first) - size >= SHORTEST_PART and is_word(first[size:], language))
    return named if (joint := next(joints, None)) is None else text[joint:]
