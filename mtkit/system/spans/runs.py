"""Widening kept spans to all that must travel together: `%dx%d`, `--%s`, `$8.35`, `10 kg`, `4, 8, 15`."""

from collections.abc import Sequence
from itertools import groupby

import regex

from mtkit.system.spans import raw_patterns
from mtkit.system.spans.kept import FRAME, NUMBER, PLACEHOLDER, SEPARATORS, SYMBOL, Fixed
from mtkit.system.spans.numbers import NumberStyle, quantity_at
from mtkit.text import patterns
from mtkit.text.sentences import SURELY_OPENS
from mtkit.text.spans import Span

SHORTEST_LIST = 3  # numbers; "In 2010, 300 people came" has no list

# A tokeniser reads ℝ as R, and 2ⁿ as 2n. Several such letters together are a styled word, or the ending of 2ⁿᵈ.
_IN_FORMULA = (r"(?<!\p{L})[ℂℊ-ℓℕℙ-ℝℤℬℰℱℳℵ\U0001d400-\U0001d7cb](?![\p{Lu}\p{Ll}])"
               r"|(?<!\p{Lm})[ⁱⁿₐ-ₜᵢ-ᵪⱼ]++(?!\p{L})"
               r"|(?<!\w)[A-Za-ln-z][ⁱⁿₐ-ₜᵢ-ᵪⱼ⁰¹²³⁴-⁹₀-₉]++(?!\p{L})")  # The a of a² is no word; m² is a unit.
_SYMBOLS = regex.compile(rf"(?V1){raw_patterns.TYPED_DASH}(*SKIP)(*FAIL)|"
                         r"[[\p{S}\p{No}*#@\\_•‣⁃§¶†‡%‰]--[`´]]++|(?<!\S)(?:·|-{2,}+|\.{4,}+)(?!\S)|--(?=\W|$)|&&+")
_SYMBOLS_BEYOND_ASCII = regex.compile(f"{_SYMBOLS.pattern}|{_IN_FORMULA}")  # three times as slow
_WITHIN_RANGE = regex.compile(r"(?<=\d ?)(?:～ ?\d|~[\d.,]+ ?[\p{Han}\p{Hangul}])")  # There a tilde is the word "to".
_BEFORE_PLACEHOLDER = regex.compile(r"(?ra)(?:[\w./]{0,40}[A-Za-z0-9][_=.]|\b[A-Za-z0-9]{1,2}|(?<![\w-])[-./]+)$")
_AFTER_PLACEHOLDER = regex.compile(r"(?:[_.][a-z0-9]\w*+)++|[A-Za-z]{1,2}\b|[-/]++(?!\w)")
_BETWEEN_PLACEHOLDERS = regex.compile(r"[^\w\s]{0,4}[A-Za-z]?[^\w\s]{0,4}|\s(?:[-–—/x×:]|--)\s")
_BEFORE_AMOUNT = regex.compile(
    rf"(?r)(?:(?:{patterns.MINUS})?(?:(?:\b[A-Z]{{1,3}})?\p{{Sc}}(?:\s|[{patterns.MINUS_SIGNS}])?|(?<![\w.])\.)"
    rf"|{patterns.MINUS}|(?<!\w)%)$"
)
_AFTER_AMOUNT = regex.compile(
    r"""\s?(?:[%‰％٪](?!\w)|\p{Sc}(?!\s?\d)|°(?:\s?[CF]\b)?)|["'](?!\w)|[″′]"""
)
# The last stop of "p.m." is left out where it also ends the sentence.
_HALF_OF_DAY = regex.compile(
    rf"\s?(?:(?i:[ap]m\b)|(?i:[ap]\.m\b)(?:\.(?=\s?[\p{{L}},;:?!])(?!{SURELY_OPENS.pattern}))?)"
)
_UNIT = regex.compile(
    r"(?:\s?(?:[kmµμ]g|[kcmnµμ]m|[mcd]l|[kMG]?Hz|[kMGT]i?B|[kMG]Wh?|mAh|ms|dB|px|dpi|mph|kcal)|\s[mgVW]|k"
    r"|(?<=\d[.,]\d\d?|\b(?i:after|every|within|for) \d{1,3})s)"  # seconds, and not "the 90s"
    r"(?:/[hs]|[²³])?(?![\w'-]|\.\w)"
)
# As in "１，２５０．５", and in "5,-", where the dash says that a price has no cents.
_REST_OF_FIGURE = regex.compile(r"(?<=[０-９])(?:，[０-９]{3}(?![０-９]))*(?:．[０-９]+)?|,[-–—]{1,2}(?![\w-])|")
_SPACED_GROUP = regex.compile(r"(?<=(?<![\d.,])\d{1,3}) \d{3}(?!\d)")
_GROUPS = regex.compile(r"\d{1,3} \d{3}(?:[.,]\d+)?|0\d* \d+|\d+ 0\d+")


