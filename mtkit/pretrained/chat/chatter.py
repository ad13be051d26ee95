"""Finding the translation in a reply, among thoughts, greetings, code fences, quotation marks and notes.

Each step compares the reply with the source, so that a text which really has such words or marks keeps them.
"""

import math
from collections.abc import Iterable
from itertools import dropwhile
from operator import not_

import regex

MOST_TIMES_READ, ROOM_FOR_CHATTER = 20, 2000  # characters; what comes later in a reply is no part of a translation

_TRANSLATION = (r"translat|übersetz|tradu[cçzit]|vertal|tłumacz|překlad|översätt|oversæt|oversett|käännö|fordítás"
                r"|çeviri|terjemah|bản dịch|перев[оеё]д|переклад|превод|μετάφρασ|ترجم|תרגום|अनुवाद"
                r"|翻[译譯訳]|[译譯]文|번역")
_ASSENT = r"(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|no problem|alright)"
_AFTERWORD = (r"(?:notes?\**:|(?:explanation|alternatives?)\**:|alternatively|literally|please note"
              r"|(?:please )?let me know|(?:i )?hope (?:this|that|it) helps|if you (?:need|have|want|would)"
              r"|(?:would|do) you (?:like|need|want)|is there anything|feel free|(?:this|the) translation)")
_OPENING_QUOTES = {'"': '"', "“": "”", "„": "“”", "«": "»", "»": "«", "「": "」", "『": "』",
                   "'": "'", "‘": "’", "”": "”"}

_THOUGHTS = regex.compile(r"(?is)^.*(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\])")
_OPEN_THOUGHT = regex.compile(r"(?i)^\s*(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])")
_FENCED = regex.compile(r"(?s)```(?:[\w-]*[ \t]*\n)?(.*?)(?:```|$)")
_TAGGED = regex.compile(r"(?is)<(translation|answer|output|target)>(.*?)</\1>")
_NAMES_TRANSLATION = regex.compile(f"(?i){_TRANSLATION}")
_ANNOUNCES = regex.compile(rf"(?i)^\W*(?:{_ASSENT}\b|here(?:['’]s| is| are| you go| it is)\b)")
_OFFERS_HELP = regex.compile(r"(?i)\b(?:happy|glad) to\b|\b(?:I can|let me|I'll|I will) (?:help|do)\b|^below is\b")
_QUOTES_RESULT = regex.compile(r"""(?i)\b(?:translation\b.*\b(?:is|would be)|translat\w+ (?:to|as)) """
                               r"""["“„«](.+)["”“»](?: in \w+)?\.?$""")
_ASSENT_BEFORE = regex.compile(rf"(?i)^{_ASSENT}[!.,] +")
_STARTS_WITH_CALL = regex.compile(r".{0,20}\p{P}\W*\w")
_LABEL = regex.compile(r"^([^:：\n]{1,200})(?::\**(?:\s|$)|：\**)\s*")
_COLON = regex.compile(r"[:：]")
_NOTE_LINE = regex.compile(rf"(?i)^\W*{_AFTERWORD}|^[*_]*[(（].*[)）][*_.]*$")
_RULE = regex.compile(r"(?m)^[-*_=]{3,}\s*$")
_NOTE_AFTER = regex.compile(rf"(?i)(?:(?<=[\p{{STerm}}\"”“»])\s+[(\[*]*|\s[(\[]){_AFTERWORD}")
_SENTENCE_END = regex.compile(r"\p{STerm}+|[()]")
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")  # Each says as much as three letters.


def translation_in(reply: str, source: str, target_name: str, cues: Iterable[str] = ()) -> str:
    """The result has no more lines than the source.

    `target_name` is the target language's, in English. `cues` are labels that the prompt invites, before a colon.
    """
    text = _without_thoughts(reply, source)[: MOST_TIMES_READ * len(source) + ROOM_FOR_CHATTER]
    if "```" not in source and (fenced := _FENCED.search(text)):
        text = fenced[1]
    if (tagged := _TAGGED.search(text)) and f"<{tagged[1]}>" not in source:
        text = tagged[2]
    text = text if _RULE.search(source) else _RULE.sub("", text)
    language = target_name.partition(" (")[0]
    text = _own_lines(text, source, language)
    if (label := _LABEL.match(text)) and label[1].strip("#* ").casefold() in map(str.casefold, cues):
        text = text[label.end() :]
    for step in (_without_afterword, _without_preface):
        shorter = step(text, source, language)
        # In English, only its length tells chatter from a translation that says the same.
        if language != "English" or _misfit(shorter, source) <= _misfit(text, source):
            text = shorter
    return _unwrapped(text, source)


def size(text: str) -> int:
    """About the same for a text and its translation, in any script."""
    return len(text) + (0 if text.isascii() else 2 * len(_SYLLABLE.findall(text)))


def _misfit(text: str, source: str) -> float:
    return abs(math.log((size(text) + 1) / (size(source) + 1)))


