import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.cluster.jobs import AWKWARD_ARGUMENTS, SHOW_ARGUMENTS, is_running, numbers, wait_until
from tests.support import command, environment, refusal, run, shell, write

# Notes each attempt, and fails on the shard that starts with line 4 while the file `broken` exists.
FUSSY = 'read -r first; echo "$first" >> attempts; [ "$first" = 4 ] && [ -e broken ] && echo "no luck" >&2 && exit 3; '
FUSSY += 'echo "$first"; cat'


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def attempts():
    return sorted(Path("attempts").read_text().split())


@pytest.mark.parametrize("lines, shards", [(10, 3), (2, 5), (0, 2), (7, 1)])
def test_every_line_comes_back_in_order(lines, shards, tmp_path):
    result = run("run-sharded", "-n", shards, "--work", "w", "--", "sed", "s/^/+/", stdin=numbers(lines))
    assert result.lines == [f"+{number}" for number in range(1, lines + 1)]
    assert os.listdir("w") == []


def test_a_tool_gives_the_same_output_in_shards():
    text = "\ufeffOne\ftwo.\r\n\nthree\u2028four, (five)\n\n\nGrüße\x85 | <s>\nno line feed"
    whole = run("tokenize", "-l", "en", stdin=text)
    assert run("run-sharded", "-n", 2, "--", "tokenize", "-l", "en", stdin=text).stdout == whole.stdout


def test_arguments_arrive_as_typed():
    result = run("run-sharded", "-n", 1, "--join", "files", "--", *SHOW_ARGUMENTS, *AWKWARD_ARGUMENTS, stdin="a\n")
    assert result.stdout.split("\0")[:-1] == AWKWARD_ARGUMENTS


def test_a_missing_last_line_feed_does_not_glue_shards_together():
    assert run("run-sharded", "-n", 2, "--", "tr", "-d", "\n", stdin="a\nb\n").stdout == "a\nb\n"


def test_nbest_ids_count_through_the_whole_input():
    two_entries = '{ for (k = 1; k <= 2; k++) print NR - 1 " ||| " $0 " ||| F0= " k " ||| " k }'
    result = run("run-sharded", "-n", 3, "--join", "nbest", "--", "awk", two_entries, stdin=numbers(7))
    assert result.lines == [f"{line} ||| {line + 1} ||| F0= {k} ||| {k}" for line in range(7) for k in (1, 2)]


@pytest.mark.parametrize("join, program, fault", [
    ("lines", "$0 != 5", "wrote 2 lines for 3"),
    ("nbest", '$0 != 5 { print NR - 1 " ||| x" }', "wrote n-best id 2 where 1 was due"),
    ("nbest", '$0 != 6 { print NR - 1 " ||| x" }', "wrote n-best entries for 2 lines, not 3"),
    ("nbest", '{ print $0 == 5 ? "oops" : NR - 1 " ||| x" }', "wrote a line 2 that is not an n-best entry"),
])
def test_a_shard_that_loses_a_line_stops_the_run(join, program, fault):
    message = refusal("run-sharded", "-n", 3, "--join", join, "--output", "out", "--", "awk", program, stdin=numbers(9))
    assert f"shard 2 of 3 (input lines 4 to 6) {fault}" in message
    assert not os.path.exists("out")


def test_a_killed_shard_is_retried():
    once = 'if mkdir killed 2> /dev/null; then head -n 1; kill -KILL $$; fi; cat'
    result = run("run-sharded", "-n", 3, "--", "sh", "-c", once, stdin=numbers(9))
    assert result.stdout == numbers(9)
    assert "attempt 1 was killed" in result.stderr


def test_a_rerun_skips_finished_shards():
    Path("broken").touch()
    failed = run("run-sharded", "-n", 3, "--", "sh", "-c", FUSSY, stdin=numbers(9), status=1)
    assert failed.stdout == "" and "status 3, saying 'no luck'" in failed.stderr
    log = failed.stderr.partition("see ")[2].partition(", then")[0]
    assert Path(log).read_text().count("no luck") == 3
    os.remove("broken")
    assert run("run-sharded", "-n", 3, "--", "sh", "-c", FUSSY, stdin=numbers(9)).stdout == numbers(9)
    assert attempts() == ["1", "4", "4", "4", "4", "7"]


def test_kept_shards_are_dropped_when_a_model_or_the_input_changes(tmp_path):
    (tmp_path / "model").mkdir()
    write(tmp_path / "model/rules", "s/$/ old/")
    Path("broken").touch()
    arguments = ["-n", 3, "--retries", 0, "--", "bash", "-o", "pipefail", "-c", f"({FUSSY}) | sed -f $0/rules", "model"]
    run("run-sharded", *arguments, stdin=numbers(9), status=1)
    os.remove("broken")
    assert run("run-sharded", *arguments, stdin=numbers(9).replace("1", "0")).lines[0] == "0 old"
    write(tmp_path / "model/rules", "s/$/ newer/")
    result = run("run-sharded", *arguments, stdin=numbers(9))
    assert result.lines == [f"{number} newer" for number in range(1, 10)]
    assert "model/rules has changed" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupting_ends_every_process(number, tmp_path):
    arguments = command("run-sharded", "-n", 2, "--threads", 2, "--", "sh", "-c", "sleep 60 & echo $! >> pids; wait")
    pids = write(tmp_path / "pids", "")
    with open(write(tmp_path / "in", numbers(2))) as stdin:
        process = subprocess.Popen(arguments, stdin=stdin, env=environment(),
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: len(pids.read_text().split()) == 2)
    process.send_signal(number)
    assert process.wait(30) == 128 + number
    wait_until(lambda: not any(map(is_running, pids.read_text().split())), seconds=10)


def test_a_closed_pipe_ends_the_run_silently_and_leaves_nothing():
    result = shell("seq 200000 | run-sharded -n 2 --work w -- cat | head -n 1", status=128 + signal.SIGPIPE)
    assert (result.stdout, result.stderr, os.listdir("w")) == ("1\n", "", [])


def test_two_identical_runs_take_turns(tmp_path):
    write(tmp_path / "in", numbers(9))
    arguments = command("run-sharded", "-n", 3, "--", "sh", "-c", "sleep 0.2; cat")
    with open("in") as first, open("in") as second:
        runs = [subprocess.Popen(arguments, stdin=file, stdout=subprocess.PIPE, text=True) for file in (first, second)]
    assert [process.communicate()[0] for process in runs] == [numbers(9)] * 2


def test_local_shards_share_the_cpus():
    result = run("run-sharded", "-n", 2, "--threads", 6, "--", "sh", "-c", "echo $OMP_NUM_THREADS", stdin="a\nb\n")
    assert result.lines == ["3", "3"]


def test_bad_input_and_usage_are_refused():
    assert "line 2" in refusal("run-sharded", "-n", 2, "--", "cat", stdin=b"a\n\xff\n")
    assert "bash -c" in refusal("run-sharded", "-n", 2, "--", "cat | sort", stdin="a\n")
    assert "sbatch" in refusal("run-sharded", "-n", 2, "--slurm", "--", "cat", env={"PATH": "/nonexistent"})
    assert "--slurm" in run("run-sharded", "-n", 2, "--sbatch=--time=5", "--", "cat", status=2).stderr
