"""Keeping a message a valid format string of the kind that its flags name, and keeping its control characters."""

import re
from collections.abc import Collection, Iterator

import regex

from mtkit.documents.tagged_text import ALONE, CLOSES, OPENS, WORD, Inline, TaggedText
from mtkit.formats.choice_marks import has_choice
from mtkit.text import patterns

_PRINTF = (r"%(?:\([^()]*\)|<\w+>|\d+\$)?[-+#0 'I]*(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d+|\*(?:\d+\$)?)?)?"
           r"(?:hh|ll|[hlLqjzZt](?=[diouxXeEfFgGaAcsn]))?(?:<PRI\w+>|[A-Za-z@%])|%\{\w+\}")
_BRACES = r"\{\{|\}\}|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}"
_LISP = r"~(?:[-+\d,#vV]|'.)*[:@]*."
# The directives of each kind of format string in gettext's manual.
DIRECTIVES = {f"{name}-format": re.compile(pattern, re.DOTALL) for names, pattern in {
    "c objc python perl javascript ruby awk tcl lua elisp librep d modula2": _PRINTF,
    "php": r"%(?:\d+\$)?(?:[-+0 ]|'.)*\d*(?:\.\d+)?l?[A-Za-z%]",
    "go": r"%[-+#0 ]*(?:\[\d+\])?[\d*]*(?:\.[\d*]*)?(?:\[\d+\])?[A-Za-z%]",
    "java-printf": r"%(?:\d+\$|<)?[-#+ 0,(]*\d*(?:\.\d+)?(?:[tT][A-Za-z]|[A-Za-z%])",
    "boost": rf"%\d+%|%\|[^|]*\||{_PRINTF}",
    "gcc-internal gfc-internal": r"%(?:\d+\$)?[q+#]*(?:ll?|w)?(?:\.\*|\.\d+)?[A-Za-z%<>']",
    "object-pascal": r"%(?:(?:\d*|\*):)?-?(?:\d+|\*)?(?:\.(?:\d+|\*))?[A-Za-z%]",
    "qt qt-plural kde kde-kuit smalltalk ycp": r"%L?(?:\d\d?|n)",
    "sh": r"\$\{\w+\}|\$[A-Za-z_]\w*",
    "python-brace csharp c++ rust perl-brace": _BRACES,
    "lisp scheme": _LISP,
}.items() for name in names.split()}

_PLACEHOLDER = regex.compile(patterns.PLACEHOLDER)
_LONE_PERCENT = regex.compile(rf"(?:{patterns.PLACEHOLDER})(*SKIP)(*FAIL)|%")
_CONTROL = re.compile(r"(\x1b\[[0-9;?]*[@-~]|[\x00-\x08\x0e-\x1f\x7f]+)")  # Line breaks and tabs are kept anyway.
_RESET = re.compile(r"\x1b\[(?:0*|2\d|[34]9)m")
_NAMES_ITS_ARGUMENT = re.compile(r"%(?:\(|\[|\{|<\w+>.|\d+[$%:]|\|\d+\$|L?\d+$)|\$|\{\w")


class FormatString:
    """The translator keeps the usual placeholders by itself. If a message has any other, all are hidden from it."""

    def __init__(self, text: str, flags: Collection[str]) -> None:
        self._directive = next((DIRECTIVES[flag] for flag in flags if flag in DIRECTIVES), None)
        is_of_java = "java-format" in flags and not has_choice(text)  # The translator quotes a choice by itself.
        self._doubles_apostrophes = is_of_java and "'" not in text.replace("''", "")
        self._text = text = text.replace("''", "'") if self._doubles_apostrophes else text
        found = [match.span() for match in self._directive.finditer(text)] if self._directive else []
        if found and {match.span() for match in _PLACEHOLDER.finditer(text)}.issuperset(found):
            found = []
        self._hides_all = bool(found)
        self._in_order = [text[start:end] for start, end in found if not _NAMES_ITS_ARGUMENT.match(text[start:end])]
        bounds = [0, *(bound for span in found for bound in span), len(text)]
        parts: list[str | Inline[str]] = []
        for index, piece in enumerate(map(text.__getitem__, map(slice, bounds, bounds[1:]))):
            parts += [Inline(piece, index, "x", WORD)] if index % 2 else _with_controls(piece, index)
        self._tagged = TaggedText(parts) if any(isinstance(part, Inline) for part in parts) else None
        self.line = self._tagged.line if self._tagged else text

    def written(self, translation: str) -> str:
        in_order, pieces = iter(self._in_order), []
        for part in self._tagged.read(translation) if self._tagged else [translation]:
            if isinstance(part, str):
                pieces.append(self._literal(part))
            else:
                pieces.append(next(in_order, part.payload) if part.payload in self._in_order else part.payload)
        return "".join(pieces).replace("\0", "")  # It would end a string of C.

    def _literal(self, text: str) -> str:
        """A sign that the model chose, as for "per cent", must not start a directive."""
        if self._doubles_apostrophes:
            return re.sub("''|'", "''", text)
        for sign in "%~{}":
            if sign in text and self._directive and self._directive.fullmatch(sign * 2):
                if self._hides_all or sign not in self._text:
                    text = re.sub(rf"\{sign}{{1,2}}", sign * 2, text)
                elif sign == "%" and sign not in _PLACEHOLDER.sub("", self._text):
                    text = _LONE_PERCENT.sub("%%", text)
        return text


def _with_controls(text: str, key: int) -> Iterator[str | Inline[str]]:
    """A terminal's code for bold or a colour, and the one that ends it, go around their words like tags."""
    pieces = _CONTROL.split(text)
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            yield piece
        elif _is_pair(pieces[index : index + 3]):
            yield Inline(piece, (key, index), "g", OPENS)
        elif index > 2 and _is_pair(pieces[index - 2 : index + 1]):
            yield Inline(piece, (key, index - 2), "g", CLOSES)
        else:
            yield Inline(piece, (key, index), "x", ALONE)


def _is_pair(pieces: list[str]) -> bool:
    starts_style = pieces[0].endswith("m") and not _RESET.match(pieces[0])
    return starts_style and len(pieces) == 3 and bool(_RESET.match(pieces[2]))
