"""Give each tokenised line its log10 probability under a language model."""

import argparse
import math
from collections.abc import Iterator

from mtkit.cli import options
from mtkit.lm.scoring import SentenceModel, open_language_model
from mtkit.streams import Progress, UserError, read_batches, report, split_tokens, write_lines

FILTER = True
EXAMPLE = """score-lm lm.arpa < dev.de
score-lm lm.arpa --perplexity < dev.de"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="an ARPA file or a KenLM binary")
    summary = parser.add_mutually_exclusive_group()
    summary.add_argument("--per-word", action="store_true", help="divide each score by the line's words plus its end")
    summary.add_argument("--perplexity", action="store_true",
                         help="write one number for the whole text, counting unknown words and sentence ends")
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    model = open_language_model(args.model)
    write_lines([_perplexity(model)] if args.perplexity else _scores(model, args.per_word), args.output)


def _sentences() -> Iterator[list[list[str]]]:
    with Progress("scoring") as progress:
        for batch in read_batches():
            yield [split_tokens(line) for line in batch]
            progress.advance(len(batch))


def _scores(model: SentenceModel, per_word: bool) -> Iterator[str]:
    for sentences in _sentences():
        for words, score in zip(sentences, model.score(sentences), strict=True):
            yield f"{score / (len(words) + 1) if per_word else score:.5f}"


def _perplexity(model: SentenceModel) -> str:
    total, lines, words, unknown = 0.0, 0, 0, 0
    for sentences in _sentences():
        tokens = [word for sentence in sentences for word in sentence]
        total += math.fsum(model.score(sentences))
        lines, words, unknown = lines + len(sentences), words + len(tokens), unknown + model.count_unknown(tokens)
    if not lines:
        raise UserError("standard input is empty, so it has no perplexity; give tokenised text")
    report(f"{lines:,} lines, {words:,} words, {unknown:,} unknown")
    return f"{10 ** (-total / (words + lines)):.4f}"
