"""The ¿ and ¡ with which Spanish opens a question and an exclamation."""

from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word

_OPENING = {"?": "¿", "!": "¡"}


def pair_inverted_marks(draft: Draft, language: str) -> None:
    """One that nothing closes is taken out. Only the final marks get one, since the others may close any part."""
    text = draft.text()
    if language != "es" and not text.startswith(("¿", "¡")):
        return
    own = [word for word in draft.words if word.text and not word.fixed]
    for closing, opening in _OPENING.items():
        for word in reversed(own):
            if closing in word.text:
                break
            draft.rewrite(word, word.text.replace(opening, ""))
    ending = text[len(text.rstrip("?!")) :] if language == "es" and own and text.endswith(own[-1].text) else ""
    wanted = [_OPENING[mark] for mark in dict.fromkeys(reversed(ending)) if _OPENING[mark] not in draft.text()]
    if wanted and text != ending:
        next(word for word in draft.words if word.text).gap = ""
        draft.words.insert(0, Word([], text="".join(wanted)))
