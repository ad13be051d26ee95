"""The marks between the steps of a menu or a trail of links, as in "File > Save", and the arrows of "Next page »".

A model would take the steps for one phrase and lose some, and the arrows look like quotation marks.
"""

from collections.abc import Iterator

import regex

from mtkit.text.spans import Span

LONGEST_LABEL = 3  # words

_MAY_HAVE_MARK = regex.compile(r"[«‹»›>/\\]|::")  # a quick first test
_QUOTATION = r"«[^«»|·•]{1,2000}+»|‹[^‹›|·•]{1,2000}+›"
_ANGLES = regex.compile(rf"(?:{_QUOTATION})(*SKIP)(*FAIL)|(?<!\S)[«‹»›]{{1,2}}(?!\S)")
# "if size > limit" and "A > B" are comparisons.
_STEP = regex.compile(r"(?<=[\w.…)]\s)(?:-?>|>>|::)(?=\s+(?:\p{Lu}\p{Ll}|\p{Lo}))"
                      r"|(?<=\p{Lu}\p{Ll}{1,30}\s)(?:-?>|>>|::)(?=\s+\p{Lu}\w)")
_LABEL = rf"\p{{Lu}}[\p{{L}}\p{{M}}'’-]++(?: [\p{{L}}\p{{M}}'’&-]++){{0,{LONGEST_LABEL - 1}}}"
_LABELS = regex.compile(rf"\s*{_LABEL}(?:\s(?P<mark>[/\\])\s{_LABEL})+\s*")
_SENTENCE_GOES_ON = regex.compile(r"[>→] (?:[^\t\n|.?!]|\.{3}|\.(?=\w)){1,500}+\.(?![\w.])")


def is_step_in_sentence(text: str, position: int) -> bool:
    """As in "Choose File > Save to keep it.", whose words a pretrained model needs to see together."""
    return bool(_SENTENCE_GOES_ON.match(text, position))


def menu_marks(text: str, language: str) -> Iterator[Span]:
    if not _MAY_HAVE_MARK.search(text):
        return
    angles = list(_ANGLES.finditer(text))
    # French sets its quotation marks off by spaces, and a single one has its partner in another paragraph.
    is_quotation = language == "fr" and len(angles) == 1
    yield from (Span(*match.span()) for match in [*angles * (not is_quotation), *_STEP.finditer(text)])
    if labels := _LABELS.fullmatch(text):
        yield from (Span(*span) for span in labels.spans("mark"))
