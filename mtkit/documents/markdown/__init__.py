"""Translating Markdown: CommonMark with GitHub's additions, and front matter.

It is cut into the tokens of an HTML page, so the HTML inside it follows the same rules, and all else keeps its bytes.
"""

from collections.abc import Sequence

from mtkit.documents.html.attributes import Settings, plan_attributes
from mtkit.documents.html.forms import plan_option_values
from mtkit.documents.html.passages import Passages, Requests
from mtkit.documents.html.scopes import find_html_scopes
from mtkit.documents.html.tokens import Lookup
from mtkit.documents.markdown.anchors import add_anchors, linked_headings
from mtkit.documents.markdown.front_matter import FrontMatter
from mtkit.documents.markdown.scanning import Scanner
from mtkit.documents.protocol import DocumentFormat, Segment


class Markdown(DocumentFormat):
    needs_tags = True

    def read(self, data: bytes) -> list[Segment]:
        settings = Settings(self.name, self.source_language, self.target_language, adds_direction=False)
        text = self.decode(data)
        self._line_feed = "\n" if "\n" in text else "\r"  # The parsers do not end a line at a lone carriage return.
        text = text.replace(self._line_feed, "\n")
        self._mark = "\ufeff" * text.startswith("\ufeff")
        self._front_matter = FrontMatter(text[len(self._mark) :], settings)
        body = text[len(self._mark + self._front_matter.raw) :]
        self._tokens = Scanner(body, self.name).scan()
        find_html_scopes(self._tokens, self.source_language)
        plan_attributes(self._tokens, settings)
        plan_option_values(self._tokens, settings)
        self._passages, self._headings = Passages(self._tokens, self.name), linked_headings(self._tokens, body)
        self._requests = Requests(self._rewritten)
        return self._requests.segments

    def write(self, translations: Sequence[str]) -> bytes:
        return self._rewritten(self._requests.lookup(translations)).replace("\n", self._line_feed).encode()

    def _rewritten(self, lookup: Lookup) -> str:
        front_matter = self._front_matter.rewritten(lookup)
        self._passages.rewritten(lookup)
        add_anchors(self._headings)
        return self._mark + front_matter + "".join(token.written for token in self._tokens)
