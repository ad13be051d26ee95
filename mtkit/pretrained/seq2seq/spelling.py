"""From the pieces that a pretrained model wrote to tokens, with the characters that its vocabulary lacks."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from mtkit.decoding.protocol import Link
from mtkit.formats.languages import base_language
from mtkit.neural.search.tasks import FREE, Form
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.engine import Output
from mtkit.pretrained.seq2seq.links import word_links
from mtkit.pretrained.seq2seq.reading import Reading, overlaps
from mtkit.text.spans import Span, locate
from mtkit.text.written import cut_like, respelt, text_of

# T5's vocabulary lacks letters of its own languages, so it learnt to write the unknown symbol for them.
ACCENTED_LETTERS = {"de": "ÄÖÜäöüß", "fr": "ÀÂÇÈÉÊÎÔŒàâæçèéêëîïôœùûÿ", "ro": "ĂÂÎȘȚăâîșț"}
FIRST_WORDS = {"fr": "À"}  # those among them that can open a sentence by themselves

_GAP = "\ufffd"  # where an unknown character is still to be found
_OPENS = re.compile(r'(?:^|\s)["„(\[]?$')  # a space, or a mark that the next word touches
_LETTERS_BEFORE, _LETTERS_AFTER = re.compile(r"[^\W\d_]*$"), re.compile(r"[^\W\d_]*")


class Spelt(NamedTuple):
    tokens: list[str]
    links: list[Link]
    is_whole: bool  # False if it leaves out an unknown symbol for which no character was found


def spell(output: Output, forms: Sequence[Form], source: Reading, model: Description, language: str) -> Spelt:
    texts = model.target.texts(output.ids)
    unknown = [position for position, number in enumerate(output.ids)
               if number == model.target.unknown and (not output.forms or output.forms[position] == FREE)]
    for position in unknown:
        texts[position] = _GAP
    in_terms = list(_term_runs(output, forms))
    for run, form in in_terms:
        gap = "" if _OPENS.search("".join(texts[: run.start])) else " "
        texts[run.start : run.stop] = [gap + text_of(form.words), *[""] * (len(run) - 1)]
    is_whole = _fill_gaps(texts, unknown, output, source, model, language) if unknown else True
    text = "".join(texts)
    tokens, links = cut_like(source.tokens, text), []
    if output.attention is not None:
        spans = list(map(Span._make, pairwise([0, *accumulate(map(len, texts))])))
        for run, _ in in_terms:
            spans[run.start : run.stop] = [spans[run.start]] * len(run)
        links = word_links(output.attention, source.overlaps(), overlaps(spans, locate(tokens, text)))
    if source.originals:
        tokens = [respelt(token, source.originals.get(token, token)) for token in tokens]
    return Spelt(tokens, links, is_whole)


def _term_runs(output: Output, forms: Sequence[Form]) -> Iterator[tuple[range, Form]]:
    for number, group in groupby(range(len(output.forms)), output.forms.__getitem__):
        if number != FREE:
            positions = list(group)
            yield range(positions[0], positions[-1] + 1), forms[number]


def _fill_gaps(
    texts: list[str], gaps: Sequence[int], output: Output, source: Reading, model: Description, language: str
) -> bool:
    """An unknown symbol stands for characters of the source that the model could not read, or else for a letter."""
    unread = [position for position, piece in enumerate(source.pieces) if piece.id == model.source.unknown]
    is_whole = True
    for gap in gaps:
        before, after = _LETTERS_BEFORE.search("".join(texts[:gap])), _LETTERS_AFTER.match("".join(texts[gap + 1 :]))
        assert before and after
        is_first = not any(map(str.isalnum, "".join(texts[:gap])))
        letter = _missing_letter(before[0], after[0], is_first, model, language)
        if unread and not letter:
            copied = unread[0] if output.attention is None else max(unread, key=output.attention[gap].__getitem__)
            unread.remove(copied)
            letter = source.text[slice(*source.pieces[copied].span)].strip()
        elif is_first and not (letter or after[0]):
            letter = FIRST_WORDS.get(base_language(language), "")
        texts[gap] = letter
        is_whole &= bool(letter)
    return is_whole


def _missing_letter(before: str, after: str, is_first: bool, model: Description, language: str) -> str:
    language = base_language(language)
    letters = [letter for letter in ACCENTED_LETTERS.get(language, "") if not model.target.can_read(letter)]
    letters = [letter for letter in letters if before + after and _fits_case(before + letter + after)]
    if len(letters) > 1 or letters and len(before + after) == 1:  # Loading the dictionary takes a second.
        from simplemma import is_known

        letters = [letter for letter in letters if is_known(before + letter + after, language)]
    return max(letters, default="", key=lambda letter: (model.target.count((before + letter + after).lower()),
                                                        letter.isupper() == is_first))


def _fits_case(word: str) -> bool:
    return word.isupper() or word[1:].islower()
