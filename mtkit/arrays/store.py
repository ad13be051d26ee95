"""NamedTuples of arrays as `.npy` files, mapped into memory so that opening costs nothing and jobs share the pages."""

from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np

from mtkit.streams import UserError

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])


def save_arrays(folder: Path, name: str, arrays: Any) -> None:
    """Write each field, or each field of a nested NamedTuple, as NAME.FIELD.npy."""
    for field, value in arrays._asdict().items():
        if isinstance(value, tuple):
            save_arrays(folder, f"{name}.{field}", value)
        else:
            # np.save reports a full disk without its error number.
            with open(folder / f"{name}.{field}.npy", "wb") as file:
                np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(value))
                file.write(np.ascontiguousarray(value).data)


def map_arrays(folder: Path, name: str, kind: type[Arrays]) -> Arrays:
    fields: dict[str, Any] = {}
    for field, hint in get_type_hints(kind).items():
        stem = f"{name}.{field}"
        fields[field] = _map(folder / f"{stem}.npy") if hint is np.ndarray else map_arrays(folder, stem, hint)
    return kind(**fields)


def _map(path: Path) -> np.ndarray:
    try:
        # Copy-on-write, since Numba would compile every kernel a second time for read-only arrays.
        return np.asarray(np.load(path, mmap_mode="c"))
    except (ValueError, EOFError):
        raise UserError(f"{path} is damaged or cut short; copy or build the model again") from None
