"""Spaces and marks that the source has beside its kept spans, and that no rule of the target language would write."""

from itertools import pairwise

import regex

from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word
from mtkit.system.spans.kept import PLACEHOLDER, SYMBOL, TERM
from mtkit.text import patterns
from mtkit.text.typography import PLAIN_ENDINGS, final_marks
from mtkit.text.written import Written

SPACED_IN_FRENCH = frozenset("?!:;%«»")
ELIDED_IN_FRENCH = frozenset({"l", "d", "j", "m", "n", "s", "t", "c", "qu"})
SYMBOLS = frozenset("/\\_#@&*+=|~^<>[]")  # No language has a rule for the spaces around these.
SPACED_AS_IN_SOURCE = SYMBOLS | frozenset("—–$€£")

_SPACED_LETTER = regex.compile(rf"(?V1)[\w--[{patterns.UNSPACED}\p{{Hangul}}]]")
_MARK_AFTER, _MARK_BEFORE = regex.compile(r"[,;:.!?/]++|-(?=\w)"), regex.compile(r"(?r)(?<=\w)[,;:./-]$")


def follow_source_spacing(draft: Draft, language: str) -> None:
    """Neighbours that were copied, as in `{width}px` or `C++`, keep the spacing that they had."""
    source = draft.prepared.source.text
    if source.replace(" ", "").rstrip(".").isalpha() and not draft.prepared.slots:
        return
    for left, right in pairwise(word for word in draft.words if word.text):
        gap, seam = _gap_in(source, left, right), left.text[-1:] + right.text[:1]
        is_compound = left.fixed and not right.fixed and right.text[0] == "-" and right.text[1:2].isalpha()
        is_compound = is_compound or right.fixed and not right.gap and left.text[-1] == "-"
        if is_compound or gap == "" and not (language == "fr" and SPACED_IN_FRENCH.intersection(seam)):
            right.gap = ""
        elif (tied := _tied_gap(draft, left, right)) is not None:
            right.gap = tied
        elif gap and SPACED_AS_IN_SOURCE.intersection(seam) or _runs_together(left, right):
            right.gap = right.gap or " "
        elif left.fixed and seam[0] in "\"'" and _is_one_word(seam[1:]):  # 5" opens no quotation
            right.gap = " "


def close_elisions(draft: Draft, language: str) -> None:
    """A vocabulary may have a word only with a space before it, which gives "l' échéance"."""
    words = [word for word in draft.words if word.text] if language == "fr" else []
    for elided, mark, word in zip(words, words[1:], words[2:], strict=False):
        is_apart = elided.gap or elided is words[0]  # unlike the letter of "option 'd' is"
        if mark.text in ("'", "’") and not mark.gap and is_apart and elided.text.lower() in ELIDED_IN_FRENCH:
            word.gap = ""


def keep_marks_at_placeholders(draft: Draft) -> None:
    """What touches a placeholder is part of the message's format, as the comma is in "%s, line %d"."""
    source = draft.prepared.source.text
    ending = final_marks(source)
    for word in [word for word in draft.words if word.fixed and word.fixed.kind == PLACEHOLDER]:
        assert word.fixed
        start, end = word.fixed.span
        if after := _MARK_AFTER.match(source, end, ending.start() if ending else len(source)):
            is_spaced = source[after.end() : after.end() + 1].isspace()
            # A pretrained model knows where its language puts the commas of a sentence.
            if not (is_spaced and after[0] in ",;" and isinstance(word.tokens[0], Written)):
                _put_beside(draft, word, after[0], 1, is_spaced)
        if before := _MARK_BEFORE.search(source, max(0, start - 2), start):
            _put_beside(draft, word, before[0], -1, False)


