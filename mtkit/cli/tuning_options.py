"""The flags that mert and tune-model have in common."""

import argparse

from mtkit.cli import options
from mtkit.cli.metric_options import add_metric_options
from mtkit.tune.settings import METHODS, OptimizerSettings


def add_tuning_options(parser: argparse.ArgumentParser, defaults: OptimizerSettings) -> None:
    parser.add_argument("--method", choices=METHODS, default=defaults.method,
                        help="Och's line search, or batch MIRA, which suits many features (default: %(default)s)")
    parser.add_argument("--restarts", type=options.non_negative_int, default=defaults.restarts, metavar="N",
                        help="random starting points that mert tries after the given one (default: %(default)s)")
    parser.add_argument("--random-directions", type=options.non_negative_int, default=defaults.random_directions,
                        metavar="N", help="searched by mert in each pass, after the axes (default: %(default)s)")
    parser.add_argument("--runs", type=options.positive_int, default=defaults.runs, metavar="N",
                        help="average this many runs on resampled sentences, for steadier weights (default: 1)")
    add_metric_options(parser)
    options.add_output(parser)


def optimizer_settings(args: argparse.Namespace) -> OptimizerSettings:
    return OptimizerSettings(args.method, args.threads, args.runs, args.restarts, args.random_directions)
