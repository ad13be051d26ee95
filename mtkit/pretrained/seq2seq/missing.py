"""Which required terms a translation lacks."""

from collections.abc import Iterator, Sequence

from mtkit.decoding.protocol import Constraint, Link
from mtkit.text.inflection import holds_term, inflected
from mtkit.text.lemmas import lemmatizer
from mtkit.text.written import respelt, text_of


def missing_terms(tokens: list[str], links: Sequence[Link], terms: Sequence[Constraint], language: str) -> list[int]:
    """Each needs words of its own. One that starts the sentence with a capital gets the spelling that was asked for."""
    free, missing = list(tokens), []
    for number, term in sorted(enumerate(terms), key=lambda entry: -max(map(len, entry[1].alternatives))):
        if (place := next(_places(term, free, links, language), None)) is None:
            missing.append(number)
            continue
        start, form = place
        free[start : start + len(form)] = [""] * len(form)
        if form and not start:
            tokens[0] = respelt(tokens[0], form[0])
    return missing


def _places(
    term: Constraint, tokens: list[str], links: Sequence[Link], language: str
) -> Iterator[tuple[int, Sequence[str]]]:
    """Where it stands and how it is to be spelt; first as it is listed, which needs no dictionary."""
    for form in term.alternatives:
        yield from ((start, form) for start in range(len(tokens) - len(form) + 1) if _stands_at(tokens, start, form))
    if not term.is_hint or len(term.alternatives) > 1:
        return
    [form], source = term.alternatives, range(term.start, term.end)
    for start, token in enumerate(tokens):
        own, linked = tokens[start : start + len(form)], [place for place, target in links if target == start]
        if inflected(text_of(form), form, own, lemmatizer(language)) or holds_term(form, token, linked, source):
            yield start, own


def _stands_at(tokens: list[str], start: int, form: Sequence[str]) -> bool:
    own = tokens[start : start + len(form)]
    return own == list(form) or not start and own == [form[0][:1].upper() + form[0][1:], *form[1:]]
