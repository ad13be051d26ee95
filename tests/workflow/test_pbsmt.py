import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import time
from itertools import permutations

import pytest
from sacrebleu import corpus_bleu

from mtkit.storage.contents import read_contents
from tests.support import ROOT, SAMPLE, environment, run, shell, write

SCRIPT = ROOT / "recipes" / "pbsmt.sh"
QUICK_TUNING = "TUNE=tune-model -tok none --rounds 1 --nbest 10 --beam 10"


def on_the_sample(work, *more):
    data = [f"--{name}={SAMPLE / name}" for name in ("train", "dev", "test") if f"--{name}" not in more]
    return [str(SCRIPT), "--src=en", "--tgt=de", *data, f"--work={work}", QUICK_TUNING, *map(str, more)]


def pbsmt(work, *more, **settings):
    return shell(shlex.join(on_the_sample(work, *more)), **settings)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    work = tmp_path_factory.mktemp("pbsmt") / "a work folder"
    pbsmt(work, "-j", 2)
    return work


def test_the_score_is_that_of_the_translations(finished):
    translations, references = (path.read_text().splitlines() for path in (finished / "test.hyp", SAMPLE / "test.de"))
    score = json.loads((finished / "test.bleu").read_text())["score"]
    assert score == round(corpus_bleu(translations, [references]).score, 2) > 40


def test_the_system_works_elsewhere(finished, tmp_path):
    shutil.copytree(finished / "system", tmp_path / "moved", symlinks=True)
    hidden = finished.rename(finished.with_name("hidden"))
    try:
        result = run("translate", tmp_path / "moved", stdin=(SAMPLE / "test.en").read_text())
    finally:
        hidden.rename(finished)
    assert result.stdout == (finished / "test.hyp").read_text()


@pytest.mark.parametrize(("change", "rerun"), [
    (["THREADS=1", "MAX_MEMORY=1G"], ""),
    (["LM_ORDER=3"], "train-lm compile-model tune-model build-system translate bleu"),
    (["--seed=2"], "align extract-phrases compile-model tune-model build-system translate bleu"),
    (["SCORE=bleu -m chrf"], "bleu"),
])
def test_a_setting_reruns_only_its_own_stages(finished, change, rerun):
    tools = "tokenize clean-corpus align extract-phrases train-lm compile-model tune-model build-system translate bleu"
    words = pbsmt(finished, "-n", *change).stdout.replace("(", " ").replace(")", " ").split()
    assert [tool for tool in tools.split() if tool in words] == rerun.split()


def test_the_best_presets_further_models_are_estimated_and_pruned_as_the_table_is(finished):
    pruned, whole = (pbsmt(finished, "-n", "PRESET=best", f"PRUNE_ABOVE={pairs}").stdout for pairs in (7, ""))
    assert len(re.findall(r"train-lm -o \d --prune 0 0 1 --prune-above 7\b", pruned)) == 3
    assert "--further-models 3" in pruned and "--prune" not in whole


@pytest.mark.thorough
def test_the_best_preset_with_monolingual_text_and_replaced_stages(tmp_path):
    diagonal = "ALIGN=awk -F '\t' '{ print \"0-0\" }' > /dev/null; align pairs --method diagonal --append"
    own_text = ["TOKENIZE=sed 's/[.,?!]/ &/g'", "DETOKENIZE=sed 's/ \\([.,?!]\\)/\\1/g'"]
    pbsmt(tmp_path, "PRESET=best", "--mono", SAMPLE / "train.de", diagonal, *own_text)
    assert json.loads((tmp_path / "test.bleu").read_text())["score"] > 35
    assert "--prepare" in run("translate", tmp_path / "system", stdin="Hello.\n", status=1).stderr


