"""Paired marks as tags: brackets, quotation marks, emphasis, links and template directives.

A model that reads them as words loses one half, or swaps the two. As tags they stay in order and nest, around the
words that they enclosed. A bracket or quotation mark whose partner is in another paragraph stands alone.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge

import regex

from mtkit.system.spans.kept import PLACEHOLDER, SYMBOL, Fixed
from mtkit.system.spans.raw_patterns import TEX_AROUND_PROSE
from mtkit.system.tags.markup import CLOSING, DEEPEST_NESTING, LONE, OPENING, Markup, Tag, is_inside_word, nested
from mtkit.text.patterns import FRACTIONS
from mtkit.text.spans import Edit, Span, edited, mover
from mtkit.text.typography import FULL_WIDTH, Typography

QUOTE, BRACKET, EMPHASIS, TEMPLATE, DIRECTION = KINDS = ("quote", "bracket", "emphasis", "template", "direction")

_CLOSERS = {
    "(": ")）", "（": ")）", "[": "]", "![": "]", "［": "］", "【": "】", "{": "}", "《": "》",
    '"': '"”', "“": '”"“', "„": '“”"', "”": "”“", "«": "»", "»": "«»", "「": "」", "『": "』", "``": "'”\"",
    "'": "'’", "‘": "’'", "‚": "‘’'", "`": "'’", "‹": "›", "›": "‹",
}
_SETTING = r"""=(?:"[^"\]]{0,500}+"|'[^'\]]{0,500}+'|[^\]\s]{1,500}+)"""
_MARK = regex.compile(
    # BBCode and WordPress's shortcodes. A bare [name] is one only if it is closed.
    rf"(?P<template>\[(?:/[a-z][\w-]*+|[a-z][\w-]++(?:(?: [\w-]++)?{_SETTING}){{1,20}}+(?: ?/)?|[biu]"
    r"|(?P<name>[a-z][\w-]{1,30}+)(?=\].{0,1000}?\[/(?P=name)\]))\](?!\())"
    # The colours of terminals, the fonts of manual pages, and Minecraft's codes.
    r"|(?P<colour>\\f[BIPR]|(?:\x1b|\\(?:033|e|x1[bB]))\[[\d;]{0,30}m|§[a-fk-or]|§\d(?!ff|bis|ter)(?=\p{L}{2}|§))"
    rf"|(?P<bracket>{TEX_AROUND_PROSE})"
    r"|(?P<bracket>\](?:\((?:[^\s()]|\([^\s()]*+\)){0,2000}+(?: \"[^\"]{0,200}\")?\)|\[[\w-]{0,50}\])"
    r"|!\[(?=[^\]]{0,500}\]\()|[()\[\]{}（）［］【】])"
    r"|(?P<quote>``|''|[\"“”„«»「」『』《》‹›‚]|(?<![\w'’])['‘`](?!\d0s|(?:em|til|tis|n|cause)\b)"
    r"|['’‘](?!\w)|(?<=%\w)'(?!s\b))"
    r"|(?P<emphasis>\*{1,3}+|_{1,3}+|~~)"
    r"|(?P<direction>[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069])"
)
_DIRECTIVE = regex.compile(
    r"\{%-?\s*(?P<end>end)?(?P<name>\w+)|\{\{~?(?:[#^]|(?P<end>/))\s*(?P<name>[\w.]+)"
    r"|(?:<%|\{\{)-?\s*(?:(?P<end>end)\b|(?:if|unless|range|with)\b)(?P<name>)"
)
_BETWEEN_BRANCHES = regex.compile(r"(?:\{%|\{\{|<%)[-~]?\s*(?:else|elif|elsif|empty)\b")
# A single mark that ends a quotation after its sentence's own mark, or starts one with a capital.
_NO_APOSTROPHE = regex.compile(r"(?<=\w[.?!…,]{1,3})['’](?!\S)|(?<!\S)['‘](?!T(?:is|was)\b|Em\b)\p{Lu}[\p{Ll} ']")
_INCHES = regex.compile(rf'(?<=[\d{FRACTIONS}])"')
_LATIN = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]")


@dataclass(eq=False)
class _Mark:
    span: Span
    text: str
    kind: str
    opens: bool
    closes: bool
    key: str = ""  # a directive's name
    partner: "_Mark | None" = None
    depth: int = 0  # of quotations around it


