"""Run a line filter on shards of the input, here or as a Slurm job array, and join the results in order.

Each shard's status and line count are checked, and a failed one is retried. Nothing is written until all are right.
After a failure or an interruption, the same command skips the shards that finished.
"""

import argparse
import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from mtkit.cli import options
from mtkit.cluster.joins import JOINS
from mtkit.streams import UsageError, UserError, open_output

FILTER = False
EXAMPLE = """\
run-sharded -n 2 -- tokenize -l en < raw.en > sharded.en
run-sharded -n 50 --slurm --sbatch='--time=30 --mem=8G' --join nbest -- decode-beam model --nbest 100 < dev.en
run-sharded -n 8 --join files -- extract-phrases --counts < aligned.tsv | score-phrases > phrases"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", nargs="+", metavar="COMMAND",
                        help="after --, a program and its arguments, passed on as typed; for a pipeline, use bash -c")
    parser.add_argument("-n", "--shards", type=options.positive_int, required=True, metavar="N",
                        help="how many runs of consecutive lines to make, at most")
    parser.add_argument("--join", choices=JOINS, default="lines",
                        help="what COMMAND writes: a line for each line; an n-best list, whose ids are renumbered; or "
                             "any bytes, which are put end to end unchecked (default: %(default)s)")
    parser.add_argument("--slurm", action="store_true", help="run the shards as a job array, and wait for it")
    parser.add_argument("--sbatch", type=shlex.split, action="extend", default=[], metavar="OPTIONS",
                        help="more options for sbatch, as in --sbatch='--partition=gpu --gpus=1'")
    parser.add_argument("--retries", type=options.non_negative_int, default=2, metavar="N",
                        help="further attempts at a failed shard (default: %(default)s)")
    parser.add_argument("--work", type=Path, metavar="DIR",
                        help="where shards and logs stay until the run succeeds; all nodes must see it "
                             "(default: $TMPDIR, or with --slurm the current folder)")
    options.add_threads(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.cluster.local import LocalProcesses
    from mtkit.cluster.sharded_run import Runner, finish_shards, join_outputs
    from mtkit.cluster.shards import private_temporary_folder, split_input
    from mtkit.cluster.slurm import JobArrays, require_slurm
    from mtkit.cluster.stopping import exit_on_first_stop_signal

    if args.sbatch and not args.slurm:
        raise UsageError("--sbatch has no effect without --slurm; add that, or leave this out")
    # COMMAND can then name mtkit's other tools, even if this one was started by its path.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    if args.slurm:
        require_slurm()
    elif not shutil.which(args.command[0]):
        raise UserError(f"there is no program '{args.command[0]}'; check its name, and put a pipeline after bash -c")
    parent = args.work or (Path.cwd() if args.slurm else private_temporary_folder())
    exit_on_first_stop_signal()
    with open_output(args.output) as output, split_input(parent, args.command, args.shards) as folder:
        runner: Runner = JobArrays(folder, args.sbatch) if args.slurm else LocalProcesses(folder, args.threads)
        finish_shards(folder, args.command, runner, JOINS[args.join], args.retries)
        join_outputs(folder, JOINS[args.join], output)
