"""Where a network runs."""

import re

import torch

from mtkit.streams import UsageError, UserError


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


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself; emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return torch.cpu._is_avx512_bf16_supported()
