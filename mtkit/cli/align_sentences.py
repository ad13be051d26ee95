"""Pair the sentences of a document with those of its translation.

Each has a sentence a line; blank lines are ignored. A line of output is a group of up to five sentences from each,
and a sentence with no counterpart has an empty side. Without SRC and TGT, it aligns the documents whose paths come in
on stdin, as align-documents writes them.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from mtkit.cli import options
from mtkit.cli.encoder_options import add_encoder, embedding_with_progress, load_options, wants_encoder
from mtkit.streams import Progress, UsageError, UserError, format_row, read_lines, report, warn, write_lines

if TYPE_CHECKING:
    from mtkit.corpus.alignment.joined import JoinedTexts
    from mtkit.corpus.alignment.meaning import PieceVectors
    from mtkit.corpus.alignment.rows import Row
    from mtkit.corpus.alignment.texts import Document

FILTER = False
EXAMPLE = """\
align-sentences raw.en raw.de --scores > pairs.scored
align-documents english/ german/ | align-sentences --min-score 0.9 | clean-corpus > corpus.tsv"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SRC", help="the document")
    parser.add_argument("target", nargs="?", metavar="TGT", help="its translation")
    parser.add_argument("--scores", action="store_true", help="add a column: the chance that the group is right")
    parser.add_argument("--min-score", type=options.fraction, metavar="P",
                        help="write only the groups that have two sides and at least this chance")
    parser.add_argument("--line-numbers", action="store_true",
                        help="write the sentences' line numbers, from 0 and joined by commas, in place of their text")
    add_encoder(parser, "also compare what the sentences mean, by this encoder")
    options.add_threads(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    paths = _document_paths(args)

    from mtkit.corpus.alignment.rows import rows_of
    from mtkit.corpus.alignment.sentences import align_sentences
    from mtkit.corpus.alignment.texts import encode, read_document

    sources, targets = ([read_document(pair[side]) for pair in paths] for side in (0, 1))
    pieces, joined = _encoded((sources, targets), args) if wants_encoder(args) else (None, None)
    pairs = [(number, number) for number in range(len(paths))]
    alignments = align_sentences(encode(sources, targets), pairs, args.threads, pieces, joined)
    shapes: Counter[str] = Counter()
    aligned = zip(zip(sources, targets, strict=True), alignments, strict=True)
    embed = joined.embed if joined else None
    write_lines((line for pair, alignment in aligned
                 for line in _lines(pair, rows_of(alignment, pair, embed), args, shapes)), args.output)
    for (source, target), alignment in zip(paths, alignments, strict=True):
        if alignment.looks_unrelated and len(alignment.confidences):
            warn(f"{source} and {target} do not look like translations of each other, in the same order")
    report("groups: " + (", ".join(f"{count:,} {shape}" for shape, count in shapes.most_common()) or "none"))


def _encoded(
    sides: Sequence[Sequence["Document"]], args: argparse.Namespace
) -> tuple[list["PieceVectors"] | None, "JoinedTexts"]:
    """The whole encoder is loaded only if some group is in doubt, and once its lower layers are let go."""
    from mtkit.corpus.alignment.joined import JoinedTexts
    from mtkit.corpus.alignment.meaning import PieceVectors
    from mtkit.system.opening.encoders import open_embedder, open_piece_embedder

    embed = open_piece_embedder(args.encoder, load_options(args))
    texts = [[sentence for document in side for sentence in document.sentences] for side in sides]
    with Progress("encoding", sum(map(len, texts)), "sentences") as progress:
        embed = partial(embed, advance=progress.advance)
        pieces = [PieceVectors(side, embed) for side in texts] if all(texts) else None
    whole = cache(lambda: embedding_with_progress(open_embedder(args.encoder, load_options(args))))
    return pieces, JoinedTexts(texts, lambda joined: whole()(joined))


def _document_paths(args: argparse.Namespace) -> list[Sequence[str]]:
    if args.target is not None:
        if args.source == args.target == "-":
            raise UsageError("only one of the documents can be standard input")
        return [(args.source, args.target)]
    if args.source is not None:
        raise UsageError("give both the document and its translation, or neither and their paths on stdin")
    paths: list[Sequence[str]] = []
    for number, line in enumerate(read_lines(), 1):
        if "\t" in line:
            paths.append(line.split("\t")[:2])
        elif line.strip():
            raise UserError(f"standard input, line {number}: expected two paths with a tab between; or give SRC TGT")
    return paths


def _lines(
    documents: Sequence["Document"], rows: Iterable["Row"], args: argparse.Namespace, shapes: Counter[str]
) -> Iterator[str]:
    for sentences, confidence in rows:
        if args.min_score is not None and (confidence < args.min_score or not all(sentences)):
            shapes["left out"] += 1
            continue
        shapes["{}-{}".format(*map(len, sentences))] += 1
        sides = [
            ",".join(str(document.line_numbers[number]) for number in numbers) if args.line_numbers
            else " ".join(document.sentences[number] for number in numbers)
            for document, numbers in zip(documents, sentences, strict=True)
        ]
        yield format_row(*sides, *[f"{confidence:.3f}"] * args.scores)
