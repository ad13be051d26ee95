"""An amount keeps its currency, and gains none.

A model that hardly knows "SEK" or "Franken" writes a commoner one, and it may take any price to be in dollars.
"""

from itertools import takewhile

import regex

from mtkit.system.search import figures
from mtkit.system.search.draft import Draft
from mtkit.system.spans.kept import NUMBER
from mtkit.system.spans.locales import LocaleFacts
from mtkit.system.spans.numbers import NumberStyle, is_currency_code, quantity_at
from mtkit.text.spans import Span

SHORTEST_STEM = 3  # letters

_CODE_BEFORE = regex.compile(r"(?r)\b([A-Z]{3})\s?$")
_CODE_AFTER = regex.compile(r"(?:\s\p{L}{1,3}\.)?\s?([A-Z]{3})\b")
_WORDS_AFTER = regex.compile(r"(?:\s\p{L}{1,3}\.)?(?: d[ei])?((?:\s\p{Latin}{4,}){1,2})\b")
# What follows an English number that counts nothing. Any other word, such as "bucks", may be money.
_AFTER_BARE_NUMBER = regex.compile(r"[.,;:!?/)]|$| (?:an?|per|each|for|in|on|at|from|to|and|or|last|next|this)\b")


def restore_currencies(draft: Draft, numbers: NumberStyle) -> None:
    source = draft.prepared.source.text
    for place, word in enumerate(draft.words):
        if not word.fixed or word.fixed.kind != NUMBER:
            continue
        texts = ["" if other.fixed else other.text for other in draft.words]
        run = figures.sign_after(range(place, place + 1), texts, (), numbers.target)
        name = [index for index in run if texts[index].lower() in numbers.target.currencies]
        if not name and not any(regex.fullmatch(r"\p{Sc}", texts[index]) for index in run):
            continue
        start, end = word.fixed.span
        amount = Span(start, max(end, quantity_at(source, start, numbers.source)))  # with any word such as "million"
        if _is_bare(source, amount, numbers.source):
            draft.repairs.append(f"took out {' '.join(texts[index] for index in run)}")
            for index in run:
                draft.rewrite(draft.words[index], "")
            continue
        if not name or _mentions(source, numbers.target.currencies[texts[name[0]].lower()], numbers.source):
            continue
        code = _code_beside(source, amount)
        own = code or _name_after(source, amount, numbers.source)
        right_words = numbers.target.words_for_currency(code) if code else own.lower().split()
        stems = tuple(part[:SHORTEST_STEM] for part in right_words)
        if own and own not in draft.text() and not any(texts[index].lower().startswith(stems) for index in name):
            draft.repairs.append(f"wrote {own} for {' '.join(texts[index] for index in name)}")
            for index in name:
                draft.words[index].text = own * (index == name[0])


def _is_bare(text: str, amount: Span, language: LocaleFacts) -> bool:
    """Whether nothing in the sentence says that the amount is of any currency."""
    if language.language != "en" or not _AFTER_BARE_NUMBER.match(text, amount.end):
        return False
    words = regex.findall(r"\p{L}+", text)
    return (not regex.search(r"\p{Sc}|\p{L}\d|\d\p{L}", text) and not any(map(is_currency_code, words))
            and language.currency_words.isdisjoint(map(str.lower, words)))


def _mentions(text: str, sign: str, language: LocaleFacts) -> bool:
    return sign in text or sign in map(language.currencies.get, regex.findall(r"\p{L}+", text.lower()))


def _code_beside(text: str, amount: Span) -> str:
    found = _CODE_BEFORE.search(text, max(0, amount.start - 5), amount.start), _CODE_AFTER.match(text, amount.end)
    return next((code[1] for code in found if code and is_currency_code(code[1])), "")


def _name_after(text: str, amount: Span, language: LocaleFacts) -> str:
    """Such as "Franken" or "Swiss francs". Most could be any of several currencies, so it is not translated."""
    found = _WORDS_AFTER.match(text, amount.end)
    return " ".join(takewhile(lambda word: word.lower() in language.currency_words, found[1].split() if found else ()))
