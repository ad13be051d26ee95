"""Which branches a choice has in the target language, and which of the source's each is translated from."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from mtkit.formats.plurals import CATEGORIES, Number, counts_of, numbers_by_category, plural_rule
from mtkit.system.messages.samples import by_preference
from mtkit.system.messages.syntax import ORDINAL, OTHER, SELECT, Argument, Choice, Count, Part, all_parts

# Flutter takes these for the very numbers, in a language that has no such category.
EXACT_WORDS = {"zero": 0, "one": 1, "two": 2}

_EXACT = re.compile(r"=-?[0-9]{1,9}(?:\.[0-9]{1,9})?")
_NUMBER_ARGUMENT = re.compile(r"\{\s*([^\s{},]+)\s*(?:,\s*number\s*(?:,\s*integer\s*)?)?\}")


class Form(NamedTuple):
    source_key: str
    samples: Sequence[Number] = ()  # values of `#` that select both this form and that key, the most telling first
    counts: tuple[int, ...] = ()  # all that select this form


def forms_of(choices: Sequence[Choice], source: str, target: str, is_arb: bool = False) -> dict[str, Form]:
    """By the target's keys, for choices on one argument."""
    choice, keys = choices[0], list(dict.fromkeys(key for each in choices for key in each.branches))
    categories = {} if choice.kind == SELECT else numbers_by_category(target, choice.kind == ORDINAL)
    if not categories or OTHER not in keys:
        return {key: Form(key) for key in sorted(keys, key=lambda key: len(choices) > 1 and key == OTHER)}
    exact = {value: key for key in keys if (value := _exact_value(key, choice)) is not None}
    forms = {key: Form(key, [value], counts_of((value,))) for value, key in exact.items()}
    forms |= {key: Form(key) for key in keys if key not in CATEGORIES and key not in forms}
    of_source = numbers_by_category(source, choice.kind == ORDINAL)
    for name in CATEGORIES:
        served = categories.get(name, ())
        is_exact = name in keys and name in EXACT_WORDS and bool(of_source) and name not in of_source
        if is_exact and set(served) <= {EXACT_WORDS[name]}:
            forms[name] = Form(name, [EXACT_WORDS[name]], (EXACT_WORDS[name],))
        elif reached := [number for number in served if number not in exact]:
            forms[name] = _form(name, reached, choices, keys, source)._replace(counts=counts_of(served))
        elif served:
            forms[name] = forms[exact[served[0]]]
        # Flutter has one case for both keys, and shows its text for every number of the category.
        if is_arb and name in forms and name not in keys and EXACT_WORDS.get(name) in exact:
            del forms[name if set(counts_of(served)) <= exact.keys() else exact[EXACT_WORDS[name]]]
    return forms


def branch_for(choice: Choice, key: str, source: str) -> list[Part]:
    """What ICU would choose. The key may be one that only another choice on the same argument has."""
    if key not in choice.branches and (value := _exact_value(key, choice)) is not None:
        key = _category(value, choice, source)
    return choice.branches.get(key, choice.branches.get(OTHER, []))


def shows_count(part: Part, name: str, offset: int) -> bool:
    if isinstance(part, Argument):
        match = _NUMBER_ARGUMENT.fullmatch(part.written)
        return not offset and name == (match[1] if match else part.written)  # MediaWiki's $1 has no braces.
    return isinstance(part, Count) and part == (name, offset)


def _form(name: str, numbers: Sequence[Number], choices: Sequence[Choice], keys: Sequence[str], source: str) -> Form:
    if plural_rule(source) is None:
        return Form(name if name in keys else OTHER)
    by_key: dict[str, list[Number]] = {}
    for number in by_preference(numbers):
        category = _category(number, choices[0], source)
        by_key.setdefault(category if category in keys else OTHER, []).append(number)
    key = OTHER if name == OTHER and OTHER in by_key else next(iter(by_key))
    # Russian's "one" serves 21 as well as 1, so it cannot be made from "one dog".
    if OTHER in by_key and _has_count(choices, OTHER, source) and not _has_count(choices, key, source):
        key = OTHER
    return Form(key, by_key[key])


def _has_count(choices: Sequence[Choice], key: str, source: str) -> bool:
    """Any argument may be the count: Angular's has a name of its own."""
    def arguments(of_key: str) -> set[Part]:
        parts = (part for choice in choices for part in all_parts(branch_for(choice, of_key, source)))
        return {part for part in parts if isinstance(part, Argument | Count)}

    return bool(arguments(key)) and len(arguments(key)) >= len(arguments(OTHER))


def _category(number: Number, choice: Choice, language: str) -> str:
    rule = plural_rule(language, choice.kind == ORDINAL)
    return rule(number) if rule else OTHER


def _exact_value(key: str, choice: Choice) -> Number | None:
    """The value of `#` under a key such as =2."""
    if choice.kind == SELECT or not _EXACT.fullmatch(key):
        return None
    return (Decimal if "." in key else int)(key[1:]) - choice.offset