def _without_thoughts(reply: str, source: str) -> str:
    """A template may have opened the thought, so its end is enough."""
    if _THOUGHTS.match(source) or _OPEN_THOUGHT.match(source):
        ends = [end.end() for end in regex.finditer(r"(?i)</think\w*>", reply)]
        has_own = _OPEN_THOUGHT.match(reply) and len(ends) > len(regex.findall(r"(?i)</think\w*>", source))
        return reply[ends[0] :] if has_own else reply
    rest = _THOUGHTS.sub("", reply, 1)
    return "" if _OPEN_THOUGHT.match(rest) else rest


def _own_lines(text: str, source: str, language: str) -> str:
    lines, wanted = [line.rstrip() for line in text.strip().splitlines()], source.splitlines() or [""]

    def has_spare() -> bool:
        return sum(map(bool, lines)) > max(1, sum(bool(line.strip()) for line in wanted))

    if has_spare() and lines[-1] == f"{language}:":  # the line that it was to complete
        lines.pop()
    while has_spare() and _comes_before(lines, source, language):
        lines = list(dropwhile(not_, lines[1:]))
    for start in range(len(wanted), len(lines)):
        if not lines[start] or _NOTE_LINE.search(lines[start]):
            del lines[start:]
            break
    last = len(wanted) - 1
    return "\n".join([*lines[:last], " ".join([*lines[last : last + 1], *map(str.strip, lines[last + 1 :])])]).strip()


def _comes_before(lines: list[str], source: str, language: str) -> bool:
    """Whether the first line is an announcement, a heading or the source once more."""
    line, following = lines[0], next(filter(None, lines[1:]))
    bare = line.strip("#*_- ")
    if not bare or _NOTE_LINE.search(following) and not _ANNOUNCES.match(line):
        return not bare
    is_about_task = _NAMES_TRANSLATION.search(line) and not _NAMES_TRANSLATION.search(source)
    # The source's own colon may have tempted the model into a new line.
    if bare.endswith((":", "：")) and not is_about_task:
        return len(_COLON.findall(" ".join(lines))) > len(_COLON.findall(source)) or source.endswith(":")
    if source.strip() in (bare, _LABEL.sub("", bare).strip('"')) or bare == language:
        return True
    says_little = _ANNOUNCES.match(line) or _OFFERS_HELP.search(line)
    return bool(is_about_task or says_little and (language != "English"
                                                  or _misfit(following, source) < _misfit(line, source)))


def _without_preface(text: str, source: str, language: str) -> str:
    if (result := _QUOTES_RESULT.search(text)) and not _NAMES_TRANSLATION.search(source):
        return result[1]
    label = _LABEL.match(text)
    if label and len(_COLON.findall(text)) > len(_COLON.findall(source)):
        is_announced = language != "English" and _ANNOUNCES.match(text) and not _ASSENT_BEFORE.match(source)
        mentions = (len(_NAMES_TRANSLATION.findall(side)) for side in (text, source))
        is_about_task = _NAMES_TRANSLATION.search(label[1]) and next(mentions) > next(mentions)
        if is_announced or is_about_task or label[1].strip("#* ").removeprefix("In ").partition(" (")[0] == language:
            return text[label.end() :]
    assent = _ASSENT_BEFORE.match(text)
    if not assent or assent[0].lower().startswith(("ok", source[:4].lower())):  # "Okay" is a word of many languages.
        return text
    is_added = language != "English" or "!" in assent[0] and not _STARTS_WITH_CALL.match(source)
    return text[assent.end() :] if is_added else text


def _without_afterword(text: str, source: str, language: str) -> str:
    for note in _NOTE_AFTER.finditer(text):
        rest = text[: note.start()]
        is_own = text[note.start() :].strip() in source
        may_be_translated = language == "English" or "note:" in note[0].lower()  # a word of French and German too
        if not is_own and (not may_be_translated or _sentences(rest) >= _sentences(source)):
            return rest
    return text


def _sentences(text: str) -> int:
    return len(list(filter(str.strip, _SENTENCE_END.split(text))))


def _unwrapped(text: str, source: str) -> str:
    text = text if source.startswith(">") else text.removeprefix("> ")
    for mark in ("**", "`", "*"):
        inner = text.removeprefix(mark).removesuffix(mark)
        if len(inner) == len(text) - 2 * len(mark) and mark not in inner and mark not in source:
            text = inner.strip()
    quoted = text.removesuffix(".")
    return quoted[1:-1].strip() if _is_one_quotation(quoted) and source[:1] not in _OPENING_QUOTES else text


def _is_one_quotation(text: str) -> bool:
    """Not so `"Dog" is its name for "cat"`, where the first mark inside ends a word and so closes."""
    closing = _OPENING_QUOTES.get(text[:1], "")
    if len(text) < 3 or text[-1] not in closing:
        return False
    inside = regex.search(rf"(?<=\s)[{text[0]}]|([{closing}])(?!\w)", text[1:-1])
    return not (inside and inside[1])