def lift_pairs(
    markup: Markup, fixed: Sequence[Fixed], typography: Typography, kinds: Collection[str] = KINDS,
    spared: Sequence[Span] = (),
) -> tuple[Markup, list[Fixed]]:
    """The paragraph without such marks, and its kept spans as they now lie. Marks in `spared` spans stay."""
    text = markup.text
    marks = [mark for mark in _marks(text, fixed)
             if mark.kind in kinds and not any(start <= mark.span.start < end for start, end in spared)]
    if not marks:
        return markup, list(fixed)
    _pair_up(marks, markup.tags)
    _take_inner_spaces(marks, markup)
    marks, glued = _without_glued(text, [mark for mark in marks if mark.partner or _stands_alone(mark, text)], fixed)
    edits = _removals(text, marks)
    moved, taken = mover(edits), sorted([*(mark.span for mark in marks), *(item.span for item in glued)])
    kept = [item for item in fixed if not _lies_in(item.span, taken)] + glued
    tags = [tag._replace(position=moved(tag.position), number=number)
            for number, tag in enumerate(_tags(markup, marks, edits, typography))]
    return (
        markup._replace(text=edited(text, edits), tags=tags, elements=nested(tags)),
        sorted(item._replace(span=Span(moved(item.span.start), moved(item.span.end))) for item in kept),
    )


def _marks(text: str, fixed: Sequence[Fixed]) -> Iterator[_Mark]:
    spans = [item.span for item in fixed]
    found = (match for match in _MARK.finditer(text) if not _lies_in(Span(match.start(), match.start() + 1), spans))
    directives = (mark for item in fixed if item.kind == PLACEHOLDER and (mark := _directive(item)))
    return merge(map(_mark, found), directives, key=lambda mark: mark.span)


def _mark(match: regex.Match) -> _Mark:
    text, kind, span = match[0], match.lastgroup, Span(*match.span())
    before, after = match.string[span.start - 1 : span.start] or " ", match.string[span.end : span.end + 1] or " "
    if kind == "colour":
        return _Mark(span, text, TEMPLATE, False, False)
    if kind == TEMPLATE:
        return _Mark(span, text, kind, text[1] != "/", text[1] == "/", regex.split("[= ]", text.strip("[/]"))[0])
    if kind == BRACKET or text in "「『《„‚":
        return _Mark(span, text, kind, bool(_closers(text)), not _closers(text))
    if kind == DIRECTION:
        return _Mark(span, text, kind, text in "\u202a\u202b\u202d\u202e\u2066\u2067\u2068", text in "\u202c\u2069")
    if kind == EMPHASIS:
        opens, closes = not (after.isspace() or _LATIN.match(before)), not (before.isspace() or _LATIN.match(after))
        return _Mark(span, text, kind, opens, closes, text)
    is_spaced = text in "«»‹›"  # as in French
    opens = text in _CLOSERS and (not after.isspace() or is_spaced and text in "«‹")
    return _Mark(span, text, kind, opens, not before.isspace() or is_spaced and text in "»›" or text == "”")


def _directive(item: Fixed) -> _Mark | None:
    text = item.forms[0]
    if _BETWEEN_BRANCHES.match(text):
        return _Mark(item.span, text, TEMPLATE, False, False)
    match = _DIRECTIVE.match(text)
    return _Mark(item.span, text, TEMPLATE, not match["end"], bool(match["end"]), match["name"]) if match else None


def _pair_up(marks: Sequence[_Mark], tags: Sequence[Tag]) -> None:
    """Both halves of a pair lie in the same element, so that all of them nest."""
    levels: list[list[_Mark]] = [[]]  # the open marks in each open element
    both: list[Tag | _Mark] = [*tags, *marks]
    for item in sorted(both, key=lambda item: item.position if isinstance(item, Tag) else item.span.start):
        if isinstance(item, Tag):
            if item.role == OPENING:
                levels.append([])
            elif item.role == CLOSING:
                levels.pop()
            continue
        waiting = levels[-1]
        opener = next((mark for mark in reversed(waiting) if item.closes and _closes(item, mark)), None)
        if opener:
            del waiting[waiting.index(opener) :]
            opener.partner, item.partner, opener.closes, item.opens = item, opener, False, False
        elif item.opens and len(waiting) + len(levels) < DEEPEST_NESTING // 2:
            waiting.append(item)
    depth = 0
    for mark in (mark for mark in marks if mark.kind == QUOTE and mark.partner):
        depth -= mark.closes
        mark.depth = depth
        depth += mark.opens


def _take_inner_spaces(marks: Sequence[_Mark], markup: Markup) -> None:
    """The space inside French guillemets is part of them."""
    for mark in (mark for mark in marks if (mark.partner or mark.opens != mark.closes) and mark.text in "«»‹›"):
        start, end = mark.span
        space = Span(end, end + 1) if mark.opens else Span(start - 1, start)
        is_shared = mark.partner and mark.partner.span.end == start
        if markup.text[space.start : space.end].isspace() and not is_shared and not markup.tags_within(space):
            mark.span = Span(min(start, space.start), max(end, space.end))


def _closes(mark: _Mark, opener: _Mark) -> bool:
    if mark.kind != opener.kind:
        return False
    return mark.text[0] in _closers(opener.text) if mark.kind in (QUOTE, BRACKET) else mark.key == opener.key


def _closers(opener: str) -> str:
    return "}" if opener.startswith("\\") else _CLOSERS.get(opener, "")


