"""When the compiled engine runs. Asking imports nothing heavy, unless the machine may have a GPU."""

import ctypes
import zlib
from collections.abc import Sequence
from pathlib import Path

from mtkit.decoding.options import LoadOptions
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.plain import is_plain

ORIGINALS = [Path(__file__).parents[1] / "architectures" / name
             for name in ("transformer.py", "simple_recurrence.py", "positions.py")]
# Of the versions that `passes.py` and CUDA graphs follow. Whoever edits one of them gets torch, which runs the edit.
ORIGINAL_CHECKSUM = 0x783DE77E


def obstacle_to_compiling(networks: Sequence[NetworkSettings], load: LoadOptions) -> str | None:
    others = [settings.architecture for settings in networks if settings.architecture != "transformer"]
    if others:
        return f"the architecture '{others[0]}'"
    obstacles = {
        f"--engine {load.engine}": load.engine != "auto",
        "--precision bfloat16": load.precision == "bfloat16",
        f"--device {load.device}": load.device.lower() not in ("auto", "cpu"),
        "MTKIT_PLAIN or NUMBA_DISABLE_JIT": is_plain(),
        "an edited Transformer": original_checksum() != ORIGINAL_CHECKSUM,
    }
    if obstacle := next(filter(obstacles.get, obstacles), None):
        return obstacle
    return "a GPU" if load.device.lower() == "auto" and load.precision != "int8" and _has_gpu() else None


def original_checksum() -> int:
    return zlib.crc32("".join(path.read_text(encoding="utf-8") for path in ORIGINALS).encode())


def _has_gpu() -> bool:
    """Without NVIDIA's driver or AMD's, torch need not be asked."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        if not Path("/dev/kfd").exists():
            return False
    from mtkit.neural.devices import choose_device

    return choose_device("auto").type != "cpu"
