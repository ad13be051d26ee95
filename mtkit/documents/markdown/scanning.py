"""Cutting Markdown into the same tokens as HTML, by the ranges of pulldown-cmark's events."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from mtkit.documents.html.characters import HtmlWriter, space_tokens
from mtkit.documents.html.passages import prose_rewrite
from mtkit.documents.html.scanning import scan, tag_token, within
from mtkit.documents.html.scopes import CODE, DATA
from mtkit.documents.html.templates import Foreign, masked
from mtkit.documents.html.tokens import BLOCK, INLINE, ISLAND, LINK, SPACE, Lookup, Token
from mtkit.documents.markdown.characters import label_of, text_tokens
from mtkit.documents.markdown.containers import as_list_items
from mtkit.documents.markdown.events import END, START, Event, definitions, read_events
from mtkit.documents.markdown.extensions import ATTRIBUTES, find_extensions
from mtkit.documents.markdown.writing import EMPHASES, IMAGE, LINE_START, LINK_TEXT, MarkdownWriter, ShortLink
from mtkit.documents.tagged_text import ALONE, CLOSES, OPENS, WORD
from mtkit.text.spans import Span

HEADING = "heading"  # the name of the two tokens of no length around a heading's text
LEAVES = ("Paragraph", "Heading", "TableCell", "Item", "DefinitionListTitle", "DefinitionListDefinition")
SWALLOWING = CODE | DATA | {"select", "template", "title"}  # Left open, they would hide the rest of the document.

_TITLE = re.compile(r"""\s(?:"((?:[^"\\]|\\.)++)"|'((?:[^'\\]|\\.)++)'|\(((?:[^()\\]|\\.)++)\))\s*+\Z""", re.DOTALL)
_ONLY_A_TAG = re.compile(r"\s*<[^<>\n]*>[ \t\r]*\n")
_PREFIX = re.compile(r"\s*\n[\s>]*")


