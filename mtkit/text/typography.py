"""The marks with which each language quotes, brackets and ends a sentence. Quotation marks follow Unicode's CLDR."""

import regex

from mtkit.formats.languages import base_language, language_code

ENGLISH_QUOTES = "“”‘’"  # outer pair, inner pair
_LANGUAGES_BY_QUOTES = {
    "„“‚‘": "de cs sk sl et is lb hr mk dsb hsb", "„“„“": "bg lt", "„”‚’": "hu bs", "„”«»": "pl ro", "„“«»": "ka",
    "„”’’": "sr", "«»“”": "fr es it ca el sq pt-pt eu", "«»„“": "ru uk be kk ky", "«»‘’": "nb no nn",
    "«»‹›": "fa am de-ch de-li fr-ch it-ch rm", "«»«»": "hy", "””’’": "sv fi he", "”“’‘": "ar ur", "‘’‘’": "nl",
    "「」『』": "ja yue zh-hant zh-tw zh-hk",
}
QUOTES = {language: marks for marks, languages in _LANGUAGES_BY_QUOTES.items() for language in languages.split()}
FULL_WIDTH = frozenset({"zh", "yue", "ja"})
WITHOUT_FULL_STOP = frozenset({"th", "lo"})
_OWN_MARKS = {  # in place of . ? ! :
    **dict.fromkeys(FULL_WIDTH, "。？！："), **dict.fromkeys(("ar", "fa", "ps", "ckb"), ".؟!:"), "ur": "۔؟!:",
    **dict.fromkeys(("hi", "bn", "ne", "pa", "or", "as", "sa"), "।?!:"), "el": ".;!:", "hy": "։?!:", "am": "።?!:",
    "my": "။?!:", "km": "។?!:",
}
PLAIN_ENDINGS = str.maketrans("。｡．।॥۔։።။។？؟\u037e፧！：；，、،؛", "..........????!:;,,,;")
_NARROW_BRACKETS, _WIDE_BRACKETS = str.maketrans("（）［］【】｛｝", "()[][]{}"), str.maketrans("()", "（）")
# A reversed pattern is matched from the end of the text.
_ENDING = regex.compile(r"(?r)\s{0,3}(?:[.?!:;,…。｡．।॥۔։።။។？؟\u037e፧！：；，、،؛]|(?<=\.)\s(?=\.)){1,100}$")
_OWN_STOP = regex.compile(r"(?<=\p{L})\.\s?[?!:;,]")
NO_BREAK_SPACE = "\u00a0"


def final_marks(text: str, start: int = 0) -> regex.Match | None:
    """Those that end the text, and lie past `start`. The stop of "in the U.S.?" belongs to its word."""
    ending = _ENDING.match(text, start)
    return _ENDING.match(text, ending.start() + 1) if ending and _OWN_STOP.match(text, ending.start()) else ending


class Typography:
    def __init__(self, language: str, keeps_straight_quotes: bool = False) -> None:
        self.language, self._keeps_straight_quotes = base_language(language), keeps_straight_quotes
        subtags = [] if language == self.language else (language_code(language) or "").split("-")[1:]
        regional = [QUOTES[name] for subtag in subtags if (name := f"{self.language}-{subtag}") in QUOTES]
        self._quotes = regional[0] if regional else QUOTES.get(self.language, ENGLISH_QUOTES)
        self._endings = str.maketrans(".?!:", _OWN_MARKS.get(self.language, ".?!:"))

    def quotes(self, opening: str, closing: str, depth: int = 0) -> tuple[str, str]:
        """For a quotation that the source marks so, inside `depth` others."""
        # Where the English marks are the language's, straight ones are their accepted form.
        may_be_straight = self._quotes == ENGLISH_QUOTES or self._keeps_straight_quotes
        if may_be_straight and (opening + closing).isascii() and self.language not in FULL_WIDTH:
            return opening, closing
        opening, closing = self._quotes[2 * (depth % 2)], self._quotes[2 * (depth % 2) + 1]
        if self.language == "fr" and opening == "«":
            return opening + NO_BREAK_SPACE, NO_BREAK_SPACE + closing
        return opening, closing

    def bracket(self, mark: str) -> str:
        return mark.translate(_WIDE_BRACKETS if self.language in FULL_WIDTH else _NARROW_BRACKETS)

    def plain_ending(self, marks: str) -> str:
        """This language's final marks as English has them, and `. . .` closed up."""
        return "".join(marks.split()).replace(";", "?" if self.language == "el" else ";").translate(PLAIN_ENDINGS)

    def ending(self, plain: str) -> str:
        """With the space before it, if the language puts one."""
        if plain == "." and self.language in WITHOUT_FULL_STOP:
            return ""
        space = " " if self.language == "fr" and plain.startswith(tuple("?!:;")) else ""
        return plain if ".." in plain else space + plain.translate(self._endings)
