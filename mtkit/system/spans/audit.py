"""The last word on kept spans: reading a draft's text as its reader will, and mending what the model added."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

import regex

from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word
from mtkit.system.spans.dates import is_decade
from mtkit.system.spans.echoes import remove_echoes
from mtkit.system.spans.idioms import HALF
from mtkit.system.spans.kept import NUMBER, Fixed, Keeper
from mtkit.system.spans.numbers import DIGITS_FOR_WORDS, NumberStyle, quantity_at, value_of
from mtkit.system.spans.ordinals import ENGLISH_ENDING, find_roman, has_ordinal_ending
from mtkit.text import patterns
from mtkit.text.spans import Span
from mtkit.text.written import Written

LONGEST_ITEM = 2  # words beside the number, as in "3 red dogs, 4 cats and 5 hens"

_UNNUMBERED = regex.compile(rf"%%(*SKIP)(*FAIL)|{patterns.UNNUMBERED}")
_WITHIN_RANGE = regex.compile(rf"(?:{ENGLISH_ENDING}|['’]?s)(?: (?:to|and|until|through) (?:the )?)"
                              rf"|(?:{ENGLISH_ENDING}|['’]?s|\.| ?[ap]\.?m\.?| Uhr| ?\p{{Han}})?"
                              + patterns.RANGE_JOINT)
_SHORT_GAP = regex.compile(r"\S{0,4}(?: \S{1,7}){0,2} ?")
_LETTERS_BEFORE = regex.compile(r"(?r)\p{Latin}-?$")
_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")


def audit(draft: Draft, keeper: Keeper, language: str, numbers: NumberStyle | None = None) -> bool:
    """Mend the draft, noting each repair. False if it lacks a number that was left to the model.

    With `numbers`, they are compared by value and not by spelling.
    """
    remove_echoes(draft, numbers)
    _restore_order(draft, [fixed for fixed in draft.prepared.source.fixed if _UNNUMBERED.search(fixed.forms[0])])
    # A small network may swap the stand-ins of a list. A pretrained model moves a number with what it counts.
    for listed in _lists(draft, numbers) if numbers and not _is_pretrained(draft.words) else ():
        _restore_order(draft, listed)
    loose = _loose_numbers(draft, numbers)
    kept = {fixed.forms[0] for fixed in draft.prepared.source.fixed}
    while True:
        owed = Counter(loose)
        findings = keeper.find_again(draft.text(), kept)
        spans = draft.spans() if findings else []
        starts, ends = [span.start for span in spans], [span.end for span in spans]
        for found in findings:
            within = range(bisect_right(ends, found.span.start), bisect_left(starts, found.span.end))
            words = [draft.words[index] for index in within if draft.words[index].text]
            is_own_number = numbers and found.kind == NUMBER and not any(word.fixed for word in words)
            if not (_is_in_order(found, words, owed, draft, language)
                    or numbers and is_own_number and _says_what_source_does(found, draft, numbers)):
                _mend(draft, found, within, spans, language)
                break
        else:
            return not +owed


def _loose_numbers(draft: Draft, numbers: NumberStyle | None) -> list[str]:
    """The forms that must be among the model's own words. It gets them right for one that it copied, or spelt out."""
    owed, own = [], [word for word in draft.words if not word.fixed]
    for fixed in (fixed for fixed in draft.prepared.loose_numbers if fixed.span not in draft.restated):
        written, form = draft.prepared.source.text[slice(*fixed.span)], fixed.forms[0]
        copy = regex.compile(rf"(?<![\d.,]){regex.escape(written)}(?![.,]?\d)")
        if word := next((word for word in own if copy.search(word.text)), None):
            word.text = copy.sub(lambda _, form=form: form, word.text, 1)
        elif numbers and (value := value_of(written, numbers.source)):
            texts = [word.text for word in own]
            is_ordinal = has_ordinal_ending(draft.prepared.source.text, fixed.span.end)
            spelt = numbers.target.spelt
            if (value > 1 and spelt.find(value, texts) or spelt.find_stem(value, texts)
                    or is_ordinal and find_roman(value, texts)):
                continue
        owed.append(form)
    return owed


def _says_what_source_does(found: Fixed, draft: Draft, numbers: NumberStyle) -> bool:
    """Digits of the model's own are right in a word such as "CO2", and for a number that the source has in words."""
    text, source = draft.text(), draft.prepared.source
    if _LETTERS_BEFORE.search(text, max(0, found.span.start - 2), found.span.start):
        return not any(item.kind == "identifier" for item in source.fixed) and not draft.prepared.loose_numbers
    words = _WORD.findall(source.text)
    figures = text[slice(*found.span)], text[found.span.start : quantity_at(text, found.span.start, numbers.target)]
    values = [value for figure in figures if (value := value_of(figure, numbers.target)) is not None]
    values += [value % 100 for value in values if is_decade(text, found.span)]  # "1960s" for "Sechziger"
    spelt = numbers.source.spelt
    if values and HALF.search(source.text):
        sizes = [1, *filter(None, map(numbers.source.magnitudes.get, words))]
        wholes = [whole for size in sizes if (whole := values[-1] / size - Decimal("0.5")) % 1 == 0]
        if any(whole <= 1 for whole in wholes):  # "half a million", "an hour and a half"
            return True
        values += wholes
    return any(spelt.find(value, words) or spelt.find_stem(value, words) or value > 1 and find_roman(value, words)
               for value in values)


