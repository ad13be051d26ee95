"""An option with no `value` submits its text, so the source's text becomes its value when the text is translated."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from mtkit.documents.html.attributes import Settings, attributes_of, has_attribute
from mtkit.documents.html.characters import HtmlWriter
from mtkit.documents.html.passages import Passages
from mtkit.documents.html.templates import find_templates
from mtkit.documents.html.tokens import Lookup, Rewrite, Token
from mtkit.documents.tagged_text import OPENS, WORD

ENDING_AN_OPTION = frozenset({"option", "optgroup", "hr", "select", "datalist"})

_SPACES = re.compile(r"[ \t\r\n\f]+")
_START_OF_TAG = re.compile(r"<[^ \t\r\n\f/>]+")


def plan_option_values(tokens: Sequence[Token], settings: Settings) -> None:
    """Adds to the `rewrite` of each tag that needs it, so it comes after `plan_attributes`."""
    for tag, content in _options(tokens):
        if has_attribute(attributes_of(tag), "value") or not any(token.is_prose for token in content):
            continue
        if any(token.form == WORD for token in content) or any(find_templates("".join(each.raw for each in content))):
            # Its text is not known yet, and not every kind of template would fill in a copy of it in an attribute.
            for token in content:
                token.scope = token.scope and token.scope._replace(translates=False)
        else:
            tag.rewrite = partial(_with_value, tag, tag.rewrite, content, settings)


def _options(tokens: Sequence[Token]) -> Iterator[tuple[Token, Sequence[Token]]]:
    bounds = [index for index, token in enumerate(tokens) if token.html and token.name in ENDING_AN_OPTION]
    for start, end in zip(bounds, [*bounds[1:], len(tokens)], strict=False):
        if tokens[start].name == "option" and tokens[start].form == OPENS:
            yield tokens[start], tokens[start + 1 : end]


def _with_value(
    tag: Token, rewrite: Rewrite | None, content: Sequence[Token], settings: Settings, lookup: Lookup
) -> str:
    written = rewrite(lookup) if rewrite else tag.raw
    if Passages(content, settings.file).rewritten(lookup) == "".join(token.raw for token in content):
        return written
    text = "".join(token.text for token in content if not (token.scope and token.scope.is_data))
    value = HtmlWriter(settings.repertoire, '"').escape(_SPACES.sub(" ", text).strip(" "), {})
    return _START_OF_TAG.sub(lambda start: f'{start[0]} value="{value}"', written, count=1)
