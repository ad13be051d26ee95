"""Every registered tool against the promises in docs/design.md, through the example in its --help."""

import os
import re
import select
import shlex
import shutil
import subprocess
import tomllib
from itertools import pairwise, product

import pytest

from mtkit import __version__, plugins
from mtkit.cli.main import build_parser
from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2
from tests.cli.examples import BINARY_FILES, PARALLEL_FILES, TOOLS, example_of, fill_workspace
from tests.storage.stored_systems import snapshot
from tests.support import ROOT, command, environment, refusal, run, shell, write

HEAVY_PACKAGES = {"ctranslate2", "lxml", "matplotlib", "numba", "numpy", "regex", "sacrebleu", "sacremoses", "torch"}
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
AWKWARD_LINE = "a | b ||| [x] <s> </s> <unk> me@@ Grüße one\ftwo\x85three\u2028four"
SECONDS_TO_ANSWER = 300  # Only a tool that waits for more input gets near this.

# These take no text file, and their own tests run them.
WITHOUT_TEXT = ("demo", "import-model", "export-model", "serve")
WITH_ENCODER = ("train-metric", "estimate-quality")  # Each start would cost ten seconds; tests/quality runs them.
RUNNABLE = [name for name in TOOLS if name not in (*WITHOUT_TEXT, *WITH_ENCODER)]
FILTERS = [name for name in TOOLS if example_of(name).is_filter]
READ_FILES_IN_TURN = ("learn-bpe",)


def complaints(stderr):
    """Its lines, but for notices of compiling and of the columns that were taken from a table."""
    return [line for line in stderr.splitlines() if "compiling the kernels" not in line and "the source in" not in line]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return fill_workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def folder(workspace, tmp_path):
    return shutil.copytree(workspace, tmp_path / "copy")


def stdin_of(example, folder):
    return (folder / example.stdin).read_bytes() if example.stdin else b""


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_every_tool_is_a_console_script_and_a_link_in_bin():
    programs = {"mtkit", *TOOLS} - set(plugins.SUBCOMMANDS)
    assert set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]) == programs
    assert set(os.listdir(ROOT / "bin")) == programs
    overview = run("--help").stdout
    assert all(f"  {name} " in overview for name in TOOLS)


