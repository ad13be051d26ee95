"""SentencePiece models (Kudo and Richardson 2018), learnt and applied word by word."""

import io
import random
from collections.abc import Iterator, Mapping, Sequence

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from mtkit.formats.escapes import escape_references, unescape
from mtkit.formats.languages import LANGUAGE_TAG
from mtkit.streams import UserError
from mtkit.text.subwords.segmenter import Segmenter

STARTS_WORD = "▁"
SAMPLED_SEGMENTATIONS = 8


def learn_sentencepiece(word_counts: Mapping[str, int], size: int) -> bytes:
    """A unigram model of at most `size` pieces, or of every character if that takes more."""
    words = {_escaped(word): count for word, count in word_counts.items()}
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=_rows(words),
            input_format="tsv",
            model_writer=model,
            vocab_size=max(size, len(set("".join(words))) + 2),  # The 2 are <unk> and the word mark.
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            bos_id=-1,
            eos_id=-1,
            num_threads=1,  # Its sums, and so its model, would depend on the number of threads.
            minloglevel=2,
        )
    except RuntimeError as error:
        raise UserError(f"SentencePiece cannot learn from this text ({error}); give more, or use --type bpe") from None
    return model.getvalue()


class SentencePieceSegmenter(Segmenter):
    """A character that the model lacks becomes a piece as it stands, so nothing is lost."""

    def __init__(self, model: bytes, name: str) -> None:
        super().__init__()
        self._name = name
        try:
            self._processor = SentencePieceProcessor(model_proto=model)
        except RuntimeError:
            raise UserError(f"{name} is a damaged SentencePiece model; copy it or run learn-bpe again") from None
        byte_pieces = {f"<0x{byte:02X}>": bytes([byte]) for byte in range(256)}
        has_byte_fallback = self._processor.is_byte(self._processor.piece_to_id("<0x00>"))
        self._bytes = byte_pieces if has_byte_fallback else {}

    def sample_word(self, word: str, dropout: float, draws: random.Random) -> tuple[str, ...]:
        """With probability `dropout`, one of the word's next best segmentations.

        The library's own sampling cannot be seeded line by line.
        """
        if draws.random() >= dropout:
            return self.split_word(word)
        try:
            best = self._processor.nbest_encode(_escaped(word), nbest_size=SAMPLED_SEGMENTATIONS, out_type=str)
        except RuntimeError:
            raise UserError(f"{self._name} is not a unigram model, so it cannot be sampled; use no dropout") from None
        return self._allowed(draws.choice(best[1:] or best))

    def single_characters(self, word: str) -> list[str]:
        return [STARTS_WORD, *_escaped(word)]

    def cuts(self, piece: str) -> list[tuple[str, str]]:
        return [] if piece in self._bytes else [(piece[:place], piece[place:]) for place in range(1, len(piece))]

    def joins_previous(self, piece: str) -> bool:
        return not piece.startswith(STARTS_WORD)

    def _split(self, word: str) -> tuple[str, ...]:
        if self._vocabulary is not None and LANGUAGE_TAG.fullmatch(word) and word in self._vocabulary:
            return (word,)
        return self._allowed(self._processor.encode(_escaped(word), out_type=str))

    def _spell(self, pieces: Sequence[str]) -> str:
        data = b"".join([self._bytes.get(piece) or piece.encode() for piece in pieces])
        return unescape(data.decode(errors="replace").replace(STARTS_WORD, ""))

    def _allowed(self, pieces: Sequence[str]) -> tuple[str, ...]:
        known = self._vocabulary
        if known is None:
            return tuple(pieces)
        allowed: list[str] = []
        for piece in pieces:
            allowed += piece if piece not in known and any(character in known for character in piece) else [piece]
        return tuple(allowed)


def _rows(word_counts: Mapping[str, int]) -> Iterator[str]:
    """Whatever the counts, the trainer considers only text that it sees go on in two ways, so words come in pairs."""
    for word, count in sorted(word_counts.items()):
        if count > 1:
            yield f"{word} {word}\t{count // 2}"
        if count % 2:
            yield f"{word}\t1"


def _escaped(word: str) -> str:
    return escape_references(word).replace(STARTS_WORD, "&#x2581;")
