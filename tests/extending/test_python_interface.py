import doctest
import importlib
import sys

import pytest
import sacrebleu

import mtkit
from tests.support import ROOT, SAMPLE, run, shell


def test_the_manuals_examples_are_true(tmp_path, monkeypatch):
    shell(f"""
        tokenize -l en < '{SAMPLE}/train.en' > tok.en
        tokenize -l de < '{SAMPLE}/train.de' > tok.de
        align tok.en tok.de --append | extract-phrases > phrases
        train-lm -o 3 < tok.de > lm.arpa
        compile-model --phrases phrases --lm lm.arpa --output model
        build-system model --src en --tgt de --output run/system
    """, cwd=tmp_path)
    monkeypatch.chdir(tmp_path)
    page = str(ROOT / "docs" / "python.md")
    failed, attempted = doctest.testfile(page, module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert attempted and not failed


def test_importing_loads_nothing_else():
    script = "import sys, mtkit; print([name for name in sys.modules if name.startswith(('mtkit.', 'numpy'))])"
    assert shell(f'"{sys.executable}" -c "{script}"').lines == ["[]"]


@pytest.mark.parametrize("module, page", [
    ("mtkit", "python.md"),
    ("mtkit.extending", "plug-ins.md"),
    ("mtkit.extending.alignment", "plug-ins.md"),
    ("mtkit.extending.neural", "plug-ins.md"),
])
def test_every_exported_name_exists_and_is_in_the_manual(module, page):
    exporter, text = importlib.import_module(module), (ROOT / "docs" / page).read_text()
    for name in exporter.__all__:
        assert getattr(exporter, name).__name__ == name and f"`{name}" in text


def test_scores_equal_those_of_the_tools(tmp_path):
    lines = ["a red door", "", "the <s> car\xa0stops"]
    mtkit.train_language_model(lines, tmp_path / "lm", order=2)
    model, text = mtkit.LanguageModel(tmp_path / "lm"), "\n".join(lines)
    assert [f"{score:.5f}" for score in model.score(lines)] == run("score-lm", tmp_path / "lm", stdin=text).lines
    assert [f"{model.perplexity(lines):.4f}"] == run("score-lm", tmp_path / "lm", "--perplexity", stdin=text).lines

    translations, references = ((SAMPLE / name).read_text().splitlines() for name in ("dev.de", "test.de"))
    expected = sacrebleu.corpus_bleu(translations, [references]).score
    assert mtkit.corpus_bleu(translations, references).value == pytest.approx(expected)


@pytest.mark.parametrize("arguments", [("a b", "a b"), (["a b"], [["a b"]])])
def test_a_string_or_nested_list_is_not_mistaken_for_lines(arguments):
    with pytest.raises(TypeError, match="list of lines"):
        mtkit.corpus_bleu(*arguments)
