"""The front and the common rules, on a recipe whose stages cost nothing."""

import os
import shutil
import signal
import subprocess

import pytest

from mtkit.cli.recipe import recipe_parser
from mtkit.workflow.makefiles import open_recipe, shipped_names
from tests.support import command, environment, run, write

TOY_RECIPE = """\
# Copies the training source in two steps.
include stages/common.mk
## the first step
FIRST = cat
## the second step
SECOND = cat
## PATH: more lines
EXTRA =
first: data/train.src settings/FIRST
\t($(FIRST)) < $< > $@.part
\t$(call require_same_lines,$<)
../test.hyp: first $(call settings,SECOND EXTRA)
\tcat first $(EXTRA) | ($(SECOND)) > $@.part
all: ../test.hyp
"""
ODD_NAME = "it's a \"$HOME\" 100% #1: (x);\\ *é\n"
TOY_DATA = ["--src", "en", "--tgt", "de", "--train", "train", "--dev", "dev", "--test", "dev"]


class Toy:
    def __init__(self, folder):
        self.folder, self.result = folder, folder / "work" / "test.hyp"
        folder.mkdir()
        for name, text in {"toy.mk": TOY_RECIPE, "train": "a b\tx\nc\ty\n", "dev": "d\tz\n"}.items():
            write(folder / name, text)

    def arguments(self, *more):
        return ["recipe", "toy.mk", *TOY_DATA, "--work", "work", *more]

    def run(self, *more, **settings):
        return run(*self.arguments(*more), cwd=self.folder, **settings)

    def start(self, *more):
        """Returns once a stage has said 'started'."""
        process = subprocess.Popen(command(*self.arguments(*more)), cwd=self.folder, env=environment(), text=True,
                                   stderr=subprocess.PIPE, start_new_session=True)
        assert "started\n" in iter(process.stderr.readline, "")
        return process


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path / "toy")


def test_odd_paths_and_commands_arrive_as_typed(tmp_path):
    toy = Toy(tmp_path / ODD_NAME)
    write(toy.folder / "my tool", "#!/bin/sh\ntr a A\n").chmod(0o755)
    write(toy.folder / "more lines", "e\n")
    variables = ["FIRST='./my tool' | awk '{print $1 \"  #,%\"}'", "EXTRA=more lines"]
    toy.run(*variables, env={"SECOND": "false", "MAKEFLAGS": "n -- SECOND=false"})
    assert toy.result.read_text() == "A  #,%\nc  #,%\ne\n"
    assert toy.run(*variables).stderr == ""


def test_a_change_reruns_what_depends_on_it_and_no_more(toy):
    write(toy.folder / "second.sed", "s/a/A/\n")
    toy.run()
    assert "first.part" not in toy.run("SECOND=sed -f ./second.sed").stderr
    write(toy.folder / "second.sed", "s/c/CC/\n")
    toy.run("SECOND=sed -f ./second.sed")
    assert toy.result.read_text() == "a b\nCC\n"

    write(toy.folder / "dev", "e\tw\n")
    assert ".part" not in toy.run("SECOND=sed -f ./second.sed").stderr
    os.utime(write(toy.folder / "train", "o l\tx\nd\ty\n"), (0, 0))
    toy.run()
    assert toy.result.read_text() == "o l\nd\n"


def test_a_dry_run_changes_nothing(toy):
    assert toy.run("-n").lines[-1] == "cat first | (cat) > ../test.hyp.part"
    assert not (toy.folder / "work").exists()
    toy.run()
    assert toy.run("-n", "SECOND=tac").lines == ["cat first | (tac) > ../test.hyp.part"]
    assert toy.run("THREADS=3").stderr == ""


@pytest.mark.parametrize(("first", "message"), [
    ("false | cat", "making first failed (status 1)"),
    ("head -n 1", "data/train.src has 2 lines but first would have 1"),
])
def test_a_failed_stage_stops_the_recipe_and_leaves_no_file(toy, first, message):
    assert message in toy.run(f"FIRST={first}", status=1).stderr
    assert not list(toy.folder.glob("work/stages/first*"))


