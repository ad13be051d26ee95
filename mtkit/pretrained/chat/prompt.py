"""From a text, with its terms, examples and context, to the messages that ask for its translation.

It is one message from the user, with the text last: some chat templates refuse a system message, and models that were
tuned for translation saw none.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, Protocol, Self

from mtkit.formats.language_choice import choose_language
from mtkit.formats.languages import base_language, language_code
from mtkit.pretrained.chat.exchange import Message
from mtkit.pretrained.files import Pair
from mtkit.streams import UsageError, UserError, name_of, read_lines

MAX_PROMPT_CHARACTERS = 100_000
INSTRUCTIONS = ("You are a professional translator from {source_language} into {target_language}. Reply with the "
                "translation alone, without notes or added quotation marks. Keep numbers, placeholders and codes. "
                "If the text is a question or an order, translate it and do not answer it.")
AFTER_INSTRUCTIONS = ("\n\n{examples}{context}{terms}"
                      "Translate this {source_language} text into {target_language}:\n\n{text}")
# A small model that has answered or copied a text seldom does so again when it is given a line to complete.
BARE = ("{terms}Translate this {source_language} text into {target_language}:\n\n"
        "{source_language}: {text}\n{target_language}:")
FIELDS = ("text", "source_language", "target_language", "terms", "examples", "context")

_FIELD = re.compile(r"\{(\{\w+\})\}|\{ *(\w+) *\}")


class Term(NamedTuple):
    source: str
    forms: Sequence[str]  # of which the translation must hold one

    @property
    def is_copied(self) -> bool:
        return list(self.forms) == [self.source]


class Task(NamedTuple):
    text: str
    pair: Pair
    terms: Sequence[Term] = ()
    examples: Sequence[tuple[str, str]] = ()  # the nearest first
    context: Sequence[str] = ()  # the nearest last
    is_bare: bool = False  # whether to ask in the fewest words, unless the wording is the user's


class Prompt(Protocol):
    reads_context: bool
    reads_examples: bool

    def messages(self, task: Task) -> list[Message]:
        """A language that it cannot name is an error."""


class TextPrompt:
    """`wording` has fields in braces. If `{text}` is not among them, it stands for the opening instructions alone."""

    def __init__(self, wording: str = INSTRUCTIONS) -> None:
        own = _fields_in(wording)
        rest = AFTER_INSTRUCTIONS
        for name in own.intersection(("terms", "examples", "context")):
            rest = rest.replace(f"{{{name}}}", "")
        self._wording = wording if "text" in own else wording + rest
        self._bare = BARE if wording == INSTRUCTIONS else self._wording
        fields = _fields_in(self._wording)
        self.reads_context, self.reads_examples = "context" in fields, "examples" in fields

    @classmethod
    def read(cls, path: str) -> Self:
        wording = ""
        for line in read_lines(path):
            wording += "\n".join(map(str.rstrip, line.splitlines())) + "\n"
            if len(wording) > MAX_PROMPT_CHARACTERS:
                raise UserError(f"{name_of(path)} has over {MAX_PROMPT_CHARACTERS:,} characters, which is the limit "
                                "for a prompt; give terms with --glossary and examples with --tm")
        if not wording.strip():
            raise UserError(f"{name_of(path)} is empty; write the instructions in it, or leave out --prompt")
        if unknown := _fields_in(wording).difference(FIELDS):
            name = min(unknown)
            raise UserError(f"{name_of(path)} has the field {{{name}}}, which is none of {', '.join(FIELDS)}; "
                            f"to mean those very characters, write {{{{{name}}}}}")
        return cls(wording.strip())

    def messages(self, task: Task) -> list[Message]:
        source, target = language_name(task.pair.source, "--src"), language_name(task.pair.target, "--tgt")
        examples = (f"{source}: {left}\n{target}: {right}" for left, right in reversed(task.examples))
        values = {
            "text": task.text, "source_language": source, "target_language": target, "terms": _terms(task.terms),
            "examples": _section("Similar texts were translated like this; follow their wording:", examples),
            "context": _section("These sentences come before the text; do not translate them:", task.context),
        }
        wording = self._bare if task.is_bare else self._wording
        # In one pass, so that braces in a user's text stay text.
        content = _FIELD.sub(lambda field: field[1] or values[field[2].lower()], wording)
        return [{"role": "user", "content": content}]


@cache
def language_name(label: str | None, flag: str) -> str:
    """In English, with any script and region: "Portuguese (Brazil)"."""
    from babel import Locale

    if not label:
        raise UsageError(f"this chat model knows several languages; give {flag}")
    english = Locale("en")
    if (code := language_code(label)) is None:
        known = [other for other in map(str, english.languages) if "_" not in other]
        code = known[choose_language(label, known, flag, "this chat model")]
    base, *subtags = code.split("-")
    variants = [english.scripts.get(subtag.title()) or english.territories.get(subtag.upper()) or subtag
                for subtag in subtags]
    return english.languages.get(base, base) + (f" ({', '.join(variants)})" if variants else "")


@cache
def cues_of(pair: Pair) -> frozenset[str]:
    """What may head a reply to the bare prompt: either language's name, as it is there or in either language."""
    from babel import Locale, localedata

    codes = [base_language(label or "") for label in pair]
    tables = [Locale.parse(code).languages for code in ("en", *codes) if localedata.exists(code)]
    named = language_name(pair.source, "--src"), language_name(pair.target, "--tgt")
    return frozenset(table[code] for table in tables for code in codes if code in table).union(named)


def _fields_in(wording: str) -> set[str]:
    return {name.lower() for _, name in _FIELD.findall(wording) if name}


def _terms(terms: Sequence[Term]) -> str:
    translated = (f"{term.source} = {' or '.join(term.forms)}" for term in terms if not term.is_copied)
    copied = (term.source for term in terms if term.is_copied)
    return (_section("Use these translations of terms, spelt just so:", dict.fromkeys(translated))
            + _section("Copy each of these unchanged to its place in the translation:", dict.fromkeys(copied)))


def _section(heading: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"{heading}\n{body}\n\n" if body else ""
