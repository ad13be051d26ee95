"""Training a joint model by noise-contrastive estimation, against other translations of the same source word.

With that noise (Zhang et al. 2015, "A binarized neural network joint model"), a score is the log of how much likelier
the context makes a word than its source word alone does. That is what the phrase table does not know, and it needs no
sum over the vocabulary. The settings were chosen on the dev sets of MAFAND-MT and WMT news.
"""

import math

import torch
from torch.nn import functional

from mtkit.formats.joint_model import HISTORY, REACH, UNKNOWN_WORD, WINDOW, JointNetwork
from mtkit.statistical.joint.examples import Examples, Side
from mtkit.streams import Progress, report

WIDTH, HIDDEN = 64, 128
BATCH = 1_024
RIVALS, FROM_SAME_SOURCE = 7, 0.8  # The other rivals are drawn from all the target words.
LAYER_RATE, PARTS_RATE = 0.002, 0.012  # for Adam and AdaGrad


class _PartVectors:
    """An update touches only the parts that were last looked up, and AdaGrad keeps one sum for each."""

    def __init__(self, side: Side, width: int, scale: float) -> None:
        self._parts = torch.from_numpy(side.parts)
        self._vectors = scale * torch.randn(side.parts.max() + 1, width)
        self._squares = torch.full((len(self._vectors),), 1e-6)

    def __call__(self, words: torch.Tensor) -> torch.Tensor:
        distinct, word_places = words.unique(return_inverse=True)
        self._used, part_places = self._parts[distinct].unique(return_inverse=True)
        self._rows = self._vectors[self._used].requires_grad_()
        return functional.embedding(word_places, functional.embedding_bag(part_places, self._rows, mode="sum"))

    def update(self, rate: float) -> None:
        gradient = self._rows.grad
        assert gradient is not None
        self._squares[self._used] += gradient.square().mean(dim=1)
        self._vectors.index_add_(0, self._used, gradient * (-rate * self._squares[self._used].rsqrt())[:, None])

    def of_all_words(self) -> torch.Tensor:
        return functional.embedding_bag(self._parts, self._vectors, mode="sum")


class _Noise:
    def __init__(self, source_words: torch.Tensor, is_linked: torch.Tensor) -> None:
        self._groups = 2 * source_words + is_linked
        self._by_group, self._sizes = self._groups.argsort(stable=True), self._groups.bincount()
        self._firsts = self._sizes.cumsum(0) - self._sizes

    def rivals(self, examples: torch.Tensor) -> torch.Tensor:
        """(examples, RIVALS): other examples, whose target words are to lose."""
        groups, shape = self._groups[examples, None], (len(examples), RIVALS)
        anywhere = torch.randint(len(self._groups), shape)
        alike = self._by_group[self._firsts[groups] + anywhere % self._sizes[groups]]
        return torch.where(torch.rand(shape) < FROM_SAME_SOURCE, alike, anywhere)


class _Learner:
    def __init__(self, examples: Examples) -> None:
        self._examples, (source, target, positions, places) = examples, examples
        self._sources, self._targets = torch.from_numpy(source.text), torch.from_numpy(target.text)
        self._positions = torch.from_numpy(positions)
        self._centres, self._is_linked = map(torch.from_numpy, divmod(places, 2))
        self._noise = _Noise(self._sources[self._centres], self._is_linked)
        self._window, self._history = _PartVectors(source, WIDTH, 0.05), _PartVectors(target, WIDTH, 0.05)
        self._output = _PartVectors(target, HIDDEN + 1, 0.01)
        self._layer = torch.nn.Linear((WINDOW + HISTORY) * WIDTH + 1, HIDDEN)
        self._adam = torch.optim.Adam(self._layer.parameters())

    def learn(self, batch: torch.Tensor, share_left: float) -> float:
        """The batch's summed loss."""
        log_odds = self._scores(batch, torch.cat([batch[:, None], self._noise.rivals(batch)], 1)) - math.log(RIVALS)
        loss = functional.softplus(-log_odds[:, 0]).sum() + functional.softplus(log_odds[:, 1:]).sum()
        self._adam.zero_grad()
        loss.backward()
        self._adam.param_groups[0]["lr"] = LAYER_RATE * share_left
        self._adam.step()
        for vectors in (self._window, self._history, self._output):
            vectors.update(PARTS_RATE * min(2 * share_left, 1))
        return loss.item()

    def network(self) -> JointNetwork:
        output = self._output.of_all_words()
        output[UNKNOWN_WORD] = 0  # It knows nothing for or against such a word.
        return JointNetwork(
            self._examples.source.words, self._examples.target.words, self._window.of_all_words().numpy(),
            torch.cat([self._history.of_all_words(), output], 1).numpy(),
            torch.cat([self._layer.weight.T, self._layer.bias[None]]).detach().numpy(),
        )

    def _scores(self, batch: torch.Tensor, candidates: torch.Tensor) -> torch.Tensor:
        window = self._window(self._sources[self._centres[batch, None] + torch.arange(-REACH, REACH + 1)])
        history = self._history(self._targets[self._positions[batch, None] - 1 - torch.arange(HISTORY)])
        hidden = self._layer(torch.cat([window.flatten(1), history.flatten(1), self._is_linked[batch, None]], 1)).relu()
        outputs = self._output(self._targets[self._positions[candidates]])
        return (outputs * functional.pad(hidden, (0, 1), value=1)[:, None]).sum(dim=2)


def train(examples: Examples, epochs: int, seed: int) -> JointNetwork:
    torch.set_num_threads(1)  # The batches are small, and the result is then the same on any number of cores.
    torch.manual_seed(seed)
    learner, count, done = _Learner(examples), len(examples.positions), 0
    with Progress("training", epochs * count, "words") as progress:
        for epoch in range(1, epochs + 1):
            loss = 0.0
            for batch in torch.randperm(count).split(BATCH):
                loss += learner.learn(batch, 1 - done / (epochs * count))
                done += len(batch)
                progress.advance(len(batch))
            report(f"epoch {epoch}: loss {loss / count:.3f}")
    return learner.network()
