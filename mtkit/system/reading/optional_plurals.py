"""A plural ending in brackets, as in "file(s)". The model reads the plural, and its word for it becomes "Datei(en)"."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence

import regex

from mtkit.system.spans.kept import Fixed
from mtkit.system.tags.markup import Markup
from mtkit.text.lemmas import dictionary_form, is_word
from mtkit.text.spans import Edit, Span, mover

PLURAL = "plural"  # the kind of span that such a word is while its line is taken apart
LONGEST_ENDING = 3  # letters

_OPTIONAL = regex.compile(rf"\b(?P<stem>\p{{L}}{{3,50}}+)\((?P<ending>\p{{Ll}}{{1,{LONGEST_ENDING}}})\)(?![\w(])")
_WORD = regex.compile(r"\p{L}+")


def with_plurals(
    markup: Markup, fixed: list[Fixed], language: str, spared: Collection[int]
) -> tuple[Markup, list[Fixed]]:
    """Each such word becomes its plural, and a span that knows how it was written. `spared` are positions."""
    if not (edits := [edit for edit in _plural_edits(markup, fixed, language) if edit.span.start not in spared]):
        return markup, fixed
    moved, replaced = mover(edits), {edit.span for edit in edits}
    spans = [*(item for item in fixed if item.span not in replaced),
             *(Fixed(span, PLURAL, [markup.text[slice(*span)]]) for span in replaced)]
    return markup.edited(edits), sorted(item._replace(span=Span(*map(moved, item.span))) for item in spans)


def _plural_edits(markup: Markup, fixed: Sequence[Fixed], language: str) -> Iterator[Edit]:
    """The dictionary tells them from calls such as "sin(x)". English needs none for "plugin(s)"."""
    for match in _OPTIONAL.finditer(markup.text) if ")" in markup.text else ():
        span, stem, ending = Span(*match.span()), match["stem"], match["ending"]
        kept = fixed[bisect_right(fixed, span.start, key=lambda item: item.span.end) :
                     bisect_left(fixed, span.end, key=lambda item: item.span.start)]
        if markup.has_tag_inside(span) or any((item.span, item.kind) != (span, "identifier") for item in kept):
            continue
        plural = (stem.removesuffix("y") if ending == "ies" else stem) + ending
        is_regular = language == "en" and ending in ("s", "es") and (len(stem) > 3 or stem.isupper())
        if is_regular or is_word(plural, language) and dictionary_form(language)(plural).lower() == stem.lower():
            yield Edit(span, plural)


def bracket_edits(
    plurals: Sequence[Fixed], source: str, target: str, links: Sequence[tuple[Span, Span]], language: str
) -> list[Edit]:
    """For the longest word that is linked to each. A plural that is more than an ending stays as it is."""
    links, edits = sorted(links), {}
    for (start, end), _, [written] in plurals:
        own = links[bisect_left(links, start, key=lambda link: link[0].start) :
                    bisect_left(links, end, key=lambda link: link[0].start)]
        linked = [word for _, span in own for word in _WORD.finditer(target, *span)]
        if word := max(linked, key=lambda word: len(word[0]), default=None):
            edits[Span(*word.span())] = written if word[0] == source[start:end] else _bracketed(word[0], language)
    return [Edit(span, text) for span, text in sorted(edits.items())]


def _bracketed(word: str, language: str) -> str:
    lemma = dictionary_form(language)(word)
    stem, ending = word[: len(lemma)], word[len(lemma) :]
    return f"{stem}({ending})" if stem.lower() == lemma.lower() and 0 < len(ending) <= LONGEST_ENDING else word
