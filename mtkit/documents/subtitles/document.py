"""A file of subtitles, in which only the lines of cues change."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import ClassVar

from mtkit.documents.protocol import DocumentFormat, Segment
from mtkit.documents.subtitles.lines import Letter, Line, Pair, Syntax, difference, read_lines, text_of
from mtkit.documents.subtitles.sentences import (
    Cue,
    Fragment,
    SentenceFinder,
    space_between_lines,
    space_between_sentences,
)
from mtkit.documents.subtitles.sharing import shares
from mtkit.documents.subtitles.sounds import is_sound_in_capitals
from mtkit.documents.subtitles.speakers import speakers_in
from mtkit.documents.tagged_text import CLOSES, OPENS, Inline, TaggedText
from mtkit.streams import UserError
from mtkit.streams.reading import ENCODING_OF_MARK
from mtkit.text.spans import Edit, Span, edited
from mtkit.text.truecasing import in_capitals

Row = re.Match[str]  # a line of the file, without its end

_ROW = re.compile(r"(?:(?<=[\r\n])(?<!\r(?=\n))|\A)[^\r\n]*")
_TIME = r"((?:\d{1,9}:){1,2}\d{1,9}(?:[,.:]\d{1,9})?)"
_TIMES = re.compile(rf"\ufeff?\s*{_TIME}\s*-{{1,2}} ?>\s*{_TIME}")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f]")
MOST_TAGS = 256  # in one cue


class Subtitles(DocumentFormat):
    syntax: ClassVar[Syntax]

    @abstractmethod
    def text_rows(self, rows: Sequence[Row], is_last: bool) -> Sequence[Row]:
        """Those that hold a cue's text, of all that lie between its times and the next cue's."""

    def read(self, data: bytes) -> list[Segment]:
        self._encoding = ENCODING_OF_MARK.get(data[:2], "utf-8")
        try:
            self.text = self.decode(data) if self._encoding == "utf-8" else data.decode(self._encoding)
        except UnicodeDecodeError:
            raise UserError(f"{self.name} starts as UTF-16, but is damaged; save it as UTF-8") from None
        self._cues = list(self._read_cues())
        if not self._cues and not self.may_lack_cues():
            raise UserError(f"{self.name} has no cue with times such as '00:00:01,000 --> 00:00:02,500'; "
                            "check that its name tells its format, and save it as UTF-8")
        self._repeated = dict(_repeated_lines(self._cues))
        self._sentences = list(SentenceFinder(self._cues, self.source_language).sentences(set(self._repeated)))
        self._tagged = list(map(self._shown, self._sentences))
        return [Segment(tagged.line) for tagged in self._tagged]

    def may_lack_cues(self) -> bool:
        return not self.text.lstrip("\ufeff").strip()

    def write(self, translations: Sequence[str]) -> bytes:
        new: dict[int, list[tuple[Fragment, list[Letter]]]] = {}  # by the start of the line
        shown_again = set(self._repeated.values())
        for sentence, tagged, translation in zip(self._sentences, self._tagged, translations, strict=True):
            if translation != tagged.line and (letters := _letters(tagged.read_mended(translation))):
                if is_sound_in_capitals(sentence, self._cues):
                    letters = _recased(letters, partial(in_capitals, language=self.target_language))
                for fragment, share in zip(sentence, _shared_out(letters, sentence, shown_again), strict=True):
                    new.setdefault(fragment.line.start, []).append((fragment, share))
        edits = (edit for cue in self._cues for edit in self._edits(cue, new))
        return self.finished(edited(self.text, edits)).encode(self._encoding)

    def finished(self, text: str) -> str:
        return text

    def _shown(self, sentence: Sequence[Fragment]) -> TaggedText[Pair]:
        letters = _joined([fragment.letters for fragment in sentence], space_between_lines)
        return _tagged(_recased(letters, str.lower) if is_sound_in_capitals(sentence, self._cues) else letters)

    def _read_cues(self) -> Iterator[Cue]:
        rows = list(_ROW.finditer(self.text))
        timed = {index: times for index, row in enumerate(rows) if (times := _TIMES.match(row[0]))}
        rows_of = {index: self.text_rows(rows[index + 1 : following], following == len(rows))
                   for index, following in pairwise([*timed, len(rows)])}
        speakers = speakers_in([self.syntax.unescape(self.syntax.tag.sub("", own[0][0]))
                                for own in rows_of.values() if own])
        for index, own in rows_of.items():
            if sum(len(self.syntax.tag.findall(row[0])) for row in own) > MOST_TAGS:
                raise UserError(f"{self.name}, line {index + 1}: a cue has over {MOST_TAGS} tags, which is the limit; "
                                "split the cue")
            lines = read_lines(self.text, [row.span() for row in own if row[0].strip()], self.syntax, speakers)
            yield Cue(_seconds(timed[index][1]), _seconds(timed[index][2]), list(lines))

    def _edits(self, cue: Cue, new: dict[int, list[tuple[Fragment, list[Letter]]]]) -> Iterator[Edit]:
        """A pair of tags may span lines, so all of a cue's are written again or none."""
        changes = [new.get(self._repeated.get(line.start, line.start), []) for line in cue.lines]
        for index, (line, parts) in enumerate(zip(cue.lines, changes, strict=True)) if any(changes) else ():
            letters = _with_parts(line, parts)
            if letters or not line.letters or not index:
                yield Edit(Span(line.start, line.end), line.written(letters, self.syntax))
            else:  # An empty line would end the cue, so its tags and dots join the line before.
                yield Edit(Span(cue.lines[index - 1].end, line.end), line.written([], self.syntax).strip())


