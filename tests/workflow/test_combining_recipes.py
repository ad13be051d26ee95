"""The recipes that join systems, languages, sentences or factors. Real runs are thorough, and train only briefly."""

import json
import shlex

import pytest
from sacrebleu import corpus_bleu

from mtkit.neural.model_directory import read_description
from tests.support import SAMPLE, run, write

BRIEFLY = [
    "MERGES=300",
    "TRAIN_FLAGS=--max-updates 30 --width 32 --heads 2 --feed-forward 64 --encoder-layers 1 --decoder-layers 1",
]
QUICK_TUNING = "TUNE=tune-model -tok none --rounds 1 --nbest 10 --beam 10 --threads 1"
SIZES = {"train": 300, "dev": 20, "test": 20}


def sample(name, language):
    return (SAMPLE / f"{name}.{language}").read_text().splitlines()


def write_data(folder, change=lambda lines, language: lines):
    """The start of the sample. Its third language, "nl", is German backwards."""
    for name, size in SIZES.items():
        texts = {language: sample(name, language)[:size] for language in ("en", "de")}
        texts["nl"] = [line[::-1] for line in texts["de"]]
        for language, lines in texts.items():
            write(folder / f"{name}.{language}", "".join(f"{line}\n" for line in change(lines, language)))
    write(folder / "mono.de", "".join(f"{line}\n" for line in sample("train", "de")[300:1000]))
    return folder


@pytest.fixture
def data(tmp_path):
    return write_data(tmp_path)


def recipe(name, folder, *more, targets="de", work="work", status=0):
    options = ["--src=en", f"--tgt={targets}", *(f"--{name}={name}" for name in SIZES), f"--work={work}"]
    return run("recipe", name, *options, "THREADS=1", *more, cwd=folder, status=status)


def score(work, name="test"):
    return json.loads((work / f"{name}.bleu").read_text())["score"]


def lines(path):
    return path.read_text().splitlines()


@pytest.mark.parametrize(("name", "more", "message"), [
    ("backtranslate", [], "give it with --mono"),
    ("distill", ["--teacher=owner/model", "--mono=mono.de"], "give that with --mono-source"),
    ("nmt", ["NETWORKS=0"], "NETWORKS cannot be '0'"),
    ("nmt", ["NETWORKS=2", "TRAIN_FLAGS=--seed 3"], "gives each network its own seed"),
    ("pbsmt", ["FACTOR_LM=2"], "add --factors"),
    ("pbsmt", ["--tgt=de,nl"], "expected a language code"),
])
def test_bad_settings_are_refused_before_any_work(data, name, more, message):
    assert message in recipe(name, data, *more, status=2).stderr
    assert not (data / "work").exists()


def test_a_finished_system_must_be_of_the_right_kind(data):
    (data / "old, good/models/main").mkdir(parents=True)
    write(data / "old, good/models/main/network.toml", "")
    write(data / "old, good/system.toml", 'source_language = "en"\ntarget_language = "de"\n')
    assert "train-nmt" not in recipe("hybrid", data, "NEURAL_SYSTEM=old, good", "JUDGES=none", "-n").stdout
    for name, wanted in (("REVERSE", "neural system from de to en"), ("STATISTICAL", "statistical system")):
        assert f"is not a {wanted}" in recipe("hybrid", data, f"{name}_SYSTEM=old, good", status=2).stderr


def test_each_corpus_serves_the_target_languages_that_it_has(data):
    write(data / "more.nl.tsv", "a\tb\n")
    plan = recipe("nmt", data, "--train=more.{tgt}.tsv", "-n", targets="de,nl").stdout
    german, dutch = next(line for line in plan.splitlines() if line.startswith("prepare-data")).split(";")
    assert "more" not in german and "more.nl.tsv" in dutch and "(tokenize -l nl) < prepared/nl/train.tgt" in plan
    assert "cannot serve several" in recipe("nmt", data, "--train=more.nl.tsv", targets="de,nl", status=1).stderr


@pytest.mark.parametrize(("more", "flags"), [
    ([], "--links links --hints de"),
    (["HINTS=no"], "--links links"),
    (["CONTEXT=1"], "--context 1 --links training.links"),
    (["TRAIN_FLAGS=--factors"], "--links links"),
    (["TRAIN_FLAGS=--tgt de,nl"], "--links links"),
    (["GUIDED=no"], ""),
    (["ARCH=conv"], ""),
])
def test_a_transformer_gets_links_and_hints_where_it_can_take_them(data, more, flags):
    command = next(line for line in recipe("nmt", data, *more, "-n").stdout.splitlines() if "train-nmt" in line)
    assert " ".join(command.partition("--codes codes")[2].partition("--output")[0].split()) == flags


