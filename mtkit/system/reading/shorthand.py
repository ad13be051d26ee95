"""English shorthand that a pretrained model misreads: "w/o" as "with", "12 mi" as millions, "Tue." as Thursday."""

from collections.abc import Iterator

import regex

from mtkit.system.spans.times import MINUTES_FROM_HOUR
from mtkit.text.patterns import FRACTIONS
from mtkit.text.spans import Edit, Span

_WORDS = {"w/o": "without", "w/": "with", "b/c": "because", "excl": "excluding", "incl": "including", "no": "number",
          "govt": "government", "dept": "department", "tbd": "to be determined"}
# A model copies other symbols, such as "tbsp" and "qt", more faithfully than it translates their names.
_UNITS = {"in": "inch", "ft": "foot", "yd": "yard", "mi": "mile", "wk": "week", "mo": "month"}
_PERIODS = {"hr": "hour", "wk": "week", "mo": "month", "yr": "year"}
_PLURALS = {"inch": "inches", "foot": "feet"}
_DAYS = {day[:3]: day for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")}

_OWN_STOP = r"(?:\.(?= [\p{Ll}\d(]| ?[,;:/–-]))?"  # Any other may end the sentence.
_WORD = regex.compile(r"(?<![\w/])(?:(?P<word>[Ww]/o|[Ww]/|b/c)(?= \w)|(?P<word>[Ee]xcl|[Ii]ncl)\.?(?= \w)"
                      r"|(?P<word>[Nn]o)\.(?= of (?!course))|(?<=\b(?:is|are|still) |: )(?P<word>TBD)(?![\w/-])"
                      rf"|(?P<word>[Gg]ovt|[Dd]ept)(?![\w/]|\.\w){_OWN_STOP})")
_INCHES = (r"(?<!\s)in|(?<=sq\.? |x ?[\d.]{1,9} )in(?! \w)|in(?=\. ?[\p{Ll},;(])"  # and not the preposition
           r"|in(?= (?:wide|long|tall|high|thick|deep)(?: ?[.,;)]|$| (?:and|by|or)\b))")
_UNIT = regex.compile(
    rf"(?<=(?<![\w.,])(?P<number>[\d.,x/]{{0,20}}[\d{FRACTIONS}])(?P<gap>\s?))(?P<square>sq\.? ?)?"
    rf"(?:(?P<unit>{_INCHES}|ft|mi)|(?P<unit>yd|wk|mo)s?)(?![\w'/-]|[. ·]lbf?s?\b){_OWN_STOP}"
)
_RATE = regex.compile(r"(?<=(?<![\w/.,])[\d.,]{0,20}\d[kK]?)/(?P<period>hr|wk|mo|yr|hour|day|night|week|month|year)"
                      rf"(?![\w/-]){_OWN_STOP}")
# In French it would become "moins de", which is "less than". After a noun or a number it is a subtraction.
# A sign that stands apart from its amount would be dropped as a dash.
_MINUS = regex.compile(r"(?<=\b(?:is|was|are|were|to|at|of|from|about|around|between|below|as) )"
                       r"(?:minus (?=\d)|[-−–] (?=\p{Sc}\d|[\d.,]{1,20} ?[%°]))")
_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_CLOCK = regex.compile(  # "It fell by a quarter to nine million" has no time.
    r"(?i)\b(?:(?P<part>half[ -]past)|(?:a )?(?P<part>quarter[ -]past)"
    r"|(?<=\b(?:at|until|till|before|it is|it's|it was) )(?:a )?(?P<part>quarter to))"
    rf"[ -](?P<hour>{'|'.join(_HOURS)}|1[0-2]|[1-9])(?![\w%-]|[.,:]\d)(?: o'clock)?"
)
_DAY = r"(?:Mon|Tues?|Wed|Thu(?:rs?)?|Fri|Sat|Sun)\b"
_BETWEEN_DAYS = r"\.?(?: ?[-–/&,] ?| (?:to|through|and|or) )"
_DATE_OR_TIME = r"\.?,? (?:\d|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d)"
# Alone, some are names or other words. Before a date, "The Sun" is a newspaper.
_SHORT_DAY = regex.compile(
    rf"\b(?:(?<={_DAY}{_BETWEEN_DAYS}){_DAY}|{_DAY}(?={_BETWEEN_DAYS}{_DAY})"
    rf"|(?<=\b(?i:on|until|every|next) )(?!Sun){_DAY}(?! \p{{Lu}}|['-])"
    rf"|(?<!\b(?:[Tt]he|\p{{Lu}}\w{{1,20}}(?<!Open|Closed|On|From|Until)) ){_DAY}(?={_DATE_OR_TIME}))"
    rf"(?:\.(?= {_DAY})|{_OWN_STOP})"
)


def spelt_shorthand(text: str) -> Iterator[Edit]:
    for short in _WORD.finditer(text):
        word = _WORDS[short["word"].lower()]
        yield Edit(Span(*short.span()), word.capitalize() if short["word"].partition("/")[0].istitle() else word)
    for short in _UNIT.finditer(text):
        name = _UNITS[short["unit"]]
        if short["number"] not in ("1", *FRACTIONS):
            name = _PLURALS.get(name, f"{name}s")
        yield Edit(Span(*short.span()), " " * (not short["gap"]) + "square " * bool(short["square"]) + name)
    for short in _RATE.finditer(text):
        yield Edit(Span(*short.span()), f" per {_PERIODS.get(short['period'], short['period'])}")
    yield from (Edit(Span(*word.span()), "-") for word in _MINUS.finditer(text))
    for time in _CLOCK.finditer(text):
        hour = int(time["hour"]) if time["hour"].isdecimal() else _HOURS.index(time["hour"].lower()) + 1
        hour, minute = divmod(60 * hour + MINUTES_FROM_HOUR[time["part"].lower().replace("-", " ")], 60)
        yield Edit(Span(*time.span()), f"{hour or 12}:{minute}")
    for short in _SHORT_DAY.finditer(text):
        yield Edit(Span(*short.span()), _DAYS[short[0][:3]])
