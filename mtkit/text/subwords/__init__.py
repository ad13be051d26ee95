"""Words to pieces and back: BPE, characters and SentencePiece."""

from mtkit.text.subwords.codes import open_codes
from mtkit.text.subwords.segmenter import Segmenter, WholeWords

__all__ = ["Segmenter", "WholeWords", "open_codes"]
