"""Numbers in set phrases, which a translation may give with other figures: 3割 is 30%, and Q3 the third quarter."""

from collections.abc import Hashable, Iterator
from decimal import Decimal
from typing import NamedTuple

import regex

from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.ordinals import ENGLISH_ENDING
from mtkit.text.spans import Span

HALF = regex.compile(r"(?i)\b(?:half|\w*halb(?:e[mnrs]?)?(?<!(?:des|inner|außer|ober|unter|wes)halb)|demie?|medi[oa]"
                     r"|mezz[oa]|mei[oa]|(?:ander)?hal(?:f|ve)|půl|pół|полови\w+|полтор[аы])\b|[半반]")
AND_A_HALF = regex.compile(r"(?: \p{L}+)? (?:and a half|et demie?|y medi[oa]|e mezz[oa]|e mei[oa])\b|\p{Han}{1,2}半")

_ALL_DAY, _ALL_WEEK = r"24 ?(?:h|heures|ore) ?(?:/|sur?) ?24", r"7 ?(?:j|jours|giorni) ?(?:/|sur?) ?7"
_SYNONYMS = [regex.compile(rf"(?i)(?<![\w./])(?:{phrases})(?![\w/]|\.\d)") for phrases in (
    rf"24[/x]7|{_ALL_DAY},?(?: et?)? {_ALL_WEEK}|a?round[ -]the[ -]clock|rund um die Uhr",
    rf"{_ALL_DAY}|24(?= (?:hours|Stunden|horas))|a?round[ -]the[ -]clock",
    rf"{_ALL_WEEK}|(?:7|seven|sieben|siete)(?= (?:days|Tage|días))",
)]
_NUMBER = r"(?P<number>\d+)(?![.,]?\d)"
_MORE_THAN = "over|above|more than|über|mehr als|plus de|más de|peste"
_AT_LEAST = "at least|mindestens|ab|au moins|al menos|cel pu[țţ]in"
# A number with a sign, and the same with a word in the sign's place.
_SIGNS_AND_WORDS = [(regex.compile(signed), regex.compile(rf"(?i)(?=\d){worded}")) for signed, worded in (
    (rf"(?:[№#]|(?<=\b[nN])°) ?{_NUMBER}", rf"(?<=(?:\bn[or]\.?|\bn[°º]|\bn[uú]m\w*\.?|№) ?){_NUMBER}"),
    (rf"§ ?{_NUMBER}", rf"(?<=\b(?:sec|para|art)\w*\.? ){_NUMBER}"),
    (rf"[~≈] ?{_NUMBER}", rf"(?<=\b(?:about|around|approx\w*\.?|ca\.|etwa|rund|ungefähr|environ|unos) ){_NUMBER}"),
    (rf"(?<![\d.,]){_NUMBER}\+", rf"(?<=\b(?:{_MORE_THAN}|{_AT_LEAST}) ){_NUMBER}"),
    (rf"> ?{_NUMBER}", rf"(?<=\b(?:{_MORE_THAN}) ){_NUMBER}"),
    (rf"(?:≥|>=) ?{_NUMBER}", rf"(?<=\b(?:{_AT_LEAST}) ){_NUMBER}"),
    (rf"< ?{_NUMBER}", rf"(?<=\b(?:under|below|(?:less|fewer) than|unter|weniger als|m(?:oin|eno)s de|sub) ){_NUMBER}"),
    (rf"(?:≤|<=) ?{_NUMBER}", rf"(?<=\b(?:at most|up to|höchstens|maximal|bis zu|au plus|hasta|cel mult) ){_NUMBER}"),
    # Italian's "3° piano"
    (rf"(?<![\d.,]){_NUMBER}°(?! ?[CF]\b)", rf"(?<![\d.,]){_NUMBER}(?=(?:{ENGLISH_ENDING})\b)"),
)]
_ONE_HALF = regex.compile(r"(?<![\d/]|\d )1/2(?![\d/])")
_TENTHS = regex.compile(r"(?<![\d.])\d(?=\s?(?:(?P<share>割|成(?![功员本为]))|折))")  # 8折 is 20% off.
_PERCENT = regex.compile(r"(?<![\d.,])\d0(?= ?(?:[%％]|per ?cent|Prozent))")
_QUARTER_CODE = regex.compile(r"(?<!\w)[QT](?P<number>[1-4])(?!\w)")
_QUARTER = regex.compile(r"(?i)\b(?:(?P<number>[1-4])(?:\.|[\p{L}º]{1,3})|\p{L}+)"
                         r"(?=[ -](?:quarte?[ra]|trimestr|kwartaal))")


class Reading(NamedTuple):
    """What a stretch of text says, in a form that is the same for all languages."""

    span: Span
    meaning: Hashable
    is_sure: bool  # Else it only could say so, which will do if its counterpart surely does.


def find_idioms(text: str, language: LocaleFacts) -> Iterator[Reading]:
    for number, phrases in enumerate(_SYNONYMS):
        yield from (Reading(Span(*found.span()), ("always", number), len(found[0]) > 2 and not found[0].isalpha())
                    for found in phrases.finditer(text))
    for kind, (signed, worded) in enumerate(_SIGNS_AND_WORDS):
        yield from (Reading(Span(*found.span()), ("sign", kind, found["number"]), pattern is signed)
                    for pattern in (signed, worded) for found in pattern.finditer(text))
    yield from (Reading(Span(*found.span()), "half", pattern is _ONE_HALF)
                for pattern in (_ONE_HALF, HALF) for found in pattern.finditer(text))
    for found in _TENTHS.finditer(text):
        tenths = int(found[0]) if found["share"] else 10 - int(found[0])
        yield Reading(Span(*found.span()), ("percent", 10 * tenths), True)
    yield from (Reading(Span(*found.span()), ("percent", int(found[0])), False) for found in _PERCENT.finditer(text))
    for found in (*_QUARTER_CODE.finditer(text), *_QUARTER.finditer(text)):
        spelt = (number for number in range(1, 5) if language.spelt.find(Decimal(number), [found[0]]))
        if quarter := int(found["number"] or next(spelt, 0)):
            yield Reading(Span(*found.span()), ("quarter", quarter), found.re is _QUARTER_CODE)
