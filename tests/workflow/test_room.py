"""Estimating what a run needs, and refusing one that cannot fit."""

import re
import shutil
from types import SimpleNamespace

import pytest

from mtkit.statistical.needs import TextSize, estimate_needs
from mtkit.workflow import room
from tests.support import SAMPLE, run, shared, write

GIGABYTE = 10**9


def needs_of(pairs, prune_above=200_000, lm_order=5, max_memory=2 * GIGABYTE):
    text = TextSize(tokens=28 * pairs, bytes=160 * pairs, lines=pairs)
    return estimate_needs(text, text, TextSize(0, 0, 0), "phrases", prune_above, lm_order, max_memory)


@pytest.fixture
def obstacles(monkeypatch, tmp_path):
    def on_a_machine(needs, disk=10**6, memory=1000, runs_here=True):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=disk * GIGABYTE))
        monkeypatch.setattr(room, "memory_limit", lambda: memory * GIGABYTE)
        return " ".join(room.obstacles(needs, tmp_path, runs_here))

    return on_a_machine


def test_the_estimate_is_near_what_moses_extracts_from_multi30k():
    text = shared("data/multi30k/tok")
    estimate = run("estimate-needs", text / "train.en", text / "train.de").stdout
    assert 0.79 < float(re.search(r"([\d.]+) million rows", estimate)[1]) < 3 * 0.79


@pytest.mark.parametrize(("prune_above", "millions"), [(None, 75.2), (100_000, 25.9)])
def test_the_estimate_is_near_the_ngrams_of_the_best_preset_on_europarl(prune_above, millions):
    text = TextSize(tokens=8.5e6, bytes=50_000_000, lines=289_000)
    needs = estimate_needs(text, text, TextSize(0, 0, 0), "phrases", prune_above, 5, 2 * GIGABYTE, further_models=3)
    assert needs.ngrams == pytest.approx(millions * 1e6, rel=0.15)


def test_each_limit_is_named_with_its_cure(obstacles):
    assert obstacles(needs_of(2_000_000), disk=100, memory=4) == ""
    assert "set PRUNE_ABOVE" in obstacles(needs_of(30_000_000, prune_above=None))
    assert "--prune 0 0 1" in obstacles(needs_of(80_000_000))
    assert obstacles(needs_of(50_000_000, lm_order=0)) == ""
    assert "has 5.0 GB free; choose another --work" in obstacles(needs_of(2_000_000), disk=5)
    assert "has 2.0 MB free" in obstacles(needs_of(30_000), disk=0.002)
    assert "lower MAX_MEMORY" in obstacles(needs_of(2_000_000, max_memory=16 * GIGABYTE), memory=8)


def test_memory_that_will_not_be_used_here_is_not_asked_for(obstacles):
    assert obstacles(needs_of(30_000, max_memory=64 * GIGABYTE), memory=4) == ""
    assert obstacles(needs_of(2_000_000, max_memory=64 * GIGABYTE), memory=4, runs_here=False) == ""


def test_what_an_earlier_run_wrote_counts_as_room(obstacles, tmp_path):
    needs = needs_of(10)
    assert "of disk" in obstacles(needs, disk=0)
    write(tmp_path / "links", bytes(int(needs.disk) + 1))
    assert obstacles(needs, disk=0) == ""


def test_a_limit_on_any_enclosing_control_group_counts(monkeypatch, tmp_path):
    monkeypatch.setattr(room, "CGROUPS", tmp_path)
    monkeypatch.setattr(room, "OWN_CGROUPS", write(tmp_path / "own", "0::/job/step\n"))
    (tmp_path / "job/step").mkdir(parents=True)
    write(tmp_path / "job/step/memory.max", "max\n")
    write(tmp_path / "job/memory.max", "12345\n")
    assert room.memory_limit() == 12345


def test_a_recipe_that_cannot_fit_stops_before_it_prepares_any_text(tmp_path):
    result = run("recipe", "pbsmt", "--src=en", "--tgt=de", "--train", SAMPLE / "train", "--work", tmp_path,
                 "LM_ORDER=9999999", status=1)
    assert "billion n-grams" in result.stderr and "prepare-text" not in result.stderr