@pytest.mark.parametrize(("name", "more", "networks"), [
    ("nmt", [], 1),
    ("nmt", ["PRESET=best"], 2),
    ("nmt", ["PRESET=best", "NETWORKS=1"], 1),
    ("nmt", ["PRESET=best", "TRAIN_FLAGS=--seed=4"], 1),
    ("backtranslate", ["--mono=mono.de", "NETWORKS=3"], 3),
])
def test_a_system_is_built_of_as_many_networks_as_were_asked_for(data, name, more, networks):
    plan = recipe(name, data, *more, "-n").lines
    folders = ["neural-model", "neural-model-2", "neural-model-3"][:networks]
    assert [line.split()[-1] for line in plan if "train-nmt" in line] == folders
    assert any(line.startswith(f"build-system {' '.join(folders)} --src") for line in plan)


def test_each_network_of_a_hybrid_offers_candidates_and_judges_them(data):
    plan = recipe("hybrid", data, "NETWORKS=2", "-n").stdout
    assert "for model in neural-model neural-model-2 tuned-model;" in plan
    assert "--feature Forward=neural:neural-model --feature Forward2=neural:neural-model-2 --feature Samp" in plan
    assert "--feature Samples=samples:neural-model --feature" in plan


def test_a_given_ensemble_joins_a_hybrid_whole_from_a_path_with_a_space(data):
    for name in ("main", "model2"):
        (data / "my nets" / "models" / name).mkdir(parents=True)
        (data / "my nets" / "models" / name / "network.toml").touch()
    (data / "my nets" / "system.toml").write_text('source_language = "en"\ntarget_language = "de"\n')
    plan = recipe("hybrid", data, "NEURAL_SYSTEM=my nets", "-n").lines
    [rerank] = [line for line in plan if line.startswith("rerank")]
    assert [word for word in shlex.split(rerank) if word.startswith("Forward")] == [
        f"Forward=neural:{data}/my nets/models/main", f"Forward2=neural:{data}/my nets/models/model2"]


@pytest.mark.thorough
def test_another_network_is_added_to_finished_work_from_the_next_seed(data):
    recipe("nmt", data, *BRIEFLY, "--seed=5")
    assert recipe("nmt", data, *BRIEFLY, "--seed=5", "NETWORKS=2").stderr.count("+ train-nmt") == 1
    recipe("nmt", data, *BRIEFLY, "--seed=6", work="next")
    first, second, alone = ((data / folder / "weights.safetensors").read_bytes() for folder in (
        "work/system/models/main", "work/system/models/model2", "next/system/models/main"))
    assert first != second == alone


@pytest.mark.thorough
def test_hybrid_reuses_finished_work_and_beats_a_weak_network(data):
    recipe("nmt", data, *BRIEFLY)
    neural = score(data / "work")
    (data / "work/system").rename(data / "neural system")
    assert "train-nmt" not in recipe("hybrid", data, *BRIEFLY, "-n").stdout
    settings = [*BRIEFLY, QUICK_TUNING, "CANDIDATES=4", "JUDGES=reverse right-to-left"]
    log = recipe("hybrid", data, *settings).stderr
    assert log.count("+ train-nmt") == 2 and score(data / "work") > neural + 10  # only the two judges
    assert recipe("hybrid", data, *settings, "-n").stdout == ""

    (data / "work/stages/reverse/system").rename(data / "reverse")
    run("build-system", "work/stages/tuned-model", "--src=en", "--tgt=de", "--output=phrases", cwd=data)
    given = ["NEURAL_SYSTEM=neural system", "STATISTICAL_SYSTEM=phrases", "REVERSE_SYSTEM=reverse", "JUDGES=reverse"]
    log = recipe("hybrid", data, "CANDIDATES=4", *given).stderr
    assert "train-nmt" not in log and "tune-model" not in log and score(data / "work") > neural + 10
    (data / "neural system").rename(data / "gone")
    again = run("translate", data / "work/system", stdin=(data / "test.en").read_text())
    assert again.lines == lines(data / "work/test.hyp")


