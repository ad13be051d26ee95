"""Finding a number among a model's own tokens, however it wrote it. A token that is taken is given as ""."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import takewhile

import regex

from mtkit.system.spans.locales import LocaleFacts, codes_for_sign
from mtkit.system.spans.numbers import FIGURE, scaled_value, value_of
from mtkit.text.moses_escapes import unescape
from mtkit.text.written import spans_of, text_of

LONGEST_FIGURE = 5  # tokens, as in "1亿2000万500"
LONGEST_SIGN = 3  # tokens, as in "US-Dollar"
LONGEST_CURRENCY = LONGEST_UNIT = 4  # tokens

_JOINTS = (("de",), ("di",), ("d", "'"), ("d'",))
_GROUPED, _GROUP_MARK = regex.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+"), regex.compile(r"[.,]")
_SIGN = regex.compile(r"[\p{Sc}%％٪‰°]")
_SYMBOL = regex.compile(r"(?V1)[[\p{S}*#§†‡]--\p{Sc}]")
_PERCENT, _PENCE_OR_PAGE = regex.compile(r"(?i)%|per ?cent"), regex.compile(r"(?i)(?<!\p{L})(?:pp?|pages?|pence)\b")


def figure_worth(value: Decimal, tokens: Sequence[str], language: LocaleFacts) -> range | None:
    runs = (range(start, start + size) for size in range(LONGEST_FIGURE, 0, -1)
            for start in range(len(tokens) - size + 1) if tokens[start][:1].isdecimal())
    return next((run for run in runs if all(tokens[run.start : run.stop])
                 and value_of(text_of(tokens[run.start : run.stop]), language) == value), None)


def figure_scaled_to(value: Decimal, tokens: Sequence[str], language: LocaleFacts) -> range | None:
    """The figure that has this value, with any word such as "million" that follows it."""
    text, places = text_of(tokens), spans_of(tokens)
    for figure in FIGURE.finditer(text):
        if scaled_value(text, figure.start(), language) == value:
            run = [index for index, (start, end) in enumerate(places) if figure.start() <= start < end <= figure.end()]
            return range(run[0], run[-1] + 1) if run else None
    return None


def regrouped(figure: str, tokens: Sequence[str]) -> range | None:
    """The token that has the same groups of three digits, with another mark between them."""
    groups = _GROUP_MARK.split(figure) if _GROUPED.fullmatch(figure) else None
    return next((range(place, place + 1) for place, token in enumerate(tokens)
                 if groups and _GROUP_MARK.split(token) == groups), None)


def with_sign_before(figure: range, tokens: Sequence[str], form: str) -> range:
    """Unless that sign follows another figure, and so is its. The `form` may give it a country, as "US$5" does."""
    before = ["", "", *tokens[: figure.start]]
    if not _SIGN.fullmatch(before[-1]) or before[-2][:1].isdecimal():
        return figure
    has_country = before[-2].isupper() and form.startswith(before[-2] + before[-1])
    return range(figure.start - 1 - has_country, figure.stop)


def with_symbols(amount: range, tokens: Sequence[str], source: Sequence[str]) -> range:
    """With its neighbours that are symbols of the `source`'s span, as in "= $5*"."""
    symbols, (start, stop) = set(filter(_SYMBOL.fullmatch, source)), (amount.start, amount.stop)
    while start and tokens[start - 1] in symbols:
        start -= 1
    while stop < len(tokens) and tokens[stop] in symbols:
        stop += 1
    return range(start, stop)


def end_of_magnitude(start: int, tokens: Sequence[str], language: LocaleFacts) -> int:
    """Past a word such as "million" or "Mio.", or those of Romanian's "20 de milioane" and German's "5-Millionen-"."""
    first, second, *_ = [*tokens[start : start + 2], "", ""]
    if first in ("de", "-") and second in language.magnitudes:
        return start + 2
    if first in language.magnitudes:
        return start + 1
    return start + 1 + (second == ".") if first in language.short_magnitudes else start


