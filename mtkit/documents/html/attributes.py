"""The attributes of a tag: those that hold prose, and those that name its language and direction."""

import html
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from mtkit.documents.html.characters import HtmlWriter
from mtkit.documents.html.passages import prose_rewrite
from mtkit.documents.html.scanning import BLOCKS, text_between
from mtkit.documents.html.templates import find_templates, masked
from mtkit.documents.html.tokens import Lookup, Rewrite, Token
from mtkit.formats.languages import base_language, script_of

# The HTML standard's "translatable attributes", section 3.2.6.3, with those of ARIA.
ON_ANY_ELEMENT = frozenset({
    "alt", "title", "placeholder", "aria-label", "aria-description", "aria-placeholder", "aria-roledescription",
    "aria-valuetext",
})
ON_ELEMENT = {
    "a": "download", "area": "download", "optgroup": "label", "option": "label", "track": "label", "th": "abbr",
    "td": "abbr", "table": "summary", "iframe": "srcdoc",
}
METADATA = frozenset({
    "description", "keywords", "title", "og:title", "og:description", "og:image:alt", "twitter:title",
    "twitter:description", "twitter:image:alt", "dc.title", "dc.description", "dcterms.title", "dcterms.description",
})
RIGHT_TO_LEFT = frozenset({"arab", "hebr", "thaa", "syrc", "nkoo", "adlm", "rohg", "mand", "samr"})
UNSEEN = frozenset({"base", "head", "link", "meta", "script", "style", "title"})

_TAG_NAME = re.compile(r"<[^ \t\r\n\f/>]+")
_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""", re.ASCII)


class Attribute(NamedTuple):
    name: str
    start: int  # of its value, in the tag
    end: int
    quote: str


class Settings(NamedTuple):
    file: str  # for messages
    source_language: str
    target_language: str
    repertoire: str = "utf-8"
    adds_direction: bool = True
    read_page: Callable[[str], Rewrite] | None = None  # for the page in a srcdoc


def attributes_of(tag: Token) -> dict[str, str]:
    """Of two with one name, the first counts."""
    return {name: html.unescape(tag.html[start:end]) for name, start, end, _ in reversed(list(_attributes(tag)))}


def has_attribute(values: Mapping[str, str], name: str) -> bool:
    """Also where a framework binds it, as in `:value`, `th:value` or `[ngValue]`, or a template writes it."""
    return any(re.fullmatch(rf"(?:.*[:}}[]|ng-)?(?:ng|attr\.)?{name}\]?", each) for each in values)


def language_tag(language: str) -> str:
    return language.replace("_", "-")


@cache
def direction_of(language: str) -> str:
    return "rtl" if script_of(language) in RIGHT_TO_LEFT else "ltr"


def plan_attributes(tokens: Sequence[Token], settings: Settings) -> None:
    """Gives a `rewrite` to each tag that needs one."""
    for tag in tokens:
        if not (tag.scope and tag.outer_scope and tag.scope.translates) or tag.scope.foreign_language:
            continue
        if tag.outer_scope.is_data or tag.outer_scope.is_code and tag.scope.is_code:
            continue
        values = attributes_of(tag)
        prose, fixed = _prose_names(tag.name, values), _new_values(tag, values, settings)
        edits = [(attribute, _prose(tag, attribute, settings) if attribute.name in prose else fixed[attribute.name])
                 for attribute in _attributes(tag) if attribute.name in prose or attribute.name in fixed]
        added = f' dir="{fixed["dir"]}"' if "dir" in fixed and "dir" not in values else ""
        if edits or added:
            tag.rewrite = partial(_rewritten, tag, edits, added)


def _attributes(tag: Token) -> Iterator[Attribute]:
    name = _TAG_NAME.match(tag.html)
    for match in _ATTRIBUTE.finditer(tag.html, name.end()) if name else ():
        group = match.lastindex or 1
        start, end = match.span(group) if group > 1 else (match.end(), match.end())
        yield Attribute(match[1].lower(), start, end, {2: '"', 3: "'"}.get(group, ""))


def _prose_names(element: str, values: Mapping[str, str]) -> set[str]:
    names = {*ON_ANY_ELEMENT, ON_ELEMENT.get(element, "")}
    if element == "meta" and METADATA & {values.get(key, "").lower() for key in ("name", "property", "itemprop")}:
        names.add("content")
    if element == "input" and values.get("type", "").lower() in ("submit", "reset", "button"):
        names.add("value")
    return names if values.get("translate", "no").lower() in ("", "yes") else names - _data_names(element, values)


def _data_names(element: str, values: Mapping[str, str]) -> set[str]:
    """Those that a reader sees, but that a server, a script or a file system also goes by."""
    if element in ("a", "area"):
        return {"download"}
    if element == "input" and values.get("type", "").lower() == "submit" and has_attribute(values, "name"):
        return {"value"}
    is_style_sheet = element == "style" or element == "link" and "stylesheet" in values.get("rel", "").lower().split()
    return {"title"} if is_style_sheet else set()


def _new_values(tag: Token, values: Mapping[str, str], settings: Settings) -> dict[str, str]:
    source, target = settings.source_language, settings.target_language
    if not (tag.scope and tag.outer_scope and tag.scope.is_prose):
        return {}
    names = ["lang", "xml:lang", *["content"] * (values.get("http-equiv", "").lower() == "content-language")]
    new = {name: language_tag(target) for name in names
           if source != target and name in values and base_language(values[name]) == base_language(source)}
    if direction_of(source) != direction_of(target):
        is_outermost = not (tag.outer_scope.has_tagged_ancestor and tag.outer_scope.is_prose)
        is_needed = settings.adds_direction and is_outermost and direction_of(target) == "rtl" and (
            tag.name in BLOCKS - UNSEEN or tag.outer_scope.has_tagged_ancestor and tag.name not in UNSEEN
        )
        if values.get("dir", "").lower() == direction_of(source) or "dir" not in values and is_needed:
            new["dir"] = direction_of(target)
    return new


def _prose(tag: Token, attribute: Attribute, settings: Settings) -> Rewrite:
    raw, writer = tag.raw[attribute.start : attribute.end], HtmlWriter(settings.repertoire, attribute.quote or '"')
    if attribute.name == "srcdoc":
        return _inner_page(raw, settings)
    templates = list(find_templates(raw))
    tokens = list(text_between(raw, masked(raw, templates), 0, len(raw), templates, writer))
    return prose_rewrite(tokens, settings.file)


def _inner_page(raw: str, settings: Settings) -> Rewrite:
    page = html.unescape(raw)
    inner = settings.read_page(page) if settings.read_page and not any(find_templates(raw)) else None

    def rewrite(lookup: Lookup) -> str:
        new = inner(lookup) if inner else page
        return raw if new == page else html.escape(new)

    return rewrite


def _rewritten(tag: Token, edits: Sequence[tuple[Attribute, str | Rewrite]], added: str, lookup: Lookup) -> str:
    position = len(_TAG_NAME.findall(tag.html)[0])
    pieces = [tag.raw[:position], added]
    for (_, start, end, quote), edit in edits:
        new = edit if isinstance(edit, str) else edit(lookup)
        if new != tag.raw[start:end]:
            pieces += [tag.raw[position:start], new if quote else '"' + new.replace('"', "&quot;") + '"']
            position = end
    return "".join(pieces) + tag.raw[position:]
