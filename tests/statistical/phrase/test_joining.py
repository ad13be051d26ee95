import shutil

import pytest

from mtkit.decoding.options import SearchSettings
from mtkit.decoding.protocol import Constraint, Request
from mtkit.system.directory import build_system, text_steps
from tests.decoding.searchers import searcher
from tests.lm.backoff_oracle import write_arpa
from tests.support import run, write

PHRASES = [("labour", "Arbeits￭"), ("policy", "Politik"), ("market", "Markt"), ("labour market", "Arbeitsmarkt"),
           ("the", "die")]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("joining")
    write(folder / "phrases", "".join(f"{source} ||| {target} ||| 0.5 ||| 0-0\n" for source, target in PHRASES))
    write(folder / "list", "Arbeits\tArbeit\tMarkt\nAußen\taußen\tPolitik\n")
    write_arpa(folder / "lm", {(word,): (-1, 0) for word in ("</s>", "<unk>")})
    run("compile-model", "--phrases", "phrases", "--lm", "lm", "--compounds", "list", "--output", "model", cwd=folder)
    (folder / "list").unlink()
    return folder / "model"


def ranked(model, text, *terms):
    search = searcher(model, SearchSettings(threads=1, distortion_limit=0))
    return search.decode([Request(text.split(), 0, terms)], 5)[0]


def test_a_new_compound_is_linked_to_both_source_words(model):
    [found] = ranked(model, "the labour policy the")
    assert (found.tokens, found.links) == (["die", "Arbeitspolitik", "die"], [(0, 0), (1, 1), (2, 1), (3, 2)])


def test_a_compound_that_comes_whole_and_in_parts_is_listed_once(model):
    assert [found.tokens for found in ranked(model, "labour market")] == [["Arbeitsmarkt"]]


def test_a_required_term_stays_a_word(model):
    assert ranked(model, "labour policy", Constraint(1, 2, [["Markt"]]))[0].tokens == ["Arbeit", "Markt"]


def test_a_filtered_copy_and_a_stored_system_keep_the_list(model, tmp_path):
    run("compile-model", model, "--filter", write(tmp_path / "text", "the labour policy\n"), "--output", tmp_path / "m")
    build_system(tmp_path / "system", [tmp_path / "m"], "en", "de", text_steps())
    shutil.rmtree(tmp_path / "m")
    shutil.rmtree(tmp_path / "system/models/main/arrays")
    lines = run("translate", tmp_path / "system", stdin="the <b>labour policy</b>\nthe labour 25\n").lines
    assert lines == ["die <b>Arbeitspolitik</b>", "die Arbeit 25"]


def test_the_list_needs_a_language_model(model, tmp_path):
    flags = "--phrases", model.parent / "phrases", "--compounds", model / "lm.compounds.gz", "--output", tmp_path / "m"
    assert "add --lm" in run("compile-model", *flags, status=2).stderr
