"""From a Transformer's stored weights to the arrays that `layout.py` describes."""

from collections.abc import Iterator, Mapping

import numpy as np

from mtkit.neural.compiled.layout import BIAS, EXTRA, SCALE, STRIP, SUM, rounded_up
from mtkit.neural.model_directory import CURE
from mtkit.neural.network_settings import NetworkSettings
from mtkit.streams import UserError

LARGEST_WEIGHT = 127


def packed_weights(
    settings: NetworkSettings, weights: Mapping[str, np.ndarray], in_8_bits: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """By the name of each module. Raises KeyError or ValueError for weights that are not those of such a network."""
    return _Packer(settings, weights, in_8_bits).whole()


def quantized(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """8-bit weights, and the scale of each row.

    Without VNNI, x86 adds the products of neighbouring pairs in 16 bits. The scale keeps the sum of each pair within
    128, so that with inputs up to 255 nothing overflows, and every CPU gets the same integers.
    """
    pairs = matrix[:, :-1:2] + matrix[:, 1::2]
    largest = np.maximum(np.abs(matrix).max(axis=1), np.abs(pairs).max(axis=1, initial=0))
    scales = np.maximum(largest / LARGEST_WEIGHT, np.finfo(np.float32).tiny)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def with_extra_words(matrix: np.ndarray, bias: np.ndarray, in_8_bits: bool) -> np.ndarray:
    extra = np.zeros((len(matrix), EXTRA), np.float32)
    extra[:, BIAS] = bias
    if in_8_bits:
        integers, extra[:, SCALE] = quantized(matrix)
        extra[:, SUM], matrix = extra[:, SCALE] * integers.sum(axis=1), integers.view(np.float32)
    return np.concatenate([matrix, extra], axis=1)


def in_strips(rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rows.reshape(-1, STRIP, rows.shape[1]).swapaxes(1, 2))


class _Packer:
    def __init__(self, settings: NetworkSettings, weights: Mapping[str, np.ndarray], in_8_bits: bool) -> None:
        self._settings, self._unread, self._in_8_bits = settings, dict(weights), in_8_bits
        # For each column of a padded vector, which of the stored columns it is; -1 at the padding.
        self._stream, self._inner = _padded(np.arange(settings.width)), _padded(np.arange(settings.feed_forward))
        heads = np.arange(settings.width).reshape(settings.heads, -1)
        self._heads = _padded(np.concatenate([_padded(head, STRIP) for head in heads]))

    def whole(self) -> Iterator[tuple[str, np.ndarray]]:
        yield from self._tables()
        for stack, count in (("encoder", self._settings.encoder_layers), ("decoder", self._settings.decoder_layers)):
            for layer in (f"{stack}.{number}" for number in range(count)):
                if stack == "decoder" and self._settings.has_ssru:
                    yield from self._block(f"{layer}.self_attention", self._stream, {"gate_candidate": 2})
                else:
                    yield from self._block(f"{layer}.self_attention", self._heads, {"query_key_value": 3})
                if stack == "decoder":
                    yield from self._block(f"{layer}.source_attention", self._heads, {"query": 1, "key_value": 2})
                yield self._norm(f"{layer}.feed_forward.norm")
                yield self._linear(f"{layer}.feed_forward.input", self._stream, self._inner)
                yield self._linear(f"{layer}.feed_forward.output", self._inner, self._stream)
            if self._settings.norm == "pre":
                yield self._norm(f"{stack}_norm")
        if self._unread:
            raise ValueError(f"weights with no place: {', '.join(self._unread)}")

    def _tables(self) -> Iterator[tuple[str, np.ndarray]]:
        settings, shape = self._settings, (self._settings.vocabulary_size, self._settings.width)
        yield "embeddings", (table := self._take("embeddings", *shape))
        if settings.tie != "all":
            yield "target_embeddings", (table := self._take("target_embeddings", *shape))
        if settings.tie == "none":
            table = self._take("output_embeddings", settings.output_size, settings.width)
        # There is at least one output of padding, which shortlists use to fill up.
        outputs = _padded(np.append(np.arange(settings.output_size), -1))
        rows = self._rows(table, self._take("output_bias", settings.output_size), self._stream, outputs)
        rows[settings.output_size :, BIAS - EXTRA] = -np.inf
        yield from (("output", in_strips(rows)), ("unpacked_output", rows))

    def _block(self, block: str, columns: np.ndarray, inputs: dict[str, int]) -> Iterator[tuple[str, np.ndarray]]:
        """`inputs` says how many vectors each of its first layers makes."""
        yield self._norm(f"{block}.norm")
        for name, count in inputs.items():
            yield self._linear(f"{block}.{name}", self._stream, self._side_by_side(columns, count))
        yield self._linear(f"{block}.output", columns, self._stream)

    def _side_by_side(self, columns: np.ndarray, count: int) -> np.ndarray:
        return np.concatenate([np.where(columns < 0, -1, columns + n * self._settings.width) for n in range(count)])

    def _norm(self, name: str) -> tuple[str, np.ndarray]:
        both = np.stack([self._take(f"{name}.{part}", self._settings.width) for part in ("weight", "bias")])
        return name, _spread(both, self._stream, axis=1)

    def _linear(self, name: str, inputs: np.ndarray, outputs: np.ndarray) -> tuple[str, np.ndarray]:
        matrix = self._take(f"{name}.weight", outputs.max() + 1, inputs.max() + 1)
        return name, in_strips(self._rows(matrix, self._take(f"{name}.bias", len(matrix)), inputs, outputs))

    def _rows(self, matrix: np.ndarray, bias: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        matrix = _spread(_spread(matrix, outputs, 0), inputs, 1)
        return with_extra_words(matrix, _spread(bias, outputs, 0), self._in_8_bits)

    def _take(self, name: str, *shape: int) -> np.ndarray:
        if (values := self._unread.pop(name)).shape != shape:
            raise ValueError(f"{name} is {values.shape}, not {shape}")
        if name != "output_bias" and not np.isfinite(values).all():  # Rounding to 8 bits would hide it.
            raise UserError(f"the model is damaged: {name} holds what is not a number; {CURE}")
        return values.astype(np.float32, copy=False)


def _padded(columns: np.ndarray, *multiple: int) -> np.ndarray:
    return np.append(columns, np.full(rounded_up(len(columns), *multiple) - len(columns), -1))


def _spread(values: np.ndarray, columns: np.ndarray, axis: int) -> np.ndarray:
    spread = values.take(columns, axis)
    spread.swapaxes(0, axis)[columns < 0] = 0
    return spread