class Scanner:
    def __init__(self, source: str, file: str) -> None:
        self._source, self._file = source, file
        listed = as_list_items(source)
        self._foreign = find_extensions(source, (
            (event.start, event.end) for event in read_events(listed)
            if event.kind == "Code" or (event.kind, event.edge) == ("CodeBlock", START)
        ))
        self._seen = masked(source, self._foreign)
        self._parsed = masked(listed, self._foreign)
        self._end_of_attributes = {start: end for start, end, token in self._foreign if token.name == ATTRIBUTES}
        defined = list(definitions(self._parsed))
        self._labels = {label_of(definition.label) for definition in defined}
        self._titles = sorted(filter(None, (self._title(start, end) for _, start, end, titled in defined if titled)))
        self._tokens: list[Token] = []
        self._position, self._in_line, self._writer = 0, False, MarkdownWriter(self._labels)
        self._open_links: list[tuple[int, Event]] = []
        self._open_tags: dict[str, list[Token]] = {}
        self._first_in_line = [Token("", name=LINE_START)]

    def scan(self) -> list[Token]:
        events = read_events(self._parsed)
        for event in events:
            if event.kind in ("CodeBlock", "HtmlBlock"):
                self._raw_block(event, list(_until_end(event, events)))
            elif event.kind == "Link" and event.edge == START and event.value["link_type"] in ("Autolink", "Email"):
                self._add(event, WORD, INLINE).text = "".join(text.value for text in _until_end(event, events))
            elif event.kind in ("Link", "Image"):
                self._open_link(event) if event.edge == START else self._close_link(event)
            elif event.edge and event.kind not in EMPHASES:
                self._block_edge(event)
            else:
                self._inline(event)
        self._syntax_until(len(self._source))
        return self._tokens

    def _block_edge(self, event: Event) -> None:
        for tag in (tag for name in SWALLOWING.intersection(self._open_tags) for tag in self._open_tags[name]):
            tag.html = ""
        self._open_tags, self._in_line = {}, False
        is_cell, is_heading = (event.kind == kind and event.edge == START for kind in ("TableCell", "Heading"))
        has_hashes = is_heading and bool(re.match(r"#+\s", self._seen[event.start : event.start + 7]))
        self._writer = MarkdownWriter(self._labels, "|" * is_cell, has_hashes)
        self._first_in_line = [Token("", OPENS, name=HEADING)] if is_heading and not event.value["id"] else []
        follows_bar = is_cell and self._seen[event.start - 1 : event.start] == "|"
        self._first_in_line += [] if follows_bar or has_hashes else [Token("", name=LINE_START)]
        form = OPENS if event.edge == START else CLOSES
        # A paragraph's end closes the HTML that was left open in it.
        self._tokens.append(Token("", form, name=HEADING * (event.kind == "Heading" and form == CLOSES),
                                  html=form.format("p") if event.kind in LEAVES else ""))

    def _raw_block(self, block: Event, lines: list[Event]) -> None:
        self._block_edge(block)
        self._syntax_until(block.start)
        lines = [line for line in lines if line.kind == "Html"]
        if not lines:
            return
        start, end, seen = lines[0].start, lines[-1].end, []
        self._syntax_until(start)
        for line in lines:  # The marks of lists and quotations between the lines pass for indentation.
            seen += [" " * (line.start - self._position), self._seen[line.start : line.end]]
            self._position = line.end
        foreign = [Foreign(left - start, right - start, token)
                   for left, right, token in within(self._foreign, start, end)]
        tokens = list(scan(self._source[start:end], "".join(seen), foreign, HtmlWriter()))
        if _ONLY_A_TAG.match(self._seen, start):  # It starts a block only while it has a line to itself.
            next((token for token in tokens if token.form == SPACE and "\n" in token.raw), Token("")).role = BLOCK
        self._tokens += [*tokens, Token("")]

    def _inline(self, event: Event) -> None:
        _, edge, value, start, end = event
        if event.kind == "Text":
            self._start_inline(start)
            self._tokens += text_tokens(self._source, self._position, end, self._foreign, self._writer)
            self._position = end
        elif event.kind in EMPHASES:
            width = 2 if event.kind == "Strong" or self._seen.startswith("~~", start) else 1
            mark = event._replace(end=start + width) if edge == START else event._replace(start=end - width)
            self._add(mark, OPENS if edge == START else CLOSES, INLINE, EMPHASES[event.kind])
        elif event.kind == "InlineHtml":
            self._tag(event)
        elif event.kind in ("HardBreak", "TaskListMarker", "Rule", "DisplayMath"):
            self._add(event, ALONE, BLOCK)
            self._in_line, self._first_in_line = False, [Token("", name=LINE_START)]
        elif event.kind == "SoftBreak":
            self._add(event, SPACE, INLINE, LINE_START).text = " "
        elif event.kind == "FootnoteReference":
            self._add(event, ALONE, INLINE)
        else:
            whole = event._replace(end=self._end_of_attributes.get(end, end))
            self._add(whole, WORD, INLINE).text = value if event.kind == "Code" else ""

    def _tag(self, event: Event) -> None:
        token = self._add(event, ALONE, BLOCK)  # A comment that came to start a line would start a block.
        if not re.match("</?[A-Za-z]", token.raw):
            return
        lines = zip(event.value.split("\n"), self._seen[event.start : event.end].split("\n"), strict=False)
        seen = "\n".join(line.rjust(len(whole)) for line, whole in lines)
        self._tokens[-1] = token = tag_token(token.raw, seen.ljust(len(token.raw)))
        if token.form == OPENS:
            self._open_tags.setdefault(token.name, []).append(token)
        elif token.form == CLOSES and self._open_tags.get(token.name):
            self._open_tags[token.name].pop()

    def _open_link(self, event: Event) -> None:
        role, name, mark = (ISLAND, IMAGE, "![") if event.kind == "Image" else (LINK, LINK_TEXT, "[")
        self._add(event._replace(end=event.start + len(mark)), OPENS, role, name)
        self._open_links.append((len(self._tokens), event))

    def _close_link(self, event: Event) -> None:
        first, link = self._open_links.pop()
        opener, kind = self._tokens[first - 1], link.value["link_type"].removesuffix("Unknown")
        start = self._seen.index("]", self._position)
        end = event.end + 2 * (kind == "Collapsed" and not self._seen.endswith("[]", start, event.end))
        whole = event._replace(start=start, end=self._end_of_attributes.get(end, end))
        token = self._add(whole, CLOSES, opener.role, opener.name)
        if kind in ("Shortcut", "Collapsed"):
            self._tokens[-1] = short = ShortLink(token.raw, token.form, token.role, token.name)
            short.label = _PREFIX.sub(" ", self._source[link.start + len(opener.raw) : start])
            short.attributes = self._source[end : whole.end]
            short.rewrite = partial(_end_of_short_link, short, self._tokens[first:-1])
        elif kind == "Inline" and link.value["title"] and (title := self._title(start, end - 1)):
            before, after = Token(self._source[start : title.start]), Token(self._source[title.end : whole.end])
            token.rewrite = prose_rewrite([before, *self._title_tokens(title, self._writer.also), after], self._file)

    def _add(self, event: Event, form: str, role: str, name: str = "x") -> Token:
        self._start_inline(event.start)
        self._tokens.append(Token(self._source[self._position : event.end], form, role, name))
        self._position = max(self._position, event.end)
        return self._tokens[-1]

    def _start_inline(self, start: int) -> None:
        if not self._in_line:
            self._syntax_until(start)
            self._tokens += self._first_in_line
        elif self._tokens[-1].form == SPACE:  # After a line break, the marks of lists and quotations.
            self._tokens[-1].raw += self._source[self._position : start]
        else:
            self._tokens += space_tokens(self._source[self._position : start])
        self._position, self._in_line = max(start, self._position), True

    def _syntax_until(self, end: int) -> None:
        """What no event covers: the marks of blocks, and the definitions of links."""
        first, last = (bisect_left(self._titles, (bound,)) for bound in (self._position, end))
        for title in self._titles[first:last]:
            self._tokens += [Token(self._source[self._position : title.start]), *self._title_tokens(title)]
            self._position = title.end
        self._tokens.append(Token(self._source[self._position : end]))
        self._position = max(end, self._position)

    def _title(self, start: int, end: int) -> Span | None:
        match = _TITLE.search(self._seen, start, end)
        return Span(*match.span(match.lastindex or 0)) if match else None

    def _title_tokens(self, title: Span, also: str = "") -> Iterator[Token]:
        quotes = self._source[title.start - 1] + self._source[title.end]
        return text_tokens(self._source, *title, self._foreign, MarkdownWriter(also=quotes + also))


def _until_end(start: Event, events: Iterator[Event]) -> Iterator[Event]:
    return takewhile(lambda event: (event.kind, event.edge) != (start.kind, END), events)


def _end_of_short_link(end: ShortLink, inside: list[Token], _: Lookup) -> str:
    is_unchanged = all(token.written == token.raw for token in inside)
    return end.raw if is_unchanged else end.after("".join(token.written for token in inside))