def with_symbols(text: str, fixed: Sequence[Fixed]) -> list[Fixed]:
    """Signs such as → and * are no words of any language, so they are kept too."""
    found, position, symbols = [], 0, _SYMBOLS if text.isascii() else _SYMBOLS_BEYOND_ASCII
    for item in [*fixed, None]:
        matches = symbols.finditer(text, position, item.span.start if item else len(text))
        found += [Fixed(Span(*match.span()), SYMBOL, [match[0]]) for match in matches
                  if not _WITHIN_RANGE.match(text, match.start())] + ([item] if item else [])
        position = item.span.end if item else position
    return found


def with_affixes(text: str, fixed: Sequence[Fixed], numbers: NumberStyle) -> list[Fixed]:
    """Each amount with its sign or unit, and each placeholder with the rest of its word."""
    widened: list[Fixed] = []
    for index, item in enumerate(fixed):
        (start, end), floor = item.span, widened[-1].span.end if widened else 0
        if start < floor:  # the 2000 of 1亿2000万
            continue
        limit = fixed[index + 1].span.start if index + 1 < len(fixed) else len(text)
        before = after = None
        if item.kind == PLACEHOLDER:
            before = _BEFORE_PLACEHOLDER.search(text, max(floor, start - 50), start)
            after = _AFTER_PLACEHOLDER.match(text, end)
        elif item.kind == NUMBER:
            is_ordinal = text.endswith("제", 0, start)  # "제3조" is the third article, and not three trillion.
            if numbers.regroups and not is_ordinal or _SPACED_GROUP.match(text, end) and numbers.groups_by_spaces:
                end = max(end, quantity_at(text, start, numbers.source))
            end = _REST_OF_FIGURE.match(text, end).end()
            before = _BEFORE_AMOUNT.search(text, max(floor, start - 6), start)
            after = _AFTER_AMOUNT.match(text, end) or _UNIT.match(text, end)
            if not after and numbers.source.language == "en":
                after = _HALF_OF_DAY.match(text, end)
            if after and after.re is not _AFTER_AMOUNT and numbers.source.script != numbers.target.script:  # kg is кг
                after = None
        start, end = before.start() if before else start, after.end() if after and after.end() <= limit else end
        widened.append(item if (start, end) == item.span else Fixed(Span(start, end), item.kind, [text[start:end]]))
    return widened


def joined(text: str, fixed: Sequence[Fixed]) -> list[Fixed]:
    """Neighbours that a model could only get wrong by taking them apart become one span."""
    gaps = [text[left.span.end : right.span.start] for left, right in zip(fixed, fixed[1:], strict=False)]
    listed = [left.kind == right.kind == NUMBER and gap in (", ", "; ", " ", "、", "，")
              for left, gap, right in zip(fixed, gaps, fixed[1:], strict=False)]
    in_list = [is_listed and len(run) >= SHORTEST_LIST - 1
               for is_listed, group in groupby(listed) for run in [list(group)] for _ in run]
    runs: list[list[int]] = []
    for index, item in enumerate(fixed):
        if index and (in_list[index - 1] or _belong_together(fixed[index - 1], gaps[index - 1], item)):
            runs[-1].append(index)
        else:
            runs.append([index])
    return [fixed[run[0]] if len(run) == 1 else _one([fixed[i] for i in run], gaps[run[0] : run[-1]]) for run in runs]


def _belong_together(left: Fixed, gap: str, right: Fixed) -> bool:
    kinds = {left.kind, right.kind}
    if FRAME in kinds or "escape" in kinds:
        return False
    if PLACEHOLDER in kinds and _BETWEEN_PLACEHOLDERS.fullmatch(gap):
        return True
    if kinds == {NUMBER}:
        return gap in ("", "/", "-", "–") or bool(_GROUPS.fullmatch(f"{left.forms[0]}{gap}{right.forms[0]}"))
    is_sign = SYMBOL in kinds and kinds & {NUMBER, PLACEHOLDER} and not _is_separator(left) and not _is_separator(right)
    return not gap or gap == " " and bool(is_sign)


def _is_separator(item: Fixed) -> bool:
    return item.kind == SYMBOL and item.forms[0][0] in SEPARATORS


def _one(run: Sequence[Fixed], gaps: Sequence[str]) -> Fixed:
    kinds = [item.kind for item in run]
    kind = PLACEHOLDER if PLACEHOLDER in kinds else next((kind for kind in kinds if kind != SYMBOL), SYMBOL)
    form = "".join(item.forms[0] + gap for item, gap in zip(run, [*gaps, ""], strict=True))
    return Fixed(Span(run[0].span.start, run[-1].span.end), kind, [form])
