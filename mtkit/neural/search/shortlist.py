"""Lexical shortlists: the output layer scores only the pieces that a sentence's words are known to translate to."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mtkit.formats.lexicon import Entry
from mtkit.neural.model_directory import SHORTLIST, read_description
from mtkit.neural.search.pieces import Pieces
from mtkit.storage.contents import read_contents, rewriting, verify
from mtkit.streams import UserError, open_output

FORMAT_VERSION = "1"
STORED_TRANSLATIONS = 100  # for each source piece
COMMON_PIECES = 200


def write_shortlist(folder: Path, lexicon: Iterable[Entry], stored: int = STORED_TRANSLATIONS) -> None:
    """Each pair of words adds p(target | source) to every pair of their pieces.

    The words that a piece is only part of share the weight of one word, or "horseman" and its kin would crowd out
    the translations of "man".
    """
    from safetensors.numpy import save

    pieces = Pieces(read_description(folder))
    output_size = len(pieces.output_tokens)
    masses: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    overall = np.zeros(output_size)
    entries = list(lexicon)
    ids_of = {word: pieces.source_ids([word]) for word in {entry.source for entry in entries}}
    longer_words = Counter(source for ids in ids_of.values() if len(ids) > 1 for source in ids)
    for entry in entries:
        sources, targets = ids_of[entry.source], pieces.target_ids([entry.target])
        for source in sources:
            for target in targets:
                masses[source][target] += entry.forward / (longer_words[source] if len(sources) > 1 else 1)
                overall[target] += entry.forward
    if not masses.keys() - {pieces.vocabulary.unknown}:
        raise UserError("the model knows no word of this lexicon; run align --lexicon on the model's training data")
    # A row that is not full is padded with the first id that the network cannot produce.
    translations = np.full((len(pieces.vocabulary), stored), output_size, np.min_scalar_type(output_size))
    for source, row in masses.items():
        best = sorted(row, key=row.__getitem__, reverse=True)[:stored]
        translations[source, : len(best)] = best
    common = np.argsort(-overall, kind="stable")[:COMMON_PIECES].astype(np.int32)
    with rewriting(folder, read_contents(folder), [SHORTLIST]), open_output(folder / SHORTLIST) as file:
        file.write(save({"translations": translations, "common": common}, _metadata(pieces)))


class Shortlists:
    def __init__(self, folder: Path, pieces: Pieces) -> None:
        from safetensors import SafetensorError, safe_open

        cure = f"run export-model {folder} --to shortlist --lexicon FILE"
        verify(folder, [SHORTLIST], cure)
        try:
            with safe_open(folder / SHORTLIST, "numpy") as file:
                if file.metadata() != _metadata(pieces):
                    raise UserError(f"{folder / SHORTLIST} was made for another vocabulary or mtkit; {cure}")
                self._translations, self._common = file.get_tensor("translations"), file.get_tensor("common")
        except (FileNotFoundError, SafetensorError):
            raise UserError(f"{folder} has no usable shortlist; {cure}") from None
        self._end, self._output_size = pieces.vocabulary.end, len(pieces.output_tokens)

    def for_sentences(self, sources: Sequence[Sequence[int]], size: int, multiple: int) -> np.ndarray:
        """(sentences, a `multiple` of columns): the end symbol, each sentence's other ids, and padding.

        `size` is the number of translations to allow for each source piece.
        """
        allowed = np.zeros((len(sources), self._output_size + 1), bool)
        allowed[:, self._common] = True
        for row, source in zip(allowed, sources, strict=True):
            row[self._translations[source, :size]] = True
            row[np.minimum(source, self._output_size)] = True  # Names and numbers translate as themselves.
        allowed[:, [self._end, self._output_size]] = False
        counts = allowed.sum(axis=1)
        ids = np.full((len(sources), (counts.max() // multiple + 1) * multiple), self._output_size)
        ids[:, 0] = self._end
        ids[:, 1:][np.arange(ids.shape[1] - 1) < counts[:, None]] = np.nonzero(allowed)[1]
        return ids


def _metadata(pieces: Pieces) -> dict[str, str]:
    return {"format_version": FORMAT_VERSION, "vocabulary": str(zlib.crc32(ascii(pieces.vocabulary.tokens).encode()))}
