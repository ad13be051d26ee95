"""A document as tokens that tile its text, so that whatever is not translated keeps its very characters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtkit.documents.tagged_text import ALONE

TEXT, SPACE = "text", "space"  # forms, beside those of an Inline

# What a token does to the sentence around it.
BLOCK = "block"  # ends it
INLINE = "inline"
LINK = "link"  # inline, but several in a row may be a menu
CONTROL = "control"  # inline, and several in a row always are
ISLAND = "island"  # stands in it as one thing, whatever it holds

Lookup = Callable[[str], str]  # from a segment to its translation
Rewrite = Callable[[Lookup], str]  # gives a text with those translations in it


class Scope(NamedTuple):
    """What an element hands down to its content."""

    translates: bool = True  # the HTML standard's "translation mode"
    foreign_language: str = ""  # as declared, if it is not the source
    is_code: bool = False  # left alone, unless translate="yes" asks for it
    is_data: bool = False  # always left alone
    is_icon: bool = False  # its text names a picture in a font
    is_preformatted: bool = False
    has_tagged_ancestor: bool = False  # whether an element around this one has a tag in the file

    @property
    def is_prose(self) -> bool:
        return self.translates and not (self.foreign_language or self.is_code or self.is_data or self.is_icon)


@dataclass(eq=False, slots=True)
class Token:
    raw: str
    form: str = ALONE
    role: str = BLOCK
    name: str = ""
    html: str = ""  # a tag as the HTML parser is to see it, with template syntax masked
    text: str = ""  # the characters that a reader sees
    spellings: dict[str, str] = field(default_factory=dict)  # how the file writes some of them
    scope: Scope | None = None  # of a text, or of the element that a tag starts
    outer_scope: Scope | None = None  # around that element
    rewrite: Rewrite | None = None  # for a token with prose inside, such as a tag's attributes
    writer: "Writer | None" = None  # for a text, writes the passage that it is in
    written: str = ""  # what stands for it in the output

    @property
    def is_prose(self) -> bool:
        return self.form == TEXT and self.scope is not None and self.scope.is_prose


class Markup(NamedTuple):
    """A tag, or a whole element that is not translated with the sentence, as it is to be written."""

    written: str
    token: Token  # its first


class Surroundings(NamedTuple):
    """What a writer may need to know of a passage's source."""

    spellings: dict[str, str]
    before: Token  # a token of no length at the edge of the document
    after: Token
    wrappers: Sequence[tuple[Token, Token]]  # the tags of the inline elements around all of it, from the outside in


Writer = Callable[[Sequence[str | Markup], Surroundings], str]
