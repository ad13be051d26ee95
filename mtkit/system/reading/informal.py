"""English as it is typed in a chat. A model copies "dont" or "tmrw" as it would a name, and loses the sense."""

from collections.abc import Iterator

import regex

from mtkit.text.lemmas import is_word
from mtkit.text.spans import Edit, Span

_CONTRACTIONS = (
    "don't", "doesn't", "didn't", "isn't", "aren't", "wasn't", "weren't", "hasn't", "haven't", "hadn't", "couldn't",
    "wouldn't", "shouldn't", "mustn't", "ain't", "that's", "what's", "there's", "here's", "he's", "she's", "you're",
    "they're", "we've", "you've", "they've", "you'll", "they'll", "it'll", "could've", "should've", "would've",
)
_ANYWHERE = {word.replace("'", ""): word for word in _CONTRACTIONS} | {
    "gimme": "give me", "lemme": "let me", "gonna": "going to", "wanna": "want to", "kinda": "kind of",
    "sorta": "sort of", "outta": "out of", "cuz": "because", "pls": "please", "plz": "please", "thx": "thanks",
    "tmrw": "tomorrow", "idk": "I don't know", "btw": "by the way", "ppl": "people",
}
_SUBJECT = r"(?<=\b(?i:i|you|u|we|they|he|she|it) (?:just |really |still )?)"
_NO_NOUN = r"(?<!\b(?i:an?|the|his|her|its|their|our|my|your|of|is|was|are|were) )"  # as in "as is his wont"
_BEFORE_VERB = r"(?= \p{Ll})(?! (?:to|of)\b)"
# The first that fits is taken. Elsewhere each is a word, a name or a variable.
_IN_CONTEXT = [
    (rf"{_SUBJECT}cant|{_NO_NOUN}cant{_BEFORE_VERB}", "can't"),
    (rf"{_SUBJECT}wont|{_NO_NOUN}wont{_BEFORE_VERB}", "won't"),
    (r"im(?= (?:a|an|the|not|so|still|just|very|really|sorry|sure|here|in|at|on|gonna|[a-z]{2,}ing)\b)", "I'm"),
    (r"ive(?= (?:been|got|had|never|just|already|seen|done|[a-z]{2,}ed)\b)", "I've"),
    (rf"{_SUBJECT}dunno", "don't know"),
    (r"dunno", "I don't know"),
    (r"(?<=(?:['’](?:ve|s)|\bha(?:ve|s)) )gotta", "got to"),
    (r"gotta", "have to"),
    (r"(?<=\b(?:can|could|do|did|are|will|would|thank|love|see|miss) )(?-i:u)(?= \p{Ll}{2}|[!?])", "you"),
    (r"(?-i:ur)(?= (?:an?|the|so|not|right|wrong|welcome|going|gonna)\b)", "you're"),
    (r"(?-i:ur)(?= \p{Ll}{2})(?! (?:and|or|is|for|in)\b)", "your"),
    (r"['’]em(?!['’])", "them"),
]
_TYPED = {*_ANYWHERE, "cant", "wont", "im", "ive", "dunno", "gotta", "u", "ur", "'em", "’em"}
_BEFORE, _AFTER = '("“', ',;:.!?)"”'
_WORD = regex.compile(rf"(?<![^\s{_BEFORE}])[A-Za-z'’]++(?![^\s{_AFTER}]|[.:]\w)")
_SPACES_FOR_MARKS = str.maketrans(dict.fromkeys(_BEFORE + _AFTER, " "))
_CLIPPED = ("in'", "in’")
_STARTS_SENTENCE = regex.compile(r"(?<=^\W{0,9}|[.!?:] [(\"“]?|[\"“])")


def standard_spellings(text: str) -> Iterator[Edit]:
    if _TYPED.isdisjoint(text.translate(_SPACES_FOR_MARKS).lower().split()) and not any(map(text.count, _CLIPPED)):
        return
    for word in _WORD.finditer(text):
        if (typed := word[0]).lower() not in _TYPED and not typed.endswith(_CLIPPED):
            continue
        # With a capital elsewhere it is a name, and THX or BTW may be one anywhere.
        is_plain = typed.islower() or typed[1:].islower() and (typed in ("Im", "Ive")
                                                               or _STARTS_SENTENCE.match(text, word.start()))
        if is_plain and (standard := _ANYWHERE.get(typed.lower()) or _in_context(word)):
            yield Edit(Span(*word.span()), standard[0].upper() + standard[1:] if typed[0].isupper() else standard)


def _in_context(word: regex.Match) -> str | None:
    text, start = word.string, word.start()
    if word[0].endswith(_CLIPPED):  # "doin'", unless the mark closes a quotation
        is_quoted = regex.search(r"(?<!\w)['‘](?!em\b)\w", text[max(0, start - 500) : start + 1])
        whole = f"{word[0][:-1]}g"
        return whole if not is_quoted and is_word(whole.lower(), "en") else None
    return next((standard for pattern, standard in _IN_CONTEXT
                 if (found := regex.match(pattern, text, regex.IGNORECASE, start)) and found.end() == word.end()), None)