def test_split_compounds_are_built_anew_also_after_adapting(tmp_path):
    nouns = {"house": "Haus", "garden": "Garten", "water": "Wasser", "winter": "Winter", "market": "Markt"}
    pairs = [(f"The {word} is new.", f"Der {noun} ist neu.") for word, noun in nouns.items()]
    pairs += [(f"The {word} {end}.", f"Der {noun} {ending}.") for word, noun in nouns.items()
              for end, ending in (("stays", "bleibt"), ("helps", "hilft"), ("is old", "ist alt"))]
    pairs += [(f"The {first}ish {last} is new.", f"Der {nouns[first]}{nouns[last].lower()} ist neu.")
              for first, last in permutations(nouns, 2) if (first, last) != ("winter", "garden")]
    for name, part in (("new", pairs[3:]), ("dev", pairs[:3]), ("other", pairs[3:20])):
        for side, language in enumerate(("en", "de")):
            write(tmp_path / f"{name}.{language}", "".join(f"{pair[side]}\n" for pair in part))
    data = "--train", tmp_path / "new", "--dev", tmp_path / "dev", "--mono", tmp_path / "new.de", "PREPARE_TEXT="
    system, line = tmp_path / "work/system", "The winterish garden is new.\n"
    pbsmt(tmp_path / "work", *data, "COMPOUNDS=split")
    assert run("translate", system, stdin=line).lines == ["Der Wintergarten ist neu."]
    run("adapt-system", system, "other.en", "other.de", "--dev", "dev.en", "dev.de", "--keep-adapted", "--output",
        "adapted", cwd=tmp_path)
    assert run("translate", tmp_path / "adapted", stdin=line).lines == ["Der Wintergarten ist neu."]
    pbsmt(tmp_path / "work", *data)
    assert not {"￭", "Wintergarten"} & set(re.findall(r"\w+|.", run("translate", system, stdin=line).stdout))


@pytest.mark.thorough
def test_twenty_kills_change_nothing(tmp_path):
    start = time.monotonic()
    pbsmt(tmp_path / "unbroken")
    duration, rng, kills = time.monotonic() - start, random.Random(1), 0
    while kills < 20:
        work = tmp_path / f"killed-{kills}"
        while True:
            process = subprocess.Popen(on_the_sample(work), env=environment(), stdout=subprocess.DEVNULL,
                                       stderr=subprocess.DEVNULL, start_new_session=True)
            try:
                assert process.wait(rng.uniform(0, duration / 4) if kills < 20 else None) == 0
                break
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                kills += 1
        assert (work / "test.hyp").read_bytes() == (tmp_path / "unbroken" / "test.hyp").read_bytes()
        assert not [*work.rglob("*.part"), *work.rglob("*.partial")]


@pytest.mark.thorough
def test_a_failed_write_gives_one_error_and_the_rerun_finishes(finished, tmp_path):
    # A limit on file size stands in for a full disk, which a test cannot arrange without privileges.
    result = shell(f"ulimit -f 500; {shlex.join(on_the_sample(tmp_path))}", status=1)
    cause, stop = result.stderr.splitlines()[-2:]
    assert "File too large" in cause and "the same command continues" in stop
    pbsmt(tmp_path)
    assert (tmp_path / "test.hyp").read_bytes() == (finished / "test.hyp").read_bytes()


def test_a_mistake_in_the_data_stops_the_recipe_before_any_training(tmp_path):
    write(tmp_path / "short.en", "a\nb\n")
    write(tmp_path / "short.de", "a\n")
    result = pbsmt(tmp_path / "work", "--test", tmp_path / "short", status=1)
    assert "short.en has 2 lines but" in result.stderr and "tokenize" not in result.stderr


def test_a_half_replaced_system_is_built_again_around_the_users_files(finished, tmp_path):
    work = shutil.copytree(finished, tmp_path / "work", copy_function=shutil.copy)
    glossary, contents = write(work / "system/glossary.csv", "dog,Hund\n"), read_contents(work / "system")
    contents.is_whole = False
    contents.write(work / "system")
    log = pbsmt(work).stderr
    assert "build-system" in log and "compile-model" not in log
    assert glossary.read_text() == "dog,Hund\n" and read_contents(work / "system").is_whole


def test_the_work_folder_holds_one_copy_of_the_model(finished):
    models = [finished / name for name in ("stages/untuned-model", "stages/tuned-model", "system/models/main")]
    for name in ("phrase-table.packed.gz", "lm.arpa.gz", "arrays/table0.scores.npy"):
        assert len({(model / name).stat().st_ino for model in models}) == 1
    assert (finished / "stages/phrases.packed.gz").samefile(models[0] / "phrase-table.packed.gz")


@pytest.mark.parametrize("change", ["EXTRACT=mine", "COMPILE=mine"])
def test_a_replaced_stage_gets_text(finished, change):
    commands = pbsmt(finished, "-n", change).stdout
    assert "--phrases phrases --reordering reordering " in commands and "--packed" not in commands


@pytest.mark.thorough
def test_a_system_with_packed_tables_can_be_adapted(finished, tmp_path):
    run("recipe", "finetune", "--from", finished / "system", "--train", SAMPLE / "dev", "--test", SAMPLE / "test",
        "--work", tmp_path)
    assert json.loads((tmp_path / "test.bleu").read_text())["score"] > 40