def _put_beside(draft: Draft, word: Word, mark: str, side: int, is_spaced: bool) -> None:
    shown = [other for other in draft.words if other.text]
    place = next(index for index, other in enumerate(shown) if other is word)
    beyond = shown[place + 1 :] if side > 0 else shown[:place][::-1]
    nearest = "" if not beyond or beyond[0].fixed else beyond[0].text.translate(PLAIN_ENDINGS)
    if nearest.startswith(mark) if side > 0 else nearest.endswith(mark):
        (beyond[0] if side > 0 else word).gap = ""
        return
    if side > 0 and mark == "," and [other.text for other in beyond] in (["."], ["?"], ["!"]):
        return  # The placeholder has moved to the end of the sentence.
    index = next(index for index, other in enumerate(draft.words) if other is word)
    if side < 0:
        draft.words.insert(index, Word([], text=mark, gap="" if beyond and beyond[0].text[-1].isalnum() else word.gap))
        word.gap = ""
    else:
        draft.words.insert(index + 1, Word([], text=mark))
        if beyond and not beyond[0].fixed and beyond[0].text in (",", ";", ":") and len(beyond) > 1:
            beyond.pop(0).text = ""  # the model's own choice of mark
        if beyond and beyond[0].text[0].isalnum():
            beyond[0].gap = " " * is_spaced
    if mark != "-":  # The model was not shown that one.
        draft.repairs.append(f"put in {mark}")


def _gap_in(source: str, left: Word, right: Word) -> str | None:
    """What stood between these two in the source, if they were neighbours there."""
    for gap in (" ", ""):
        if left.fixed and _stands_at(source, gap + right.text, left.fixed.span.end, is_before=False):
            return gap
        if right.fixed and _stands_at(source, left.text + gap, right.fixed.span.start, is_before=True):
            return gap
        has_symbol = not SYMBOLS.isdisjoint(left.text[-1:] + right.text[:1])
        if has_symbol and not (left.fixed or right.fixed) and left.text + gap + right.text in source:
            return gap
    return None


def _stands_at(source: str, text: str, position: int, is_before: bool) -> bool:
    """As whole words: the "a" of Spanish "de 9 a 5" is not that of "9am"."""
    start = position - len(text) * is_before
    far_end = start if is_before else start + len(text)
    seam = source[max(0, far_end - 1) : far_end + 1]
    is_cut = len(seam) == 2 and seam.isalpha() and _is_one_word(seam)
    return start >= 0 and source.startswith(text, start) and not is_cut


def _tied_gap(draft: Draft, left: Word, right: Word) -> str | None:
    """What tied the words that these two translate: a no-break space, a hyphen, or nothing as in "dog™" or "O'Hara"."""
    source, spans = draft.prepared.source.text, draft.prepared.spans
    before = next((index for index in sorted(left.sources) if index + 1 in right.sources), None)
    if before is None:
        return None
    end, start = spans[before].end, spans[before + 1].start
    gap, kinds = source[end:start], {word.fixed.kind for word in (left, right) if word.fixed}
    for mark, word, index in ((left, right, before), (right, left, before + 1)):
        is_copied = mark.text in ("'", "/") and mark.text == source[slice(*spans[index])]
        if is_copied and gap in ("", " ") and word.text.isalnum():
            return gap
    if not right.gap:
        return None
    if len(gap) == 1 and gap in patterns.NO_BREAK_SPACES:
        return gap
    if gap == "-" and kinds - {TERM, PLACEHOLDER} and left.text[-1].isalnum() and right.text[0].isalnum():
        return gap
    touched = source[start : start + 1] if left.fixed else source[end - 1 : end]
    return "" if not gap and kinds & {SYMBOL, "emoji", "code", PLACEHOLDER} and _SPACED_LETTER.match(touched) else None


def _runs_together(left: Word, right: Word) -> bool:
    """An ending that the model wrote after a number belongs there, as in German "1990er". So does the h of "2h45"."""
    is_own_spacing = not right.fixed and any(isinstance(token, Written) for token in right.tokens)
    is_ending = is_own_spacing and left.text[-1].isdecimal() and right.text.isalpha()
    is_code = len(left.text) == 1 and isinstance(left.tokens[0] if left.tokens else "", Written) and not left.fixed
    is_meant = is_ending or is_code and right.text[0].isdecimal()
    return bool(left.fixed or right.fixed) and _is_one_word(left.text[-1:] + right.text[:1]) and not is_meant


def _is_one_word(seam: str) -> bool:
    return seam.isascii() and seam.isalnum()
