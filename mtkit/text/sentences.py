"""Finding where the sentences of a paragraph end."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import regex

from mtkit.formats.languages import base_language
from mtkit.text import patterns
from mtkit.text.abbreviations import Abbreviations, calendar_abbreviations
from mtkit.text.spans import Span

_CLOSERS = r"""[\p{Pe}\p{Pf}"'“‘«]*+(?:\s[»›](?=\s|$))?(?:</[\w:.-]+>)*+"""
_END = regex.compile(
    r"(?V1)[A-Za-z, ]{2,}+(*SKIP)(*FAIL)"  # One step spares trying the rest at every letter.
    rf"|(?:{patterns.TAG}|{patterns.CODE}|{patterns.PLACEHOLDER})(*SKIP)(*FAIL)"
    rf"|(?P<stop>(?<![.?!…])[.?!…؟۔।॥։።፧။។]++){_CLOSERS}(?=\s)"
    r"|(?P<ideographic>[。！？｡]++)[\p{Pe}\p{Pf}]*+(?:</[\w:.-]+>)*+"
)
_NEXT = regex.compile(rf"""(?:[\s\p{{Ps}}\p{{Pi}}\p{{Pd}}"'»¿¡]|{patterns.TAG}){{0,50}}+(.?)""", regex.DOTALL)
_LAST_WORD = regex.compile(r"(?r)[\w.-]{0,50}")
_UNCASED, _TWO_WORDS = regex.compile(r"\s*\p{Ll}\S*\s"), regex.compile(r"\s+\p{Ll}\S* \p{L}")
_TRIMMED = regex.compile(r"\S(?:.*\S)?", regex.DOTALL)

# Abbreviations that Moses' lists lack. A leading one stands before a name or a number, and so never ends a sentence.
LEADING = {
    "en": "Mt Ft Pt Prof Dept Univ Gov Pres Sec Fr Br Vol vol Fig fig Figs Ch ch Chap Eq Ref Tel tel Ext ext approx "
          "Approx appr ca cf Cf esp incl excl viz avg abt Sect sect para Para Est est",
    "de": "Mio Mrd Abb Kap Tel Hr Fr Prof St inkl exkl zzgl ggf bzgl evtl sog Abs Bd max mind Hd Hrn Frl Fa "
          "Dipl Dipl.-Ing Hrsg lt gem ggü",
    "fr": "env Dr Pr St Ste fig chap vol tél", "es": "EE Avda Av Ing Lic", "pt": "Av", "ro": "str Str bd Bd",
    "cs": "Doc Prof Dr", "uk": "м вул ім проф Проф св обл", "bg": "проф Проф ул бул гр св Св", "tr": "Doç Av Sn Yrd",
    "sw": "Dk Dkt Bw Bi Mhe Mh Mt Prof", "id": "Jl Ir Drs Hj", "ms": "En Pn Hj", "vi": "TP Tp GS TS PGS ThS",
}
# These stand before a number, also with a capital. Some are words too, and may end a sentence before anything else.
BEFORE_NUMBERS = {
    "en": "Sat Sun", "de": "tab anm ziff aufl anl ausg jg rn pos zi whg geb gest", "fr": "tab tabl réf min max",
    "es": "fig tab art aprox núm tel pág cap vol ref", "it": "fig tab pag pagg cap vol art n nr ca tel",
    "pt": "pág tab cap vol aprox tel n", "nl": "blz art fig tab afb hfst ca ong tel",
}
# A trailing one may, but only before a word that could hardly go on with the sentence.
TRAILING = {
    "en": "Inc Ltd Co Corp LLC Plc Jr Sr Ave Blvd Rd Hwy Assn Intl Natl dept misc min max mins hr hrs sec oz lb lbs ft "
          "sq Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu Thurs Fri",
}
_OPENERS = ("The An It He She They We You This That These There But And In If His Her Its Their Our My Your Then When "
            "However After Although While Since According Please What Why How").replace(" ", "|")
_OPENS_SENTENCE = regex.compile(rf"\s+(?:A|I|{_OPENERS})\b")
# Also after "U.S." or "plan B.", where "A" may be another initial, and "I" may go on with the sentence.
SURELY_OPENS = regex.compile(rf"\s+(?:{_OPENERS})\b")
# A stop after these is that of an initial, or of a Thai abbreviation, since Thai has no full stop.
_INITIAL = regex.compile(r"\p{Lu}|[\p{Arabic}\p{Hebrew}]|.*\p{Thai}")
# This capital is a unit, or it labels something. A year may stand before an initial.
_LABELLED = "vitamin|plan|group|appendix|annex|type|class|grade|category|option|section|part|column|drive|hepatitis"
_NO_INITIAL = regex.compile(rf"(?r)(?:°\s?[CF]|(?<!\d)\d{{1,3}}\s?[ACKLNVW]|\b(?i:{_LABELLED}) [A-Z])$")
_ANOTHER_INITIAL = regex.compile(r"\s+\p{Lu}\.")
# The marks of a quotation may have been lifted before the words that say who spoke: 「…。」と語った.
_QUOTATIVE = regex.compile(r"\s*(?:と[\p{Han}、]|って|(?:이?라고|이?라며|고|며) )")
_GERMAN_ARTICLE = regex.compile(r"(?r)\b(?i:de[mnrs]|d(?:as|ie)|[ai]m|zu[mr]|vom|beim) \d{1,3}")
_ALWAYS_GOING_ON = ("e.g", "i.e", "p.s", "n.b", "a.k.a")


class SentenceSplitter:
    def __init__(self, language: str) -> None:
        self._language = language = base_language(language)
        self._abbreviations = Abbreviations(language)
        self._leading, self._trailing = LEADING.get(language, "").split(), TRAILING.get(language, "").split()

    def split(self, paragraph: str) -> list[str]:
        return [paragraph[start:end] for start, end in self.spans(paragraph)]

    def spans(self, paragraph: str) -> list[Span]:
        """Only whitespace lies outside them."""
        spans, start = [], 0
        for match in _END.finditer(paragraph):
            if self._ends_sentence(paragraph, start, match):
                spans.append((start, match.end()))
                start = match.end()
        sentences = (_TRIMMED.search(paragraph, *span) for span in [*spans, (start, len(paragraph))])
        return [Span(*sentence.span()) for sentence in sentences if sentence]

    def _ends_sentence(self, paragraph: str, start: int, end: regex.Match) -> bool:
        following = _NEXT.match(paragraph, end.end())[1]
        if _QUOTATIVE.match(paragraph, end.end()):
            return False
        if end["ideographic"]:  # Japanese carries on after a quotation: 「…。」と言った。
            return not (end[0] != end["ideographic"] and following in "とっ、，")
        if following in ",;:.":
            return False
        if following.islower():
            return self._ends_uncased_sentence(paragraph, start, end)
        if end[0] != ".":
            return True
        word = _LAST_WORD.match(paragraph, start, end.start())[0]
        if word.isdecimal() and end.start() - start <= len(word) + 1:  # the number of an item in a list
            return False
        if following.isdecimal() and self._stands_before_numbers(word):
            return False
        if self._language == "de" and _GERMAN_ARTICLE.match(paragraph, max(start, end.start() - 10), end.start()):
            return False  # "der 131. Kilometer"
        if word in self._leading or word in self._trailing:
            return word in self._trailing and bool(_OPENS_SENTENCE.match(paragraph, end.end()))
        if len(word) == 1 and _NO_INITIAL.search(paragraph, max(start, end.start() - 12), end.start()):
            return not _ANOTHER_INITIAL.match(paragraph, end.end())
        # "U.S." and "Ph.D." are abbreviations, but "example.org." ends a sentence.
        is_address = "." in word and max(map(len, word.split("."))) > 3
        is_initials = "." in word and word.lower() not in _ALWAYS_GOING_ON or len(word) == 1 and word.isupper()
        if is_initials and SURELY_OPENS.match(paragraph, end.end()) and end.start() - start > len(word) + 1:
            return True
        is_initial = self._language != "en" and _INITIAL.fullmatch(word)
        return not is_initial and (is_address or not self._abbreviations.keeps_stop(word, following))

    def _stands_before_numbers(self, word: str) -> bool:
        """As in "Tab. 2", "Hauptstr. 5" and "Sa. 10–14 Uhr"."""
        listed = "no", "nos", *BEFORE_NUMBERS.get(self._language, "").split()
        return (word in listed or word.lower() in listed or word.lower().endswith("str")
                or self._language != "en" and word in calendar_abbreviations(self._language))

    def _ends_uncased_sentence(self, paragraph: str, start: int, end: regex.Match) -> bool:
        """In a chat or a review, no sentence may have a capital. A model that reads several as one loses some."""
        if not _UNCASED.match(paragraph, start, end.start()) or not _TWO_WORDS.match(paragraph, end.end()):
            return False
        if end[0] != ".":
            return not end[0].strip("?!")
        word = _LAST_WORD.match(paragraph, start, end.start())[0]
        is_listed = any(form in (*self._leading, *self._trailing) or self._abbreviations.keeps_stop(form, "0")
                        for form in (word, word.capitalize()))
        return word.isalpha() and len(word) > 1 and not is_listed


def unwrap(lines: Iterable[str]) -> Iterator[str]:
    """Paragraphs that run over several lines, up to a blank one."""
    for has_text, group in groupby((line.strip() for line in lines), key=bool):
        if has_text:
            yield " ".join(group)
