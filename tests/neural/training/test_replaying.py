"""Batches on grids, and the CUDA graphs that are recorded for them."""

import numpy as np
import pytest
import torch

from mtkit.neural.model_directory import build_network
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.training import replaying
from mtkit.neural.training.batching import Batches
from mtkit.neural.training.grids import rounded_up
from mtkit.neural.training.settings import TrainingSettings
from mtkit.neural.training.team import Team
from mtkit.neural.training.updates import Updater
from tests.neural.training.toy_runs import encoded, random_lines

CPU, CUDA = torch.device("cpu"), torch.device("cuda:0")
VARIANTS = [{}, {"r_drop": 1.0}, {"accumulate": 2}, {"network": {"cell": "ssru"}}, {"network": {"norm": "post"}}]


def linked_corpus():
    """The sides differ in length, and each target piece but the end symbol is linked to the first two of the source."""
    sides = (random_lines(300, seed, longest=20) for seed in (0, 1))
    corpus, vocabulary, outputs = encoded(list(zip(*sides, strict=True)))
    links = np.outer(corpus.target.ids != vocabulary.end, [0, 2])
    return corpus._replace(links=links), vocabulary, outputs


def trained(device, updates, uses_grids=False, dropout=0.0, precision="float32", network=None, team=1, **training):
    """The updater, and the loss of each update."""
    torch.manual_seed(0)
    corpus, vocabulary, outputs = linked_corpus()
    shape = NetworkSettings(len(vocabulary), outputs, width=32, heads=2, encoder_layers=1, decoder_layers=2,
                            guided=True, **network or {})
    settings = TrainingSettings(optimizer="adam", precision=precision, clip_norm=0, **training)
    network = build_network(shape, dropout).to(device)
    updater = Updater(network, corpus, vocabulary.start, settings, Team(device, size=team))
    updater.feeder.uses_grids |= uses_grids
    batches, losses = Batches(corpus, 500, seed=1), []
    for number in range(updates):
        updater.feeder.prefetch(number + 1, batches.pairs(number + 1))
        losses.append(updater.update(number, batches.pairs(number), rate=1e-4)[0].item())
    return updater, losses


def assert_same_gradients(found, expected, tolerance):
    """Adam's means hold those of all the updates."""
    means = [torch.cat([values.flatten().cpu() for name, values in each.optimizer.state.items() if "mean" in name])
             for each in (found, expected)]
    assert (means[0] - means[1]).norm() <= tolerance * means[1].norm()


def test_a_side_is_rounded_up_by_at_most_an_eighth_to_one_of_few_numbers():
    rounded = {number: rounded_up(number) for number in range(1, 4097)}
    assert all(number <= side <= 1.125 * number for number, side in rounded.items())
    assert len(set(rounded.values())) == 80


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_grid_changes_neither_loss_nor_gradients(variant, monkeypatch):
    monkeypatch.setenv("MTKIT_PLAIN", "1")
    packed, expected = trained(CPU, 3, **variant)
    padded, found = trained(CPU, 3, uses_grids=True, **variant)
    assert found == pytest.approx(expected, rel=1e-5)
    assert_same_gradients(padded, packed, 1e-4)


@pytest.mark.gpu
@pytest.mark.parametrize("variant", [*VARIANTS, {"team": 2}], ids=str)
def test_replays_give_the_losses_and_gradients_of_the_cpu(variant, monkeypatch):
    monkeypatch.setattr(torch.distributed, "broadcast", lambda *_: None)
    monkeypatch.setattr(torch.distributed, "all_reduce", lambda values: values.mul_(2))  # as if from a twin
    monkeypatch.setattr(torch.backends.cuda.matmul, "allow_tf32", False)
    replayed, found = trained(CUDA, 30, **variant)
    monkeypatch.setenv("MTKIT_PLAIN", "1")
    plain, expected = trained(CPU, 30, **variant)
    assert len(replayed.replayer.recordings) > 1 and found == pytest.approx(expected, rel=1e-3)
    assert_same_gradients(replayed, plain, 1e-2)


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_replay_drops_out_what_the_pass_itself_would(precision, monkeypatch):
    replayed, found = trained(CUDA, 30, dropout=0.3, precision=precision)
    monkeypatch.setattr(replaying, "MAX_RECORDINGS", 0)
    launched, expected = trained(CUDA, 30, dropout=0.3, precision=precision)
    assert len(replayed.replayer.recordings) > len(launched.replayer.recordings) == 0
    assert found == pytest.approx(expected, rel=1e-4)
    assert_same_gradients(replayed, launched, 1e-3)


@pytest.mark.gpu
def test_a_recording_that_runs_out_of_memory_loses_no_update(monkeypatch):
    plain, expected = trained(CUDA, 30, dropout=0.3)
    backpropagate = Updater._backpropagate

    def failing_when_recorded(updater, *arguments):
        loss = backpropagate(updater, *arguments)
        if torch.cuda.is_current_stream_capturing() and len(updater.replayer.recordings):
            torch.empty(1 << 40, device=CUDA)
        return loss

    monkeypatch.setattr(Updater, "_backpropagate", failing_when_recorded)
    updater, found = trained(CUDA, 30, dropout=0.3)
    assert len(updater.replayer.recordings) == 0 and updater.feeder.parts == 1
    assert found == pytest.approx(expected, rel=1e-4)
    assert_same_gradients(updater, plain, 1e-3)


@pytest.mark.gpu
def test_nothing_is_recorded_on_a_gpu_with_little_room(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (torch.cuda.memory_reserved(device), 0))
    assert not trained(CUDA, 30)[0].replayer.recordings


@pytest.mark.gpu
def test_compiled_layers_are_replayed_too(monkeypatch, capsys):
    plain, expected = trained(CUDA, 30)
    monkeypatch.setenv("MTKIT_COMPILE", "1")
    torch.compiler.reset()
    compiled, found = trained(CUDA, 30)
    assert len(compiled.replayer.recordings) > 1 and found == pytest.approx(expected, rel=1e-3)
    assert_same_gradients(compiled, plain, 0.02)
    assert "torch.compile failed" not in capsys.readouterr().err
