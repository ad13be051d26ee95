"""Signs in English text that a capital belongs to its word, as a name's does, and is no headline's or shouting's."""

from collections.abc import Sequence

import regex

_GREETING = regex.compile(r"(?:Dear|Hi|Hello|Hey|Thanks|Thank you),? \p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?[,:!.]$")
_MINOR_WORD = regex.compile(r"an?|and|a[st]|but|by|for|from|i[fnst]|into|nor|off?|on|onto|or|out|over|per|so|than"
                            r"|the|to|up|upon|via|vs|with|yet")
_LABEL_START = r" (?:on )?(?!(?:An?|The|Your?|My|It|This|That|Here)\b)\p{Lu}"
# Without a full stop, "Select Payment Method" is the title of a dialogue.
_INSTRUCTION = regex.compile(
    rf" [>→] |\b[Cc]lick{_LABEL_START}"
    rf"|(?:^(?:Tap|Press|Select|Choose)|\b(?:tap|press|select|choose)){_LABEL_START}.{{0,200}}[.:]$"
)
_TITLE = r"\b(?:(?i:mrs?|dr|prof)\.?|Ms\.?|MS\.) "
_OF_PERSON = regex.compile(rf"{_TITLE}|(?<={_TITLE})|(?<={_TITLE}\w+ )\w+(?:,|$)")
_LETTERED = "plan|vitamin|hepatitis|appendix|annex|exhibit|section|part|series|class|grade|group|option"
_LETTER = regex.compile(rf"I|A(?! )|(?<=\b(?i:{_LETTERED}) )A")


def is_greeting_or_sentence(text: str, small_words: Sequence[str]) -> bool:
    """A headline would not leave "read" in lower case, as "I read the Evening Star." does."""
    return bool(_GREETING.match(text)) or text[-1] in ".?!" and not all(map(_MINOR_WORD.fullmatch, small_words))


def names_controls(text: str) -> bool:
    """As "Click Next." does."""
    return bool(_INSTRUCTION.search(text))


def names_person(text: str, start: int) -> bool:
    """The word is a title, the name after it, or a second name that ends the phrase. "Mr Brown Visits Us" has one."""
    return bool(_OF_PERSON.match(text, start))


def is_letter(text: str, word: regex.Match) -> bool:
    """The word "I", or the letter of "Plan A", which is no article."""
    return len(word[0]) == 1 and bool(_LETTER.match(text, word.start()))
