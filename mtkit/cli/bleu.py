"""Score translations against references with BLEU, chrF, TER, BERTScore, a learned metric or another program.

The scores, signatures, flags and output are sacreBLEU's. Give it detokenised text, or tokens and -tok none.
"""

import argparse
import os
from collections.abc import Iterator, Sequence

from mtkit import __version__
from mtkit.cli import options
from mtkit.cli.bleu_inputs import Inputs, about_test_sets, add_inputs, add_test_sets, read_inputs
from mtkit.cli.metric_options import (
    METRICS,
    add_chrf_and_ter_variants,
    add_metric_options,
    metric_name,
    metric_settings,
)
from mtkit.metrics import score_reports
from mtkit.metrics.evaluation_set import EvaluationSet
from mtkit.metrics.metric import Metric, Score, Statistics, summed
from mtkit.metrics.opening import open_metric
from mtkit.metrics.score_reports import Layout, Result
from mtkit.metrics.segments import warn_of_unspaced_words, warn_of_unsuitable_ter, warn_of_unsuitable_text
from mtkit.streams import UsageError, report, write_lines

FORMATS = ("json", "text", "latex")

FILTER = False
EXAMPLE = """\
bleu dev.de -tok none < hyp.de
translate system < test.en | bleu ref.A.de ref.B.de -m bleu chrf -f text"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("-m", "--metrics", nargs="+", default=["bleu"], type=metric_name, metavar="METRIC",
                        help=f"{METRICS} (default: bleu)")
    add_metric_options(parser)
    parser.add_argument("-sl", "--sentence-level", action="store_true",
                        help="a line of scores for each segment, separated by tabs")
    parser.add_argument("-b", "--score-only", action="store_true", help="leave out names and signatures")
    parser.add_argument("-w", "--width", type=options.non_negative_int, metavar="N",
                        help="decimal places (default: 1, or 4 with a metric that has a small range)")
    parser.add_argument("-f", "--format", choices=FORMATS,
                        help="of corpus scores; latex is for several systems (default: $SACREBLEU_FORMAT, else json)")
    parser.add_argument("-sh", "--short", action="store_true", help="abbreviate the signatures")
    parser.add_argument("--force", action="store_true", help="do not warn that the translations look tokenised")
    parser.add_argument("-q", "--quiet", action="store_true", help="give no advice on tokenising")
    parser.add_argument("-nc", "--no-color", action="store_true", help="changes nothing, since no colour is used")
    parser.add_argument("-V", action="version", version=f"mtkit {__version__}", help="the same as --version")
    options.add_output(parser)
    options.add_threads(parser)
    options.add_device(parser)
    variants = parser.add_argument_group("variants, which the signature records")
    variants.add_argument("--order", type=options.positive_int, default=4, metavar="N",
                          help="BLEU's longest n-gram (default: %(default)s)")
    variants.add_argument("--brevity", choices=("exponential", "linear"), default="exponential",
                          help="BLEU's penalty; linear is min(1, output / reference) (default: %(default)s)")
    variants.add_argument("-s", "--smooth-method", choices=("exp", "none", "floor", "add-k"), default="exp",
                          help="what BLEU does about an order with no match (default: %(default)s)")
    variants.add_argument("-sv", "--smooth-value", type=options.positive_float, metavar="X",
                          help="for floor and add-k (default: 0.1 and 1)")
    variants.add_argument("--ignore-tags", action="store_true",
                          help="score the words alone; each piece of an inline tag would count as a right word")
    add_chrf_and_ter_variants(variants)
    chance = parser.add_argument_group("intervals, and tests of each system against the first")
    chance.add_argument("-ci", "--confidence", action="store_true", help="give a 95%% interval by the bootstrap")
    tests = chance.add_mutually_exclusive_group()
    tests.add_argument("-pbs", "--paired-bs", action="store_true", help="test by the paired bootstrap")
    tests.add_argument("-par", "--paired-ar", action="store_true", help="test by approximate randomisation")
    for short, flag, draws in (("-cin", "--confidence", 1000), ("-pbsn", "--paired-bs", 1000),
                               ("-parn", "--paired-ar", 10_000)):
        chance.add_argument(short, f"{flag}-n", type=options.positive_int, default=draws, metavar="N",
                            help=f"random draws for {flag} (default: %(default)s)")
    chance.add_argument("-j", "--paired-jobs", type=options.non_negative_int, metavar="N",
                        help="changes nothing, since one process does the tests")
    add_test_sets(parser)


def run(args: argparse.Namespace) -> None:
    if (answer := about_test_sets(args)) is not None:
        return write_lines(answer, args.output)
    given = read_inputs(args)
    _check_number_of_systems(args, len(given.names))
    settings = metric_settings(args, reference_count=len(given.references[0]))
    metrics = [open_metric(name, settings, has_source=given.sources is not None) for name in args.metrics]
    args.width = max(metric.places for metric in metrics) if args.width is None else args.width
    inputs, had_tags = _without_tags(given) if args.ignore_tags else (given, False)
    references = [texts[0] for texts in inputs.references]
    if "ter" in args.metrics and not args.quiet:
        warn_of_unsuitable_ter(references, settings)
    if "bleu" in args.metrics and not args.quiet:
        if args.force:
            warn_of_unspaced_words(references, settings)
        else:
            warn_of_unsuitable_text([text for row in inputs.translations for text in row], references, settings)
    segments = EvaluationSet(inputs.references, inputs.sources)
    measured = [(metric, segments.measure(metric, *zip(*inputs.translations, strict=True))) for metric in metrics]
    return write_lines(_report(inputs, measured, had_tags, args), args.output)


def _check_number_of_systems(args: argparse.Namespace, count: int) -> None:
    if count == 1 and (args.paired_bs or args.paired_ar):
        raise UsageError("a paired test needs a baseline and another system; give both files to -i")
    if count > 1 and (args.sentence_level or args.detail):
        raise UsageError("--sentence-level and --detail are for one system; give -i one file")
    if args.sentence_level and (args.confidence or args.detail):
        raise UsageError("--confidence and --detail are for corpus scores; leave them or --sentence-level out")


def _without_tags(given: Inputs) -> tuple[Inputs, bool]:
    from mtkit.text.untagging import without_tags

    before = [(*own, *references) for own, references in zip(given.translations, given.references, strict=True)]
    after, systems = [tuple(map(without_tags, row)) for row in before], len(given.names)
    if tagged := sum(one != other for one, other in zip(before, after, strict=True)):
        report(f"scored without the inline tags of {tagged:,} of the {len(before):,} segments")
    return given._replace(translations=[row[:systems] for row in after], references=[row[systems:] for row in after],
                          sources=given.sources and list(map(without_tags, given.sources))), tagged > 0


def _report(inputs: Inputs, measured: list[tuple[Metric, list[list[Statistics]]]], had_tags: bool,
            args: argparse.Namespace) -> Iterator[str]:
    preferred = os.environ.get("SACREBLEU_FORMAT")
    layout = Layout(args.format or (preferred if preferred in FORMATS else "json"), args.width, args.score_only,
                    args.short)

    def scored(metric: Metric, totals: Statistics) -> Score:
        score = metric.score(totals)
        return score._replace(signature=f"{score.signature}|tags:no".lstrip("|")) if had_tags else score

    if args.sentence_level:
        for line in zip(*([scored(metric, row) for row in rows] for metric, [rows] in measured), strict=True):
            yield "\t".join(score_reports.as_line(Result(score), layout) for score in line)
        return
    by_metric = [_results(metric, systems, [scored(metric, summed(rows)) for rows in systems], args)
                 for metric, systems in measured]
    by_system = list(zip(inputs.names, zip(*by_metric, strict=True), strict=True))
    yield (score_reports.of_several_systems(by_system, layout) if len(by_system) > 1
           else score_reports.of_one_system(by_system[0][1], layout))
    for label, numbers in inputs.parts:
        for metric, [rows] in measured:
            score = metric.score(summed([rows[number] for number in numbers]))
            yield f"{label} : sentences={len(numbers):<6} {score.name} = {score.value:.{args.width}f}"


def _results(metric: Metric, systems: Sequence[Sequence[Statistics]], scores: list[Score],
             args: argparse.Namespace) -> list[Result]:
    results = list(map(Result, scores))
    if not (args.confidence or args.paired_bs or args.paired_ar):
        return results
    import numpy as np

    from mtkit.metrics.significance import estimate

    counts = [np.array(rows, float) for rows in systems]
    if args.paired_ar:
        found = estimate(metric, counts, args.paired_ar_n, score_reports.SEED, randomize=True)
        results = [Result(score_reports.with_resampling(score, "ar", args.paired_ar_n), None, each.p_value)
                   for score, each in zip(scores, found, strict=True)]
    if args.confidence or args.paired_bs:
        samples = args.paired_bs_n if args.paired_bs else args.confidence_n
        found = estimate(metric, counts, samples, score_reports.SEED)
        results = [Result(score_reports.with_resampling(result.score, "bs", samples),
                          (each.mean, (each.high - each.low) / 2), each.p_value if args.paired_bs else result.p_value)
                   for result, each in zip(results, found, strict=True)]
    return results
