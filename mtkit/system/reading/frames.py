"""The frame around a sentence: list and heading marks, and emoji, mentions and signs at its edges.

A frame is copied to the same place in the translation, so no model ever reads it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from mtkit.system.reading.menus import LONGEST_LABEL, is_step_in_sentence
from mtkit.system.spans import raw_patterns
from mtkit.system.spans.kept import FRAME, PLACEHOLDER, SEPARATORS, SYMBOL, Fixed
from mtkit.system.spans.locales import facts_of
from mtkit.system.spans.ordinals import ORDINAL_STOP
from mtkit.system.tags.markup import Markup
from mtkit.text.spans import Span, between

AT_EDGES = frozenset({FRAME, "emoji", "mention", SYMBOL, "escape", "data"})

_LINE_START = regex.compile(rf"^|(?<=[\t\n\r\u2028\u2029])|{raw_patterns.ESCAPE}|(?<=[;:] )(?=\(?\w\) )")
_MAY_START_LINE = regex.compile(r"[\t\n\r\u2028\u2029\\;:]")  # a quick first test
_OPTION = r"(?:--[A-Za-z]|-[A-Za-z\d?](?![A-Za-z]))\S*+"
# The first column of a program's help: options with their arguments, or an indented command.
_HELP_ENTRY = (rf"{_OPTION}(?: (?:{_OPTION}|[A-Z<\[{{|][^\s\p{{Ll}}]*+(?!\S)|[<\[{{]\S++)){{0,9}}+(?=  +\S)"
               r"|(?<=  )[a-z][a-z-]++(?=   +\S|  \p{Lu})")
_ARGUMENT = regex.compile(r"(?<![\w-])[A-Z]{2,}+(?!\w)")
_LIST_MARK = regex.compile(
    rf"[^\S\t\n\r]*+(?P<mark>{_HELP_ENTRY}|"
    r"[•◦▪▫‣⁃●○■□►▶✓✔・]|(?:[·*–—-]|#{1,6}|\[[ xX]\]|(?:>+|\+)(?!\s*[\d.,]+\s*(?:\p{Ll}|\W|$)))(?=\s)"
    r"|(?:R[Ee]|Fwd?|FWD?|AW|WG):(?=\s)"  # Mail programs know a reply by these.
    r"|[–—-](?=\p{Lu}(?:\p{Ll}| \p{Ll}))|>+(?=\p{L})"
    r"|(?:\d{1,3}|[A-Za-z]|[ivx]{2,4}|[IVX]{2,4})\)(?=\s|\p{Lu}\p{Ll})|[(\[](?:\d{1,3}|[a-z]|[ivx]{2,4})[)\]](?=\s)"
    r"|(?:[a-z]|[ivx]{2,4}|[IVX]{2,4})\.(?=\s\p{L}[^.])|\d{1,2}(?:\.\d{1,2})+(?:\.(?=\s)|(?=\s+\p{Lu}(?:\p{Ll}| )))"
    r"|\d{1,3}[、．](?!\d)|(?P<number>\d{1,3})\.(?=(?:\s+|(?=\p{Lu}\p{Ll}))(?P<next>\p{L}*)))"
)
# Such as a speaker's language, an agency or "[WIP]". Later in a sentence it would be an abbreviation, to be translated.
_CODE = regex.compile(r"(?<=(?:^\s{0,9}|\t|[.?!] )(?:[•*–—-] )?)(?:\((?P<code>[A-Z]{2,4})\)|"
                      r"\[(?P<code>[A-Z]{2,4})\])(?= +[\p{Pi}'\"]?\p{Lu})")
_LEADING_MARKS = regex.compile(r"[,;:.…–—-]+(?=\s)|\.{3}|…")
_TRAILING_DASH = regex.compile(r"(?r)(?<=\s)[–—-]$")
_SPEAKER = regex.compile(r"\s*(?P<letter>[A-Z])\s?:")  # A model would take "A" for the article.
_SEMICOLONS = regex.compile(r";++")
_COLON = regex.compile(r"(?<=\S)\s?:(?=(?P<space>\s++|$))")


class Piece(NamedTuple):
    span: Span
    is_frame: bool


def list_marks(markup: Markup, language: str, is_ordinary: Callable[[str], bool]) -> Iterator[Span]:
    """`is_ordinary` says whether a word has its capital only because it starts a sentence."""
    text = markup.text
    starts = [match.end() for match in _LINE_START.finditer(text)] if _MAY_START_LINE.search(text) else [0]
    for position in sorted({*starts, *markup.breaks()}):
        while (match := _LIST_MARK.match(text, position)) and not _is_ordinal(match, language, is_ordinary):
            yield Span(*match.span("mark"))
            position = match.end()


def option_arguments(text: str, marks: Iterable[Span]) -> list[Span]:
    """Each FILE of a text in which a mark is an option such as --output=FILE."""
    names = {name for span in marks if text[span.start] == "-" for name in _ARGUMENT.findall(text, *span)}
    return [Span(*word.span()) for word in _ARGUMENT.finditer(text) if word[0] in names] if names else []


def leading_codes(text: str, is_word: Callable[[str], bool]) -> Iterator[Span]:
    """Capitals in brackets before a sentence, unless they are a word, as in "(NEW) Dark mode"."""
    found = _CODE.finditer(text) if ") " in text or "] " in text else ()
    return (Span(*match.span()) for match in found if len(match["code"]) == 2 or not is_word(match["code"]))


def pieces(text: str, sentence: Span, fixed: Sequence[Fixed], parts_sentences: bool) -> Iterator[Piece]:
    """The sentence's frame and what it holds. `fixed` are its own spans."""
    start = sentence.start
    for divider in [*sorted(_dividers(text, sentence, fixed, parts_sentences)), Span(sentence.end, sentence.end)]:
        own = [item for item in fixed if start <= item.span.start < divider.start]
        if speaker := _SPEAKER.fullmatch(text, start, divider.end):
            yield Piece(Span(*speaker.span("letter")), True)
        else:
            yield from _without_edges(text, Span(start, divider.start), own)
        yield from [Piece(divider, True)] * (divider.end > divider.start)
        start = divider.end


