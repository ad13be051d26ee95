import numpy as np
import pytest
import torch

from mtkit.neural.model_directory import read_description
from mtkit.neural.network_settings import PRESETS, NetworkSettings
from mtkit.neural.training import defaults, plan
from mtkit.neural.training.defaults import Work, fitted, preset_for, suits_paper
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.preparation import prepare
from mtkit.neural.training.schedule import Schedule
from mtkit.neural.training.settings import Job, TrainingSettings
from mtkit.neural.training.team import Team
from tests.neural.training.toy_runs import ON_ONE_CPU, counting_pairs, events, train_here

GIB = 1 << 30
WMT14_DE, WMT14_FR = 130_000_000, 1_200_000_000


def settings_for(tokens, preset="tiny", **given):
    work = Work(tokens, NetworkSettings(9, 9, **PRESETS[preset]))
    return fitted(given, work, suits_paper(work))


def test_the_rate_rises_and_then_falls_to_zero_at_the_first_limit():
    schedule = Schedule(TrainingSettings(learning_rate=1.0, max_updates=900, max_epochs=10), updates_per_epoch=10)
    rates = [schedule.learning_rate(updates, 0) for updates in (0, 3, 7, 54, 100)]
    assert rates == pytest.approx([1 / 8, 4 / 8, 1, 0.5, 0])


def test_a_larger_corpus_gets_fewer_epochs_and_larger_updates():
    small, multi30k, large = map(settings_for, (20_000, 410_000, 9_000_000))
    assert small.max_epochs > large.max_epochs and small.update_tokens < large.update_tokens
    assert multi30k == TrainingSettings("muon", 0.008, update_tokens=2048, max_epochs=6)
    assert settings_for(20_000, max_minutes=5).max_epochs == 0


@pytest.mark.parametrize(("preset", "tokens", "updates", "dropout"), [
    ("base", WMT14_DE, 100_000, 0.1), ("big", WMT14_DE, 300_000, 0.3), ("big", WMT14_FR, 300_000, 0.1),
])
def test_a_big_run_follows_the_transformers_paper(preset, tokens, updates, dropout):
    settings = settings_for(tokens, preset)
    assert (settings.optimizer, settings.update_tokens, settings.dropout) == ("adam", 25_000, dropout)
    schedule = Schedule(settings, updates_per_epoch=8000)
    assert schedule.last_update == updates
    for step in (1, 3999, 4000, 4001, updates):
        equation_3 = PRESETS[preset]["width"] ** -0.5 * min(step**-0.5, step * 4000**-1.5)
        assert schedule.learning_rate(step - 1, 0) == pytest.approx(equation_3)


def test_what_is_given_overrides_the_paper():
    settings = settings_for(WMT14_DE, "big", optimizer="muon", dropout=0.0, max_epochs=99)
    assert (settings.learning_rate, settings.decay, settings.dropout) == (0.001, "linear", 0)
    assert (settings.max_epochs, settings.max_updates, settings.update_tokens) == (99, 0, 25_000)


@pytest.mark.parametrize(("tokens", "memory", "preset"), [
    (WMT14_FR, 0, "tiny"), (410_000, 80, "tiny"), (WMT14_DE, 80, "base"), (WMT14_FR, 80, "big"), (WMT14_FR, 11, "base"),
])
def test_the_size_suits_the_corpus_and_the_device(tokens, memory, preset):
    assert preset_for(tokens, memory * GIB) == preset


def test_the_team_changes_neither_the_update_nor_a_size_that_was_given(tmp_path, monkeypatch):
    source, target, _, *dev = map(str, counting_pairs(tmp_path)[:5])
    monkeypatch.setattr(defaults, "TOKENS_FOR_BASE", 0)
    monkeypatch.setattr(defaults, "TOKENS_FOR_PAPER", 0)

    def planned(team, **given):
        job = Job([source, target], dev, tmp_path, **given)
        return plan.Plan(job, prepare(job, tmp_path / "corpus", alone, Interruption()), team, None)

    alone = Team(torch.device("cpu"))
    on_cpu, on_gpus = planned(alone, preset="base"), planned(alone._replace(size=3, gpu_bytes=16 * GIB))
    assert on_cpu.fresh.settings == on_gpus.fresh.settings and on_gpus.settings.update_tokens == 25_000
    assert (on_cpu.settings.accumulate, on_gpus.settings.accumulate) == (4, 1)
    narrow = planned(alone._replace(gpu_bytes=16 * GIB), network={"width": 64}).prepared.description.settings
    assert (narrow.width, narrow.feed_forward) == (64, PRESETS["tiny"]["feed_forward"])


def test_a_run_keeps_its_size_on_another_device(tmp_path, monkeypatch):
    monkeypatch.setitem(PRESETS, "base", PRESETS["tiny"] | {"width": 16, "encoder_layers": 1, "decoder_layers": 1})
    arguments = [*counting_pairs(tmp_path)[:5], *ON_ONE_CPU, "--preset", "auto"]
    with monkeypatch.context() as on_gpu:
        on_gpu.setattr(plan, "preset_for", lambda *_: "base")
        model = train_here(tmp_path / "model", *arguments, "--max-updates", 1)
    train_here(model, *arguments, "--max-updates", 2)
    assert read_description(model).settings.width == 16 and events(model, "resume")


def test_varied_text_gets_more_epochs_and_smaller_updates():
    captions, news = (defaults.variety_of(np.arange(900_000) % types) for types in (300, 5000))
    assert (captions, defaults.variety_of(np.arange(750)), news) == pytest.approx((1, 1.5, 1.8))
    plain, varied = (fitted({}, Work(900_000, NetworkSettings(9, 9), variety=each), False) for each in (captions, news))
    assert (plain.max_epochs, plain.update_tokens, varied.max_epochs, varied.update_tokens) == (5, 4096, 8, 2048)
