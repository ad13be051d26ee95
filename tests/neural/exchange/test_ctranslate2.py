import shutil

import ctranslate2
import pytest

from mtkit.decoding.protocol import Constraint, Request
from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2
from mtkit.streams import UserError
from tests.decoding.searchers import searcher
from tests.neural.search.random_models import SENTENCES, on_cpu, requests_for, scores, store_random_model, texts
from tests.support import run


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    model = store_random_model(tmp_path_factory.mktemp("exported"), decoder_layers=3)
    export_ctranslate2(model)
    return model


def test_both_engines_give_the_same_lists_and_links(exported):
    requests = requests_for([*SENTENCES, ""])
    ours = searcher(exported, on_cpu(engine="torch")).decode(requests, 3)
    theirs = searcher(exported, on_cpu(engine="ctranslate2")).decode(requests, 3)
    assert texts(theirs) == texts(ours)
    assert [ranked[0].links for ranked in theirs] == [ranked[0].links for ranked in ours]
    assert scores(theirs) == pytest.approx(scores(ours), abs=1e-4)


def test_decoding_a_copy_imports_no_torch(exported, tmp_path):
    copy = shutil.copytree(exported, tmp_path / "copy", copy_function=shutil.copyfile)
    result = run("decode-beam", copy, "--engine", "ctranslate2", stdin="two dogs\n",
                 env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "ctranslate2" in imported
    assert not imported & {"torch", "numba"}
    assert [result.lines] == texts(searcher(exported, on_cpu(engine="torch")).decode(requests_for(["two dogs"]), 1))


def test_an_interrupted_job_has_one_waiting_batch_at_most_to_finish(exported, monkeypatch):
    waiting = []

    class Watched(ctranslate2.Translator):
        def translate_batch(self, *arguments, **named):
            results = super().translate_batch(*arguments, **named)
            waiting.append(self.num_queued_batches)
            return results

    monkeypatch.setattr(ctranslate2, "Translator", Watched)
    requests = requests_for([f"{sentence} {'dogs ' * extra}" for sentence in SENTENCES for extra in range(5)])
    searcher(exported, on_cpu(engine="ctranslate2", batch_size=1)).decode(requests, 1)
    assert len(waiting) >= len(requests)
    assert max(waiting) <= 1


def test_another_engine_takes_the_requests_with_terms(exported):
    requests = [Request(["two", "dogs"], 0, [Constraint(1, 2, [["hunde"]])]), Request(["hi"], 1)]
    expected = texts(searcher(exported, on_cpu(engine="torch")).decode(requests, 1))
    assert texts(searcher(exported, on_cpu()).decode(requests, 1)) == expected
    with pytest.raises(UserError, match="constraints"):
        searcher(exported, on_cpu(engine="ctranslate2")).decode(requests, 1)


def test_stale_weights_are_never_used(exported, tmp_path, capsys):
    export_ctranslate2(model := shutil.copytree(exported, tmp_path / "model"), "int8")
    store_random_model(model, seed=1, decoder_layers=3)
    requests = requests_for(SENTENCES)
    now, expected, before = (
        texts(searcher(path, on_cpu(engine=engine)).decode(requests, 1))
        for path, engine in [(model, "auto"), (model, "torch"), (exported, "auto")]
    )
    assert now == expected != before
    assert "has changed since it was exported" in capsys.readouterr().err
    with pytest.raises(UserError, match="run export-model"):
        searcher(model, on_cpu(engine="ctranslate2"))


def test_int8_is_close_and_independent_of_the_batch(tmp_path):
    model, requests = store_random_model(tmp_path, tie="all"), requests_for(SENTENCES)
    export_ctranslate2(model)
    exact = scores(searcher(model, on_cpu(engine="ctranslate2")).decode(requests, 1))
    run("export-model", model, "--to", "ctranslate2", "--quantize", "int8")
    alone, together = (searcher(model, on_cpu(batch_size=size)).decode(requests, 1) for size in (1, 64))
    assert texts(alone) == texts(together)
    assert scores(alone) == pytest.approx(exact, abs=0.2)
    assert scores(alone) != pytest.approx(exact, abs=1e-4)


def test_other_architectures_are_refused(tmp_path):
    with pytest.raises(UserError, match="only Transformers"):
        export_ctranslate2(store_random_model(tmp_path, architecture="rnn"))