def _lists(draft: Draft, numbers: NumberStyle) -> Iterator[list[Fixed]]:
    """Numbers with only a comma or a conjunction between them, or several with a word or two as well."""
    source = draft.prepared.source
    figures = [item for item in source.fixed if item.kind == NUMBER]
    gaps = [_WORD.findall(source.text, left.span.end, right.span.start) for left, right in pairwise(figures)]
    links = numbers.source.conjunctions.union(",;、，") if gaps else frozenset()
    for most_words, fewest_items in ((0, 2), (LONGEST_ITEM, 3)):
        are_listed = [(not gap or not links.isdisjoint(gap)) and sum(word not in links for word in gap) <= most_words
                      for gap in gaps]
        if not most_words:  # "In 2010, 300 people came" has no list.
            are_listed = [is_listed and not numbers.source.conjunctions.isdisjoint(gap)
                          for is_listed, gap in zip(are_listed, gaps, strict=True)]
        starts = [0, *(index for index, is_listed in enumerate(are_listed, 1) if not is_listed), len(figures)]
        yield from (figures[start:end] for start, end in pairwise(starts) if end - start >= fewest_items)


def _is_in_order(found: Fixed, words: list[Word], owed: Counter[str], draft: Draft, language: str) -> bool:
    text = found.forms[0]
    if any(word.fixed for word in words):
        source = draft.prepared.source.text
        if not all(word.fixed for word in words):
            return _is_range(words, source)
        return all(word.gap for word in words[1:]) or text in source
    if owed[text] > 0:
        owed[text] -= 1
        return True
    if found.kind != NUMBER or language not in DIGITS_FOR_WORDS:
        return False
    source, spans = draft.prepared.source.text, draft.prepared.spans
    linked = "".join(source[slice(*spans[index])] for word in words for index in word.sources)
    return not any(map(str.isdecimal, linked)) and all(text not in fixed.forms for fixed in draft.prepared.source.fixed)


def _is_range(words: list[Word], source: str) -> bool:
    """The model may write "12-14" for "12 to 14" or "12th to 14th", and "1980–1990" for "1980s–1990s"."""
    first, last = words[0].fixed, words[-1].fixed
    if not (first and last and len(words) == 3):
        return False
    if _is_pretrained(words) and words[1].text in "-–:/":  # It may also write "4-5" for "4 or 5", and "1:1".
        return bool(_SHORT_GAP.fullmatch(source, first.span.end, last.span.start))
    return words[1].text in "-–" and bool(_WITHIN_RANGE.fullmatch(source, first.span.end, last.span.start))


def _is_pretrained(words: list[Word]) -> bool:
    return any(isinstance(token, Written) for word in words for token in word.tokens)


def _mend(draft: Draft, found: Fixed, within: range, spans: list[Span], language: str) -> None:
    """Each call adds a space or takes a character of the model's away, so the audit comes to an end."""
    words = draft.words
    shown = [index for index in within if words[index].text]
    fused = [b for a, b in pairwise(shown) if not words[b].gap and (words[a].fixed or words[b].fixed)]
    if fused:  # A kept span ran into its neighbour and reads as another, as 10 and 30 do in 10:30.
        words[fused[-1]].gap = " "
        return
    own = [index for index in shown if not words[index].fixed]
    draft.repairs.append(f"took out {found.forms[0]}")
    draft.invented_number |= found.kind == NUMBER
    for index in own[:1] if found.kind == "code" or len(own) < len(shown) else own:
        word, (start, _) = words[index], spans[index]
        rest = word.text[: max(0, found.span.start - start)] + word.text[found.span.end - start :]
        orphan = _orphan(draft, word) if found.kind == NUMBER and language not in DIGITS_FOR_WORDS else ""
        draft.rewrite(word, orphan or rest.strip("-"))
    around = [word for word in words[max(0, within.start - 1) : within.stop + 1] if word.text]
    if len(around) == 2 and around[0].text == around[1].text in (".", ","):  # as from "No. 1999/220."
        around[1].text = ""


def _orphan(draft: Draft, word: Word) -> str:
    """The source word that only this one translates: better an untranslated "two" than nothing."""
    prepared = draft.prepared
    alone = word.sources.difference(*(other.sources for other in draft.words if other is not word))
    texts = [prepared.source.text[slice(*prepared.spans[index])] for index in sorted(alone)]
    return next((text for text in texts if text.replace("-", "").isalpha() and text != word.text), "")


def _restore_order(draft: Draft, in_order: list[Fixed]) -> None:
    """`%s` and `{}` are filled from left to right, and a list keeps its order, wherever the model moved them."""
    spans = [fixed.span for fixed in in_order]
    words = [word for word in draft.words if word.fixed and word.fixed.span in spans] if len(spans) > 1 else []
    moved = [(word.fixed, word.text, word.sources) for word in words if word.fixed]
    if moved != sorted(moved, key=lambda entry: entry[0].span):
        if len({text for _, text, _ in moved}) > 1:
            draft.repairs.append(f"put {', '.join(fixed.forms[0] for fixed in in_order)} back in order")
        for word, entry in zip(words, sorted(moved, key=lambda entry: entry[0].span), strict=True):
            word.fixed, word.text, word.sources = entry
