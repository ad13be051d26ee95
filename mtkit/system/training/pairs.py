"""A training pair as `translate` would show its source, with the same done to its target."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import count, cycle, filterfalse
from typing import NamedTuple

import regex

from mtkit.system.reading.dashes import dash_edits
from mtkit.system.reading.folding import WORD, Casing, fold, is_prose
from mtkit.system.reading.known_words import CACHE_SIZE, KnownWords
from mtkit.system.reading.names import CAPITALISE_NOUNS
from mtkit.system.reading.paragraph import Paragraph
from mtkit.system.reading.reader import Reader
from mtkit.system.search.copying import has_words
from mtkit.system.spans.counts import counts_something
from mtkit.system.spans.kept import FRAME, NAME, NUMBER, PLACEHOLDER, Fixed, Keeper
from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.numbers import NumberStyle, value_of
from mtkit.system.spans.showing import FOR_NUMBERS, FOR_OTHERS, is_small_or_in_word
from mtkit.system.tags import pairs
from mtkit.text.normalizing import normalize, plain_marks
from mtkit.text.spans import Edit, Span, edited, set_apart

RARE = 10  # A name that is copied, and is no more frequent than this, teaches more as a stand-in.

# Most sentences have nothing to take off. These are words, with no capital but the first letter of a word.
_PLAIN = re.compile(r"(?:[A-ZÀ-ÖØ-Þ]?[a-zß-öø-ÿ]{0,50}+(?<=\w)(?:,? |[-'](?=\w)|[.!?]?$))++")
# Words, acronyms among them, and marks that no reader lifts or keeps.
_PROSE = re.compile(r"(?:(?:[A-ZÀ-ÖØ-ÞŒ]?[a-zß-öø-ÿœ]{1,50}+|[A-ZÀ-ÖØ-Þ]{1,9}+s?)"
                    r"(?:(?:[,;.?!]| ?:| [-–;?!])? (?=\w)|[-'’](?=\w)|(?: ?[!?]|\.)?\Z))++")
_INNER_END = re.compile(r"[.?!:] ")
_LIST_LETTER = re.compile(r"[a-zIVX]{1,4}\. ")
_AROUND_FIGURE = regex.compile(r"(?P<before>\D*)(?P<figure>\d.*?)(?P<after>\s?(?:[\p{Sc}%‰°].*|[A-Za-zµμ/²³]{1,4}))?")
_UNNUMBERED = regex.compile(r"%%(*SKIP)(*FAIL)|%(?!\d+\$|\(|[1-9](?![\w.]))")
_GLUED = regex.compile(r"[\w-]")


class _Side(NamedTuple):
    text: str
    body: Span  # without the frame
    fixed: Sequence[Fixed]
    folds: Sequence[Edit]
    is_shouted: bool
    inner_frames: Sequence[Span] = ()  # such as the list mark of a later sentence


class PairPreparer:
    def __init__(self, source_language: str, target_language: str, known: tuple[KnownWords, KnownWords]) -> None:
        keeper, languages = Keeper(without=[NAME]), (source_language, target_language)
        styles = NumberStyle(*languages), NumberStyle(*languages[::-1])
        self._readers = [Reader(language, language, keeper, words, style)
                         for language, words, style in zip(languages, known, styles, strict=True)]
        self._facts, self._known = (styles[0].source, styles[0].target), known[0]
        self._words, self._has_rare_name = known, lru_cache(CACHE_SIZE)(self._find_rare_name)
        self._copies_names = self._facts[0].language not in CAPITALISE_NOUNS and known[0].is_large

    def prepare(self, source: str, target: str, hides_numbers: bool = True) -> tuple[str, str]:
        is_plain = source[1:].islower() and _PLAIN.fullmatch(source) and _PLAIN.fullmatch(target)
        if is_plain and not self._rare_names(source.partition(" ")[0]):
            return source, target
        first = self._as_prose(0, source) or self._read(0, source, pairs.KINDS)
        paired = [tag.name for tag in first.markup.tags] if isinstance(first, Paragraph) else []
        second = self._as_prose(1, target) or self._read(1, target, paired)
        if isinstance(first, _Side) and isinstance(second, _Side) and not self._rare_names(first.text):
            return first.text, second.text
        left, right = _side(first, True), _side(second, True)
        if not left or not right or len(left.fixed) != len(right.fixed):
            left, right = _side(first, False), _side(second, False)
        if not left or not right:
            return normalize(source), normalize(target)
        hides_numbers |= any(item.kind == PLACEHOLDER for item in left.fixed)
        matches = sorted([*self._same_spans(left, right, hides_numbers), *self._same_names(left, right)])
        numbers, others = cycle(FOR_NUMBERS), cycle(FOR_OTHERS)
        words = [next(numbers if is_count else others) for _, _, is_count in matches]
        source_masks = [Edit(span, word) for (span, _, _), word in zip(matches, words, strict=True)]
        target_masks = [Edit(span, word) for (_, span, _), word in zip(matches, words, strict=True)]
        # Capitals that only the target has are the translator's choice.
        target_folds = right.folds if left.folds else ()
        return _written(left, source_masks, left.folds), _written(right, target_masks, target_folds)

    def rare_names(self, source: str) -> set[str]:
        return {source[start:end] for start, end in self._rare_names(source)}

    def prepare_target(self, target: str) -> str:
        """Text with no source, for a language model or to be translated back."""
        side = None if _PLAIN.fullmatch(target) else _side(self._read(1, target, pairs.KINDS), True)
        if side is None:
            return normalize(target)
        numbers, others = cycle(FOR_NUMBERS), cycle(FOR_OTHERS)
        masks = [Edit(item.span, next(numbers if counts_something(item) else others))
                 for item in side.fixed if not is_small_or_in_word(side.text, item)]
        return _written(side, masks, side.folds if side.is_shouted else ())

    def _as_prose(self, side: int, line: str) -> _Side | None:
        """What a reader would make of a line in which it has nothing to find, at a tenth of the cost."""
        if not _PROSE.fullmatch(line) or _LIST_LETTER.match(line):
            return None
        text = line.replace("’", "'")
        parts = _INNER_END.split(text)
        # A reader may join some of the parts, so several must each be beyond doubt.
        if len(parts) == 1 and fold(text, (), self._words[side]) == Casing() or all(map(is_prose, parts)):
            return _Side(text, Span(0, len(text)), (), (), False)
        return None

    def _read(self, side: int, line: str, paired: Sequence[str]) -> Paragraph:
        reader = self._readers[side]
        return reader.read(reader.without_access_key(line)[0], paired=paired, is_source=side == 0)

    def _same_spans(self, left: _Side, right: _Side, hides_numbers: bool) -> Iterator[tuple[Span, Span, bool]]:
        """Kept spans that both sides have, each with whether it is a count."""
        waiting: dict[Hashable, list[tuple[Span, Span]]] = defaultdict(list)
        for item, key, figure in _identified(right, self._facts[1]):
            waiting[key].append((item.span, figure))
        for item, key, figure in _identified(left, self._facts[0]):
            if not waiting[key]:
                continue
            whole, other_figure = waiting[key].pop(0)
            if not is_small_or_in_word(left.text, item) and (hides_numbers or item.kind != NUMBER):
                # "50%" may have become "50 Prozent", and a model must not learn to add that word to a stand-in.
                is_alike = (figure == item.span) == (other_figure == whole)
                yield *((item.span, whole) if is_alike else (figure, other_figure)), counts_something(item)

    def _same_names(self, left: _Side, right: _Side) -> Iterator[tuple[Span, Span, bool]]:
        taken = [{position for span in (*side.inner_frames, *(item.span for item in side.fixed))
                  for position in range(*span)} for side in (left, right)]
        runs: list[Span] = []
        for word in self._rare_names(left.text):
            if left.body.start <= word.start and word.end <= left.body.end and taken[0].isdisjoint(range(*word)):
                is_next = runs and left.text[runs[-1].end : word.start] == " "
                runs.append(Span(runs.pop().start, word.end) if is_next else word)
        for run in runs:
            name = left.text[run.start : run.end]
            start = right.text.find(name, *right.body)
            place = Span(start, start + len(name))
            is_whole = not _GLUED.search(right.text[start - 1 : start] + right.text[place.end : place.end + 1])
            if start >= 0 and is_whole and taken[1].isdisjoint(range(*place)):
                taken[1].update(range(*place))
                yield run, place, False

    def _rare_names(self, text: str) -> list[Span]:
        if not self._copies_names:
            return []
        # Most lines have no such word, and finding each word's place is the slow part.
        if not any(map(self._has_rare_name, filterfalse(str.islower, text.split()))):
            return []
        return [Span(*word.span()) for word in WORD.finditer(text) if self._is_rare_name(word[0])]

    def _find_rare_name(self, token: str) -> bool:
        return any(map(self._is_rare_name, WORD.findall(token)))

    def _is_rare_name(self, word: str) -> bool:
        known = self._known
        return word[0].isupper() and len(word) > 1 and known.count(word) <= RARE and not known.count(word.lower())


def _side(paragraph: Paragraph | _Side, only_worded: bool) -> _Side | None:
    """`only_worded` also takes off what `translate` would only copy, such as the `: %s` of "Error: %s"."""
    if isinstance(paragraph, _Side):
        return paragraph
    spans = [span for span, source in zip(paragraph.spans, paragraph.sources, strict=True)
             if has_words(source) or not only_worded]
    if not spans:
        return None
    body = Span(spans[0].start, spans[-1].end)
    folds = [Edit(Span(start + span.start, start + span.end), word)
             for (start, _), source in zip(paragraph.spans, paragraph.sources, strict=True)
             for span, word in source.casing.folds if body.start <= start < body.end]
    fixed = [item for item in paragraph.fixed if body.start <= item.span.start < body.end]
    is_shouted = any(one.casing.is_shouted for one in paragraph.sources)
    return _Side(paragraph.markup.text, body, [item for item in fixed if item.kind != FRAME], folds, is_shouted,
                 [item.span for item in fixed if item.kind == FRAME])


def _identified(side: _Side, facts: LocaleFacts) -> Iterator[tuple[Fixed, Hashable, Span]]:
    """Each span, what it has in common with its translation, and where its figure lies, without signs or units."""
    places = count(1)
    for item in side.fixed:
        written = side.text[item.span.start : item.span.end]
        if item.kind == PLACEHOLDER:  # A translator numbers them in order to move them, so all get their numbers.
            yield item, _UNNUMBERED.sub(lambda _: f"%{next(places)}$", written), item.span
        else:
            yield item, *_identity(written, item, facts)


def _identity(written: str, item: Fixed, facts: LocaleFacts) -> tuple[Hashable, Span]:
    parts = _AROUND_FIGURE.fullmatch(written) if item.kind == NUMBER else None
    if parts is None:
        return written, item.span
    figure = Span(item.span.start + parts.start("figure"), item.span.start + parts.end("figure"))
    value = value_of(parts["figure"], facts)
    # A version is spelt alike in both languages, and then has no value in one of them.
    is_plain = value is not None and not any(map(str.isalpha, parts["figure"]))
    return regex.sub(r"\D", "", parts["figure"]) if value is None or is_plain else f"{value.normalize():f}", figure


def _written(side: _Side, masks: Sequence[Edit], folds: Sequence[Edit]) -> str:
    text = side.text
    padded = [set_apart(text, *mask) for mask in masks]
    taken = {position for span, _ in masks for position in range(*span)}
    frame = [Edit(Span(0, side.body.start), ""), Edit(Span(side.body.end, len(text)), "")]
    frame += [Edit(Span(start, end + text.startswith(" ", end)), "") for start, end in side.inner_frames]
    dashes = [edit for edit in dash_edits(text, side.fixed) if side.body.start < edit.span.start < side.body.end]
    edits = sorted([*frame, *padded, *dashes, *(fold for fold in folds if taken.isdisjoint(range(*fold.span)))])
    return plain_marks(edited(text, edits)).replace("\t", " ").replace("\n", " ").replace("\r", " ")
