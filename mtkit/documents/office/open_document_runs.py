"""The inside of an OpenDocument paragraph (ODF 1.3, part 3, chapters 5 to 7)."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lxml import etree

from mtkit.documents.office.passages import Runs
from mtkit.documents.office.pieces import (
    BREAK,
    CODE,
    CODE_STYLE,
    EMPHASIS,
    LINK,
    NEW_LINE,
    OBJECT,
    PLAIN,
    SUBSCRIPT,
    SUPERSCRIPT,
    SYMBOL_FONT,
    UNSEEN,
    Kept,
    Mark,
    Piece,
    Step,
    Style,
    Text,
    enclosed,
)
from mtkit.documents.tagged_text import WORD
from mtkit.formats import xml

TEXT, STYLE, OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style", "office"))

_WHITESPACE = re.compile("[ \t\r\n]+")
_SPECIAL = re.compile(r"(\t|\n|^ +|(?<=[ \t\n]) +)")  # A reader would collapse these.
_RANGE = re.compile(r"(.+)-(?:start|end)|annotation")
_MARKS = {"tab": BREAK, "line-break": NEW_LINE, "note": OBJECT, "number": BREAK}
_UNSEEN_PROPERTY = re.compile(r"rsid|language|country|script|kerning|letter-spacing|-asian|-complex")
_EMPHASES = ("font-weight", "font-style", "text-underline-style", "text-line-through-style", "display", "named")


class OpenDocumentRuns(Runs):
    def __init__(self, styles: Iterable[xml.Element]) -> None:
        self._styles = {(style.get(f"{STYLE}family"), style.get(f"{STYLE}name")): style for style in styles}
        self._properties: dict[str, dict[str, str]] = {}
        self._follows_space, self._ends_in_word = True, False  # in reading, and in writing

    def pieces(self, paragraph: xml.Element) -> list[Piece]:
        if self._is_code("paragraph", paragraph.get(f"{TEXT}style-name", "")):
            return []
        self._follows_space = True
        return list(self._pieces_in(paragraph, Style(())))

    def add(self, parent: xml.Element, content: str | xml.Element, style: Style) -> None:
        for span in style.model:
            parent = etree.SubElement(parent, span.tag, span.attrib)
        if not isinstance(content, str):
            parent.append(content)
            return
        for index, text in enumerate(_SPECIAL.split(content)):
            if text in ("\t", "\n"):
                etree.SubElement(parent, f"{TEXT}tab" if text == "\t" else f"{TEXT}line-break")
            elif index % 2 and not (text == " " and index == 1 and content[0] == " " and self._ends_in_word):
                etree.SubElement(parent, f"{TEXT}s", {f"{TEXT}c": str(len(text))} if len(text) > 1 else {})
            elif (last := xml.last_child(parent)) is not None:
                last.tail = (last.tail or "") + text
            else:
                parent.text = (parent.text or "") + text
        self._ends_in_word = not content[-1].isspace()

    def fill(self, paragraph: xml.Element, steps: Sequence[Step]) -> None:
        self._ends_in_word = False
        super().fill(paragraph, steps)

    def _pieces_in(self, parent: xml.Element, style: Style) -> Iterator[Piece]:
        yield from self._texts(parent.text, style)
        for child in parent:
            name = xml.name(child)
            if child.tag == f"{TEXT}span":
                yield from self._pieces_in(child, self._with_span(style, child))
            elif child.tag in (f"{TEXT}a", f"{TEXT}meta") or name == "content-control":
                yield from enclosed(child, child, LINK if name == "a" else PLAIN, list(self._pieces_in(child, style)))
            elif name == "ruby":  # A guide to pronunciation is of no use for other words.
                yield from (piece for base in child.iterchildren(f"{TEXT}ruby-base")
                            for piece in self._pieces_in(base, style))
            elif name == "s" and re.fullmatch("[0-9]{1,3}", count := child.get(f"{TEXT}c", "1")):
                self._follows_space = False
                yield Text(" " * int(count), style)
            elif name != "soft-page-break":
                mark = _mark_of(child, style)
                self._follows_space &= mark.name == UNSEEN
                yield mark
            yield from self._texts(child.tail, style)

    def _texts(self, text: str | None, style: Style) -> Iterator[Text]:
        if text := _WHITESPACE.sub(" ", text or "").removeprefix(" " * self._follows_space):
            self._follows_space = text.endswith(" ")
            yield Text(text, style)

    def _with_span(self, outer: Style, span: xml.Element) -> Style:
        model = [*outer.model, span]
        properties = {name: value for one in model for name, value in self._properties_of(one).items()}
        return Style(tuple(sorted(properties.items())), _name_of(properties), model)

    def _properties_of(self, span: xml.Element) -> dict[str, str]:
        """Writer makes a style for each session of typing, so only what shows can tell two apart."""
        name = span.get(f"{TEXT}style-name", "")
        if name not in self._properties:
            style = self._styles.get(("text", name))
            own = [] if style is None else style.iterchildren(f"{STYLE}text-properties")
            properties = {local: value for element in own for key, value in element.items()
                          if not _UNSEEN_PROPERTY.search(local := key.rpartition("}")[2])}
            is_automatic = style is not None and xml.name(style.getparent()) == "automatic-styles"
            if named := style.get(f"{STYLE}parent-style-name") if style is not None and is_automatic else name:
                properties["code" if self._is_code("text", name) else "named"] = named
            self._properties[name] = properties
        classes = span.get(f"{TEXT}class-names")
        return {**self._properties[name], "classes": classes} if classes else self._properties[name]

    def _is_code(self, family: str, name: str) -> bool:
        style = self._styles.get((family, name))
        parent = "" if style is None else style.get(f"{STYLE}parent-style-name", "")
        return any(CODE_STYLE.fullmatch(re.sub("_(?:20_)?", " ", one)) for one in (name, parent))


def _mark_of(element: xml.Element, style: Style) -> Mark:
    name, steps = xml.name(element), [Kept(element, style)]
    if name in _MARKS:
        return Mark(steps, _MARKS[name])
    if kind := _RANGE.fullmatch(name):
        labels = (element.get(key) for key in (f"{TEXT}name", f"{OFFICE}name", f"{TEXT}change-id", f"{TEXT}id"))
        label = next(filter(None, labels), None)
        return Mark(steps, key=label and (kind[1] or name, label))
    if not str(element.tag).startswith(TEXT):  # a picture or a shape
        return Mark(steps, OBJECT if element.get(f"{TEXT}anchor-type") == "as-char" else UNSEEN)
    if name == "note-ref":
        return Mark(steps, OBJECT)
    return Mark(steps, "field", WORD) if element.text or len(element) or name.startswith("page-") else Mark(steps)


def _name_of(properties: dict[str, str]) -> str:
    if "code" in properties or SYMBOL_FONT.fullmatch(properties.get("font-name", "")):
        return CODE
    if not (position := properties.get("text-position", "0")).startswith("0"):
        return SUBSCRIPT if position.startswith(("sub", "-")) else SUPERSCRIPT
    return PLAIN if all(properties.get(name, "none") in ("none", "normal") for name in _EMPHASES) else EMPHASIS
