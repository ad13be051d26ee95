"""The finetune recipe and adapt-system, on the tiny stored systems, which know six sentences about dogs and cats."""

import json
import shutil
from itertools import product

import pytest
from sacrebleu import corpus_bleu

from mtkit import Aligner
from mtkit.system.directory import read_system
from mtkit.system.training.preparation import Preparation, write_preparation
from mtkit.text.truecasing import Truecaser, learn_truecase, merged_models
from tests.support import ROOT, SAMPLE, refusal, run, write

STORED = ROOT / "tests/releases/1"
NOUNS = {"owl": "Eule", "goat": "Ziege", "duck": "Ente", "cow": "Kuh", "mouse": "Maus", "bee": "Biene"}
VERBS = {"sees": "sieht", "hears": "hört", "finds": "findet"}
PAIRS = [(f"The {one} {verb} the {other}.", f"Die {NOUNS[one]} {VERBS[verb]} die {NOUNS[other]}.")
         for one, verb, other in product(NOUNS, VERBS, NOUNS)]


def write_pairs(prefix, pairs):
    for side, language in enumerate(("en", "de")):
        write(prefix.with_suffix(f".{language}"), "".join(f"{pair[side]}\n" for pair in pairs))


@pytest.fixture
def data(tmp_path):
    write_pairs(tmp_path / "new", [pair for number, pair in enumerate(PAIRS) if number % 11])
    write_pairs(tmp_path / "dev", PAIRS[::11])
    return tmp_path


def copied(name, folder):
    return shutil.copytree(STORED / name, folder / "old system")


def adapt(system, folder, *more, status=0):
    return run("adapt-system", system, "new.en", "new.de", "--dev", "dev.en", "dev.de", "--output", "adapted",
               "--threads", 1, *more, cwd=folder, status=status)


def recipe(folder, *more, status=0):
    return run("recipe", "finetune", "--work=work", "THREADS=1", *more, cwd=folder, status=status)


def translations(system, *lines):
    return run("translate", system, "--threads", 1, stdin="".join(f"{line}\n" for line in lines)).lines


def test_the_recipe_adapts_a_phrase_based_system_to_a_memory(tmp_path):
    units = "".join(f'<tu><tuv xml:lang="en"><seg>{source}</seg></tuv><tuv xml:lang="de"><seg>{target}</seg></tuv></tu>'
                    for source, target in PAIRS)
    write(tmp_path / "memory.tmx", f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>')
    options = ["--from", copied("phrase-system", tmp_path), "--train=memory.tmx", "--general", STORED / "raw"]
    result, work = recipe(tmp_path, *options), tmp_path / "work"
    assert "train 88, dev 10 (held out), test 10 (held out)" in result.stderr
    dev, verdict, test, general, score = result.lines
    assert dev.startswith("dev (10 pairs): BLEU ") and verdict == "the system is the adapted one"
    references = (work / "stages/data/test.tgt").read_text().splitlines()
    before = corpus_bleu((work / "stages/test.before").read_text().splitlines(), [references]).score
    assert before < 20
    assert test.startswith(f"test (10 pairs): BLEU {before:.2f} -> 100.00 (+{100 - before:.2f}, p = 0.0")
    old_domain = [path.read_text().splitlines() for path in (work / "stages/general.after", STORED / "raw.de")]
    after = corpus_bleu(old_domain[0], old_domain[1:]).score
    assert general.startswith(f"general (6 pairs): BLEU 100.00 -> {after:.2f}")
    assert old_domain[0][1] == "Die Katze schläft."
    assert (work / "test.hyp").read_text().splitlines() == references
    assert json.loads((work / "test.bleu").read_text())["score"] == 100 and score.startswith("BLEU = 100")

    system = read_system(work / "system")
    assert Truecaser(system.steps.before[1]["model"]).usual("OWL") == "owl"
    learnt = {entry[:2] for entry in Aligner.load(system.aligner).lexicon() if entry.forward > 0.5}
    assert {("owl", "Eule"), ("dog", "Hund")} <= learnt
    assert recipe(tmp_path, *options, "-n").lines == []
    assert "adapt-system" in recipe(tmp_path, *options, "-n", "ORIGINAL_SHARE=0.1").stdout


@pytest.mark.thorough
def test_a_hierarchical_system_can_be_adapted_twice(data):
    assert adapt(copied("hiero-system", data), data).lines[1] == "the system is the adapted one"
    once = shutil.move(data / "adapted", data / "once")
    write_pairs(data / "new", [(en.replace("owl", "ant"), de.replace("Eule", "Ameise")) for en, de in PAIRS])
    write_pairs(data / "dev", [("The ant sees the ant.", "Die Ameise sieht die Ameise.")])
    adapt(once, data)
    assert translations(data / "adapted", "The ant hears the owl.", "The dog sleeps.") == [
        "Die Ameise hört die Eule.", "Der Hund schläft."]


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["neural-system", "hybrid-system"])
def test_a_network_learns_new_words_with_new_letters(data, name):
    result = adapt(copied(name, data), data, "--epochs", 8, "--learning-rate", 0.02, "--original-share", 0)
    assert "new pieces" in result.stderr and result.lines[1] == "the system is the adapted one"
    assert "hört" in translations(data / "adapted", "The owl hears the cow.")[0]


@pytest.mark.thorough
def test_the_original_is_kept_unless_it_is_beaten(data):
    for language in ("en", "de"):
        shutil.copy(STORED / f"raw.{language}", data / f"dev.{language}")
    result = adapt(copied("neural-system", data), data, "--epochs", 1, "--work", "scratch")
    assert result.lines[1].endswith("so the original is kept")
    weights = "models/main/weights.safetensors"
    assert (data / "adapted" / weights).read_bytes() == (STORED / "neural-system" / weights).read_bytes()
    assert not any((data / "scratch").iterdir())
    assert adapt(data / "old system", data, "--epochs", 1, "--keep-adapted").lines[1].endswith("the adapted one")
    assert (data / "adapted" / weights).read_bytes() != (STORED / "neural-system" / weights).read_bytes()


