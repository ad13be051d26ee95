"""Hexadecimal references for the characters that a format reserves.

Moses never writes these (its bar is `&#124;`), so its files read unchanged and its escapes stay plain tokens.
"""

import re

_REFERENCE = re.compile(r"&#x(26|3C|40|5B|7C|2581);")
_LM_SYMBOLS = ("<s>", "</s>", "<unk>", "<UNK>")  # KenLM reads the last as <unk>.


def escape_references(text: str) -> str:
    """The first step of every escape: keep a literal `&#x` from being read as a reference."""
    return text.replace("&#x", "&#x26;#x")


def escape_bars(text: str) -> str:
    """For phrase tables and n-best lists."""
    return escape_references(text).replace("|", "&#x7C;")


def escape_rule_word(word: str) -> str:
    """In a rule table, a word in brackets would be a non-terminal, and <s> the start of the sentence."""
    escaped = escape_lm_word(word) if word in ("<s>", "</s>") else escape_bars(word)
    return f"&#x5B;{escaped[1:]}" if word.startswith("[") and word.endswith("]") else escaped


def escape_lm_word(word: str) -> str:
    return f"&#x3C;{word[1:]}" if word in _LM_SYMBOLS else escape_references(word)


def unescape(text: str) -> str:
    """Undo any of the escapes, those of rule tables (`[`) and subword pieces (`@`, `▁`) too."""
    return _REFERENCE.sub(lambda match: chr(int(match[1], 16)), text) if "&#x" in text else text
