"""How each kept span is shown to a model: as it is or behind a stand-in, and freely or as a constraint.

A constraint costs a statistical model nothing. A network writes around one badly and slowly, so it is left free
wherever it can be expected to carry the span by itself, and is forced only in a second search.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, cycle, product
from typing import NamedTuple

import regex

from mtkit.system.reading.dashes import dash_edits
from mtkit.system.spans import raw_patterns
from mtkit.system.spans.counts import seems_to_count
from mtkit.system.spans.dates import is_month
from mtkit.system.spans.kept import NUMBER, PLACEHOLDER, SYMBOL, TERM, Fixed
from mtkit.system.spans.labels import is_price_like_time
from mtkit.text import patterns
from mtkit.text.normalizing import plain_marks
from mtkit.text.spans import Edit, Span
from mtkit.text.typography import final_marks

# Recipes train with these. They are letters, so that any tokeniser leaves them whole, and words of no language.
FOR_NUMBERS = tuple(f"NXQ{letter}" for letter in "ABCDEFGH")
FOR_OTHERS = tuple(f"PXQ{letter}" for letter in "ABCDEFGH")
STAND_INS = frozenset(FOR_NUMBERS + FOR_OTHERS)
UNLEARNT_LETTERS = "XQ"  # For other models, the shorter the better. Hardly a language has a word made of these.
LARGEST_SHOWN = 12  # Small numbers govern the grammar around them, and every corpus has them.
LONGEST_FIGURE = 20  # characters; a longer one is hidden
ARROWS = (">", "→")  # A pretrained model has seen the first between the steps of many menus.

_READ_AS_WORD = regex.compile(r"[A-Za-z0-9]+(?:[ &.-][A-Z0-9][A-Za-z0-9]*)*|[+=\p{Sc}]")
_TYPED_IN_FIGURES = str.maketrans({"′": "'", "″": '"'} | {
    fraction: " " + unicodedata.normalize("NFKC", fraction).replace("\N{FRACTION SLASH}", "/")
    for fraction in patterns.FRACTIONS})
_SIGN_THEN_POINT = regex.compile(rf"[{patterns.MINUS_SIGNS}+]\.")
_NAMED_FIELD = regex.compile(raw_patterns.NAMED_FIELD)  # A model would read it as marks and a word.
_ODD_MARK = regex.compile(r"[“”„‟«»「」『』＂‘’‚‛‹›…']")


class Shown(NamedTuple):
    stand_in: str | None
    is_forced: bool
    is_hint: bool = False  # Then it is forced only on a model that reads no hints.


def is_small_or_in_word(text: str, item: Fixed) -> bool:
    """Models are trained to read such a number as it is. One in a word is that of "4-month-old"."""
    (start, end), number = item.span, text[item.span.start : item.span.end]
    if item.kind != NUMBER or not regex.fullmatch(r"\d[\d.,]{0,20}", number):
        return False
    is_small = number.isdecimal() and int(number) <= LARGEST_SHOWN and str(int(number)) == number
    neighbours = text[max(0, start - 2) : start] + "0" + text[end : end + 2]
    return is_small or bool(regex.search(r"(?V1)[\p{Lu}\p{Ll}]-?0|0[-']?[\p{Lu}\p{Ll}]", neighbours))


@dataclass
class Showing:
    has_learnt_stand_ins: bool
    avoids_constraints: bool  # because they cost the model dearly, or it honours none
    reads_raw_text: bool
    can_read: Callable[[str], bool]  # a piece of raw text
    is_pretrained: bool = False  # on so much text that it can carry numbers by itself
    gives_hints: bool = False  # for terms, in a first search
    samples_counts: bool = False  # It reads a number for "%d".
    apostrophe: Callable[[], str] = lambda: "'"  # as the model's training text had it
    is_own_word: Callable[[str, Fixed], bool] = lambda text, term: True  # whether the model would write a term anyway

    @property
    def learnt(self) -> frozenset[str]:
        return STAND_INS if self.has_learnt_stand_ins else frozenset()

    def of(
        self, text: str, fixed: Sequence[Fixed], strict: bool, doubted: Collection[Span] | None = None
    ) -> list[Shown]:
        """A pretrained model is treated strictly only over the `doubted` spans, and left free elsewhere."""
        if not fixed:
            return []
        taken = set(re.findall(r"[A-Z]+", text.upper()))
        numbers = others = _unlearnt_stand_ins(taken)
        if self.has_learnt_stand_ins:
            numbers, others = (cycle([word for word in words if word not in taken] or words)
                               for words in (FOR_NUMBERS, FOR_OTHERS))
        shown, samples = [], (str(number) for number in count(LARGEST_SHOWN + 1) if str(number) not in text)
        for item in fixed:
            is_strict = item.span in doubted if self.is_pretrained and doubted is not None else strict
            if item.kind == TERM and self.gives_hints and not is_strict:
                shown.append(Shown(None, is_forced=True, is_hint=True))
                continue
            if item.kind == NUMBER and text[item.span.start].isalpha() and item.forms[0][0].isdecimal():  # spelt out
                digits = "".join(filter(str.isdecimal, item.forms[0]))
                shown.append(Shown(next(numbers) if self.has_learnt_stand_ins else digits, is_forced=True))
                continue
            if self.samples_counts and item.kind == PLACEHOLDER and seems_to_count(text, item) and not is_strict:
                shown.append(Shown(next(samples), is_forced=False))
                continue
            may_be_typed = self.is_pretrained and item.kind in (SYMBOL, NUMBER) and not is_strict
            if may_be_typed and (typed := _typed(text[item.span.start : item.span.end])):
                shown.append(Shown(typed, is_forced=False))
                continue
            is_hidden = self._hides(text, item, is_strict)
            is_free = self.avoids_constraints and self.reads_raw_text and not is_strict and (
                self.has_learnt_stand_ins if is_hidden else item.kind != TERM)
            # A model that is forced to write the 11 of 11月 cannot say "November".
            is_free |= item.kind == NUMBER and self.reads_raw_text and not is_strict and is_month(text, item.span)
            stand_in = next(numbers if seems_to_count(text, item) else others) if is_hidden else None
            shown.append(Shown(stand_in, not is_free))
        return shown

    def mark_edits(self, text: str, fixed: Sequence[Fixed]) -> Iterator[Edit]:
        """The model reads one final mark that it knows, and plain quotation marks and dashes."""
        if not self.reads_raw_text:
            return
        yield from dash_edits(text, fixed)
        ending = final_marks(text, fixed[-1].span.end if fixed else 0)
        if ending and ending[0] != ".":
            marks = ending[0].strip()
            ellipsis = "..." * self.is_pretrained
            mark = ellipsis if marks.count(".") > 1 or "…" in marks else max(marks, key=lambda mark: mark in "?？؟")
            mark = mark if not mark or self.can_read(mark) or not self.can_read(".") else "."
            yield from [Edit(Span(*ending.span()), mark)] * (mark != marks)
        if not text.isascii() or "'" in text:
            for match in _ODD_MARK.finditer(text):
                plain = plain_marks(match[0]).replace("'", self.apostrophe())
                yield from [Edit(Span(*match.span()), plain)] * (plain != match[0])

    def _hides(self, text: str, item: Fixed, strict: bool) -> bool:
        written = text[item.span.start : item.span.end]
        if item.kind == TERM:
            # Behind a stand-in, a network cannot write its own word beside the term. Nor can it choose among forms.
            can_hide = self.has_learnt_stand_ins and self.avoids_constraints and len(item.forms) == 1
            return can_hide and not self.is_own_word(written, item)
        if not self.reads_raw_text:
            return item.kind != NUMBER
        if self.has_learnt_stand_ins:
            return not is_small_or_in_word(text, item) or strict and self.avoids_constraints
        if item.kind == NUMBER and self.is_pretrained:
            # It would take the seconds of "30s" for a decade and "-.5" for marks, and it reads ″ as ′′.
            is_misread = written.endswith("0s") or "″" in written or bool(_SIGN_THEN_POINT.match(written))
            is_misread |= is_price_like_time(text, item.span)
            return len(written) > LONGEST_FIGURE or is_misread or not self.can_read(written)
        if item.kind == NUMBER:
            is_plain = is_small_or_in_word(text, item) or len(written) <= LONGEST_FIGURE and " " not in written
            return not is_plain or strict and self.avoids_constraints and not written.isdecimal()
        is_word = self.is_pretrained and bool(_READ_AS_WORD.fullmatch(written))  # such as iPhone, G20 or +
        is_familiar = item.kind == PLACEHOLDER and not _NAMED_FIELD.match(written)
        return strict or not (is_familiar or is_word) or len(written) > 30 or not self.can_read(written)


def _typed(written: str) -> str | None:
    """As on a keyboard. Behind a letter it would seem a name, and "½ tablet" would become "le comprimé ½"."""
    if written in ARROWS:
        return ARROWS[0]
    typed = written.translate(_TYPED_IN_FIGURES)
    return " ".join(typed.split()) if typed != written and len(written) <= LONGEST_FIGURE else None


def _unlearnt_stand_ins(taken: set[str]) -> Iterator[str]:
    words = ("".join(letters) for length in count(1) for letters in product(UNLEARNT_LETTERS, repeat=length))
    return (word for word in words if word not in taken)