def _seconds(time: str) -> float:
    clock, _, fraction = re.sub(r",|(?<=:\d\d:\d\d):", ".", time).partition(".")
    return sum(int(part) * 60**power for power, part in enumerate(clock.split(":")[::-1])) + float(f"0.{fraction}")


def _repeated_lines(cues: Sequence[Cue]) -> Iterator[tuple[int, int]]:
    """Captions that roll up show a line again. This gives the start of each repeat, and that of its first showing."""
    first: dict[int, int] = {}
    for earlier, later in pairwise(cues):
        above, below = ([line for line in cue.lines if line.letters] for cue in (earlier, later))
        if abs(later.start - earlier.end) < 0.05 and (below[1:] or later.end - later.start < 0.1):
            shown = {line.text: first.get(line.start, line.start) for line in above}
            first.update((line.start, shown[line.text]) for line in below[:-1] or below if line.text in shown)
    yield from first.items()


def _joined(parts: Sequence[Sequence[Letter]], space_between: Callable[[str, str], str]) -> list[Letter]:
    joined: list[Letter] = []
    for part in filter(None, parts):
        if joined and space_between(joined[-1].character, part[0].character):
            added = difference(joined[-1].pairs, part[0].pairs)[1]
            joined.append(Letter(" ", part[0].pairs[: len(part[0].pairs) - len(added)]))
        joined += part
    return joined


def _recased(letters: Sequence[Letter], recase: Callable[[str], str]) -> list[Letter]:
    return [Letter(character, letter.pairs) for letter in letters for character in recase(letter.character)]


def _tagged(letters: Sequence[Letter]) -> TaggedText[Pair]:
    parts: list[str | Inline[Pair]] = []
    opened: list[Inline[Pair]] = []
    for pairs, group in groupby([*letters, Letter("")], key=lambda letter: letter.pairs):
        closed, added = difference(tuple(inline.payload for inline in opened), pairs)
        parts += [opened.pop()._replace(form=CLOSES) for _ in closed]
        for pair in added:
            opened.append(Inline(pair, len(parts), "i", OPENS))
            parts.append(opened[-1])
        parts.append(text_of(list(group)))
    return TaggedText(parts)


def _letters(parts: Sequence[str | Inline[Pair]]) -> list[Letter]:
    """On one line, with no space at either end or twice."""
    letters: list[Letter] = []
    pairs: tuple[Pair, ...] = ()
    for part in parts:
        if isinstance(part, Inline):
            pairs = (*pairs, part.payload) if part.form == OPENS else pairs[:-1]
            continue
        for character in re.sub(r"[^\S\u00a0\u202f\u3000]", " ", _NOT_TEXT.sub("", part)):
            if not character.isspace() or letters and not letters[-1].character.isspace():
                letters.append(Letter(character, pairs))
    return letters[:-1] if letters and letters[-1].character.isspace() else letters


def _shared_out(letters: list[Letter], sentence: Sequence[Fragment], repeated: set[int]) -> Iterator[list[Letter]]:
    """Among cues first, and then among each one's lines. A cue that no word is left for goes on showing the last."""
    groups = groupby(sentence, key=lambda one: (one.cue, one.line.start in repeated))
    cues = [[one.text for one in group] for _, group in groups]
    own = letters
    for lines, share in zip(cues, shares(text_of(letters), list(map("".join, cues))), strict=True):
        own = letters[share] or own
        yield from (own[part] for part in shares(text_of(own), lines))


def _with_parts(line: Line, parts: Sequence[tuple[Fragment, list[Letter]]]) -> list[Letter]:
    """What lies between a line's sentences is spaced anew, and dots at its end stay, in the place of a comma."""
    pieces, position = [], 0
    for fragment, letters in parts:
        between = line.letters[position : fragment.start]
        text = text_of(between)
        pieces += [between[len(text) - len(text.lstrip()) : len(text.rstrip())], letters]
        position = fragment.end
    words, rest = _joined(pieces, space_between_sentences), line.letters[position:]
    ends_in_dots = text_of(rest).strip() in ("...", "…")
    return (words[:-1] if ends_in_dots and text_of(words[-1:]) == "," else words) + rest
