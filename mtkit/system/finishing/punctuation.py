"""A translation ends as its source does, and has the target language's own marks."""

from itertools import pairwise, takewhile

import regex

from mtkit.system.finishing.inverted_marks import pair_inverted_marks
from mtkit.system.finishing.own_marks import counterparts, written_marks
from mtkit.system.reading.dashes import typed_dashes
from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word
from mtkit.system.tags.pairs import BRACKET, QUOTE
from mtkit.text.spans import Edit, edited
from mtkit.text.truecasing import capitalize
from mtkit.text.typography import FULL_WIDTH, WITHOUT_FULL_STOP, Typography, final_marks

LOST_PAIR = "left out brackets or quotation marks"  # and often what they enclosed

_PAIRED = {QUOTE: regex.compile(r"[\"“”„«»「」]"), BRACKET: regex.compile(r"[()\[\]（）]")}
_BALANCED = regex.compile(r"(?:[(（](?R)*[)）]|\[(?R)*\])")
_ABBREVIATION = regex.compile(r"(?:\p{L}{1,2}\.){2,}|etc\.|usw\.")
_THAI_ABBREVIATION = regex.compile(r"[\s.]\p{Thai}{1,2}\.$")
_APOSTROPHE = regex.compile(r"(?<=\w)'|'(?=\w)")


class Punctuator:
    def __init__(self, source: Typography, target: Typography, apostrophe: str) -> None:
        self._source, self._target, self._apostrophe = source, target, apostrophe

    def punctuate(self, draft: Draft) -> None:
        own = [word for word in draft.words if not word.fixed]
        closing = _find_marks(draft)
        if not all(word.text.isalnum() for word in own[:-1]) or own and own[-1].text != ".":
            self._pair_own_marks(draft, own)
            for word in own if self._apostrophe != "'" else ():
                word.text = _APOSTROPHE.sub(self._apostrophe, word.text)
        first, *rest = [word for word in draft.words if word.text] or [Word([])]
        if first.text in (",", ";", ":") and rest:  # The frame holds any mark that the source starts with.
            first.text = ""
            if draft.prepared.source.text[:1].isupper() and not rest[0].fixed:
                rest[0].text = capitalize(rest[0].text, self._target.language)
        _drop_first_hyphen(draft)
        _drop_second_stops(draft)
        _close_commas(draft)
        _type_dashes(draft)
        self._end_as_source(draft)
        pair_inverted_marks(draft, self._target.language)
        draft.words = [word for word in draft.words if word not in closing] + closing

    def _pair_own_marks(self, draft: Draft, own: list[Word]) -> None:
        """The model may quote what the source does not. Where the source does, its marks are put back as tags."""
        source = draft.prepared.source
        found = {QUOTE if mark.text == '"' else BRACKET for mark in source.marks if draft.marks}
        _take_out_marks(draft)
        for kind, pattern in _PAIRED.items():
            marks = "".join(mark for word in own for mark in pattern.findall(word.text))
            # The marks of a kept span, such as f(x) or 27", do not count.
            if not marks or pattern.search(edited(source.text, [Edit(item.span, " ") for item in source.fixed])):
                continue
            is_paired = len(marks) % 2 == 0 if kind == QUOTE else not _BALANCED.sub("", marks[:100])
            if kind in source.lifted and kind not in found or not is_paired:
                for word in own:
                    draft.rewrite(word, pattern.sub("", word.text))
            elif kind == QUOTE:
                self._typeset_quotes(draft, pattern)

    def _typeset_quotes(self, draft: Draft, pattern: regex.Pattern) -> None:
        marks, count = self._target.quotes('"', '"'), 0
        words = [word for word in draft.words if word.text]
        for word, following in zip(words, [*words[1:], None], strict=True):
            if word.fixed:
                continue
            is_alone = pattern.fullmatch(word.text)
            for match in reversed(list(enumerate(pattern.finditer(word.text), count))):
                word.text = word.text[: match[1].start()] + marks[match[0] % 2] + word.text[match[1].end() :]
                count += 1
            if is_alone and count % 2 and following:
                following.gap = ""
            elif is_alone:
                word.gap = ""

    def _end_as_source(self, draft: Draft) -> None:
        source, spans = draft.prepared.source, draft.prepared.spans
        found = _source_ending(draft)
        plain = self._source.plain_ending(found[0]) if found else ""
        if not plain and self._source.language in WITHOUT_FULL_STOP:
            return
        if found and _ends_quotation_earlier(draft, found):
            plain = "."
        if plain == "." and self._target.language in WITHOUT_FULL_STOP and _THAI_ABBREVIATION.search(draft.text()):
            return
        own, words = "", [word for word in draft.words if word.text]
        quoted = _quoted_endings(draft)
        while words and not (words[-1].fixed or words[-1] in quoted or _ABBREVIATION.fullmatch(words[-1].text)):
            last = words[-1]
            if last.text == "." and own and not last.gap and found and source.text[: found.start()].endswith("."):
                break  # It ends an abbreviation, as the source's does.
            if ending := final_marks(last.text):
                own, last.text = ending[0] + own, last.text[: ending.start()]
            if last.text:
                break
            words.pop()
        # A Japanese question may end in a full stop.
        if plain == "." and self._source.language in FULL_WIDTH and self._target.plain_ending(own) == "?":
            plain = "?"
        # An abbreviation's stop ends the sentence too, unless a bracket may come after it.
        if not words or plain == "." and words[-1].text.endswith(".") and BRACKET not in source.lifted:
            return
        if source.is_label and plain == "." and not (own and _letters(words[-1].text) <= _letters(source.text)):
            return  # The stop was an abbreviation's, as in "Tel.:", and the model has spelt that out.
        if found and (marks := self._target.ending(plain)):
            sources = {index for index, span in enumerate(spans) if span.start >= found.start()}
            draft.words.append(Word([], sources, text=marks.strip(), gap=marks[: len(marks) - len(marks.lstrip())]))


