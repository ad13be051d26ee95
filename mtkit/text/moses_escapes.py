"""The references that Moses' tokeniser writes for the characters its decoder reserves."""

import re

_REFERENCES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;", "[": "&#91;",
               "]": "&#93;"}
_CHARACTERS = {reference: character for character, reference in _REFERENCES.items()}
_REFERENCE = re.compile("|".join(_CHARACTERS))


def escape(text: str) -> str:
    for character, reference in _REFERENCES.items():
        if character in text:
            text = text.replace(character, reference)
    return text


def unescape(text: str) -> str:
    return _REFERENCE.sub(lambda match: _CHARACTERS[match[0]], text) if "&" in text else text