def _stands_alone(mark: _Mark, text: str) -> bool:
    """Other marks without a partner are something else: an apostrophe, inches, an asterisk, a variable."""
    if mark.kind == QUOTE and mark.text in "'’‘`":
        return bool(_NO_APOSTROPHE.match(text, mark.span.start))
    if mark.kind == QUOTE:
        return not _INCHES.match(text, mark.span.start)
    if mark.kind == TEMPLATE:
        return mark.text.startswith("[") or not (mark.opens or mark.closes)
    return mark.kind in (BRACKET, DIRECTION)


def _without_glued(text: str, marks: list[_Mark], fixed: Sequence[Fixed]) -> tuple[list[_Mark], list[Fixed]]:
    """Brackets that are part of a word are not a pair: "(s)" is one tag, and the "[%d]" of "%s[%d]" is kept."""
    starts, ends = {item.span.start for item in fixed}, {item.span.end for item in fixed}
    rest, glued, position = [], [], 0
    for mark in marks:
        if mark.span.start < position:
            continue
        if mark.kind == BRACKET and mark.partner and mark.opens and len(mark.partner.text) == 1:
            start, end = mark.span.start, mark.partner.span.end
            inside = text[start + 1 : min(end - 1, start + 50)]
            touches_word = _LATIN.match(text[start - 1 : start]) or _LATIN.match(text[end : end + 1])
            if touches_word and inside.isalpha() and len(inside) <= 3:
                mark, position = _Mark(Span(start, end), text[start:end], BRACKET, False, False), end
            elif (start in ends or end in starts) and mark.text.isascii() and not regex.search(r"\s|\p{L}{3}", inside):
                glued.append(Fixed(Span(start, end), SYMBOL, [text[start:end]]))
                position = end
                continue
        rest.append(mark)
    return rest, glued


def _removals(text: str, marks: Sequence[_Mark]) -> list[Edit]:
    """Words that only marks kept apart get a space."""
    edits, start = [], 0
    for index, mark in enumerate(marks):
        start = start if index and marks[index - 1].span.end == mark.span.start else mark.span.start
        is_last = index + 1 == len(marks) or marks[index + 1].span.start > mark.span.end
        splits = is_last and is_inside_word(text[start - 1 : start], text[mark.span.end : mark.span.end + 1])
        edits.append(Edit(mark.span, " " * splits))
    return edits


def _tags(markup: Markup, marks: Sequence[_Mark], edits: Sequence[Edit], typography: Typography) -> list[Tag]:
    """Old and new ones in order, with their positions in the old text."""
    text, positions = markup.text, [0, *(tag.position for tag in markup.tags), len(markup.text)]
    made = []
    for mark, edit in zip(marks, edits, strict=True):
        (start, end), after_tag = mark.span, bisect_right(positions, mark.span.start)
        before = text[max(positions[after_tag - 1], start - 20) : start]
        after = text[end : max(end, min(positions[after_tag], end + 20))]
        spaces = [before[len(before.rstrip()) :], after[: len(after) - len(after.lstrip())]]
        if mark.kind == QUOTE and (mark.partner or mark.text in "«»"):
            spaces[mark.opens] = ""
        is_after_comma = before.endswith(",") and before[-2:-1].isalnum()
        if mark.kind == QUOTE and mark.closes and not mark.opens and is_after_comma and typography.language != "en":
            start, spaces[1] = start - 1, ""  # Only English puts the sentence's comma inside the quotation.
        role = LONE if not mark.partner else OPENING if mark.opens else CLOSING
        key = f"{mark.kind} {min(mark.span, mark.partner.span if mark.partner else mark.span).start}"
        written = markup.escape(_written(mark, typography))
        # A full-width mark has its space built in.
        is_wide = mark.kind == BRACKET and not mark.text.isascii() and typography.language not in FULL_WIDTH
        is_in_word = bool(edit.text) and not is_wide
        made.append(Tag(written, 0, start, spaces[0], spaces[1], is_in_word, key, role, start < mark.span.start))
    return sorted([*markup.tags, *made], key=lambda tag: tag.position)


def _written(mark: _Mark, typography: Typography) -> str:
    if mark.kind == BRACKET and len(mark.text) == 1:
        return typography.bracket(mark.text)
    if mark.kind != QUOTE or not (mark.partner or mark.opens or mark.closes):
        return mark.text
    other = mark.partner.text if mark.partner else mark.text
    if mark.partner and mark.opens or not mark.partner and mark.opens and not (mark.closes and mark.text in '"”'):
        return typography.quotes(mark.text, other, mark.depth)[0]
    return typography.quotes(other, mark.text, mark.depth)[1]


def _lies_in(span: Span, spans: Sequence[Span]) -> bool:
    """`spans` are in order and do not overlap."""
    index = bisect_right(spans, (span.start, float("inf"))) - 1
    return index >= 0 and span.start < spans[index].end
