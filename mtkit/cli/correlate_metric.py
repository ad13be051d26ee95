"""Measure how well metrics agree with people's judgements, by segment and by system.

Pair accuracy by segment is over the pairs of translations of one segment that people scored differently.
"""

import argparse
import json
from pathlib import PurePath
from typing import TYPE_CHECKING

from mtkit.analysis.tables import table_lines
from mtkit.cli import options
from mtkit.cli.judgement_options import add_judgements, judgements_of
from mtkit.cli.metric_options import METRICS, add_metric_options, metric_name, metric_settings
from mtkit.metrics.metric import REFERENCES, SOURCE
from mtkit.metrics.opening import open_metric
from mtkit.metrics.segments import warn_of_unspaced_words, warn_of_unsuitable_ter
from mtkit.streams import UsageError, open_output, write_lines

if TYPE_CHECKING:
    from mtkit.analysis.agreement import Agreement

FILTER = False
EXAMPLE = """\
correlate-metric judgements.tsv -m bleu chrf -tok none --samples 100
correlate-metric news2021.tsv -m chrf bertscore judge --plot agreement.svg"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_judgements(parser, "source, hypothesis, reference and score, and perhaps system, doc and segment")
    parser.add_argument("-m", "--metrics", nargs="+", action="extend", type=metric_name, metavar="METRIC",
                        help=f"{METRICS} (default: chrf)")
    parser.add_argument("--samples", type=options.positive_int, default=1000, metavar="N",
                        help="random draws of the segments, for the intervals (default: %(default)s)")
    parser.add_argument("-f", "--format", choices=("text", "json"), default="text", help="(default: %(default)s)")
    parser.add_argument("--plot", type=options.output_file, metavar="FILE",
                        help="also write a picture of the scores, as NAME.svg or NAME.png")
    options.add_output(parser)
    options.add_seed(parser)
    add_metric_options(parser)
    options.add_threads(parser)
    options.add_device(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.analysis.agreement import Study, agreement_tables

    picture = PurePath(args.plot or "").suffix.lower().removeprefix(".")
    if args.plot and picture not in ("svg", "png"):
        raise UsageError(f"cannot tell a format from the name {args.plot}; end it in .svg or .png")
    settings = metric_settings(args, sentence_level=True)
    metrics = {name: open_metric(name, settings) for name in args.metrics or ["chrf"]}
    needed = [column for need, column in ((SOURCE, "source"), (REFERENCES, "reference"))
              if any(need in metric.needs and not metric.takes_what_there_is for metric in metrics.values())]
    study = Study(judgements_of(args, needed), args.samples, args.seed)
    references = [row.reference for row in study.rows]
    if "bleu" in metrics:
        warn_of_unspaced_words(references, settings)
    if "ter" in metrics:
        warn_of_unsuitable_ter(references, settings)
    results = [study.measure(name, metric) for name, metric in metrics.items()]
    if args.plot:
        from mtkit.analysis.agreement_plot import agreement_picture

        with open_output(args.plot) as file:
            file.write(agreement_picture(study, results, picture))
    if args.format == "json":
        write_lines([json.dumps(list(map(_record, results)), indent=1, ensure_ascii=False)], args.output)
    else:
        write_lines(["\n\n".join("\n".join(table_lines(table)) for table in agreement_tables(study, results))],
                    args.output)


def _record(result: "Agreement") -> dict[str, object]:
    figures = {figure: interval._asdict() for figure, interval in result.figures.items()}
    return {"metric": result.name, "signature": result.signature, **figures}
