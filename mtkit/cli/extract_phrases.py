"""Extract and score the phrase pairs of word-aligned text, as a Moses phrase table."""

import argparse

from mtkit.cli import options, table_options
from mtkit.streams import UsageError, write_lines

FILTER = False
EXAMPLE = """\
extract-phrases tok.en tok.de links --reordering-table reordering > phrases
align --append tok.en tok.de | extract-phrases --smoothing kneser-ney --output phrases.gz
extract-phrases --counts < shard.tsv > shard.counts"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    table_options.add_aligned_text(parser)
    parser.add_argument("--max-phrase-length", type=options.positive_int, default=7, metavar="N",
                        help="the most words on either side of a pair, up to 31 (default: %(default)s)")
    table_options.add_reordering_table(parser)
    parser.add_argument("--reordering-model", choices=("wbe", "hier"), default="wbe",
                        help="read orientation from single links, or from blocks of any size (default: %(default)s)")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--counts", action="store_true", help="write one shard's counts for score-phrases, not tables")
    instead.add_argument("--operations", action="store_true",
                         help="write each pair as a sequence of operations for train-lm, not tables")
    table_options.add_scoring(parser)


def run(args: argparse.Namespace) -> None:
    asks_for_scores = args.reordering_table or args.smoothing != "none" or args.min_count or args.max_translations
    asks_for_scores = asks_for_scores or args.packed or args.prune_above is not None
    if args.operations and asks_for_scores:
        raise UsageError("--operations writes no tables; leave out --reordering-table, --smoothing, --packed and the "
                         "cut-offs")
    if args.counts and asks_for_scores:
        raise UsageError("with --counts, give --reordering-table, --smoothing, --packed and the cut-offs to "
                         "score-phrases")
    from mtkit.arrays.spool import Workspace
    from mtkit.statistical.extraction.counts import count_phrases
    from mtkit.statistical.extraction.counts_file import write_counts
    from mtkit.statistical.extraction.tables import open_tables, write_tables

    workspace = Workspace(args.max_memory, args.threads)
    if args.operations:
        from mtkit.statistical.operations.sequences import corpus_operations

        write_lines(corpus_operations(args.aligned, workspace), args.output)
        return
    with open_tables(args.output, args.reordering_table, args.packed) as files:
        scoring = table_options.scoring_from(args)
        counts = count_phrases(args.aligned, args.max_phrase_length, args.reordering_model, workspace, scoring)
        if args.counts:
            write_counts(counts, args.reordering_model, files.table)
        else:
            write_tables(counts, scoring, files, workspace)
