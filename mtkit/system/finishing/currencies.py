"""An amount keeps its currency, and gains none.

A model that hardly knows "SEK" or "Franken" writes a commoner one or none, and it may take any price to be in dollars.
"""

from itertools import takewhile

import regex

from mtkit.system.search import figures
from mtkit.system.search.draft import Draft
from mtkit.system.spans.kept import NUMBER
from mtkit.system.spans.locales import LocaleFacts, codes_for_sign, is_currency_code
from mtkit.system.spans.numbers import NumberStyle, quantity_at
from mtkit.system.spans.raw_patterns import CURRENCY_CODE
from mtkit.text.spans import Span

SHORTEST_STEM = 3  # letters
LOCAL_CODES = {"RMB": "CNY", "Rs": "INR", "Rp": "IDR", "RM": "MYR", "Ksh": "KES"}

_CODE = rf"([A-Z]{{3}}|{'|'.join(LOCAL_CODES)})"
_CODE_BEFORE = regex.compile(rf"(?r)\b{_CODE}(?:(?<=\p{{Ll}})\.)?\s?$")
_CODE_AFTER = regex.compile(rf"(?:\s\p{{L}}{{1,3}}\.)?\s?{_CODE}\b")
_SURELY_MONEY = regex.compile(rf"{CURRENCY_CODE}|INR|Rs")  # Those of "COP 15" and "SDG 7" are currencies' codes too.
_WORDS_AFTER = regex.compile(r"(?:\s\p{L}{1,3}\.)?(?: d[ei])?((?:\s\p{Latin}{4,}){1,2})\b")
# What follows an English number that counts nothing. Any other word, such as "bucks", may be money.
_AFTER_BARE_NUMBER = regex.compile(r"[.,;:!?/)]|$| (?:an?|per|each|for|in|on|at|from|to|and|or|last|next|this)\b")
_SIGN, _WORD = regex.compile(r"\p{Sc}"), regex.compile(r"[\p{L}\p{M}]+")


def restore_currencies(draft: Draft, numbers: NumberStyle) -> None:
    source = draft.prepared.source.text
    for place, word in enumerate(draft.words):
        if not word.fixed or word.fixed.kind != NUMBER:
            continue
        texts = ["" if other.fixed else other.text for other in draft.words]
        start, end = word.fixed.span
        digits = next((index for index in range(start, end) if source[index].isdecimal()), start)
        amount = Span(start, max(end, quantity_at(source, digits, numbers.source)))  # with any word such as "million"
        figure = range(place, place + 1)
        run = (figures.sign_after(figure, texts, (), numbers.target)
               or range(figures.with_sign_before(figure, texts, word.text).start, place))
        name = [index for index in run if _sign_of(texts[index], numbers.target)]
        if name and _is_bare(source, amount, numbers.source):
            draft.repairs.append(f"took out {' '.join(texts[index] for index in run)}")
            for index in run:
                draft.rewrite(draft.words[index], "")
        elif name and not _mentions(source, _sign_of(texts[name[0]], numbers.target), numbers.source):
            _replace(draft, place, name, amount, numbers)
        elif code := _lost_code(draft, amount, numbers.target):
            draft.repairs.append(f"put in {code}")
            _write_after(draft, max([place, *name]), code, numbers.target)


def _lost_code(draft: Draft, amount: Span, language: LocaleFacts) -> str:
    """One that stands beside a sign, as in "$40 CAD", says whose dollars they are. So does the "CA" of "40 $ CA"."""
    source = draft.prepared.source.text
    if not _SURELY_MONEY.fullmatch(code := _code_beside(source, amount)):
        return ""
    text = draft.text()
    is_there = code[:2] in text if _SIGN.search(source, *amount) else _has_currency(text, code, language)
    return "" if is_there else code


def _replace(draft: Draft, place: int, name: list[int], amount: Span, numbers: NumberStyle) -> None:
    """The words of a currency that the source does not mention, by its own."""
    source, written = draft.prepared.source.text, " ".join(draft.words[index].text for index in name)
    code = _code_beside(source, amount)
    own = code or _name_after(source, amount, numbers.source)
    is_right = _names(written, code, numbers.target) if code else _has_stem(written, own.split())
    if own and own not in draft.text() and not is_right:
        own = code or numbers.source.currencies.get(own.lower(), own)
        draft.repairs.append(f"wrote {own} for {written}")
        if _SIGN.fullmatch(written) and not _SIGN.fullmatch(own):
            draft.rewrite(draft.words[name[0]], "")
            _write_after(draft, place, own, numbers.target)
        else:
            for index in name:
                draft.words[index].text = own * (index == name[0])


def _write_after(draft: Draft, place: int, currency: str, language: LocaleFacts) -> None:
    end = figures.end_of_magnitude(place + 1, [word.text for word in draft.words], language)
    draft.words[end - 1].text += f" {currency}"


def _sign_of(word: str, language: LocaleFacts) -> str:
    return word if _SIGN.fullmatch(word) else language.currencies.get(word.lower(), "")


def _is_bare(text: str, amount: Span, language: LocaleFacts) -> bool:
    """Whether nothing in the sentence says that the amount is of any currency."""
    if language.language != "en" or not _AFTER_BARE_NUMBER.match(text, amount.end):
        return False
    words = _WORD.findall(text)
    return (not regex.search(r"\p{Sc}|\p{L}\d|\d\p{L}", text) and not any(map(_is_code, words))
            and language.currency_words.isdisjoint(map(str.lower, words)))


def _mentions(text: str, sign: str, language: LocaleFacts) -> bool:
    codes = codes_for_sign(sign)
    return sign in text or any(_sign_of(word, language) == sign or LOCAL_CODES.get(word, word) in codes
                               for word in _WORD.findall(text))


def _has_currency(text: str, code: str, language: LocaleFacts) -> bool:
    return bool(_SIGN.search(text)) or _names(text, code, language)


def _names(text: str, code: str, language: LocaleFacts) -> bool:
    """Whether the text has the code, or may have the currency's name."""
    names = map(_WORD.findall, language.currency_names(LOCAL_CODES.get(code, code)))
    words = [word for name in names for word in (name[0], name[-1])]  # without the "des" of "dollar des États-Unis"
    return not words or code in text or _has_stem(text, words) or any(map(text.count, language.unspaced_currencies))


def _has_stem(text: str, words: list[str]) -> bool:
    stems = tuple(word[:SHORTEST_STEM].lower() for word in words)
    return any(word.startswith(stems) for word in _WORD.findall(text.lower()))


def _is_code(word: str) -> bool:
    return word in LOCAL_CODES or is_currency_code(word)


def _code_beside(text: str, amount: Span) -> str:
    found = _CODE_BEFORE.search(text, max(0, amount.start - 5), amount.start), _CODE_AFTER.match(text, amount.end)
    return next((code[1] for code in found if code and _is_code(code[1])), "")


def _name_after(text: str, amount: Span, language: LocaleFacts) -> str:
    """Such as "Franken" or "Swiss francs". Most could be any of several currencies, so it is not translated."""
    found = _WORDS_AFTER.match(text, amount.end)
    return " ".join(takewhile(lambda word: word.lower() in language.currency_words, found[1].split() if found else ()))
