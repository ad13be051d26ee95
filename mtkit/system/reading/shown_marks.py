"""The quotation marks and brackets that a pretrained model is shown, though they were lifted as tags.

It has read plenty, and needs them: without its quotation marks, `"I know," she adds` is another sentence. Where it
writes the same marks, they say where the tags go.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mtkit.system.tags.markup import LONE, OPENING, Tag
from mtkit.system.tags.pairs import BRACKET, QUOTE
from mtkit.text.spans import Span

BRACKETS = ("(", ")", "[", "]")
_NARROW = str.maketrans("（）", "()")


class Mark(NamedTuple):
    position: int  # in the sentence
    text: str  # as the model reads it
    tag: int  # its number in the paragraph
    is_lone: bool = False  # Its partner is in another paragraph.


def shown_marks(tags: Sequence[Tag], sentence: Span) -> list[Mark]:
    """Of the tags in and around a sentence: each pair with a half inside it, but for a quotation within another.

    A quotation that began in another paragraph is shown to end where its speaker is named, as in `I think," he said`.
    """
    inner = {tag.key for tag in tags
             if sentence.start < tag.position < sentence.end and (tag.role != LONE or tag.was_after_comma)}
    others = {tag.key for tag in tags if tag.text.translate(_NARROW) not in BRACKETS}  # as of a Markdown link
    marks, quotation = [], None
    for tag in (tag for tag in tags if tag.key in inner):
        position = tag.position - sentence.start
        if tag.name == BRACKET and tag.key not in others:
            marks.append(Mark(position, tag.text.translate(_NARROW), tag.number))
        elif tag.name == QUOTE and quotation in (None, tag.key):
            position += tag.was_after_comma and tag.position < sentence.end
            marks.append(Mark(position, '"', tag.number, tag.role == LONE))
            quotation = tag.key if tag.role == OPENING else None
    return marks
