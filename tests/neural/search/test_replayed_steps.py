"""Recorded steps against plain ones. On the CPU, a replay is the recorded function run again on the same tensors."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch

from mtkit.decoding.protocol import Constraint, Request
from mtkit.neural.search import replayed_steps, torch_engine
from tests.decoding.searchers import searcher
from tests.neural.search.random_models import SENTENCES, TEXT, on_cpu, requests_for, scores, store_random_model, texts

LINES = [*SENTENCES, *(" ".join(TEXT.split()[start : 2 * start]) for start in range(1, 20))]
REQUESTS = [*requests_for(LINES), Request(["two", "dogs"], 99, [Constraint(1, 2, [["hunde"]])])]


def assert_same(found, expected):
    assert texts(found) == texts(expected) and scores(found) == pytest.approx(scores(expected), abs=1e-4)
    assert [ranked[0].links for ranked in found] == [ranked[0].links for ranked in expected]


@pytest.mark.parametrize("options", [{}, {"beam": 1}, {"sample": True}, {"beam_margin": 2.0}], ids=str)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_search_finds_the_same_through_many_windows(device, options, tmp_path, monkeypatch):
    models, nbest = [store_random_model(tmp_path / str(seed), seed=seed) for seed in (0, 1)], options.get("beam", 2)
    expected = searcher(models, on_cpu(engine="torch", **options)).decode(REQUESTS, nbest)
    recorder = replayed_steps._recorder if device == "cuda" else lambda _: SimpleNamespace(record=lambda work: work)
    windows = []
    monkeypatch.setattr(replayed_steps, "_recorder", lambda device: windows.append(1) or recorder(device))
    monkeypatch.setattr(replayed_steps, "STEPS_IN_WINDOW", 3)
    monkeypatch.setattr(replayed_steps, "FREE_ROWS", 4)
    monkeypatch.setattr(torch_engine, "can_record", lambda _: True)
    monkeypatch.setattr(torch.Tensor, "new_empty", lambda self, *shape: self.new_zeros(*shape) + torch.nan)
    assert_same(searcher(models, on_cpu(device=device, engine="torch", **options)).decode(REQUESTS, nbest), expected)
    assert len(windows) > 4


@pytest.mark.gpu
def test_threads_share_a_gpu_and_its_memory_does_not_grow(tmp_path):
    models = [store_random_model(tmp_path / str(seed), seed=seed) for seed in (0, 1)]
    expected = [searcher(model, on_cpu(engine="torch")).decode(REQUESTS, 2) for model in models]
    decoders, reserved = [searcher(model, on_cpu(device="cuda")) for model in models], []
    with ThreadPoolExecutor(2) as threads:
        for _ in range(4):
            found = threads.map(lambda decoder: decoder.decode(REQUESTS, 2), decoders * 2)
            for pair in zip(found, expected * 2, strict=True):
                assert_same(*pair)
            reserved.append(torch.cuda.memory_reserved())
    assert reserved[-1] <= reserved[1] + (4 << 20)
