"""Telling when a model has left out a negation, and so says the opposite. Its next best translations seldom do."""

from functools import cache

import regex

from mtkit.system.search.draft import Draft

LOST_NEGATION = "left out a negation"

# Words that surely negate, and what else can stand for one: "not possible" may be "impossible", "not until" "erst".
_SURE_AND_POSSIBLE = {
    "en": (r"not|\w+n['’]t|never|cannot", r"no|no(?:ne|r|thing|body|where)|neither|without|hardly|only|until|fail\w*"
           r"|lack\w*|(?:un|i[nml]|ir|dis|non)\w{3,}|\w+less"),
    "de": (r"nicht|nie|niemals|kein(?:e[mnrs]?)?", r"\w*nicht\w*|kein\w+|nie\w+|nirgend\w+|nein|ohne|weder|kaum|erst"
           r"|egal|fehl\w+|un(?!ser|ter)\w{3,}|\w{3,}los\w*"),
    "fr": (r"ne\b.{1,60}\b(?:pas|jamais)|n['’].{1,60}\b(?:pas|jamais)", r"ne|n['’]\w+|pas|non|ni|sans|peu|aucune?"
           r"|jamais|rien|manqu\w+|i[nml]\w{4,}"),
    "es": (r"nunca|no", r"ni|sin|nad(?:a|ie)|ning[uú]n\w*|tampoco|jamás|poco|(?:i[nml]|des)\w{4,}"),
    "it": (r"non", r"no|né|senza|mai|nessun\w*|niente|nulla|poco|i[nml]\w{4,}"),
    "nl": (r"niet|nooit|geen", r"nie\w+|nee|noch|zonder|nauwelijks|pas|on(?!der)\w{3,}|\w{3,}loze?|\w{3,}loos"),
    "pt": (r"não|nunca", r"nem|sem|nada|ninguém|nenhum\w*|jamais|pouco|(?:i[nml]|des)\w{4,}"),
    "ro": (r"nu", r"n-\w+|nici\w*|nim\w+|fără|(?:ne|i[nml])\w{4,}"),
}


def has_lost_negation(draft: Draft, source_language: str, target_language: str) -> bool:
    if source_language not in _SURE_AND_POSSIBLE or target_language not in _SURE_AND_POSSIBLE:
        return False
    sure, _ = _SURE_AND_POSSIBLE[source_language]
    return bool(_any_word(sure).search(draft.prepared.source.text)
                and not _any_word(*_SURE_AND_POSSIBLE[target_language]).search(draft.text()))


@cache
def _any_word(*patterns: str) -> regex.Pattern:
    return regex.compile(rf"(?i)\b(?:{'|'.join(patterns)})\b")
