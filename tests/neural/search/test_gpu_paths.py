"""What makes a search fast on a GPU, tried on the CPU wherever it can be."""

import shutil
from contextlib import nullcontext

import ctranslate2
import pytest
import rapidfuzz.fuzz_cpp
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from mtkit.decoding.options import LoadOptions
from mtkit.decoding.protocol import Constraint, Request
from mtkit.models.opening import open_scorer
from mtkit.neural.architectures import layers
from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2
from mtkit.neural.search import cublas, torch_engine
from mtkit.neural.search.budget import Budget, OutOfGpuMemory
from mtkit.neural.search.ctranslate2_engine import device_of
from mtkit.streams import UserError
from tests.decoding.searchers import searcher
from tests.neural.search.random_models import SENTENCES, on_cpu, requests_for, scores, store_random_model, texts


class MatricesCast(TorchDispatchMode):
    """Counts those with 48 rows or columns, as only weights have here."""

    count = 0

    def __torch_dispatch__(self, operation, types, arguments=(), named=None):
        result = operation(*arguments, **named or {})
        is_cast = operation.overloadpacket in (torch.ops.aten.to, torch.ops.aten._to_copy)
        self.count += is_cast and result.dtype != arguments[0].dtype and result.ndim == 2 and 48 in result.shape
        return result


def test_bfloat16_casts_no_weight_during_a_search_and_finds_the_same(tmp_path, monkeypatch):
    model, requests = store_random_model(tmp_path, "words", feed_forward=48), requests_for(SENTENCES[:1])

    def search():
        decoder = searcher(model, on_cpu(precision="bfloat16"))
        decoder.decode(requests, 1)
        with MatricesCast() as casts:
            return scores(decoder.decode(requests, 1)), casts.count

    found, casts = search()
    monkeypatch.setattr(layers, "cast_to_bfloat16", lambda _: None)
    found_by_autocast, casts_by_autocast = search()
    assert found == found_by_autocast and casts == 0 < casts_by_autocast


@pytest.mark.parametrize("most_sentences", [2, 0])
def test_a_search_out_of_memory_goes_on_in_smaller_batches_while_there_are_any(most_sentences, tmp_path, monkeypatch):
    model, requests = store_random_model(tmp_path), requests_for(SENTENCES * 2)
    expected, start = searcher(model, on_cpu(engine="torch")).decode(requests, 1), Transformer.start

    def start_if_it_fits(network, source, *arguments):
        if len(source.lengths) > most_sentences:
            raise torch.OutOfMemoryError
        return start(network, source, *arguments)

    monkeypatch.setattr(Transformer, "start", start_if_it_fits)
    monkeypatch.setitem(torch_engine.BATCH_BUDGET, "cpu", 2000)
    with nullcontext() if most_sentences else pytest.raises(UserError, match="ran out of memory"):
        assert texts(searcher(model, on_cpu(engine="torch")).decode(requests, 1)) == texts(expected)


def test_smaller_batches_stay_only_if_they_helped():
    def needing(most):
        if budget.share_of(4096) > most:
            raise OutOfGpuMemory("cuda")

    budget = Budget()
    budget.fitted(lambda: needing(1500))
    with pytest.raises(OutOfGpuMemory):
        budget.fitted(lambda: needing(0))
    assert budget.share_of(4096) == 1024


def test_scoring_out_of_memory_goes_on_in_smaller_batches(tmp_path, monkeypatch):
    def scored():
        found = open_scorer(model, on_cpu()).score(requests, [request.tokens for request in requests])
        return [value for features in found for [value] in features.values()]

    def encode_if_it_fits(network, source):
        if len(source.lengths) > 2:
            raise torch.OutOfMemoryError
        return encode(network, source)

    model, requests, encode = store_random_model(tmp_path), requests_for(SENTENCES * 2), Transformer.encode
    expected = scored()
    monkeypatch.setattr(Transformer, "encode", encode_if_it_fits)
    assert scored() == pytest.approx(expected, rel=1e-4)