def _is_ordinal(match: regex.Match, language: str, is_ordinary: Callable[[str], bool]) -> bool:
    word = match["next"]
    if not word or not (language in ORDINAL_STOP or word.istitle()):
        return False
    starts_sentence = word[0].isupper() and is_ordinary(word)
    return language in ORDINAL_STOP and not starts_sentence or word in facts_of(language).months


def _dividers(text: str, sentence: Span, fixed: Sequence[Fixed], parts_sentences: bool) -> Iterator[Span]:
    """What sets parts apart that are each translated alone: the bars of a menu, and a colon after a label or at a
    placeholder, as in "grep: %s: no such file". With `parts_sentences`, so does a colon before a new sentence;
    without it, a label stays with a sentence that runs on after it, as in "Remember: it was late."."""
    yield from (span for span, kind, [form, *_] in fixed
                if kind == SYMBOL and form[0] in SEPARATORS and text[span.start - 1 : span.start].isspace()
                and (parts_sentences or not is_step_in_sentence(text, span.start)))
    yield from _list_semicolons(text, sentence, fixed)
    placeholders = {bound for item in fixed if item.kind == PLACEHOLDER for bound in item.span}
    start = sentence.start
    for colon in _COLON.finditer(text, *sentence):
        if any(item.span.start <= colon.end() - 1 < item.span.end for item in fixed):
            continue
        following = colon.end() + len(colon["space"])
        is_label = text.count(" ", start, colon.start()) < LONGEST_LABEL
        if parts_sentences:
            is_label |= text[following : following + 1].isupper()
        elif text[sentence.start].isupper() and text[following : following + 1].islower():
            is_label &= text[sentence.end - 1] not in ".?!"
        if is_label and following < sentence.end or not placeholders.isdisjoint((colon.start(), following)):
            yield Span(*colon.span())
            start = following


def _list_semicolons(text: str, sentence: Span, fixed: Sequence[Fixed]) -> list[Span]:
    """A program cuts its keywords, "Open;Save;", and its file filters, "Images;;All files", at these."""
    if text.count(";", *sentence) < 2 or text.find("; ", *sentence) >= 0 or text[sentence.end - 1] in ".?!":
        return []
    free = between((item.span for item in fixed), sentence.end)
    found = [Span(*run.span()) for start, end in free
             for run in _SEMICOLONS.finditer(text, max(start, sentence.start), end)]
    return found if sum(end - start for start, end in found) > 1 else []


def _without_edges(text: str, span: Span, fixed: Sequence[Fixed]) -> Iterator[Piece]:
    (start, end), first, last = _trimmed(text, span), 0, len(fixed)
    whole = Span(start, end)
    while start < end:
        item = fixed[first] if first < last and fixed[first].span.start == start else None
        if item and item.kind in AT_EDGES and not _is_subject(text, item):
            start, first = _trimmed(text, Span(item.span.end, end)).start, first + 1
        elif not item and (marks := _LEADING_MARKS.match(text, start, end)):
            start = _trimmed(text, Span(marks.end(), end)).start
        elif first < last and fixed[last - 1].span.end == end and fixed[last - 1].kind in AT_EDGES:
            end, last = _trimmed(text, Span(start, fixed[last - 1].span.start)).end, last - 1
        elif text[end - 1] in "–—-" and (dash := _TRAILING_DASH.search(text, start, end)):
            end = _trimmed(text, Span(start, dash.start())).end
        else:
            break
    parts = [(Span(whole.start, start), True), (Span(start, end), False), (Span(max(start, end), whole.end), True)]
    trimmed = (Piece(_trimmed(text, part), is_frame) for part, is_frame in parts)
    return (piece for piece in trimmed if piece.span.start < piece.span.end)


def _is_subject(text: str, item: Fixed) -> bool:
    """The sentence "@ann is running" needs its mention."""
    return item.kind == "mention" and text[item.span.end : item.span.end + 2].lstrip(" '")[:1].islower()


def _trimmed(text: str, span: Span) -> Span:
    start, end = span
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return Span(start, end)
