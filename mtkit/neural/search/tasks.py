"""What passes between the decoder, which knows words, and an engine, which knows ids. No torch here."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from mtkit.decoding.options import SearchOptions

DEFAULT_BEAM = 5
# A longer sentence is translated in parts.
MAX_WORDS = 100
MAX_PIECES = 500
LONGEST_ECHO = 2  # words; where loops are avoided, a longer run may not come twice, nor a shorter one twice in a row
FREE = -1  # In place of a form's number: the piece is the model's own choice.

Inputs = Sequence[int | Sequence[int]]  # for each position of the encoder, its id or its row of ids


class Form(NamedTuple):
    """One way to write a term."""

    term: int  # which of the task's spans
    words: Sequence[str]
    ids: Sequence[int]
    exclusive: bool = True  # whether these words may appear only as this term


class Task(NamedTuple):
    source: Sequence[int]  # with the end symbol
    max_length: int  # of the output, not counting its end symbol
    line: int = 0
    spans: Sequence[tuple[int, int]] = ()  # the source pieces of each required term
    forms: Sequence[Form] = ()
    framed: Inputs = ()  # the source with its factors, tags and context, if the model reads any
    word_pieces: int = 0  # If not 0, the search avoids loops, and takes so many pieces for a word.
    barred_runs: tuple[tuple[int, ...], ...] = ()  # of ids, which a pretrained model may not write

    @property
    def inputs(self) -> Inputs:
        return self.framed or self.source


class Found(NamedTuple):
    """A finished translation. Each list has an entry for each piece, and none for the end symbol."""

    ids: Sequence[int]
    log_probability: float  # with the end symbol's
    attended: Sequence[int] = ()  # source positions; empty if attention was not read
    forms: Sequence[int] = ()  # empty if the task has no terms
    guidance: float = 0.0  # what the placing of terms adds to the log probability


class Engine(Protocol):
    def honours(self, task: Task) -> bool: ...

    def search(self, tasks: Sequence[Task], options: SearchOptions) -> list[list[Found]]:
        """At least one translation for each task, in no order."""


def beam_width(options: SearchOptions) -> int:
    return max(options.beam or DEFAULT_BEAM, options.nbest)


def needs_attention(options: SearchOptions, has_codes: bool) -> bool:
    """A model of whole words needs it to replace the unknown word."""
    return options.links or not has_codes


def length_limit(source_length: int) -> int:
    """It rises in steps, because CTranslate2 takes one limit for a whole batch."""
    return 12 * -(-source_length // 4) + 10


def batches(lengths: Sequence[int], max_padded: int, max_sentences: int | None = None) -> Iterator[list[int]]:
    """Indices, grouped by length so that no batch of several sentences pads to more than `max_padded` tokens."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and ((len(batch) + 1) * lengths[index] > max_padded or len(batch) == max_sentences):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
