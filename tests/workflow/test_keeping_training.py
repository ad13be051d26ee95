"""No recipe deletes a trained model."""

import signal
import subprocess

import pytest

from tests.cluster.jobs import TINY_NETWORK, small_data, wait_until
from tests.neural.training.toy_runs import events, saved_state
from tests.support import command, run, shell, write

STOPS_AFTER_TRAINING = """\
include stages/common.mk
include stages/text.mk
include stages/neural.mk
all: training-finished
"""


@pytest.fixture
def recipe(tmp_path):
    makefile = write(tmp_path / "train.mk", STOPS_AFTER_TRAINING)
    return ["recipe", makefile, *small_data(tmp_path / "data"), "--tokenized", "UNITS=word", "CLEAN=cat", "THREADS=1"]


def test_train_flags_take_the_place_of_the_recipes_own(recipe, tmp_path):
    flags = ["PRESET=best", "TRAIN_FLAGS=--dropout=0.3 --seed 7"]
    [line] = [line for line in run(*recipe, *flags, "--work", tmp_path / "run", "-n").lines if "train-nmt" in line]
    kept = "--max-epochs 20 --batch-tokens 4096 --subword-dropout 0.1 --word-dropout 0.1"
    assert f"{kept} --dropout=0.3 --seed 7 " in line
    assert "--dropout 0.1" not in line and line.count("--seed") == 1


def test_each_model_of_another_trainer_is_kept(recipe, tmp_path):
    stages = tmp_path / "run/stages"
    for number in range(3):
        trainer = f"TRAIN=mkdir neural-model; echo {number} > neural-model/mine; true"
        log = run(*recipe, trainer, "--work", stages.parent).stderr
    kept = {path.parent.name: path.read_text() for path in stages.glob("*/mine")}
    assert kept == {"neural-model.1": "0\n", "neural-model.2": "1\n", "neural-model": "2\n"}
    assert f"kept as {stages}/neural-model.2" in log


@pytest.mark.thorough
def test_a_run_survives_other_limits_a_copy_and_another_seed(recipe, tmp_path):
    def arguments(work, updates, *more):
        return [*recipe, "--work", tmp_path / work, f"TRAIN_FLAGS={TINY_NETWORK} --max-updates {updates}", *more]

    model = tmp_path / "run/stages/neural-model"
    for updates, event in ((10**6, "start"), (10**5, "resume")):
        with subprocess.Popen(command(*arguments("run", updates)), stderr=subprocess.DEVNULL) as process:
            wait_until(lambda event=event: (model / "log.jsonl").exists() and events(model, event))
            process.send_signal(signal.SIGTERM)
        assert process.returncode == 75
    reached = saved_state(model)[1]["updates"]
    shell("cp -r run copy", cwd=tmp_path)
    log = run(*arguments("copy", reached + 3)).stderr
    model = tmp_path / "copy/stages/neural-model"
    assert f"resuming after update {reached}" in log and "pairs.part" not in log
    assert f"it is kept as {model}.1" in run(*arguments("copy", 2, "--seed", 2)).stderr
    assert saved_state(model.with_name("neural-model.1"))[1]["updates"] == reached + 3
