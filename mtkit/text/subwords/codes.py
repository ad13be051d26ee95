"""Codes files (subword-nmt's merges, or a SentencePiece model) and the piece counts that go with them."""

import re
from collections import Counter
from collections.abc import Iterable

from mtkit.streams import FileName, UserError, name_of, read_lines, split_tokens
from mtkit.streams.reading import open_input
from mtkit.text.subwords.bpe import END_OF_WORD, BpeSegmenter, Merge
from mtkit.text.subwords.segmenter import Segmenter

HEADER = "#version: 0.2"


def format_merges(merges: Iterable[Merge]) -> bytes:
    return "".join([f"{HEADER}\n", *(f"{left} {right}\n" for left, right in merges)]).encode()


def open_codes(path: FileName) -> Segmenter:
    # Read as bytes: the file may be binary, and a merge may begin with what looks like a byte-order mark.
    with open_input(path) as file:
        data = file.read()
    # A SentencePiece model opens with protobuf field 1, holding a special piece whose score is zero.
    if data.startswith(b"\n") and b"\0" in data[:64]:
        from mtkit.text.subwords.unigram import SentencePieceSegmenter

        return SentencePieceSegmenter(data, name_of(path))
    try:
        return _parse_merges(data.decode("utf-8-sig"), name_of(path))
    except UnicodeDecodeError:
        raise UserError(
            f"{name_of(path)} is neither UTF-8 merges nor a SentencePiece model; give the output of learn-bpe"
        ) from None


def read_piece_counts(path: FileName) -> Counter[str]:
    counts: Counter[str] = Counter()
    for number, line in enumerate(read_lines(path), 1):
        fields = split_tokens(line)
        if len(fields) == 2 and fields[1].isdecimal():
            counts[fields[0]] += int(fields[1])
        elif fields:
            raise UserError(
                f"{name_of(path)}, line {number}: expected a piece and its count, as apply-bpe --list-vocabulary writes"
            )
    return counts


def _parse_merges(text: str, name: str) -> BpeSegmenter:
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    rows = [(number, fields) for number, line in lines if (fields := split_tokens(line))]
    version = None
    if rows and rows[0][1][0] == "#version:":
        version = " ".join(rows.pop(0)[1][1:])
        if version not in ("0.1", "0.2"):
            raise UserError(f"{name} has codes of version {version}, but this mtkit reads 0.1 and 0.2; upgrade mtkit")
    for number, fields in rows:
        # fastBPE adds each merge's count.
        if len(fields) != 2 and not (len(fields) == 3 and fields[2].isdecimal()):
            raise UserError(f"{name}, line {number}: a merge is two symbols; give the output of learn-bpe")
    merges = [(fields[0], fields[1]) for _, fields in rows]
    end_is_symbol = version == "0.1" if version else any(right == END_OF_WORD for _, right in merges)
    return BpeSegmenter(merges, end_is_symbol)
