"""A number's value, and its spelling in another language.

Only separators are exchanged: 1,250.50 becomes 1.250,50, and is never rounded or grouped anew. A number that names
something, such as a version, a section or a time of day, is not a quantity and stays as it is.
"""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache

import regex

from mtkit.system.spans.kept import NUMBER, Fixed
from mtkit.system.spans.labels import ADDRESS, is_label, with_product
from mtkit.system.spans.locales import LocaleFacts, facts_of
from mtkit.text import patterns

MYRIADS = frozenset({"zh", "yue", "ja", "ko"})  # These count in ten thousands, so "33 万" is not "33 million".
# These write months or counts with digits where others have a word.
DIGITS_FOR_WORDS = frozenset({"zh", "yue", "ja", "ko", "vi", "th"})
SPACES = f" {patterns.NO_BREAK_SPACES}"
LONGEST_NUMBER = 100  # characters

FIGURE = regex.compile(rf"\.?\d+(?:[.,:/'’]\d+|[{SPACES}]\d{{3}}(?!\d))*")
# Each side of a ratio, such as 1:50,000 or 4.5/5, but not the address of 192.168.100.200/24 or the verses of 3:16,17.
_TERM = regex.compile(rf"(?:{ADDRESS.pattern}(?=[:/])|(?<=\d:)\d\d?,\d\d?(?!\d))(*SKIP)(*FAIL)|"
                      + FIGURE.pattern.replace(":/", ""))
_NO_CENTS = regex.compile(r"(?<=\d),[-–—]{1,2}(?!\d)")
_SPACE_BEFORE_PERCENT = regex.compile(r"(?<=\d)\s(?=%)")
_DASHES = regex.compile(r"[-–]")
_ABBREVIATION = regex.compile(r"(?|\s?(\p{L}{2,4})|(\p{L}))(?!\p{L})")  # One letter apart is a unit.
_END_OF_RANGE = regex.compile(rf"{patterns.RANGE_JOINT}(?P<figure>{FIGURE.pattern})")
_ENDS_PHRASE = regex.compile(r"\s?(?:[.,;:!?)]|$)| (?:and|or|but|in|on|is|was|has|had)\b")
_NUMBERED_PART = regex.compile(r"\d+\.\d.*\)|v\d+\.\d.*")  # 4.2(a) or v4.2, whose list may go on with a bare 7.1
_IN_LIST = regex.compile(r"(?iV1)\s?[,–-]?\s?(?:(?:and|n?or|not|to|through|until|till|from|over|than|vs\.?|versus"
                         r"|[\p{L}\p{M}--\p{Latin}]{1,7})\s)?")