@pytest.mark.gpu
def test_a_search_is_fitted_into_what_memory_the_gpu_has(tmp_path):
    model, requests = store_random_model(tmp_path, feed_forward=1 << 15), requests_for(SENTENCES * 100)
    decoder = searcher(model, on_cpu(device="cuda"))
    torch.cuda.reset_peak_memory_stats()
    expected = decoder.decode(requests, 1)
    torch.cuda.empty_cache()
    held, total = torch.cuda.memory_reserved(), torch.cuda.get_device_properties().total_memory
    torch.cuda.set_per_process_memory_fraction((held + (100 << 20)) / total)
    try:
        assert torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated() > 200 << 20
        assert texts(decoder.decode(requests, 1)) == texts(expected)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@pytest.fixture
def gpu_without_cublas(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(cublas, "LIBRARY", "libcublas.so.absent")
    cublas.load_cublas.cache_clear()
    yield
    cublas.load_cublas.cache_clear()


def test_without_its_cublas_an_export_gives_way_to_torch(gpu_without_cublas, tmp_path, monkeypatch, capsys):
    model, requests = store_random_model(tmp_path), requests_for(SENTENCES[:1])
    export_ctranslate2(model, "int8")
    assert device_of(LoadOptions(device="auto")) == ("cpu", 0)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("mtkit.neural.devices.choose_device", lambda _: torch.device("cpu"))
    found = searcher(model, on_cpu(device="cuda")).decode(requests, 1)
    assert texts(found) == texts(searcher(model, on_cpu(engine="torch")).decode(requests, 1))
    assert "pip install nvidia-cublas-cu12" in capsys.readouterr().err


def test_cublas_from_pip_is_found(gpu_without_cublas, tmp_path, monkeypatch):
    (folder := tmp_path / "nvidia/cublas/lib").mkdir(parents=True)
    shutil.copy(rapidfuzz.fuzz_cpp.__file__, folder / cublas.LIBRARY)  # Any shared library will do.
    monkeypatch.syspath_prepend(tmp_path)
    assert device_of(LoadOptions(device="auto")) == ("cuda", 0) and not cublas.only_torch_has_gpu(LoadOptions())


@pytest.mark.gpu
def test_an_exported_model_runs_on_the_gpu_in_one_engine_or_another(tmp_path):
    model, requests = store_random_model(tmp_path), requests_for(SENTENCES)
    export_ctranslate2(model)
    engine = "ctranslate2" if cublas.load_cublas() else "auto"
    cpu, cuda = (searcher(model, on_cpu(device=device, engine=engine)).decode(requests, 1)
                 for device in ("cpu", "cuda"))
    assert texts(cuda) == texts(cpu)


@pytest.mark.gpu
@pytest.mark.parametrize("options", [{}, {"sample": True}, {"beam_margin": 2.0}], ids=str)
@pytest.mark.parametrize("network", [
    {}, {"cell": "ssru"}, {"architecture": "attention"}, {"architecture": "conv"}, {"architecture": "rnn"},
], ids=str)
def test_an_ensemble_finds_what_it_does_on_the_cpu_with_terms_and_links(network, options, tmp_path):
    models = [store_random_model(tmp_path / str(seed), seed=seed, **network) for seed in (0, 1)]
    requests = [*requests_for(SENTENCES), Request(["two", "dogs"], 9, [Constraint(1, 2, [["hunde"]])])]
    cpu, cuda = (searcher(models, on_cpu(device=device, engine="torch", **options)).decode(requests, 2)
                 for device in ("cpu", "cuda"))
    assert texts(cuda) == texts(cpu) and scores(cuda) == pytest.approx(scores(cpu), abs=1e-4)
    assert [ranked[0].links for ranked in cuda] == [ranked[0].links for ranked in cpu]