def sign_after(figure: range, tokens: Sequence[str], linked: Collection[int], language: LocaleFacts) -> range:
    """The "%", "Prozent" or "US-Dollar" of an amount, past any word such as "million" or the hyphen of a compound.

    `linked` are the tokens that translate the source's sign or unit.
    """
    start = end_of_magnitude(figure.stop, tokens, language)
    hyphen, word, *_ = [*tokens[start : start + 2], "", ""]
    if hyphen == "-" and word.lower() in language.currencies:
        return range(start + 1, start + 2)
    if name := _currency_at(start, tokens, language):
        return name
    for size in range(LONGEST_SIGN, 0, -1):
        own = tokens[start : start + size]
        is_word = len(own) == size and (size == 1 or own[1] == "-") and own[-1].isalpha()
        is_sign = len(own) == size and (_SIGN.fullmatch(own[0]) and (size == 1 or own in (["°", "C"], ["°", "F"]))
                                        or size == 2 and own[0].isupper() and own[1] == "$")
        if is_sign or is_word and (start + size - 1 in linked or own[-1].lower() in language.currencies):
            return range(start, start + size)
    return range(0)


def with_country(own: range, tokens: Sequence[str], sign: str, language: LocaleFacts) -> tuple[range, bool]:
    """A model's `own` currency with any country after it, as in "$ CAN", and whether that spells out `sign`."""
    codes = codes_for_sign(sign) if len(sign) > 1 else []
    names = tuple(_spaceless(name) for code in codes for name in language.currency_names(code))
    for stop in range(own.stop, own.stop + LONGEST_CURRENCY + 1) if names else ():
        if _spaceless("".join(tokens[own.start : stop])).endswith(names):
            return range(own.start, stop), True
    country = "".join(tokens[own.stop : own.stop + 1])
    has_country = len(sign) > 1 and country.isupper() and len(country) <= LONGEST_SIGN and country[0] == sign[0]
    return range(own.start, own.stop + has_country), False


def unit_after(figure: range, tokens: Sequence[str], language: LocaleFacts) -> range:
    """Such as "centimetres" or "km/h". A compound has a hyphen before it."""
    start = figure.stop + (list(tokens[figure.stop : figure.stop + 1]) == ["-"])
    runs = (range(start, stop) for stop in range(min(start + LONGEST_UNIT, len(tokens)), start, -1))
    return next((run for run in runs if all(tokens[start : run.stop])
                 and text_of(tokens[start : run.stop]).lower() in language.unit_phrases), range(0))


def _currency_at(start: int, tokens: Sequence[str], language: LocaleFacts) -> range:
    """Such as "Dollar", "d'euros" or "de lire sterline"."""
    words = [unescape(token).lower().replace("’", "'") for token in tokens[start : start + LONGEST_CURRENCY]]
    joint = next((len(joint) for joint in _JOINTS if tuple(words[: len(joint)]) == joint), 0)
    signs = list(map(language.currencies.get, words[joint:]))
    size = len(list(takewhile(lambda sign: sign and sign == signs[0], signs)))
    return range(start, start + joint + size) if size else range(0)


def unspaced_currency(figure: range, tokens: Sequence[str], language: LocaleFacts) -> tuple[str, str] | None:
    """The name and the sign of one that follows the figure."""
    following, currencies = text_of(tokens[figure.stop :]), language.unspaced_currencies
    following = following.removeprefix(max(filter(following.startswith, language.magnitudes), key=len, default=""))
    name = max(filter(following.startswith, currencies), key=len, default=None)
    return (name, currencies[name]) if name else None


def french_percents(tokens: Sequence[str], source: str) -> Iterator[range]:
    """Canadian French writes "5 p. 100" for "5 %", in which the 100 is no number of the source's."""
    for start in range(1, len(tokens)) if _PERCENT.search(source) and not _PENCE_OR_PAGE.search(source) else ():
        stop = start + (1 if tokens[start] == "p." else 2 if list(tokens[start : start + 2]) == ["p", "."] else 0)
        following = "".join(tokens[stop : stop + 1])
        if stop > start and following != "cent":
            yield range(start, stop + (following == "100"))


def _spaceless(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))


def currency_name(tokens: Sequence[str]) -> str:
    return regex.sub(r" ?(['’-]) ?", r"\1", " ".join(map(unescape, tokens)))
