"""From the ids that an engine found to words and links."""

from collections.abc import Iterator, Sequence

from mtkit.decoding.protocol import Link
from mtkit.neural.search.pieces import Pieces, find_words
from mtkit.neural.search.tasks import FREE, Found, Task
from mtkit.neural.source_format import is_symbol

UNKNOWN_WORD = "<unk>"  # Written only by a model with no codes, no attention and no unknown source word to copy.


def spell(pieces: Pieces, source: Sequence[str], task: Task, found: Found) -> tuple[list[str], list[Link]]:
    """The words, and links from source pieces to them."""
    texts = [pieces.output_tokens[number] for number in found.ids]
    if None in texts:
        _fill_unknown(pieces, source, task, found, texts)
    words: list[str] = []
    links: list[Link] = []
    for form_number, start, end in _stretches(task, found):
        if form_number != FREE:
            form = task.forms[form_number]
            links += _term_links(task.spans[form.term], len(words), len(form.words))
            words += form.words
            continue
        kept = [(text, position) for position in range(start, end) if (text := texts[position])]
        # In untokenised text, punctuation that follows a term is part of its last word.
        while words and kept and pieces.target.joins_previous(kept[0][0]):
            words[-1] += kept.pop(0)[0]
        new_words, word_of_piece = pieces.target.join([text for text, _ in kept])
        first_pieces = {word: position for word, (_, position) in reversed(list(zip(word_of_piece, kept, strict=True)))}
        for word in _without_doubles(new_words, task):
            if found.attended:
                links.append((found.attended[first_pieces[word]], len(words)))
            words.append(new_words[word])
    return words, links


def _stretches(task: Task, found: Found) -> Iterator[tuple[int, int, int]]:
    """Each term, and each run of free pieces: its form, start and end."""
    if not task.forms:
        yield FREE, 0, len(found.ids)
        return
    start = 0
    while start < len(found.ids):
        form = found.forms[start]
        end = next((i for i in range(start, len(found.ids)) if found.forms[i] != form), len(found.ids))
        yield form, start, end
        start = end


def _term_links(span: tuple[int, int], first_word: int, words: int) -> list[Link]:
    """Spread evenly, so that every piece and every word has a link."""
    size = span[1] - span[0]
    steps = max(size, words) if words else 0
    return [(span[0] + i * size // steps, first_word + i * words // steps) for i in range(steps)]


def _without_doubles(words: list[str], task: Task) -> list[int]:
    """The positions to keep. The search bars a term's usual pieces, but other pieces can spell the same words."""
    kept = list(range(len(words)))
    for form in task.forms:
        while form.exclusive and (at := find_words([words[i] for i in kept], form.words)) >= 0:
            del kept[at : at + len(form.words)]
    return kept


def _fill_unknown(pieces: Pieces, source: Sequence[str], task: Task, found: Found, texts: list[str | None]) -> None:
    """In a model of whole words, replace the unknown word with the one that it translates (Jean et al. 2015)."""
    if pieces.has_codes:
        return
    in_terms = {position for span in task.spans for position in range(*span)}
    unknown = (word for i, word in enumerate(source) if word not in pieces.vocabulary.ids and i not in in_terms)
    for position, text in enumerate(texts):
        if text is None and (not found.forms or found.forms[position] == FREE):
            if not found.attended:
                texts[position] = next(unknown, UNKNOWN_WORD)
            elif found.attended[position] not in in_terms and not is_symbol(source[found.attended[position]]):
                texts[position] = source[found.attended[position]]
