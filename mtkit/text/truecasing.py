"""Giving the first word of a sentence the case that it usually has elsewhere, and capitalising it again.

The model is text in the layout of Moses' truecaser, `the (90/100) The (10)`, under a line with the format version.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mtkit.formats.languages import base_language
from mtkit.streams import FileName, UserError, name_of, read_lines, split_tokens
from mtkit.text.moses_escapes import unescape

FORMAT_VERSION = 1
HEADER = "# mtkit truecase model, format version "

SENTENCE_ENDS = frozenset({".", "?", "!", "。", "？", "！", "؟", "।"})
# In lower case these are other words.
ACRONYMS = frozenset({"US", "IT", "WHO", "AIDS", "LED", "RAM", "PIN", "SWAT", "ID", "AM", "PM", "UN", "EU", "AI", "LA"})
# An address or a file name must keep its letters wherever it stands.
_NOT_A_WORD = re.compile(r"[<{%$@/_]|&lt;|&amp;|\w\.\w\w")
_ENTRY = re.compile(r"\(\d+(?:\.\d+)?(?:/\d+(?:\.\d+)?)?\)")


def learn_truecase(lines: Iterable[str]) -> Iterator[str]:
    """The lines of a model."""
    counts: Counter[str] = Counter()
    for line in lines:
        tokens = split_tokens(line)
        # After a colon a capital may or may not start a sentence, so it is no evidence either.
        for index in _first_words(tokens, SENTENCE_ENDS | {":"}):
            if not tokens[index].islower():
                tokens[index] = ""
        counts.update(tokens)
    yield from _model_lines(counts)


def merged_models(*models: Iterable[str]) -> Iterator[str]:
    """The lines of the model that all their texts together would give."""
    counts: dict[str, float] = defaultdict(int)
    for lines in models:
        truecaser = Truecaser("the truecasing model", lines)
        for form in truecaser.forms():
            count = truecaser.count(form)
            counts[form] += int(count) if count.is_integer() else count
    return _model_lines(counts)


def _model_lines(counts: Mapping[str, float]) -> Iterator[str]:
    forms = defaultdict(list)
    for form, count in counts.items():
        if form.lower() != form.upper():
            forms[form.lower()].append((count, form))
    yield f"{HEADER}{FORMAT_VERSION}"
    for word in sorted(forms):
        (count, best), *others = sorted(forms[word], reverse=True)
        total = count + sum(count for count, _ in others)
        yield " ".join([f"{best} ({count}/{total})", *(f"{form} ({count})" for count, form in others)])


class Truecaser:
    def __init__(self, model: FileName, lines: Iterable[str] | None = None) -> None:
        """`lines` are those of a model that is in no file."""
        self._usual: dict[str, str] = {}
        self._counts: dict[str, str] = {}  # as written, since few are ever asked for
        for number, line in enumerate(read_lines(model) if lines is None else lines, 1):
            fields = split_tokens(line)
            if line.startswith(HEADER):
                if fields[-1] != str(FORMAT_VERSION):
                    raise UserError(f"{name_of(model)} has format version {fields[-1]}; upgrade mtkit")
            elif len(fields) % 2 or not all(map(_ENTRY.fullmatch, fields[1::2])):
                raise UserError(f"{name_of(model)}, line {number}: not a truecasing model; use learn-truecase's")
            elif fields:
                self._usual[fields[0].lower()] = fields[0]
                self._counts.update(zip(fields[::2], fields[1::2], strict=True))

    def __call__(self, lines: Sequence[str]) -> list[str]:
        return list(map(self.truecase, lines))

    def __len__(self) -> int:
        return len(self._usual)

    def forms(self) -> Iterable[str]:
        return self._counts.keys()

    def usual(self, word: str) -> str | None:
        """The commonest spelling of the word in any case, if it was seen."""
        return self._usual.get(word.lower())

    def count(self, form: str) -> float:
        """How often just this spelling was seen."""
        return float(self._counts.get(form, "(0)")[1:-1].partition("/")[0])

    def truecase(self, line: str) -> str:
        """Inside a sentence, only a form never seen in training changes, such as a word of a headline."""
        tokens = split_tokens(line)
        cased = [token if token in self._counts else self._usual.get(token.lower(), token) for token in tokens]
        for index in _first_words(tokens, SENTENCE_ENDS):
            cased[index] = self._usual.get(tokens[index].lower(), tokens[index])
        if not (ACRONYMS.isdisjoint(tokens) or line.isupper()):
            cased = [token if token in ACRONYMS else form for token, form in zip(tokens, cased, strict=True)]
        return " ".join(cased)


def undo_truecase(line: str, language: str = "") -> str:
    tokens = split_tokens(line)
    for index in _first_words(tokens, SENTENCE_ENDS):
        tokens[index] = capitalize(tokens[index], language)
    return " ".join(tokens)


def capitalize(text: str, language: str = "") -> str:
    """With a capital first letter, unless its first word is an address or spelt like "iPhone"."""
    word = text.partition(" ")[0]
    if not word.partition("-")[0].islower() or _NOT_A_WORD.search(word):
        return text
    if text[0] == "i" and _has_dotted_capital_i(language):
        return f"İ{text[1:]}"
    return text[0].title() + text[1:]


def in_capitals(text: str, language: str) -> str:
    return (text.replace("i", "İ") if _has_dotted_capital_i(language) else text).upper()


def _has_dotted_capital_i(language: str) -> bool:
    return bool(language) and base_language(language) in ("tr", "az")


def _first_words(tokens: Sequence[str], ends: frozenset[str]) -> Iterator[int]:
    """The positions of the words that start sentences, past any quotation marks, brackets and tags."""
    starts = [0] if ends.isdisjoint(tokens[:-1]) else [0, *(i for i, token in enumerate(tokens, 1) if token in ends)]
    for start in starts:
        for index in range(start, len(tokens)):
            text = unescape(tokens[index])
            if text in ends or text == ",":
                break
            if any(map(str.isalnum, text)) and not (text[0] == "<" or text[-1] == ">"):
                yield index
                break
