"""What a joint model learns from: each target word of a corpus, with its context, and the parts of all words."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from mtkit.arrays.spool import Workspace
from mtkit.arrays.vocabulary import EncodedText, concatenate
from mtkit.formats.joint_model import HISTORY, NO_WORD, REACH
from mtkit.lm.word_classes import learn_classes
from mtkit.statistical.extraction.corpus import POSITION_BITS, AlignedCorpus, line_of_each_word
from mtkit.statistical.joint.affiliation import LinkedPairs, affiliations
from mtkit.streams import FileName, UserError, report

STRETCH = 4_096  # target words that a sample takes or leaves together
CLASSES = 200
PREFIXES, SUFFIXES = (3, 5), (2, 4, 6)  # letters
LEAST_COUNT = 3  # Rarer parts of one kind share a vector.


class Side(NamedTuple):
    words: list[str]
    parts: np.ndarray  # int64 (words + 2, kinds of part), with NO_WORD and UNKNOWN_WORD last
    text: np.ndarray  # the sentences, with enough of NO_WORD around each to fill a context


class Examples(NamedTuple):
    source: Side
    target: Side
    positions: np.ndarray  # of each target word in its text
    places: np.ndarray  # its affiliation in the source's text


def read_examples(paths: Sequence[FileName], most_words: int, workspace: Workspace) -> Examples:
    """Of a corpus with more target words, evenly spaced stretches are taken."""
    corpus = AlignedCorpus(paths, workspace)
    if not len(corpus):
        raise UserError("there are no pairs to learn from; give source tokens, target tokens and their links")
    spellings, every = corpus.vocabulary.words(), -(-corpus.target_words // most_words)
    taken = islice(corpus.batches(STRETCH, np.arange(len(spellings), dtype=np.int32)), 0, None, every)
    sources, targets, packed = map(concatenate, zip(*taken, strict=True))
    if every > 1:
        report(f"learning from {len(sources.starts) - 1:,} of the {len(corpus):,} pairs")
    source, source_positions = _side(sources, spellings, REACH, workspace)
    target, target_positions = _side(targets, spellings, HISTORY, workspace)
    pairs = LinkedPairs(source_positions[sources.starts[:-1]], targets.starts,
                        np.column_stack(divmod(packed.words.astype(np.int64), 1 << POSITION_BITS)),
                        np.column_stack([packed.starts[:-1], packed.starts[1:]]))
    return Examples(source, target, target_positions, affiliations(pairs))


def _side(text: EncodedText, spellings: Sequence[str], margin: int, workspace: Workspace) -> tuple[Side, np.ndarray]:
    """And where each word of the text stands in it."""
    used, ids, counts = np.unique(text.words, return_inverse=True, return_counts=True)
    words = [spellings[word] for word in used.tolist()]
    lines = (" ".join(map(words.__getitem__, ids[start:end].tolist())) for start, end in pairwise(text.starts.tolist()))
    classes = dict(learn_classes(["\n".join([*lines, ""]).encode()], CLASSES, workspace.max_memory))
    positions = np.arange(len(ids)) + margin * (line_of_each_word(text) + 1)
    padded = np.full(positions[-1] + margin + 1, NO_WORD)
    padded[positions] = ids
    return Side(words, _part_ids([_parts(word, classes[word]) for word in words], counts.tolist()), padded), positions


def _parts(word: str, word_class: int) -> list[str]:
    """A word's vector is the sum of its parts', so a rare form learns from its relatives (Bojanowski et al. 2017)."""
    folded = word.lower()
    return [word, str(word_class), *(folded[:size] for size in PREFIXES), *(folded[-size:] for size in SUFFIXES)]


def _part_ids(by_word: Sequence[Sequence[str]], counts: Sequence[int]) -> np.ndarray:
    columns, first = [], 0
    for parts in zip(*by_word, strict=True):
        totals = Counter[str]()
        for part, count in zip(parts, counts, strict=True):
            totals[part] += count
        common = (part for part, total in totals.items() if total >= LEAST_COUNT)
        ids, (no_word, rare) = {part: id_ for id_, part in enumerate(common, first + 2)}, (first, first + 1)
        columns.append([*(ids.get(part, rare) for part in parts), no_word, rare])
        first += len(ids) + 2
    return np.column_stack(columns)
