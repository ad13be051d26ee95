"""Where a network runs."""

import functools
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import takewhile
from typing import TypeVar

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from mtkit.neural.allocator import keep_freed_memory
from mtkit.neural.search.budget import OutOfGpuMemory
from mtkit.streams import UsageError, UserError

Module = TypeVar("Module", bound=torch.nn.Module)


def choose_device(name: str) -> torch.device:
    """The device that `--device` names."""
    name = name.lower()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9]\d*))?", name):
        raise UsageError(f"--device {name} is not a device; give cpu, cuda or cuda:N")
    if name != "cpu" and int(name[5:] or 0) >= (count := torch.cuda.device_count()):
        raise UserError(f"--device {name}: torch {torch.__version__} finds {count} CUDA devices; use --device cpu")
    return torch.device(name)


def moved(network: Module, device: torch.device | str, can_halve: bool = False) -> Module:
    """`can_halve` if `--precision bfloat16` would make it smaller."""
    try:
        return network.to(device)
    except torch.OutOfMemoryError:
        raise UserError(f"the model does not fit into {device}; free that of other programs, or give "
                        f"{'--precision bfloat16 or ' * can_halve}--device cpu") from None


@contextmanager
def running_on(device: torch.device, precision: str) -> Iterator[None]:
    try:
        with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16"):
            yield
    except torch.OutOfMemoryError:
        raise OutOfGpuMemory(device) from None


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself; emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and "avx512_bf16" in cpu_traits()


def has_fast_float16(device: torch.device) -> bool:
    """Whether it is a GPU with tensor cores."""
    return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 7


@functools.cache
def cpu_traits() -> frozenset[str]:
    """The words in which Linux describes the first processor, such as its maker and its instruction sets."""
    with suppress(OSError), open("/proc/cpuinfo") as description:
        return frozenset(word for line in takewhile(str.strip, description) for word in line.split())
    return frozenset()


def product_dtype(device: torch.device) -> torch.dtype:
    """What products are now computed in."""
    autocast = device.type != "meta" and torch.is_autocast_enabled(device.type)
    return torch.get_autocast_dtype(device.type) if autocast else torch.float32


def attention_for_sentences(device: torch.device) -> AbstractContextManager[object]:
    """Without FlashAttention, whose tiles are 128 tokens long and would be mostly empty."""
    return sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]) if device.type == "cuda" else nullcontext()


def tune_for_training(threads: int) -> None:
    tune_process(threads)
    torch.set_flush_denormal(True)  # Decaying optimiser state would otherwise reach these slow numbers.
    _allow_tf32(True)


def tune_process(threads: int) -> None:
    """Settings that affect the whole process."""
    torch.set_num_threads(threads)
    # cuDNN's attention builds a plan for each new shape, and nearly every batch has one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    _allow_tf32(False)  # so that a batch does not change a search's text
    keep_freed_memory()


def _allow_tf32(allowed: bool) -> None:
    """For a GPU's float32 products. Recurrent layers are cuDNN's, which uses it unless told not to."""
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = allowed
