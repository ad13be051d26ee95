"""Compare the outputs of several systems: scores with significance tests, and where they differ.

The first system is the baseline. Give it detokenised text, or tokens and -tok none.
"""

import argparse

from mtkit.analysis.names import short_names
from mtkit.cli import options
from mtkit.cli.metric_options import METRICS, add_metric_options, metric_name, metric_settings
from mtkit.metrics.segments import (
    read_segments,
    warn_of_unspaced_words,
    warn_of_unsuitable_ter,
    warn_of_unsuitable_text,
)
from mtkit.streams import read_lines, write_lines

FILTER = False
EXAMPLE = """\
compare-systems --ref dev.de hyp.de -tok none
compare-systems --ref test.de pbsmt/test.hyp nmt/test.hyp --source test.en --train train.de --html report.html"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("systems", nargs="+", metavar="HYP", help="each system's translations")
    parser.add_argument("--ref", action="append", required=True, metavar="REF",
                        help="the reference; repeat it for several")
    parser.add_argument("--source", metavar="FILE", help="the source text, to show and for a metric that reads it")
    parser.add_argument("--train", metavar="FILE",
                        help="the target side of the training data, for word frequencies (default: the reference's)")
    parser.add_argument("--gender", action="store_true",
                        help="also report feminine against masculine accuracy; each file holds sentences about "
                             "women, and then the same ones about men")
    parser.add_argument("--html", type=options.output_file, metavar="FILE",
                        help="also write a page with charts and every sentence")
    parser.add_argument("--examples", type=options.non_negative_int, default=3, metavar="N",
                        help="how many of the most different sentences to print (default: %(default)s)")
    options.add_output(parser)
    scores = parser.add_argument_group("scores")
    scores.add_argument("-m", "--metrics", nargs="+", default=["bleu", "chrf", "ter"], type=metric_name,
                        metavar="METRIC", help=f"{METRICS} (default: the first three; TER takes most of their time)")
    add_metric_options(parser)
    scores.add_argument("-w", "--width", type=options.non_negative_int, metavar="N",
                        help="decimal places (default: 1, or 4 for a metric with a small range)")
    scores.add_argument("--test", choices=("bootstrap", "randomization"), default="randomization",
                        help="the paired test of significance (default: %(default)s)")
    scores.add_argument("--samples", type=options.positive_int, default=1000, metavar="N",
                        help="random draws for the intervals and the test (default: %(default)s)")
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_device(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.analysis.comparison import Segment, Test, compare
    from mtkit.analysis.summary import summarise, summary_lines

    first, last = len(args.ref), len(args.ref) + len(args.systems)
    settings = metric_settings(args, reference_count=first)
    rows = read_segments(*args.ref, *args.systems, *filter(None, [args.source]))
    segments = [Segment(row[last] if args.source else None, row[:first], row[first:last]) for row in rows]
    references = [row[0] for row in rows]
    if "ter" in args.metrics:
        warn_of_unsuitable_ter(references, settings)
    if "bleu" in args.metrics:
        translations = [translation for segment in segments for translation in segment.translations]
        warn_of_unsuitable_text(translations, references, settings)
    else:  # The tables of words use BLEU's tokeniser with any metric.
        warn_of_unspaced_words(references, settings)
    test = Test(args.samples, args.seed, randomize=args.test == "randomization")
    training_text = read_lines(args.train) if args.train else None
    comparison = compare(short_names(args.systems), segments, args.metrics, settings, test, training_text, args.gender)
    summary = summarise(comparison, args.width)
    if args.html:
        from mtkit.analysis.page import html_page

        write_lines([html_page(comparison, summary)], args.html)
    write_lines(summary_lines(comparison, summary, args.examples), args.output)
