"""The search flags that every tool which decodes has in common."""

import argparse
import dataclasses
from typing import Any

from mtkit.cli import options
from mtkit.search_settings import SearchSettings


def add_search_options(parser: argparse.ArgumentParser) -> None:
    search = parser.add_argument_group("search")
    search.add_argument("--beam", type=options.positive_int, metavar="N",
                        help="hypotheses kept at each step; for a statistical model, stack size and pop limit")
    search.add_argument("--batch-size", type=options.positive_int, metavar="N",
                        help="sentences searched together, at most; it does not change the output")
    statistical = parser.add_argument_group("statistical models")
    statistical.add_argument("--distortion-limit", type=int, metavar="N",
                             help="longest jump in the source; 0 is monotone, -1 unlimited (default: the model's)")
    statistical.add_argument("--table-limit", type=options.non_negative_int, metavar="N",
                             help="translations tried for each source phrase; 0 is all (default: the model's)")
    options.add_threads(parser)
    options.add_device(parser)
    options.add_seed(parser)


def search_settings(args: argparse.Namespace, **overrides: Any) -> SearchSettings:
    names = {field.name for field in dataclasses.fields(SearchSettings)}
    return SearchSettings(**{name: value for name, value in vars(args).items() if name in names} | overrides)
