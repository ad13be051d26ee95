"""Writing a translated passage as Markdown that has the source's elements, and no others."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from html.entities import codepoint2name

import pyromark

from mtkit.documents.html.characters import plain
from mtkit.documents.html.tokens import Markup, Surroundings, Token
from mtkit.documents.markdown.characters import escaped, escaped_at_line_start, label_of
from mtkit.documents.markdown.extensions import URL
from mtkit.documents.tagged_text import CLOSES, OPENS
from mtkit.formats.parts import joined

EMPHASES = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
LINK_TEXT, IMAGE = "link", "image"  # names of tokens
LINE_START = "line start"  # that of a token after which text could be taken for the start of a block

Piece = str | Markup

_AFTER_ADDRESS = re.compile(r"""[?!.,:;)'"“”‘’«»‹›…]*+(?=\s|\Z)""")
_CLOSING_HASHES = re.compile(r"(?:(?<= )|\A)(?=#+\Z)")


class ShortLink(Token):
    """The end of a link whose text is also its label, as in [dog] and [dog][]."""

    label = attributes = ""

    def after(self, text: str) -> str:
        return self.raw if label_of(text) == label_of(self.label) else f"][{self.label}]{self.attributes}"


@dataclass(frozen=True)
class MarkdownWriter:
    labels: Collection[str] = ()
    also: str = ""  # characters that are syntax here, such as the bars of a table
    is_heading: bool = False

    def __call__(self, parts: Sequence[Piece], around: Surroundings) -> str:
        spaced = _with_spaces_outside([plain(part) if isinstance(part, str) else part for part in parts])
        pieces = list(self._escaped(spaced, around))
        # Whether * and _ are emphasis depends on the characters beside them, which are new.
        if any(map(_is_emphasis, pieces)) and not _is_read_back(pieces, around):
            starred = [_respelt(piece, as_html=False) for piece in pieces]
            pieces = starred if _is_read_back(starred, around) else [_respelt(piece, as_html=True) for piece in pieces]
        return "".join(_with_labels(pieces))

    def _escaped(self, parts: Sequence[Piece], around: Surroundings) -> Iterator[Piece]:
        starts_line = around.before.name == LINE_START
        beside = [around.before.raw, *(_written(part) for part in parts), around.after.raw]
        for index, part in enumerate(parts):
            before, after = beside[index], beside[index + 2]
            if isinstance(part, Markup):
                yield part
                continue
            # Brackets that touch a link would become part of it.
            touches_link = before.endswith("]") and part.startswith("[") or after.startswith("[") and part.endswith("]")
            text = escaped(part, around.spellings | ({"[": "\\["} if touches_link else {}), self.labels, self.also)
            if before.endswith("]") and text.startswith(("(", ":") if starts_line and index < 4 else "("):
                text = "\\" + text
            if after.startswith("[") and text.endswith("!") and "!" not in around.spellings:
                text = text[:-1] + "\\!"
            if index and _is_address(parts[index - 1]):
                text = _after_address(text)
            if text[-1].isalnum() and any(map(_is_address, parts[index + 1 : index + 2])):
                text += " "
            if "|" in self.also and index == len(parts) - 1:  # GitHub takes even "\\|" for an escaped bar.
                text = text[:-2] + "&#92;" if text.endswith("\\\\") else text
            if self.is_heading and index == len(parts) - 1:
                text = _CLOSING_HASHES.sub(r"\\", text)
            yield escaped_at_line_start(text) if starts_line and not index else text


def _written(piece: Piece) -> str:
    return piece if isinstance(piece, str) else piece.written


def _is_emphasis(piece: Piece) -> bool:
    return isinstance(piece, Markup) and piece.written in ("*", "**", "_", "__", "~", "~~")


def _with_spaces_outside(parts: Sequence[Piece]) -> list[Piece]:
    """Emphasis cannot start or end with a space, and neither can a passage."""
    backwards = _with_spaces_moved(parts, CLOSES, str.rstrip)[::-1]
    return joined(_with_spaces_moved(backwards, OPENS, str.lstrip)[::-1])


def _with_spaces_moved(pieces: Sequence[Piece], form: str, strip: Callable[[str], str]) -> list[Piece]:
    """Carries each space on past the marks of this form that come next, and drops the last one."""
    result: list[Piece] = []
    space = ""
    for piece in pieces:
        if isinstance(piece, str):
            words = strip(piece)
            result += [space, words] if words else []
            space = piece.replace(words, "", 1) if words else space or piece
        elif _is_emphasis(piece) and piece.token.form == form:
            result.append(piece)
        else:
            result += [space, piece]
            space = ""
    return result


def _is_address(piece: Piece) -> bool:
    return isinstance(piece, Markup) and piece.token.name == URL


def _after_address(text: str) -> str:
    """A bare address runs on to the next space. GitHub leaves only some marks, and entities, out of its end."""
    marks = _AFTER_ADDRESS.match(text)
    if not marks:
        return f" {text}"
    spelt = (mark if mark.isascii() else f"&{codepoint2name[ord(mark)]};" for mark in marks[0])
    return "".join(spelt) + text[marks.end() :]


def _respelt(piece: Piece, as_html: bool) -> Piece:
    if isinstance(piece, str) or not _is_emphasis(piece):
        return piece
    tag = piece.token.form.format(piece.token.name)
    return piece._replace(written=tag if as_html else piece.written.replace("_", "*"))


def _is_read_back(pieces: Sequence[Piece], around: Surroundings) -> bool:
    opening, closing = ([Markup(tags[side].raw, tags[side]) for tags in around.wrappers] for side in (0, 1))
    whole = [*opening, *pieces, *reversed(closing)]
    expected = [piece.token.form.format(piece.token.name) for piece in whole
                if isinstance(piece, Markup) and _is_emphasis(piece)]
    texts = ["a ", *map(_stand_in, whole), " "]
    rendered = pyromark.html("".join(texts), options=pyromark.Options.ENABLE_STRIKETHROUGH)
    # GitHub holds ~~ to the rules of *, and this parser does not: a mark inside needs a mark or a space outside.
    flanks = ((before[-1], after[0])[:: 1 if piece.token.form == OPENS else -1]
              for before, piece, after in zip(texts, whole, texts[2:], strict=False)
              if isinstance(piece, Markup) and _is_emphasis(piece))
    return re.findall("</?(?:em|strong|del)>", rendered) == expected and not any(
        outside.isalnum() and not inside.isalnum() for outside, inside in flanks
    )


def _stand_in(piece: Piece) -> str:
    """Something that is to the emphasis beside it what the piece is."""
    if isinstance(piece, str) or _is_emphasis(piece):
        return _written(piece)
    if piece.token.name == LINK_TEXT and piece.token.form in (OPENS, CLOSES) and piece.written == piece.token.written:
        return "[" if piece.token.form == OPENS else "](x)"
    return "".join("x" if edge.isalnum() else "." for edge in (piece.written[:1], piece.written[-1:]))


def _with_labels(pieces: Sequence[Piece]) -> list[str]:
    written, start = list(map(_written, pieces)), 0
    for index, piece in enumerate(pieces):
        if isinstance(piece, Markup) and piece.token.name == LINK_TEXT and piece.token.form == OPENS:
            start = index + 1
        elif isinstance(piece, Markup) and isinstance(piece.token, ShortLink):
            written[index] = piece.token.after("".join(written[start:index]))
    return written