def test_tools_come_from_this_installation(toy, tmp_path):
    write(tmp_path / "mert", "#!/bin/sh\necho Moses\n").chmod(0o755)
    toy.run("SECOND=mert --version; cat > /dev/null", env={"PATH": f"{tmp_path}:{os.defpath}"})
    assert toy.result.read_text().startswith("mtkit ")


def test_variables_are_listed_and_unknown_ones_refused(toy):
    assert "  FIRST=cat\n        the first step\n" in run("recipe", toy.folder / "toy.mk", "--help").stdout
    assert "did you mean FIRST?" in toy.run("frist=cat", status=2).stderr


def test_help_shows_defaults_without_makes_syntax():
    helps = {name: recipe_parser(open_recipe(name)).format_help() for name in shipped_names()}
    assert not [name for name, text in helps.items() if "$(" in text]
    assert "  TRAIN_LM=train-lm -o {LM_ORDER}\n" in helps["pbsmt"]
    assert "  TUNE=tune-model -tok none --beam {TUNE_BEAM} --seed {SEED}\n" in helps["pbsmt"]
    assert "  TRAIN=train-nmt --arch {ARCH} --preset {SIZE} --seed {SEED} {TRAIN_FLAGS}\n" in helps["nmt"]


def test_the_users_files_are_never_overwritten(toy):
    toy.result.parent.mkdir()
    write(toy.result, "mine\n")
    assert "would be overwritten" in toy.run(status=1).stderr
    assert toy.result.read_text() == "mine\n"


def test_a_second_run_waits_even_for_the_stage_of_a_killed_one(toy):
    gate = toy.folder / "gate"
    os.mkfifo(gate)
    first = toy.start("FIRST=echo started >&2; cat ./gate > /dev/null; tr a-z A-Z")
    first.kill()
    with subprocess.Popen(command(*toy.arguments()), cwd=toy.folder, stderr=subprocess.PIPE, text=True) as second:
        try:
            assert "waiting for another run" in second.stderr.readline()
        finally:
            write(gate, "go")
        second.communicate()
    first.communicate()
    assert (second.returncode, toy.result.read_text()) == (0, "a b\nc\n")


def test_a_stage_killed_half_way_is_made_again(toy):
    half_way = "FIRST=if mkdir ../once; then echo half; echo started >&2; sleep 600; fi; cat"
    process = toy.start(half_way)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    toy.run(half_way)
    assert toy.result.read_text() == "a b\nc\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_request_to_stop_reaches_the_stage_and_waits_for_it_to_save(toy, number):
    write(toy.folder / "saver", "trap 'sleep 0.2; touch ../saved; exit 75' TERM\necho started >&2\n"
                                "while :; do sleep 0.05 || :; done\n")
    process = toy.start("FIRST=bash ./saver")
    process.send_signal(number)
    assert process.wait() == 75 and (toy.folder / "work" / "saved").exists()
    assert process.communicate()[1].endswith("the same command continues from here\n")


def test_inputs_are_followed_by_content_and_not_by_time(toy):
    script = write(toy.folder / "second.sed", "s/a/A/\n")
    toy.run("SECOND=sed -f ./second.sed")
    for path in (toy.folder / "train", script, toy.folder / "work/stages/first"):
        os.utime(path)
    assert toy.run("SECOND=sed -f ./second.sed").stderr == ""
    toy.result.chmod(0o600)
    for path, text in {toy.folder / "train": "a e\tx\nc\ty\n", script: "s/a/O/\n"}.items():
        before = path.stat()
        os.utime(write(path, text), ns=(before.st_atime_ns, before.st_mtime_ns))
    toy.run("SECOND=sed -f ./second.sed")
    assert toy.result.read_text() == "O e\nc\n" and toy.result.stat().st_mode & 0o777 == 0o600


def test_a_copy_of_the_work_folder_is_as_finished_as_the_original(toy):
    toy.run()
    (toy.folder / "work").rename(toy.folder / "original")
    shutil.copytree(toy.folder / "original", toy.folder / "work", copy_function=shutil.copy)
    os.utime(toy.folder / "work/stages/settings/FIRST")  # as if it had been copied last
    assert toy.run().stderr == ""
    os.utime(write(toy.folder / "work/stages/first", "by hand\n"), (0, 0))
    toy.run()
    assert toy.result.read_text() == "by hand\n"
