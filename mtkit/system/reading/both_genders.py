"""Words that are written for both genders at once, as "Kund:innen", "étudiant·e·s" and "amigo(a)" are.

A model has seldom met them, and they look like code. It reads the generic form.
"""

from collections.abc import Iterator

import regex

from mtkit.text.lemmas import dictionary_form, is_word
from mtkit.text.spans import Edit, Span

_GERMAN = (r"\b(?P<stem>\p{Lu}\p{Ll}{2,50}+)"
           r"(?:(?:[*:_·]|/-?)in(?P<plural>nen)?\b|In(?P<plural>nen)\b|\(-?in(?P<plural>nen)?\))")
_FEMININE = "(?:[lnt]?e|ère|rice|trice|euse|se|ve)"
_FRENCH = rf"\b(?P<stem>\p{{L}}{{2,50}}+)(?:·{_FEMININE}(?:·?(?P<plural>s))?\b|\({_FEMININE}\)(?P<plural>s\b)?)"
_IBERIAN = r"\b(?P<stem>\p{L}{3,50}+)(?<=os?|or|ores)(?:/as?\b|\(as?\))(?P<plural>)"
_PATTERNS = {"de": _GERMAN, "fr": _FRENCH, "es": _IBERIAN, "pt": _IBERIAN}
_MAY_HAVE_ONE = regex.compile(r"[*:_·/(]\S|In")  # a quick first test


def generic_forms(text: str, language: str) -> Iterator[Edit]:
    if language not in _PATTERNS or not _MAY_HAVE_ONE.search(text):
        return
    for match in regex.finditer(_PATTERNS[language], text):
        stem, plural = match["stem"], match["plural"] or ""
        if language != "de":
            form = stem + plural if is_word(stem, language) else None
        else:
            form = _german(stem, bool(plural)) if is_word(f"{stem}in", language) or plural else None
        if form:
            yield Edit(Span(*match.span()), form)


def _german(stem: str, is_plural: bool) -> str:
    if stem.endswith("er"):
        return stem
    if is_plural:
        return f"{stem}en"
    return dictionary_form("de")(f"{stem}e") if is_word(f"{stem}e", "de") else stem  # Kunde, Arzt; Patient
