"""Telling a number that names something, such as a version, a room or a time of day, from a quantity.

Only a decimal point is ambiguous in this way, so the words are English.
"""

from collections.abc import Callable

import regex

from mtkit.system.spans.kept import Fixed
from mtkit.system.spans.locales import LocaleFacts, is_currency_code
from mtkit.text.spans import Span

LABELS = frozenset({
    "v", "ver", "version", "release", "build", "revision", "rev", "update", "patch", "kernel", "firmware", "api",
    "sdk", "web", "section", "subsection", "sec", "chapter", "ch", "paragraph", "subparagraph", "para", "clause",
    "article", "art", "annex", "appendix", "schedule", "exhibit", "figure", "fig", "table", "chart", "diagram",
    "listing", "slide", "equation", "eq", "theorem", "lemma", "corollary", "proposition", "definition", "example",
    "exercise", "problem", "question", "lesson", "module", "step", "item", "rule", "part", "task", "package",
    "deliverable", "milestone", "objective", "requirement", "recommendation", "amendment", "regulation", "invoice",
    "room", "suite", "office", "hall", "gate", "platform", "page", "code", "channel", "§", "§§",
})
PRODUCTS = frozenset({
    "python", "java", "ruby", "perl", "php", "node", "linux", "ubuntu", "debian", "windows", "android", "ios",
    "macos", "gcc",
})
# For a system that cannot tell which words are common.
BEFORE_QUANTITIES = frozenset({
    "a", "an", "the", "about", "around", "almost", "nearly", "only", "just", "over", "under", "some", "approximately",
    "approx", "roughly", "exactly", "another", "add", "use", "at", "by", "for", "from", "in", "of", "on", "to",
    "with", "between", "after", "within", "above", "below", "all", "these", "those", "take", "pay", "wait", "total",
    "ph", "bmi",
})
# With CLDR's units in the plural and its magnitudes, these show that a number counts something.
COUNTED = frozenset({"per cent", "percent", "out of", "times", "feet", "tonnes", "mcg", "people", "tablets"})
NATIONALITY_ENDINGS = ("an", "ese", "ish", "anic")  # Such a word has a capital, but names no product.
CLOCK_WORDS = frozenset({"am", "pm", "a.m", "p.m", "o'clock", "gmt", "utc", "bst", "cet", "est", "uhr", "noon",
                         "midday", "midnight"})

ADDRESS = regex.compile(r"(?:(?:1?\d?\d|2[0-5]\d)\.){3}(?:1\d\d|2[0-5]\d)")
_SIGN = regex.compile(r"[\p{Sc}%‰°]")
_TIME = regex.compile(r"(?:[01]?\d|2[0-4])\.[0-5]\d")
_OF_PRICES = r"trad(?:e[ds]?|ing)|stands?|stood|standing|peak(?:s|ed)?|valued|priced|quoted|sold|sells?|fixed|capped"
_OF_SHARES = r"(?:stock|share|index|rate|price|euro|dollar|pound|yen)s? (?:\w+ly )?(?:clos|open|end|finish|settl)ed"
_BEFORE_PRICE = regex.compile(rf"(?ri)\b(?:{_OF_PRICES}|{_OF_SHARES})(?: up| down| higher| lower)?"
                              r" at(?: about| around)? $")
_BEFORE_TIME = regex.compile(r"(?ri)\b(?:at(?: about| around)?|until|till|before) $")
_SPEAKERS = regex.compile(r"[2579]\.1[ -](?i:surround|channels?|audio|sound|speakers?)\b")
_BEFORE_VERSION = regex.compile(r"(?ri)\b(?:pre|post)-$")
_DAY_AND_MONTH = regex.compile(r"(?<=\b(?i:on|dated|\w{3,6}day,?) )(?:[0-2]?\d|3[01])\.(?:0[1-9]|1[0-2])")
_HOURS = regex.compile(rf"(?<![\d.])({_TIME.pattern})(?: ?[-–] ?| (?:to|and|until|till) )({_TIME.pattern})(?!\.?\d)")
_TIMETABLE = regex.compile(r"(?i)\b(?:open\w*|hours|hrs|daily|(?:mon|tues|wednes|thurs|fri|satur|sun|week|to)days?"
                           r"|tomorrow|morning|afternoon|evening|[ap]\.?m)\b")
