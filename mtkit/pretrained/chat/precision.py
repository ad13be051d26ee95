"""Loading a local chat model's network in the form that is fastest for its device and `--precision`."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from mtkit.decoding.options import LoadOptions
from mtkit.neural.compiled.layout import has_8_bit_products
from mtkit.neural.devices import has_fast_bfloat16, moved
from mtkit.neural.fast.products import with_fast_products
from mtkit.neural.plain import is_plain
from mtkit.pretrained.loading import load_model
from mtkit.streams import UsageError

LEAST_PACKED_SHARE = 0.9  # of the weights; a mixture of experts has most of its own in layers of another kind


def load_network(folder: Path, device: torch.device, load: LoadOptions) -> Any:
    obstacles = {"on a GPU": device.type != "cpu", "on a CPU without AVX2": not has_8_bit_products(),
                 "with MTKIT_PLAIN or NUMBA_DISABLE_JIT": is_plain()}
    obstacle = next(filter(obstacles.get, obstacles), None)
    is_halved = load.precision == "bfloat16"
    if not obstacle and not (is_halved and has_fast_bfloat16(device)):
        network = load_model(folder, "AutoModelForCausalLM", dtype=torch.bfloat16 if is_halved else "auto")
        if _packed_share(network) >= LEAST_PACKED_SHARE:
            from mtkit.neural.fast.packed_linear import with_packed_layers

            return with_packed_layers(network, load.precision, load.threads)
        obstacle = f"for a network of the type '{network.config.model_type}'"
        del network
    if load.precision == "int8":
        raise UsageError(f"a local chat model cannot honour --precision int8 {obstacle}; give bfloat16, or run a "
                         "quantised copy on a server and name it with --endpoint")
    network = load_model(folder, "AutoModelForCausalLM", dtype=getattr(torch, load.precision))
    return with_fast_products(moved(network, device, can_halve=not is_halved))


def _packed_share(network: Any) -> float:
    """Tables of embeddings count too, since they are only looked up."""
    packed = {module.weight for module in network.modules()
              if type(module) is nn.Linear or isinstance(module, nn.Embedding)}
    return sum(map(torch.numel, packed)) / network.num_parameters()