@pytest.mark.parametrize("name", TOOLS)
def test_help_is_light_and_bad_usage_is_refused(name):
    result = run(name, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "example:" in result.stdout
    assert not HEAVY_PACKAGES & {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert run(name, "--version").stdout == f"mtkit {__version__}\n"
    assert run(name, "--vers", status=2).stdout == ""


@pytest.mark.parametrize("name", RUNNABLE)
def test_line_ends_locale_and_threads_change_nothing(name, workspace, tmp_path):
    example, results = example_of(name), []
    for threads, is_messy in ((1, False), (2, True)):
        folder = shutil.copytree(workspace, tmp_path / "copy")
        for file, data in files_in(folder).items():
            if is_messy and file not in BINARY_FILES:
                (folder / file).write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
        times = {file: (folder / file).stat().st_mtime_ns for file in files_in(folder)}
        runs_network = "--device" in example.flags and "--encoder" not in example.flags - set(example.arguments)
        flags = ["--threads", threads] if "--threads" in example.flags and not runs_network else []
        env = {"PYTHONHASHSEED": str(threads), **(ASCII_LOCALE if is_messy else {})}
        output = run(name, *flags, *example.arguments, stdin=stdin_of(example, folder), cwd=folder, env=env).stdout
        written = {file: data for file, data in files_in(folder).items()
                   if times.get(file) != (folder / file).stat().st_mtime_ns}
        assert output or set(os.listdir(folder)) > set(os.listdir(workspace)), "the example does nothing"
        results.append((output, written))
        shutil.rmtree(folder)
    assert results[0] == results[1]


@pytest.mark.parametrize("name", [name for name in RUNNABLE if example_of(name).text_input])
def test_bad_bytes_are_located_and_nothing_is_written(name, folder):
    example = example_of(name)
    first, _, rest = (folder / example.text_input).read_bytes().partition(b"\n")
    (folder / example.text_input).write_bytes(first + b"\ncaf\xe9" + rest)
    flags = ["--output", "result"] if "--output" in example.flags - set(example.arguments) else []
    before = sorted(os.listdir(folder))
    result = run(name, *flags, *example.arguments, stdin=stdin_of(example, folder), cwd=folder, status=1)
    [message] = complaints(result.stderr)
    assert f"{'standard input' if example.stdin else example.text_input}, line 2" in message
    assert sorted(os.listdir(folder)) == before


INPUTS_AT_HAND = {"opus-mt-en-de": "nmt", "raw": "pairs.tsv"}  # for examples that name no file of the workspace
WRITE_FOLDERS = {
    "compile-model": "--phrases phrases --output model",
    "build-system": "model --src en --tgt de --output system",
    "adapt-system": "system raw.en raw.de --dev dev.en dev.de --output adapted",
    "import-model": "marian --tgt de --output system",
    "export-model": "nmt --to ctranslate2",
    "prepare-data": "--src en --tgt de --train raw --output data",
    "train-nmt": "pairs.tsv --dev dev.en dev.de --codes codes --output nmt --max-updates 3 --threads 1 "
                 "--width 16 --heads 2 --encoder-layers 1 --decoder-layers 1",
}


def without_flag(arguments, flag):
    return arguments[: (at := arguments.index(flag))] + arguments[at + 2 :] if flag in arguments else arguments


@pytest.mark.parametrize("name", [name for name in TOOLS if example_of(name).outputs])
def test_no_output_may_be_an_input(name, folder):
    example, before = example_of(name), snapshot(folder)
    arguments = [INPUTS_AT_HAND.get(word, word) for word in example.arguments]
    written = {word for flag, word in pairwise(arguments) if flag in example.outputs}
    inputs = [word for word in (*arguments, example.stdin) if word and word not in written and (folder / word).exists()]
    redirect = f"< {example.stdin}" if example.stdin else ""
    # The first and the last input, each under every flag that writes.
    for given, flag in product({inputs[0], inputs[-1]}, example.outputs):
        line = shlex.join(["mtkit", name, flag, given, *without_flag(arguments, flag)])
        message = shell(f"{line} {redirect}", status=2, cwd=folder).stderr
        assert message.count("\n") == 1 and "would overwrite" in message, message
    assert snapshot(folder) == before


def test_every_flag_that_says_it_writes_is_known_as_an_output():
    for name in TOOLS:
        actions = build_parser(name, plugins.load("tools", name))._actions
        writing = {action.option_strings[-1] for action in actions
                   if action.metavar == "FILE" and re.match("(also )?write|store the model", action.help)}
        assert writing <= example_of(name).outputs, name
        writes_folder = any(each.dest == "output" and each.metavar == "DIR" for each in actions)
        assert name in (*WRITE_FOLDERS, *WITH_ENCODER) or not writes_folder


@pytest.mark.parametrize("name", WRITE_FOLDERS)
def test_a_strangers_files_in_the_output_folder_stay(name, folder):
    arguments = WRITE_FOLDERS[name].split()
    if name == "import-model":
        from tests.neural.exchange.marian_folders import store_marian

        store_marian(folder / "marian")
    if name == "export-model":
        export_ctranslate2(folder / "nmt")
    if name == "adapt-system":
        run("build-system", "model", "--src", "en", "--tgt", "fr", "--output", "adapted", cwd=folder)
    output = folder / (arguments[arguments.index("--output") + 1] if "--output" in arguments else "nmt/ctranslate2")
    (output / ".git").mkdir(parents=True)
    strangers = [write(output / file, "mine") for file in ("glossary.csv", ".git/HEAD")]
    before = snapshot(output)
    run(name, *arguments, cwd=folder)
    assert [path.read_text() for path in strangers] == ["mine"] * 2
    assert snapshot(output) != before or name == "export-model"


def parallel_inputs(name):
    example = example_of(name)
    files = [*example.arguments, example.stdin]
    return max(([file for file in files if file in family] for family in PARALLEL_FILES), key=len)


@pytest.mark.parametrize("name", [n for n in RUNNABLE if len(parallel_inputs(n)) > 1 and n not in READ_FILES_IN_TURN])
def test_files_that_are_not_parallel_stop_the_tool(name, folder):
    example, short = example_of(name), parallel_inputs(name)[0]
    lines = (folder / short).read_bytes().splitlines(keepends=True)
    (folder / short).write_bytes(b"".join(lines[:-1]))
    message = refusal(name, *example.arguments, stdin=stdin_of(example, folder), cwd=folder)
    assert f"{short} has {len(lines) - 1} lines" in message
    assert f"has {len(lines)} lines" in message


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_answers_each_line_at_once_and_ends_silently_on_a_closed_pipe(name, folder):
    example = example_of(name)
    ordinary = stdin_of(example, folder).decode().split("\n")[0]
    awkward = "\t".join([AWKWARD_LINE] * len(ordinary.split("\t")))
    if name == "select-factors":  # It alone always reads a bar as a separator.
        awkward = awkward.replace("|", "&#124;")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command(name, *example.arguments), cwd=folder, env=environment(), **pipes) as tool:

        def answer(line):
            tool.stdin.write(f"{line}\n".encode())
            assert select.select([tool.stdout], [], [], SECONDS_TO_ANSWER)[0], "no answer while stdin is open"
            return tool.stdout.readline().decode()

        first, to_empty, _, again = (answer(line) for line in (ordinary, "", awkward, ordinary))
        assert first == again and first.endswith("\n")
        assert all(float(field) <= 0 for field in to_empty.split())
        tool.stdout.close()
        tool.stdin.write(f"{ordinary}\n".encode())
        assert tool.wait(SECONDS_TO_ANSWER) != 0
        assert complaints(tool.stderr.read().decode()) == []