@pytest.mark.thorough
def test_the_recipe_teaches_a_t5_a_new_pair(data):
    from tests.pretrained.families import t5

    t5(data / "t5")
    shutil.copy(data / "new.de", data / "new.nl")
    options = "--from=t5", "--src=en", "--tgt=nl", "--train=new", "TRANSLATE=translate --beam 1 --threads 1"
    refused = recipe(data, *options, "ADAPT_FLAGS=--epochs 1", status=1)
    assert "has not learnt en to nl" in refused.stderr and not (data / "work/system").exists()
    result = recipe(data, *options, "ADAPT_FLAGS=--epochs 1 --keep-adapted")
    assert "no scores from before" in result.lines[0] and result.lines[1].startswith("BLEU = ")
    assert read_system(data / "work/system").target_language == "nl"


@pytest.mark.thorough
def test_a_new_pair_that_beats_the_untranslated_source_is_kept(data):
    from tests.pretrained.families import t5

    t5(data / "t5")
    result = adapt("t5", data, "--src=en", "--tgt=nl", "--method=full", "--epochs=40", "--learning-rate=0.02")
    copied_score = corpus_bleu([source for source, _ in PAIRS[::11]], [[target for _, target in PAIRS[::11]]]).score
    assert f"dev (10 pairs): BLEU {copied_score:.2f} -> " in result.stderr
    assert translations(data / "adapted", "The owl hears the cow.")[0].startswith("Die ")


@pytest.mark.thorough
def test_the_recipe_keeps_documents_and_their_untranslated_lines_for_context(data):
    from tests.pretrained.families import t5

    t5(data / "t5")
    rows = [("An owl.", ""), PAIRS[1], ("", ""), PAIRS[1], PAIRS[2]]
    write_pairs(data / "documents", rows)
    recipe(data, "--from=t5", "--src=en", "--tgt=de", "--train=documents", "--dev=dev", "--test=dev", "CONTEXT=1",
           "--keep-overlap", "ADAPT_FLAGS=--epochs 1 --dev-pairs 2", "TRANSLATE=translate --beam 1 --threads 1")
    assert (data / "work/stages/documents").read_text().splitlines() == list(map("\t".join, rows))
    unordered = recipe(data, "--from=t5", "--src=en", "--tgt=de", "--train=documents", "CONTEXT=1", status=2)
    assert "CONTEXT needs --dev and --test" in unordered.stderr


@pytest.mark.parametrize(("name", "message"), [
    ("rules-system", "has only a written grammar"),
    pytest.param("syntax-system", "translates trees", marks=pytest.mark.thorough),
    ("transformer", "make a system of it with build-system"),
])
def test_what_cannot_be_adapted_is_refused(data, name, message):
    stderr = adapt(copied(name, data), data, status=1).stderr
    assert message in stderr.splitlines()[-1] and not (data / "adapted").exists()


@pytest.mark.parametrize(("more", "message"), [
    (["--method", "lora"], "--method is for pretrained models"),
    (["--twins"], "--twins is for pretrained models"),
    (["--context", 1], "--context is for pretrained encoder-decoder models"),
    (["--tokenized"], "leave out --tokenized"),
])
def test_a_setting_that_cannot_be_honoured_is_refused(data, more, message):
    assert message in adapt(copied("phrase-system", data), data, *more, status=2).stderr


@pytest.mark.parametrize(("name", "role"), [("new", "the training pairs"), ("dev", "--dev")])
def test_pairs_that_are_the_wrong_way_round_are_refused(data, name, role):
    write_pairs(data / name, [pair[::-1] for pair in PAIRS])
    assert f"{role}: the sides are the wrong way round" in adapt(copied("phrase-system", data), data, status=1).stderr
    assert not (data / "adapted").exists()


def test_the_recipe_refuses_a_wrong_start_before_any_work(data):
    assert "is not a system" in refusal("recipe", "finetune", "--from=nowhere", "--train=new", "--work=work", cwd=data)
    assert "give --src and --tgt" in recipe(data, "--from=some/model", "--train=new", status=2).stderr
    assert not (data / "work").exists()
    shutil.copytree(STORED / "phrase-system", data / "work/system")
    assert "that this run rewrites" in recipe(data, "--from=work/system", "--train=new", status=1).stderr


def test_a_label_is_learnt_in_the_case_in_which_translate_shows_it(data):
    system = copied("phrase-system", data)
    write(system / "truecase.source", "".join(f"{line}\n" for line in learn_truecase(["they feed the goat"] * 500)))
    write_preparation(system / "preparation", Preparation("'", set(), set()))
    write(system / "system.toml", 'preparation = "preparation"\n' + (system / "system.toml").read_text())
    labels = [("Feed Goat", "Ziege füttern"), ("Wash Goat", "Ziege waschen"), ("Feed Owl", "Eule füttern")]
    write_pairs(data / "new", [*labels * 3, *(pair for pair in PAIRS if "goat" not in pair[0])])
    adapt(system, data, "--keep-adapted")
    assert translations(data / "adapted", "Feed Goat", "Wash Goat") == ["Ziege füttern", "Ziege waschen"]


def test_merged_truecasers_are_the_one_of_both_texts():
    lines = (SAMPLE / "train.de").read_text().splitlines()
    assert list(merged_models(learn_truecase(lines[:900]), learn_truecase(lines[900:]))) == list(learn_truecase(lines))
