"""Linear layers for a large network on the CPU, whose weights stay in bfloat16 if they are stored so, or take 8 bits.

A decoder's step has few rows, so its time goes on fetching the weights, which torch would first widen and reorder.
Here the columns are cut into groups, and each group is packed once, as a layer of `compiled/layout.py`.
"""

import math
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mtkit.neural.compiled.layout import EXTRA, PANEL, SCALE, STRIP, TILE_ROWS, aligned, rounded_up
from mtkit.neural.compiled.packing import in_strips, with_extra_words
from mtkit.neural.fast.packed_kernels import levels_of, multiply_groups

# In 8 bits each group has its own scale. A language model has a few huge activations (Dettmers et al. 2022), which
# with one scale for the whole row would round all the others to nothing.
GROUP = 256  # inputs
BLOCK = 256  # outputs
LEAST_FOR_A_THREAD = 1 << 22  # multiplications


def with_packed_layers(network: Any, precision: str, threads: int) -> Any:
    """Change a network in place, so that it computes in float32 whatever its weights were loaded as."""
    helpers = ThreadPoolExecutor(threads)
    for name in [name for name, module in network.named_modules() if type(module) is nn.Linear]:
        network.set_submodule(name, PackedLinear(network.get_submodule(name), precision == "int8", helpers, threads))
    for module in network.modules():
        stays_narrow = isinstance(module, nn.Embedding) and precision != "float32"
        if stays_narrow:
            module.register_forward_hook(lambda _module, _ids, rows: rows.float())
        for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
            if tensor.is_floating_point():  # Always a copy, since a view would keep the whole file in memory.
                tensor.data = tensor.data.to(tensor.dtype if stays_narrow else torch.float32, copy=True)
    return network


class PackedLinear(nn.Module):
    """A row's result depends neither on the other rows nor on the number of threads."""

    def __init__(self, layer: nn.Linear, in_8_bits: bool, helpers: Executor, threads: int) -> None:
        super().__init__()
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self._helpers, self._threads = helpers, threads
        self.bias = torch.zeros(self.out_features) if layer.bias is None else layer.bias.data.float().clone()
        is_halved = layer.weight.dtype == torch.bfloat16
        self._kind = torch.int8 if in_8_bits else torch.bfloat16 if is_halved else torch.float32
        self._per_word = torch.float32.itemsize // self._kind.itemsize
        self._groups, self._group = _cut(self.in_features, GROUP, STRIP)
        blocks, block = _cut(self.out_features, BLOCK, PANEL)
        self._packed = aligned(blocks, self._groups, block // STRIP, self._group // self._per_word + EXTRA, STRIP)
        parts = zip(self._packed, layer.weight.data.split(block), self.bias.split(block), strict=True)
        for packed, rows, bias in parts:
            groups = self._in_groups(rows, block).flatten(0, 1)
            words = groups.view(torch.float32) if self._kind == torch.bfloat16 else groups.float()
            biases = np.pad(bias.numpy(), (0, len(words) - len(bias)))  # Only the first group adds them.
            packed[:] = in_strips(with_extra_words(words.numpy(), biases, in_8_bits)).reshape(packed.shape)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, self.in_features).float()
        values = self._in_groups(rows, rounded_up(len(rows), TILE_ROWS)).numpy()
        if self._kind == torch.int8:
            values = levels_of(values)
        blocks, _, strips = self._packed.shape[:3]
        outputs = torch.empty(values.shape[1], blocks * strips * STRIP)

        def fill(share: tuple[int, int]) -> None:
            multiply_groups(values, self._packed, self._per_word, *share, outputs.numpy())

        threads = min(self._threads, blocks, outputs.numel() * self.in_features // LEAST_FOR_A_THREAD or 1)
        own, *others = pairwise(blocks * number // threads for number in range(threads + 1))
        helped = self._helpers.map(fill, others)
        fill(own)
        list(helped)
        return outputs[: len(rows), : self.out_features].contiguous().view(*inputs.shape[:-1], self.out_features)

    @cached_property
    def weight(self) -> Tensor:
        """In float32, for the few architectures that read a layer's matrix themselves."""
        rows = torch.from_numpy(self._packed).permute(0, 2, 4, 1, 3)  # (blocks, strips, STRIP, groups, words + EXTRA)
        matrix = rows[..., :-EXTRA].contiguous().view(self._kind).float()
        if self._kind == torch.int8:
            matrix *= rows[..., SCALE - EXTRA, None]
        return matrix.view(-1, self._groups * self._group)[: self.out_features, : self.in_features]

    def _in_groups(self, matrix: Tensor, rows: int) -> Tensor:
        """(groups, rows, columns), padded with zeros."""
        padded = functional.pad(matrix, (0, self._groups * self._group - self.in_features, 0, rows - len(matrix)))
        return padded.reshape(rows, self._groups, self._group).transpose(0, 1).contiguous()


def _cut(size: int, largest: int, multiple: int) -> tuple[int, int]:
    """Into how many equal parts, and their size."""
    part = rounded_up(math.ceil(size / math.ceil(size / largest)), multiple)
    return math.ceil(size / part), part
