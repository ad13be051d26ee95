"""Which strings of a JSON or YAML tree are text, by the customs of i18next, Rails, ARB, MediaWiki and extensions."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePath

from mtkit.formats.app_strings import placeholders
from mtkit.formats.app_strings.entries import Entry, Form, Key, Label, StringFile, Wording
from mtkit.formats.app_strings.numbered_plurals import PLURAL
from mtkit.formats.app_strings.wikitext import wikitext
from mtkit.formats.languages import language_code, same_language
from mtkit.formats.plurals import CATEGORIES, numbers_by_category
from mtkit.formats.recognition import suffix_of
from mtkit.streams import UserError

DEEPEST_NESTING = 100
MESSAGES = ("message", "defaultMessage")  # The second is FormatJS's.
BESIDE_MESSAGES = {"description", "placeholders", "meaning", "id"}
SETTINGS_OF_RAILS = re.compile(r"date\.order|i18n\.(?:plural|transliterate)|number\..*round_mode")

_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_][A-Za-z0-9]{2,4}){0,2}")
_PLURAL_KEY = re.compile(rf"(?s)(|.*_)({'|'.join(CATEGORIES)})")
_COUNT = re.compile(r"(?i)\{[-\s]*\.?(?:plural)?count\b|%<count>|%d")


@dataclass
class Node:
    """A scalar if it has `spell`; else a list, or a mapping whose children have keys."""

    start: int
    end: int
    value: str | None = None  # None for all but a string
    spell: Callable[[str], str] | None = None
    key: "Node | None" = None
    name: str = ""  # what the key says
    children: list["Node"] = field(default_factory=list)
    has_commas: bool = True  # between its children
    properties: tuple[int, int] | None = None  # where YAML's anchor and tag stand

    def members(self) -> dict[str, "Node"]:
        return {child.name: child for child in self.children if child.key}


class TreeFile(StringFile):
    has_locale_roots = False  # whether any language's code at the top is taken for one, and not only the expected

    @abstractmethod
    def trees(self) -> Sequence[Node]: ...

    def end_of_member(self, value: Node) -> int:
        return value.end

    def too_deep(self, where: str) -> UserError:
        return UserError(f"{where}: values are nested over {DEEPEST_NESTING} deep, which is the limit; flatten them")

    def parse(self) -> Iterator[Entry]:
        for tree in self.trees():
            members = tree.members()
            if "sourceLanguage" in members and "strings" in members:
                raise UserError(f"{self.name} is an Xcode string catalogue; export it as XLIFF, and give that")
            if suffix_of(self.name) == ".arb" or "@@locale" in members or any(f"@{n}" in members for n in members):
                self.is_arb = True
                yield from self._of_arb(tree)
            elif "@metadata" in members and "authors" in members["@metadata"].members():
                yield from (entry._replace(wording=wikitext(entry.wording.value)) for entry in self._walk(tree, ()))
            elif self._holds_messages(tree):
                yield from self._of_messages(tree)
            else:
                root = self._locale_root(tree)
                for entry in self._walk(tree, (), root):
                    if not (root and SETTINGS_OF_RAILS.match(".".join(entry.key))):
                        yield entry

    def _of_arb(self, tree: Node) -> Iterator[Entry]:
        for key, node in _keyed(tree):
            if key == "@@locale" and node.value and (spell := node.spell):
                self.labels.append(Label(node.value, node.start, node.end, partial(_with_underscores, spell)))
            elif not key.startswith("@") and node.value is not None:
                yield _entry((key,), node, placeholders.message_format(node.value, needs_proof=True))
            elif not key.startswith("@"):
                yield from self._walk(node, (key,))

    def _holds_messages(self, tree: Node) -> bool:
        """Whether each message comes in an object with notes for the translator."""
        objects = [node.members() for key, node in _keyed(tree) if key != "$schema"]
        is_named_so = PurePath(self.name).name.lower() == "messages.json"
        return all(
            any(name in each and each[name].value is not None for name in MESSAGES)
            and (is_named_so or each.keys() <= {*MESSAGES, *BESIDE_MESSAGES}) for each in objects
        ) and bool(objects)

    def _of_messages(self, tree: Node) -> Iterator[Entry]:
        for key, node in _keyed(tree):
            for child in node.children:
                if child.name in MESSAGES and child.value is not None:
                    is_of_extension = child.name == "message" and node.key
                    read = placeholders.of_extension if is_of_extension else placeholders.plain
                    yield _entry((key,), child, read(child.value))

    def _locale_root(self, tree: Node) -> Node | None:
        named = [node for node in tree.children if node.key and node.members() and self._is_locale(node.name)]
        expected = [node for node in named if same_language(self.language, node.name)]
        if expected and len(named) > 1:
            languages = ", ".join(node.name for node in named)
            raise UserError(f"{self.name} holds several languages ({languages}); give each a file of its own")
        is_alone = len(tree.children) == 1
        if not (named and is_alone or expected and self.has_locale_roots):
            return None
        root, key = named[0], named[0].key
        assert key and key.spell
        if not (expected or self.has_locale_roots or root.name in PurePath(self.name).name.split(".")):
            return None
        spell = key.spell
        self.labels.append(Label(root.name, key.start, key.end, lambda language: spell(language.replace("_", "-"))))
        return root

    def _is_locale(self, name: str) -> bool:
        """Of three letters, most words are some language's code."""
        code = _LOCALE.fullmatch(name)
        return bool(code and (len(code[1]) == 2 and language_code(name) or same_language(self.language, name)))

    def _walk(self, node: Node, path: Key, root: Node | None = None) -> Iterator[Entry]:
        if node.value is not None:
            yield _entry(path, node, placeholders.plain(node.value))
        forms = self._forms(node)
        for index, (key, child) in enumerate(_keyed(node)):
            is_identifier = key == "id" and path and not node.key
            if key == "$schema" or key.startswith("@") and (child.value is None or " " not in key) or is_identifier:
                continue
            for entry in self._walk(child, path if child is root else (*path, key)):
                yield entry._replace(form=forms[index]) if index in forms else entry

    def _forms(self, mapping: Node) -> dict[int, Form]:
        """By the position of each child that is a plural form: `one` as in Rails, or `key_one` as in i18next."""
        groups: dict[str, list[tuple[str, int]]] = {}
        for index, child in enumerate(mapping.children):
            if child.key and (match := _PLURAL_KEY.fullmatch(child.name)):
                groups.setdefault(match[1], []).append((match[2], index))
        forms: dict[int, Form | None] = {}
        for stem, group in groups.items():
            is_ordinal = stem.endswith("_ordinal_")
            nodes = {name: mapping.children[index] for name, index in group}
            is_alone = bool(stem) or len(group) == len(mapping.children)
            if self._is_plural(nodes, is_ordinal, is_alone) and len(nodes) == len(group):
                forms |= {index: self._form(name, mapping, index, is_ordinal) for name, index in group}
        texts = {child.name for child in mapping.children if child.key and child.value is not None}
        for index, child in enumerate(mapping.children):
            stem, _, suffix = child.name.rpartition("_")
            if suffix == PLURAL and {stem, child.name} <= texts and self._is_of_i18next:
                forms[index] = self._form(PLURAL, mapping, index, is_ordinal=False)
        return {index: form for index, form in forms.items() if form}

    @cached_property
    def _is_of_i18next(self) -> bool:
        return bool(re.search(r"\{\{[-\s]*count\b", self.text))

    def _is_plural(self, group: dict[str, Node], is_ordinal: bool, is_alone: bool) -> bool:
        """`step_one` and `step_two` are no plural, and nor are `one` and `other` among the answers to a question."""
        if "other" not in group or any(node.value is None for node in group.values()):
            return False
        categories = numbers_by_category(self.language, is_ordinal).keys()
        if is_alone and len(group) > 1 and group.keys() - {"zero"} <= categories:
            return True
        return any(_COUNT.search(node.value or "") for node in group.values())

    def _form(self, category: str, mapping: Node, index: int, is_ordinal: bool) -> Form | None:
        node, following = mapping.children[index], mapping.children[min(index + 1, len(mapping.children) - 1)].key
        assert node.key and following
        start, value_start = node.key.start, node.properties[0] if node.properties else node.start
        before, is_found, after = self.text[start : node.key.end].rpartition(category)
        after += self.text[node.key.end : value_start]
        if not is_found or node.key.properties or not after.lstrip("\"' \t").startswith(":"):
            return None
        separator = "," * mapping.has_commas + self.gap_before(start)
        end = node.end if mapping.has_commas else self.end_of_member(node)
        next_start = following.properties[0] if following.properties else following.start
        around = (mapping.children[index - 1].end, next_start) if mapping.has_commas else self.with_spaces(start, end)
        return Form(category, start, end, *around, before, after, "", separator, is_ordinal, not node.properties)


def _keyed(node: Node) -> Iterator[tuple[str, Node]]:
    """An item of a list goes by its id, or else by its position among so many: lists of other lengths do not match."""
    for position, child in enumerate(node.children, 1):
        identifier = None if child.key else child.members().get("id")
        yield child.name if child.key else identifier and identifier.value or f"{position}/{len(node.children)}", child


def _entry(key: Key, node: Node, wording: Wording) -> Entry:
    assert node.spell
    return Entry(key, wording, node.start, node.end, node.spell)


def _with_underscores(spell: Callable[[str], str], language: str) -> str:
    return spell(language.replace("-", "_"))