@pytest.mark.thorough
@pytest.mark.parametrize("reverse", [[], ["REVERSE=pbsmt", f"REVERSE_SETTINGS={shlex.quote(QUICK_TUNING)}"]])
def test_back_translations_are_tagged_and_mixed(data, reverse):
    recipe("backtranslate", data, "--mono=mono.de", *BRIEFLY, *reverse)
    stages = data / "work/stages"
    mixed, real = lines(stages / "mixed.pairs"), lines(stages / "pairs")
    synthetic = [line for line in mixed if line.startswith("<backtranslated> ")]
    assert len(real) < len(synthetic) <= len(mixed) - len(synthetic) < len(synthetic) + len(real)
    assert {line.split("\t")[1] for line in synthetic} <= set(lines(stages / "text/mono.tgt"))
    assert "tag <backtranslated>" in read_description(data / "work/system/models/main").vocabulary.ids
    assert len(lines(data / "work/test.hyp")) == SIZES["test"]


@pytest.mark.thorough
def test_several_languages_with_context(tmp_path):
    def in_documents(sentences, _language):
        return [line for start in range(0, len(sentences), 5) for line in (*sentences[start : start + 5], "")]

    result = recipe("nmt", write_data(tmp_path, in_documents), "CONTEXT=1", *BRIEFLY, targets="de,nl")
    work = tmp_path / "work"
    assert [line.split(":")[0] for line in result.lines] == ["de", "nl"]
    form = read_description(work / "system/models/main").source_format
    assert (form.target_languages, form.context) == (["de", "nl"], 1)
    tags = [line[:6].strip() for line in lines(work / "stages/tagged.pairs")]
    assert tags == (["<2de>"] * 5 + [""]) * 60 + [""] + (["<2nl>"] * 5 + [""]) * 60
    dutch = lines(work / "test.nl.hyp")
    assert list(map(bool, dutch)) == list(map(bool, lines(tmp_path / "test.en")))
    assert score(work, "test.nl") == round(corpus_bleu(dutch, [lines(tmp_path / "test.nl")]).score, 2)


def factored(sentences, _language):
    """A word's lemma is its first four letters, and its tag the last."""
    words = [line.replace(".", " .").replace(",", " ,").replace("?", " ?").split() for line in sentences]
    return [" ".join(f"{word}|{word[:4].lower()}|{word[-1]}" for word in line) for line in words]


@pytest.mark.thorough
def test_factored_recipes(tmp_path):
    data, work = write_data(tmp_path, factored), tmp_path / "work"
    unknown = {}
    for backoff in ("no", "yes"):
        recipe("pbsmt", data, "--factors", "ALIGN_FACTORS=1-1", "FACTOR_LM=2", f"LEMMA_BACKOFF={backoff}", QUICK_TUNING)
        records = run("translate", work / "system", "--explain", stdin=(data / "test.en").read_text()).lines
        unknown[backoff] = sum(len(json.loads(record)["unknown"]) for record in records)
        assert score(work) > 10 and "|" not in (work / "test.hyp").read_text()
    assert unknown["yes"] < unknown["no"]
    assert "factor=1" in (work / "system/models/main/moses.ini").read_text()

    recipe("nmt", data, "--factors", *BRIEFLY)
    assert read_description(work / "system/models/main").source_format.factors == 2
    assert "|" not in (work / "test.hyp").read_text()


@pytest.mark.thorough
def test_a_student_learns_from_the_teachers_translations(data):
    recipe("pbsmt", data, QUICK_TUNING, work="teacher")
    unpaired = sample("train", "en")[300:400]
    write(data / "mono.en", "".join(f"{line}\n" for line in [*unpaired, *sample("test", "en")[:5]]))
    arguments = ["--teacher=teacher/system", "--mono-source=mono.en", *BRIEFLY]
    _, teacher, student, _ = recipe("distill", data, *arguments).lines
    assert float(teacher.split()[1]) == score(data / "teacher") and float(student.split()[1]) == score(data / "work")
    taught = dict(line.split("\t") for line in lines(data / "work/stages/taught.pairs"))
    assert not taught.keys() & set(sample("test", "en")[:20])
    asked = [line for line in unpaired if line in taught]
    answers = run("translate", "teacher/system", stdin="".join(f"{line}\n" for line in asked), cwd=data).lines
    assert len(asked) > 80 and answers == [taught[line] for line in asked]
    greedy = run("translate", "work/system", "test.en", "--format", "text", "--beam", 1, cwd=data).lines
    assert greedy == lines(data / "work/test.hyp")
    assert "guided = true" in lines(data / "work/system/models/main/network.toml")
    assert not (data / "work/system/aligner").exists()
    assert recipe("distill", data, *arguments, "-n").stdout == ""