class NumberStyle:
    def __init__(self, source_language: str, target_language: str, verbatim: bool = False) -> None:
        self.source, self.target = facts_of(source_language), facts_of(target_language)
        self.verbatim = verbatim

    @property
    def regroups(self) -> bool:
        """Whether a word such as "million" has no counterpart, and so belongs to its number."""
        return not self.verbatim and (self.source.language in MYRIADS) != (self.target.language in MYRIADS)

    @property
    def groups_by_spaces(self) -> bool:
        """Whether the source language does, so that "10 000" is one number."""
        return self.source.separators is not None and self.source.separators[1] in SPACES

    def localized(self, number: str) -> str:
        """A quantity, with any signs and units around it, as the target language writes it."""
        if self.verbatim or (number := self._in_own_digits(number)).isdecimal():
            return number
        if self.source.separators and self.target.separators and self.target.separators[0] != ",":
            number = _NO_CENTS.sub("", number)
        if self.target.language == "en":
            number = _SPACE_BEFORE_PERCENT.sub("", number)
        if self.regroups and (scaled := _scaled(self.source).search(number)) and scaled["magnitude"]:
            value = value_of(scaled[0], self.source)
            if value is not None and len(FIGURE.findall(number)) == len(scaled.captures("figure")):
                return number[: scaled.start()] + self._written(value) + number[scaled.end() :]
        dashes = _DASHES.findall(number.lstrip(patterns.MINUS_SIGNS))
        if len(dashes) > 1 and "," not in number and not number[-1].isalpha():  # a date or a code
            return number
        return _TERM.sub(lambda term: self._exchanged(term[0]), number)

    def with_forms(self, text: str, fixed: Sequence[Fixed], is_common: Callable[[str], bool]) -> list[Fixed]:
        """The spans of a text, with each quantity's form in the target language."""
        result, label_end, series = list[Fixed](), -100, None
        for item in fixed:
            if item.kind == NUMBER and not item.forms[0].isascii():
                item = item._replace(forms=[self._in_own_digits(item.forms[0])])
            if item.kind == NUMBER and not item.forms[0].isdecimal():
                goes_on = item.span.start - label_end < 12 and _IN_LIST.fullmatch(text, label_end, item.span.start)
                # As the 2.9 of "Version 2.10 replaces 2.9".
                is_sibling = item.forms[0].partition(".")[0] == series and _ENDS_PHRASE.match(text, item.span.end)
                if is_label(text, item, self.source, bool(goes_on or is_sibling), is_common):
                    label_end, series = item.span.end, item.forms[0].partition(".")[0]
                    item = with_product(text, item, result[-1].span.end if result else 0)
                else:
                    item = item._replace(forms=[self.localized(item.forms[0])])
            elif item.kind == "identifier" and _NUMBERED_PART.fullmatch(item.forms[0]):
                label_end = item.span.end
            result.append(item)
        return result

    def _in_own_digits(self, number: str) -> str:
        """A reader of another script may not know the source's digits."""
        if self.verbatim or number.isascii() or self.source.script == self.target.script:
            return number
        decimal, group = self.source.separators or (".", ",")
        marks = {"٫": decimal, "٬": group, "．": decimal, "，": group, "％": "%", "٪": "%"}
        return "".join(str(int(sign)) if sign.isdecimal() else marks.get(sign, sign) for sign in number)

    def _exchanged(self, figure: str) -> str:
        if not (figure.replace(" ", "")[:1].isascii() and self.source.separators and self.target.separators):
            return figure
        parts = _quantity(self.source.separators).fullmatch(figure)
        if not parts or self.source.separators == self.target.separators:
            return figure
        decimal, group = self.target.separators
        # Groups set off by spaces are understood everywhere, so they change only where they are the source's own way.
        keeps_spaces = group in SPACES or not self.groups_by_spaces
        whole = regex.sub(r"\D", lambda mark: mark[0] if mark[0] in SPACES and keeps_spaces else group, parts["whole"])
        return whole if parts["fraction"] is None else (whole or "0") + decimal + parts["fraction"]

    def _written(self, value: Decimal) -> str:
        decimal, group = self.target.separators or (".", ",")
        least = 10**4 if self.target.language in MYRIADS else 10**6
        words = {size: word for word, size in self.target.magnitudes.items() if least <= size <= value}
        if self.target.language in MYRIADS:
            words = {size: word for word, size in reversed(self.target.magnitudes.items())
                     if size in (10**4, 10**8, 10**12) and size <= value}
        elif words and (value % (max(words) // 100) or value == max(words)):  # which would need a singular
            words = {}
        size = max(words, default=1)
        figure = f"{(value / size).normalize():,f}".translate(str.maketrans(".,", decimal + group))
        if self.target.language in MYRIADS:
            return figure.replace(group, "") + words.get(size, "")
        return f"{figure} {words[size]}" if words else figure


def value_of(number: str, facts: LocaleFacts) -> Decimal | None:
    """Of text that is just one quantity, such as 1,250.5, 33 million or 1亿2000万. Signs do not count."""
    match = _scaled(facts).fullmatch(number.strip()) if len(number) <= LONGEST_NUMBER else None
    if not match:
        return None
    terms: list[tuple[int, Decimal]] = []  # each with its last magnitude
    for start, end in sorted([*match.spans("figure"), *match.spans("magnitude")]):
        if size := facts.magnitudes.get(match.string[start:end]):  # It multiplies all that is smaller: 2千5百万.
            smaller = [value for own, value in terms if own < size]
            terms[len(terms) - len(smaller) :] = [(size, sum(smaller, Decimal(0)) * size)]
        elif parts := _quantity(facts.separators or (".", ",")).fullmatch(match.string[start:end]):
            terms.append((1, Decimal(regex.sub(r"\D", "", parts["whole"]) + "." + (parts["fraction"] or "0"))))
        else:
            return None
    return sum((value for _, value in terms), Decimal(0))


def scaled_value(text: str, position: int, facts: LocaleFacts) -> Decimal | None:
    """Of the figure that starts here, with a word such as "million", or an abbreviation such as "Mio." or "k".

    The first figure of "12 to 16 thousand" shares that word.
    """
    end = quantity_at(text, position, facts)
    value, word = value_of(text[position:end], facts), _ABBREVIATION.match(text, end)
    if value and text[end - 1].isdecimal() and (last := _END_OF_RANGE.match(text, end)):
        bound = value_of(last["figure"], facts)
        scaled = scaled_value(text[: last.end() + LONGEST_NUMBER], last.start("figure"), facts)
        return value * scaled / bound if bound and scaled and value < bound else value
    return value * facts.short_magnitudes.get(word[1], 1000 if word[1] == "k" else 1) if value and word else value


def bare_quantity(amount: str, facts: LocaleFacts) -> str:
    """Without its sign or unit; empty unless it has just one."""
    quantities = [match[0] for match in _scaled(facts).finditer(amount)]
    return quantities[0] if len(quantities) == 1 else ""


def quantity_at(text: str, position: int, facts: LocaleFacts) -> int:
    """Where the figure that starts here ends, with any word such as "million"."""
    match = _scaled(facts).match(text, position)
    return match.end() if match else position


@cache
def _quantity(separators: tuple[str, str]) -> regex.Pattern:
    """Groups are of three digits, or of two before the last, as in India."""
    decimal, group = separators
    marks = regex.escape(group) + SPACES + "'’"
    return regex.compile(
        rf"(?P<whole>(?!0)\d{{1,3}}(?:[{marks}]\d{{3}})+|(?!0)\d\d?(?:,\d\d)+,\d{{3}}|\d*)"
        rf"(?:{regex.escape(decimal)}(?P<fraction>\d+))?"
    )


@cache
def _scaled(facts: LocaleFacts) -> regex.Pattern:
    words = "|".join(map(regex.escape, sorted(facts.magnitudes, key=len, reverse=True))) or "(?!)"
    figure = rf"(?P<figure>{FIGURE.pattern})"
    over = "[多余餘]?" * (facts.language in ("zh", "yue"))  # 400多万 is "over 4 million".
    magnitude = rf"\s?{over}(?P<magnitude>{words})(?![\p{{Latin}}\p{{Cyrillic}}]|(?<=百)分)"
    if facts.language in MYRIADS:  # 1亿2000万, 3万5000, and with a space as in Korean, 3만 5천
        space = rf"(?: (?={FIGURE.pattern}(?:{words})))?" * (facts.language == "ko")
        return regex.compile(rf"(?:{figure}(?:{magnitude}){{1,2}}{space})+{figure}?|{figure}")
    return regex.compile(rf"{figure}(?:{magnitude})?")
