"""The syntax that an app's library reads inside a value, where it differs from that of ordinary placeholders."""

import re

from mtkit.formats.app_strings.entries import BOUNDARY, CLOSING, OPENING, Code, Parts, Wording, written
from mtkit.formats.app_strings.wikitext import wikitext
from mtkit.formats.choice_marks import WIKI_CHOICE, has_choice

_OF_LIBRARIES = re.compile("|".join([
    r"\$t\((?:[^()]|\([^()]{0,200}\)){1,500}+\)",  # i18next's nesting
    r"%<\w+>[-+#0 ]?\d*(?:\.\d+)?[a-zA-Z]",  # Ruby
    r"%[a-z_]\w{2,80}%(?!\w)",  # Symfony
    r"(?<![\w@])@(?:\.[a-z]+)?:(?:[\w-]++(?:\.[\w-]++)*|\([\w.-]+\))|\{'[^']{1,20}'\}",  # Vue's links and literals
    r"(?<![^\s(\"'])(?>:[a-z][A-Za-z_]+)(?!:)",  # Laravel
    r"\^(?=\[[^][]{1,200}\]\(inflect)|(?<=\])\(inflect: ?true\)",  # Apple
]))
_OF_EXTENSIONS = re.compile(r"\$[A-Za-z0-9_@]+\$|\$[1-9]|\$\$")
_HALF = re.compile(r"(?i)\$(\w*?)_?(?:(start|open|begin)|end|close)_?(\w*)\$")
_ARGUMENT = re.compile(r"\{\s*\w+\s*[,}]")
_INTERVAL = r"[][]\s*(?:-?\d+|\*|-Inf)\s*,\s*(?:-?\d+|\*|\+?Inf)\s*[][]"
_CONDITION = re.compile(rf"\s*(?:(?P<interval>{_INTERVAL})|\{{\d+(?:,\s*\d+)*\}})\s*")
_RANGE = r"\((?:-?[0-9]++|-?inf)(?:-(?:-?[0-9]++|inf))?\)\s*+"
# What stands before, between and after the forms. Releases before 3 had braces in place of the brackets.
_AROUND_RANGES = [re.compile(rf"(\A\s*+{_RANGE}{left}|{right}\s*+;\s*+{_RANGE}{left}|{right}\s*+;?\s*+\Z)")
                  for left, right in ((r"\[", r"\]"), (r"\{", r"\}"))]
_QUOTED_BRACES = r"'[{}][^']*+'"


def plain(value: str) -> Wording:
    """An apostrophe of the translation's own before an argument would hide it from ICU, so it is made a curly one."""
    def join(parts: Parts) -> str:
        return re.sub(r"'(?=\{\w)", "’", written(parts))

    if re.search(WIKI_CHOICE, value):
        return wikitext(value)
    if ranges := _ranges(value):
        return ranges
    is_open = _ARGUMENT.search(value) and "'{" not in value and not has_choice(value)
    return Wording(value, _forms(value) or _split(value, _OF_LIBRARIES), join if is_open else written)


def message_format(value: str, needs_proof: bool = False) -> Wording:
    """Java's and ICU's patterns double each apostrophe. A value that has a single one is taken for no pattern.

    With `needs_proof`, so is one that has none, since not every program that reads the file would undo the doubling.
    """
    syntax = re.compile(f"''|{_QUOTED_BRACES}")
    is_pattern = syntax.search(value) or not needs_proof and re.search(r"\{\d+[,}]", value)
    if not is_pattern or "'" in syntax.sub("", value) or has_choice(value):
        return plain(value)
    parts = _unescaped(_split(value, syntax), "''")
    return Wording(value, parts, lambda parts: written(parts, lambda text: text.replace("'", "''")))


def of_extension(value: str) -> Wording:
    """A browser extension writes $NAME$ and $1, and doubles a dollar sign. $LINK_START$ and $LINK_END$ are a pair."""
    parts = list(_unescaped(_split(value, _OF_EXTENSIONS), "$$"))
    waiting: dict[str, tuple[int, Code]] = {}
    for index, part in enumerate(parts):
        if isinstance(part, Code) and (half := _HALF.fullmatch(part.written)):
            name = (half[1] + half[3]).lower()
            if half[2]:
                waiting[name] = index, part
            elif name in waiting:
                first, opening = waiting.pop(name)
                parts[first] = opening._replace(role=OPENING, pair=first)
                parts[index] = part._replace(role=CLOSING, pair=first)
    return Wording(value, parts, lambda parts: written(parts, lambda text: text.replace("$", "$$")))


def _forms(value: str) -> Parts:
    """Of a plural as Laravel, Symfony and Vue write it, such as `{1} One dog|[2,*] :count dogs`. Else none."""
    if len(forms := value.split("|")) < 2:
        return []
    conditions = [_CONDITION.match(form) for form in forms]
    # Without an interval, the {0} of "{0} dog|{0} dogs" is an argument.
    has_conditions = any(each and each["interval"] for each in conditions) or (
        len({each[0].strip() for each in conditions if each}) == len(forms)
    )
    if not (has_conditions or _are_alike(forms)):
        return []
    parts: list[str | Code] = []
    for index, (form, condition) in enumerate(zip(forms, conditions, strict=True)):
        start = condition.end() if condition and has_conditions else 0
        if mark := "|" * bool(index) + form[:start]:
            parts.append(Code(mark, mark, name=BOUNDARY))
        parts += _split(form[start:], _OF_LIBRARIES)
    return parts


def _ranges(value: str) -> Wording | None:
    """A plural of i18next's intervals, such as `(1)[one dog];(2-inf)[{{count}} dogs];`. Any semicolon ends a form."""
    for pattern in _AROUND_RANGES:
        pieces = pattern.split(value)
        if len(pieces) > 3 and not pieces[0] and not pieces[-1] and "(" not in pieces[-2]:
            parts = [part for index, piece in enumerate(pieces)
                     for part in ([Code(piece, piece, name=BOUNDARY)] if index % 2 else _split(piece, _OF_LIBRARIES))]
            return Wording(value, parts, lambda parts: written(parts, lambda text: text.replace(";", ",")))
    return None


def _are_alike(forms: list[str]) -> bool:
    """The bars of [on|off], {{ name|upper }} and "Hello |name|, hello" part no forms."""
    if any(re.fullmatch(r"[\w:]+", form) for form in forms[1:-1]) and " " in forms[0]:
        return False
    first, last = (set(re.findall(r"\b\w{3}", form.lower())) for form in (forms[0], forms[-1]))
    return all(map(_is_whole, forms)) and bool(first & last or re.search(r"[:%{]count\b|\{n\}", forms[-1]))


def _is_whole(form: str) -> bool:
    """Whether it has a word, and closes each bracket, code and element that it opens."""
    are_closed = all(form.count(left) == form.count(right) for left, right in ("()", "[]", "{}", "<>"))
    has_end_tags = len(re.findall(r"<(?!br\b)\w", form)) == form.count("</")
    return are_closed and has_end_tags and not form.count("`") % 2 and any(map(str.isalnum, form))


def _split(value: str, pattern: re.Pattern[str]) -> Parts:
    parts: list[str | Code] = []
    position = 0
    for match in pattern.finditer(value):
        parts += [value[position : match.start()], Code(match[0], match[0])]
        position = match.end()
    return [part for part in (*parts, value[position:]) if part]


def _unescaped(parts: Parts, doubled: str) -> Parts:
    return [doubled[0] if part == Code(doubled, doubled) else part for part in parts]
