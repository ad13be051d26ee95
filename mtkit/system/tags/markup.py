"""Lifting inline tags and character references out of a paragraph, which leaves plain text to translate."""

import html
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from mtkit.text import patterns
from mtkit.text.spans import Edit, Span, edited, mover

# A file format writes its own inline elements as <mtkit1.b>, to tell them from tags in the text itself.
SYNTHETIC = "mtkit"
CODE_ELEMENTS = frozenset({"code", "kbd", "samp", "tt", "codeph", "filepath"})
BREAKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "button", "caption", "dd", "div", "dl", "dt",
    "figcaption", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "nav", "ol", "option", "p",
    "section", "table", "tbody", "td", "th", "thead", "title", "tr", "ul",
})
DEEPEST_NESTING = 100
OPENING, CLOSING, LONE = "opening", "closing", "lone"

TAG = regex.compile(rf"(?V1)(?:{patterns.CODE}|{patterns.PLACEHOLDER})(*SKIP)(*FAIL)|{patterns.TAG}")
_ENTITY = regex.compile(patterns.ENTITY)
_NAME = regex.compile(r"</?([\w:.-]*)")
_ANGULAR = regex.compile(r"""\bid=["'](START|CLOSE)_(\w+?)(?:_\d+)?["']""")  # <x id="START_BOLD_TEXT"/>
_SYMBOL_BEFORE = regex.compile(r"(?r)\b(?:(?:\p{Lu}\p{Ll}?){1,4}|\p{L}{1,2}|\d+)$")
_SYMBOL_AFTER = regex.compile(r" \w+")
_ONE_WORD = regex.compile(rf"(?V1)(?=..){patterns.WORD_OR_MARK}")


class Tag(NamedTuple):
    text: str
    number: int  # among the paragraph's tags
    position: int  # in the plain text
    space_before: str  # up to the neighbouring word or tag
    space_after: str
    inside_word: bool
    key: str  # the same for the two tags of an element
    role: str  # OPENING, CLOSING or LONE
    was_after_comma: bool = False  # which now follows it

    @property
    def name(self) -> str:
        name = self.key.partition(" ")[0]
        return name.partition(".")[2] if name.startswith(SYNTHETIC) else name


@dataclass
class Element:
    opening: Tag
    closing: Tag | None = None  # None for a tag that stands alone
    children: list["Element"] = field(default_factory=list)


class Markup(NamedTuple):
    text: str
    tags: Sequence[Tag] = ()
    elements: Sequence[Element] = ()
    references: dict[int, str] | None = None  # for str.translate: how the paragraph writes special characters

    def escape(self, text: str) -> str:
        return text.translate(self.references) if self.references else text

    def breaks(self) -> list[int]:
        """Positions that no sentence runs across."""
        return [tag.position for tag in self.tags if tag.name in BREAKS]

    def has_tag_inside(self, span: Span) -> bool:
        """Those at its ends do not count."""
        first = bisect_right(self.tags, span.start, key=lambda tag: tag.position)
        return first < len(self.tags) and self.tags[first].position < span.end

    def tags_within(self, span: Span) -> Sequence[Tag]:
        """With those at its ends."""
        start = bisect_left(self.tags, span.start, key=lambda tag: tag.position)
        return self.tags[start : bisect_right(self.tags, span.end, key=lambda tag: tag.position)]

    def edited(self, edits: Sequence[Edit]) -> "Markup":
        moved = mover(edits)
        tags = [tag._replace(position=moved(tag.position)) for tag in self.tags]
        return self._replace(text=edited(self.text, edits), tags=tags, elements=nested(tags))

    def code_spans(self) -> Iterator[Span]:
        """The content of code elements, and formulas such as H<sub>2</sub>O."""
        pending = list(self.elements)
        while pending:
            element = pending.pop()
            if element.closing and element.opening.name in CODE_ELEMENTS:
                yield Span(element.opening.position, element.closing.position)
            elif element.closing and element.opening.name in ("sub", "sup") and element.opening.inside_word:
                start, end = element.opening.position, element.closing.position
                if symbol := _SYMBOL_BEFORE.search(self.text, max(0, start - 20), start):
                    rest = element.closing.inside_word and _SYMBOL_AFTER.match(self.text, end)
                    yield Span(symbol.start(), rest.end() if rest else end)
            else:
                pending += element.children


def lift(paragraph: str, tags: bool = True, references: bool = True) -> Markup:
    found = list(TAG.finditer(paragraph)) if tags and "<" in paragraph else []
    bounds = [0, *(bound for match in found for bound in match.span()), len(paragraph)]
    runs = [paragraph[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    is_xml = any(SYNTHETIC not in match[0] for match in found)
    spellings = _spellings("\n".join(runs), is_xml) if references else {}
    if spellings:
        runs = [_ENTITY.sub(lambda match: html.unescape(match[0]), run) for run in runs]
    text, lifted = runs[0], []
    for number, (match, before, after) in enumerate(zip(found, runs, runs[1:], strict=False)):
        following = after or next(filter(None, runs[number + 2 : number + DEEPEST_NESTING]), "")
        inside_word = is_inside_word(text[-1:], following[:1])
        spaces = before[len(before.rstrip()) :], after[: len(after) - len(after.lstrip())]
        lifted.append(Tag(match[0], number, len(text), *spaces, inside_word, *_key_and_role(match[0])))
        text += f" {after}" if inside_word and after else after
    paired = {tag.number for tag in _paired_tags(nested(lifted))}
    lifted = [tag if tag.number in paired else tag._replace(role=LONE) for tag in lifted]
    return Markup(text, lifted, nested(lifted), str.maketrans(spellings))


def is_inside_word(before: str, after: str) -> bool:
    return bool(before and after and _ONE_WORD.fullmatch(before + after))


def _key_and_role(tag: str) -> tuple[str, str]:
    if half := _ANGULAR.search(tag):
        return half[2].lower(), OPENING if half[1] == "START" else CLOSING
    role = CLOSING if tag.startswith("</") else LONE if tag.endswith(("/>", "-->")) else OPENING
    return _NAME.match(tag)[1].lower(), role


def _paired_tags(elements: Sequence[Element]) -> Iterator[Tag]:
    for element in elements:
        if element.closing:
            yield from (element.opening, element.closing, *_paired_tags(element.children))


def _spellings(text: str, is_xml: bool) -> dict[str, str]:
    """The reference that stands for each character; none at all unless the text is consistent about it."""
    references, rest = set(_ENTITY.findall(text)), _ENTITY.sub("", text)
    spellings = {html.unescape(reference): reference for reference in references}
    if len(spellings) < len(references) or any(len(character) != 1 or character in rest for character in spellings):
        return {}
    if is_xml and "&" not in rest and "<" not in rest:
        return {"&": "&amp;", "<": "&lt;", **spellings}
    return spellings


def nested(tags: Sequence[Tag]) -> list[Element]:
    """A tag that is never closed stands alone. If they do not nest, all do, and so only keep their order."""
    open_elements: list[Element] = []
    top: list[Element] = []
    for tag in tags:
        if tag.role != CLOSING:
            top.append(Element(tag))
            open_elements += top[-1:] if tag.role == OPENING else []
            continue
        while open_elements and open_elements[-1].opening.key != tag.key:
            open_elements.pop()
        if not 0 < len(open_elements) <= DEEPEST_NESTING:
            return [Element(tag) for tag in tags]
        element = open_elements.pop()
        element.closing = tag
        while top[-1] is not element:
            element.children.insert(0, top.pop())
    return top
