"""Make training pairs of a teacher's n-best lists, for distillation.

Empty, untranslated and looping candidates are left out. Of the others a source gets the nearest to its reference, or
without a reference the first. A source with none left is dropped, and counted.
"""

import argparse
from collections import Counter
from collections.abc import Iterator

from mtkit.cli import options
from mtkit.streams import format_row, read_lines, read_parallel, report, write_lines

FILTER = False
EXAMPLE = """\
pick-translations dev.en --reference dev.de < nbest > taught.tsv
translate teacher --nbest 1 < mono.en | pick-translations mono.en >> taught.tsv"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="the text that was translated")
    parser.add_argument("--reference", metavar="FILE", help="its translation by people; an empty line stands for none")
    parser.add_argument("-m", "--metric", default="chrf", metavar="METRIC",
                        help="what finds the nearest candidate (default: %(default)s)")
    parser.add_argument("--worst", type=options.positive_float, metavar="SCORE",
                        help="take the reference in place of a candidate that scores worse than this, or is unsound")
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.formats.nbest import read_entries
    from mtkit.metrics.metric import MetricSettings
    from mtkit.metrics.opening import open_metric
    from mtkit.workflow.distillation.picking import lessons

    metric = open_metric(args.metric, MetricSettings(sentence_level=True))
    faults: Counter[str] = Counter()
    taken = 0
    if args.reference:
        segments = ((source, reference) for source, reference in read_parallel(args.source, args.reference))
    else:
        segments = ((source, "") for source in read_lines(args.source))

    def pairs() -> Iterator[str]:
        nonlocal taken
        for source, translation, fault, is_reference in lessons(segments, read_entries(), metric, args.worst):
            taken += is_reference
            if fault:
                faults[fault] += 1
            else:
                yield format_row(source, translation)

    write_lines(pairs(), args.output)
    if taken:
        report(f"took {taken:,} references in place of the teacher's translations")
    if faults:
        report(f"dropped {', '.join(f'{count:,} {fault}' for fault, count in faults.most_common())}")
