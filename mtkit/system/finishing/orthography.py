"""Rules of writing that a pretrained model breaks, because much of its training text did."""

from itertools import pairwise

from mtkit.system.search.draft import Draft

# Old character sets had only the Turkish letters with a cedilla.
_COMMAS_BELOW = str.maketrans("şţŞŢ", "șțȘȚ")


def respell(draft: Draft, language: str) -> None:
    """Romanian gets its own letters, except in a name from the source, and French its spaces inside a sentence."""
    source = draft.prepared.source.text
    if language == "ro":
        for word in draft.words:
            if not word.fixed and not (word.text.istitle() and word.text in source):
                word.text = word.text.translate(_COMMAS_BELOW)
    elif language == "fr":
        words = [word for word in draft.words if word.text]
        for before, (mark, following) in zip(words, pairwise(words[1:]), strict=False):
            if not mark.fixed and following.gap and _is_spaced_in_french(mark.text, before.text, source):
                mark.gap = mark.gap or " "


def _is_spaced_in_french(mark: str, before: str, source: str) -> bool:
    if mark not in (":", ";", "?", "!"):
        return False
    is_drive = mark == ":" and len(before) == 1 and before.isupper()
    is_name = mark == "!" and before[0].isupper() and f"{before}!" in source  # as "Yahoo!"
    return (before[-1].isalnum() or before[-1] in ")]»%€$") and not (is_drive or is_name)