def _letters(text: str) -> int:
    """In its last word."""
    return sum(map(str.isalpha, text.rpartition(" ")[2]))


def _take_out_marks(draft: Draft) -> None:
    """The space before one that opens passes to what it encloses, even if that is no word, as in "pwd [-LP]"."""
    for word, following in pairwise(draft.words if draft.marks else ()):
        if word in draft.marks and word.gap and (following.fixed or not following.text.startswith(tuple(",.;:!?)]"))):
            following.gap = following.gap or word.gap
    for word in draft.marks:
        word.text = ""


def _drop_first_hyphen(draft: Draft) -> None:
    """A model may take a source that starts in lower case for the end of a compound, and write "-Tabelle"."""
    first = next((word for word in draft.words if word.text), None)
    if first and first.text[0] == "-" and not first.fixed and draft.prepared.source.text[0].isalpha():
        first.text = first.text[1:] if draft.text()[1:2].isalpha() else first.text


def _drop_second_stops(draft: Draft) -> None:
    """A model that was made to write "3 p.m." may add the stop that it meant to write."""
    for word, following in pairwise(draft.words if draft.prepared.slots else ()):
        if word.fixed and word.text.endswith(".") and following.text == "." and not following.fixed:
            following.text = ""


def _close_commas(draft: Draft) -> None:
    """A model that learnt from some tokenised text may put a space before one."""
    for word, following in pairwise(draft.words):
        if word.text == "," and word.gap and following.gap and " ," not in draft.prepared.source.text:
            word.gap = ""


def _type_dashes(draft: Draft) -> None:
    source = draft.prepared.source
    if not (dashes := typed_dashes(source.text, source.fixed)):
        return
    places = {dash.span("hyphens") for dash in dashes}
    tokens = {index for index, span in enumerate(draft.prepared.spans) if span in places}
    for word, following in pairwise(word for word in draft.words if word.text):
        if not word.fixed and word.text in ("-", "–", "—") and (word.gap and following.gap or word.sources & tokens):
            word.text, word.gap, following.gap = dashes[0]["hyphens"], " ", " "


def _find_marks(draft: Draft) -> list[Word]:
    """Note where the model wrote the marks that it was shown, and return those that it wrote after its final stop."""
    if not (shown := draft.prepared.source.marks):
        return []
    written = written_marks(draft)
    draft.marks = counterparts(draft, written)
    draft.faults += [LOST_PAIR] * (len(written) < len(shown) - 1)
    return list(takewhile(draft.marks.__contains__, reversed(draft.words)))[::-1] if _ends_inside(draft) else []


def _source_ending(draft: Draft) -> regex.Match | None:
    source = draft.prepared.source
    return final_marks(source.text, source.fixed[-1].span.end if source.fixed else 0)


def _ends_quotation_earlier(draft: Draft, ending: regex.Match) -> bool:
    """The source ends with a quoted question or exclamation, and the translation goes on: 「なぜ？」と尋ねた。"""
    if not draft.marks or draft.prepared.source.marks[-1].position < ending.end():
        return False
    place = draft.words.index(draft.marks[-1])
    return (draft.words[place - 1].text in ("?", "!", "？", "！", "؟")
            and any(word.text[:1].isalnum() for word in draft.words[place:]))


def _quoted_endings(draft: Draft) -> list[Word]:
    """The ends of questions and exclamations that the source quotes earlier, and the model may have put last."""
    if not draft.marks:
        return []
    found = _source_ending(draft)
    before_ending = draft.prepared.source.text[: found.start() if found else None]
    return [word for word, following in pairwise(draft.words)
            if following in draft.marks and word.text in ("?", "!") and word.text in before_ending]


def _ends_inside(draft: Draft) -> bool:
    last = next((word for word in reversed(draft.words) if word not in draft.marks), None)
    return last is not None and not last.fixed and bool(final_marks(last.text)) and last not in _quoted_endings(draft)
