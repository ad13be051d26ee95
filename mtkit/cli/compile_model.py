"""Pack tables and language models into a model directory that opens at once."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mtkit.cli import options
from mtkit.formats.weights import read_weights
from mtkit.streams import UsageError

if TYPE_CHECKING:
    from mtkit.statistical.config import ModelConfig

FILTER = False
EXAMPLE = """compile-model --phrases phrases --reordering reordering --lm lm.arpa --output compiled
compile-model moses.ini --filter test.en --output small-model
compile-model model --weights tuned.weights --output tuned-model"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", type=options.updated_in_place, metavar="MOSES_INI",
                        help="an existing moses.ini or model directory")
    parser.add_argument("--output", required=True, metavar="DIR", help="the model directory to write")
    parser.add_argument("--own-rules", metavar="FILE",
                        help="compile-grammar's table: alone, or to take precedence in MOSES_INI or over --rules")
    parts = parser.add_argument_group("the parts of a new model, in place of MOSES_INI")
    parts.add_argument("--phrases", action="append", default=[], metavar="FILE",
                       help="a phrase table; repeat for several, whose phrases compete")
    parts.add_argument("--rules", action="append", default=[], metavar="FILE",
                       help="a rule table, in place of --phrases; repeat for several. Glue rules are added")
    parts.add_argument("--max-span", type=options.positive_int, metavar="N",
                       help="the most source words that one of those rules may cover (default: 20)")
    parts.add_argument("--lm", action="append", default=[], metavar="ARPA", help="a language model; repeat for several")
    parts.add_argument("--class-lm", action="append", default=[], nargs=2, metavar=("ARPA", "CLASSES"),
                       help="a language model over word classes, and a file with a word and its class on each line")
    parts.add_argument("--operations", action="append", default=[], metavar="ARPA",
                       help="an operation sequence model: train-lm's of what extract-phrases --operations writes")
    parts.add_argument("--class-operations", action="append", default=[], nargs=3,
                       metavar=("ARPA", "SRC_CLASSES", "TGT_CLASSES"), help="the same, over word classes")
    parts.add_argument("--joint-model", metavar="FILE", help="a neural joint model, as train-joint-model writes it")
    parts.add_argument("--reordering", metavar="FILE", help="an msd-bidirectional-fe reordering table")
    parts.add_argument("--reordering-model", choices=["wbe", "hier"], default="wbe",
                       help="how that table was extracted (default: %(default)s)")
    parts.add_argument("--count-features", action="store_true",
                       help="add features for phrase pairs seen once, twice and three times")
    parts.add_argument("--split-unknown", action="store_true",
                       help="translate an unknown word by its known parts, or by another form of it")
    parts.add_argument("--compounds", metavar="LIST",
                       help="the target text went through split-compounds with this list, so join them in the output")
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
    parser.add_argument("--text", action="store_true", help="store packed tables as text, which Moses can read")
    options.add_share_files(parser)
    options.add_max_memory(parser)
    options.add_threads(parser)


def run(args: argparse.Namespace) -> None:
    _check_usage(args)
    from mtkit.statistical.assembly import noisy_channel_weights, with_weights
    from mtkit.statistical.chart.grammar_model import GrammarModel
    from mtkit.statistical.chart.transfer.own_rules import with_own_rules
    from mtkit.statistical.filtering import SourceFilter
    from mtkit.statistical.model import PhraseModel
    from mtkit.statistical.model_directory import compile_model, read_config
    from mtkit.statistical.table_copies import Storing
    from mtkit.statistical.weights import complete_weights

    config = read_config(Path(args.model)) if args.model else _new_model(args)
    if args.weights or args.preset:
        weights = read_weights(args.weights) if args.weights else noisy_channel_weights(config)
        config = with_weights(config, complete_weights(config, weights))
    config = with_own_rules(config, args.own_rules) if args.own_rules else config
    storing = Storing(SourceFilter(args.filter, config) if args.filter else None, args.text, args.share_files)
    kind = GrammarModel if config.is_grammar else PhraseModel
    compile_model(config, kind, Path(args.output), storing, args.max_memory, args.threads)


def _check_usage(args: argparse.Namespace) -> None:
    has_rules = bool(args.rules or args.own_rules and not args.model)
    if [bool(args.model), bool(args.phrases), has_rules].count(True) != 1:
        raise UsageError("give one of MOSES_INI, --phrases and --rules; --own-rules goes alone or with a grammar")
    for_phrases = ("reordering", "operations", "class_operations", "joint_model", "split_unknown", "compounds",
                   "feature", "factors", "lemma_phrases", "factor_lm")
    for_new_models = ("lm", "class_lm", "count_features", "max_span", *for_phrases)
    for name in for_new_models if args.model else for_phrases if has_rules else ("max_span",):
        if getattr(args, name):
            given = "MOSES_INI" if args.model else "--phrases" if args.phrases else "a rule table"
            raise UsageError(f"--{name.replace('_', '-')} does not go with {given}; leave it out")
    if args.split_unknown and args.factors:
        raise UsageError("--split-unknown does not go with --factors; use --lemma-phrases for unknown words")
    if args.compounds and not args.lm:
        raise UsageError("--compounds needs a language model of the split text; add --lm")
    if args.lemma_phrases and not args.factors:
        raise UsageError("--lemma-phrases needs input that has lemmas; add --factors")


def _new_model(args: argparse.Namespace) -> "ModelConfig":
    from mtkit.formats.table_reader import count_scores
    from mtkit.statistical.assembly import ModelParts, assemble
    from mtkit.statistical.chart.grammar_model import GLUE_GRAMMAR
    from mtkit.statistical.chart.transfer.own_rules import without_learned_rules

    config = assemble(ModelParts(
        tables=[(path, count_scores(path)) for path in args.phrases or args.rules],
        language_models=args.lm,
        class_models=args.class_lm,
        operation_models=[*([path] for path in args.operations), *args.class_operations],
        joint_model=args.joint_model,
        reordering=args.reordering,
        reordering_model=args.reordering_model,
        count_features=args.count_features,
        split_unknown=args.split_unknown,
        compounds=args.compounds,
        plug_ins=args.feature,
        glue=None if args.phrases else str(GLUE_GRAMMAR),
        max_span=args.max_span or ModelParts.max_span,
        factors=args.factors,
        lemma_table=(args.lemma_phrases, count_scores(args.lemma_phrases)) if args.lemma_phrases else None,
        factor_models=args.factor_lm,
    ))
    return config if args.phrases or args.rules else without_learned_rules(config)