_DEGREES = r"[-−]?1?\d?\d\.\d{4,}+"
# Maps take only points. A longer list is of measurements.
_LATITUDE = regex.compile(rf"(?<!\d, ?){_DEGREES}, ?{_DEGREES}(?!, ?[-−]?\d)")
_WORD_BEFORE = regex.compile(r"(?r)(?<earlier>\w[^\w.!?:]{1,3})?(?<word>[\p{L}§]++)[\d+]*\.?\s?$")
_OPTION_BEFORE = regex.compile(r"(?r)(?<![\w-])(?:--[a-z][\w-]+|-[a-z]) $")  # A program reads its value.
_WORD_AFTER = regex.compile(r"[\s-]?(per cent|out of|\p{L}+(?:\.m\b|'clock)?)")


def is_label(
    text: str, item: Fixed, language: LocaleFacts, follows_label: bool, is_common: Callable[[str], bool]
) -> bool:
    """`is_common` says whether a word is usually in lower case, and so no name if it starts a sentence."""
    number, (start, end) = item.forms[0], item.span
    if number.lower().replace(".", "").endswith(("am", "pm")):
        return True
    if "." not in number or _SIGN.search(number) or any(map(str.isalpha, number)):
        return False
    before, after = _WORD_BEFORE.search(text, max(0, start - 40), start), _WORD_AFTER.match(text, end)
    word, following = before["word"] if before else "", after[1].lower() if after else ""
    counts = (following in COUNTED or following in language.magnitudes
              or following.endswith("s") and following in language.units)
    # "Table 1.5 points to a fault", but "a table 1.5 metres long".
    if _introduces_label(word) and not (counts and word.islower()) or following in CLOCK_WORDS:
        return True
    if _SPEAKERS.match(text, start):
        return True
    if counts or following in language.units:
        return False
    if ADDRESS.fullmatch(number):
        return True
    if not language.separators or language.separators[0] != "." or regex.search(r",\d", number):
        return False
    if (follows_label or _OPTION_BEFORE.search(text, max(0, start - 40), start) or _is_time(text, item.span)
            or _DAY_AND_MONTH.fullmatch(text, start, end) or _LATITUDE.match(text, start)
            or _BEFORE_VERSION.search(text, max(0, start - 6), start)):
        return True
    if before and not before["earlier"] and is_common(word) or word.endswith(NATIONALITY_ENDINGS):
        return False
    is_name = word != word.lower() and word.lower() not in BEFORE_QUANTITIES and not is_currency_code(word)
    return is_name and not regex.search(r"\.\d{3}$", number) and not text.isupper()


def is_price_like_time(text: str, span: Span) -> bool:
    """As in "The shares closed at 9.45"."""
    if not (_TIME.fullmatch(text, *span) and _BEFORE_PRICE.search(text, max(0, span.start - 50), span.start)):
        return False
    after = _WORD_AFTER.match(text, span.end)
    return not (after and after[1].lower() in CLOCK_WORDS)


def with_product(text: str, version: Fixed, floor: int) -> Fixed:
    """A model would translate the "Windows" of "Windows 8.1", or move it away."""
    before = _WORD_BEFORE.search(text, max(floor, version.span.start - 40), version.span.start)
    if not before or before["word"].lower() not in PRODUCTS:
        return version
    span = Span(before.start("word"), version.span.end)
    return Fixed(span, "identifier", [text[span.start : span.end]])


def _introduces_label(word: str) -> bool:
    word = word.lower()
    return word in LABELS or word in PRODUCTS or word != "vs" and word.removesuffix("s") in LABELS


def _is_time(text: str, span: Span) -> bool:
    """Of a number without a unit. "From 9.00 to 17.30" could be prices, so it also needs a word of a timetable."""
    if not _TIME.match(text, *span) or is_price_like_time(text, span):
        return False
    if regex.match(r"0\d", text[slice(*span)]) or _BEFORE_TIME.search(text, max(0, span.start - 24), span.start):
        return True
    hours = _HOURS.match(text, span.start)
    if not hours or any(time[-2:] not in ("00", "15", "30", "45") for time in hours.groups()):
        return False
    return bool(_TIMETABLE.search(text, max(0, span.start - 30), hours.end() + 20))
