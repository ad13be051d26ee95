"""Pack text tables and language models into a model directory that opens at once."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mtkit.cli import options
from mtkit.formats.weights import read_weights
from mtkit.streams import UsageError

if TYPE_CHECKING:
    from mtkit.phrase.config import ModelConfig

FILTER = False
EXAMPLE = """compile-model --phrases phrases --reordering reordering --lm lm.arpa --output compiled
compile-model moses.ini --filter test.en --output small-model
compile-model model --weights tuned.weights --output tuned-model"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MOSES_INI", help="an existing moses.ini or model directory")
    parser.add_argument("--output", required=True, metavar="DIR", help="the model directory to write")
    parts = parser.add_argument_group("the parts of a new model, in place of MOSES_INI")
    parts.add_argument("--phrases", action="append", default=[], metavar="FILE",
                       help="a phrase table; repeat for several, whose phrases compete")
    parts.add_argument("--lm", action="append", default=[], metavar="ARPA", help="a language model; repeat for several")
    parts.add_argument("--class-lm", action="append", default=[], nargs=2, metavar=("ARPA", "CLASSES"),
                       help="a language model over word classes, and a file with a word and its class on each line")
    parts.add_argument("--reordering", metavar="FILE", help="an msd-bidirectional-fe reordering table")
    parts.add_argument("--reordering-model", choices=["wbe", "hier"], default="wbe",
                       help="how that table was extracted (default: %(default)s)")
    parts.add_argument("--count-features", action="store_true",
                       help="add features for phrase pairs seen once, twice and three times")
    parts.add_argument("--feature", action="append", default=[], metavar="NAME", help="add a plug-in's phrase feature")
    parts.add_argument("--factors", action="store_true", help="the model will read word|lemma tokens, or longer ones")
    parts.add_argument("--lemma-phrases", metavar="FILE",
                       help="with --factors, a table from source lemmas, for words that the other tables lack")
    parts.add_argument("--factor-lm", action="append", default=[], metavar="ARPA",
                       help="a language model over the tags in tables whose targets are word|tag; repeat for more tags")
    weights = parser.add_mutually_exclusive_group()
    weights.add_argument("--weights", metavar="FILE", help="store these weights (default: the model's, or Moses')")
    weights.add_argument("--preset", choices=["noisy-channel"],
                         help="store these weights: p(source|target) times the language model, and nothing else")
    parser.add_argument("--filter", metavar="FILE", help="keep only the phrases that this tokenised text can use")
    options.add_max_memory(parser)
    options.add_threads(parser)


def run(args: argparse.Namespace) -> None:
    has_parts = any((args.phrases, args.lm, args.class_lm, args.reordering, args.count_features, args.feature,
                     args.factors, args.factor_lm))
    if args.lemma_phrases and not args.factors:
        raise UsageError("--lemma-phrases needs input that has lemmas; add --factors")
    if bool(args.model) == has_parts or not (args.model or args.phrases):
        raise UsageError("give either MOSES_INI, or --phrases and the model's other parts")
    from mtkit.phrase.assembly import noisy_channel_weights, with_weights
    from mtkit.phrase.filtering import SourceFilter
    from mtkit.phrase.model_directory import compile_model, read_config
    from mtkit.phrase.weights import complete_weights

    config = read_config(Path(args.model)) if args.model else _new_model(args)
    if args.weights or args.preset:
        weights = read_weights(args.weights) if args.weights else noisy_channel_weights(config)
        config = with_weights(config, complete_weights(config, weights))
    row_filter = SourceFilter(args.filter, config) if args.filter else None
    compile_model(config, Path(args.output), row_filter, args.max_memory, args.threads)


def _new_model(args: argparse.Namespace) -> "ModelConfig":
    from mtkit.formats.table_reader import count_scores
    from mtkit.phrase.assembly import ModelParts, assemble

    tables = [(path, count_scores(path)) for path in args.phrases]
    lemma_table = (args.lemma_phrases, count_scores(args.lemma_phrases)) if args.lemma_phrases else None
    return assemble(ModelParts(tables, args.lm, args.class_lm, args.reordering, args.reordering_model,
                               args.count_features, args.feature, args.factors, lemma_table, args.factor_lm))
