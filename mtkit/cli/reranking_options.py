"""The flags that describe a reranker, for `rerank` and `build-system` alike."""

import argparse

from mtkit.cli import options
from mtkit.cli.metric_options import add_metric
from mtkit.metrics.opening import DEFAULT_METRIC
from mtkit.streams import UsageError


def add_feature(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument("--feature", action="append", default=[], metavar="NAME=KIND:PATH",
                        help="add a feature; KIND is lm, neural, reverse, right-to-left, align, agreement, "
                             "samples, consensus or length (those two with no PATH), or a plug-in's name. "
                             "Repeat for several")


def add_mbr_options(parser: "argparse._ActionsContainer") -> None:
    add_metric(parser, "with --mbr, what compares the candidates", default=None)
    parser.add_argument("--mbr-scale", type=options.non_negative_float, default=1.0, metavar="S",
                        help="with --mbr, a candidate's probability goes as exp(S * total) (default: %(default)s)")


def mbr_metric(args: argparse.Namespace) -> str:
    if args.metric and not args.mbr:
        raise UsageError(f"--metric {args.metric} is what --mbr chooses by; add --mbr, or leave it out")
    return args.metric or DEFAULT_METRIC
