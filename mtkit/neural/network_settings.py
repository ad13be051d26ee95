"""What kind of network a model is, and how large. Importing this does not load torch."""

from dataclasses import dataclass

PRESETS = {
    "tiny": {"width": 128, "feed_forward": 256, "heads": 4, "encoder_layers": 4, "decoder_layers": 4},
    "small": {"width": 256, "feed_forward": 512, "heads": 4, "encoder_layers": 3, "decoder_layers": 3},
    "base": {"width": 512, "feed_forward": 2048, "heads": 8, "encoder_layers": 6, "decoder_layers": 6},
    "big": {"width": 1024, "feed_forward": 4096, "heads": 16, "encoder_layers": 6, "decoder_layers": 6},
}
# Recurrent networks do better wide than deep.
RECURRENT_PRESETS = {
    "tiny": {"width": 256, "encoder_layers": 1, "decoder_layers": 1},
    "small": {"width": 384, "encoder_layers": 1, "decoder_layers": 1},
    "base": {"width": 512, "encoder_layers": 2, "decoder_layers": 2},
    "big": {"width": 1024, "encoder_layers": 4, "decoder_layers": 4},
}


def preset_sizes(architecture: str, preset: str) -> dict[str, int]:
    return (RECURRENT_PRESETS if architecture in ("rnn", "attention") else PRESETS)[preset]


@dataclass(frozen=True)
class NetworkSettings:
    """An architecture ignores the fields of the others. Stored models rely on the defaults, so they never change."""

    vocabulary_size: int
    output_size: int  # The network can produce only the ids below this; the rest are source-side tokens.
    architecture: str = "transformer"
    width: int = 128
    encoder_layers: int = 4
    decoder_layers: int = 4
    tie: str = "all"  # Which tables the output layer shares: "all", "target" or "none".

    # transformer
    feed_forward: int = 256
    heads: int = 4
    norm: str = "pre"  # or "post"
    activation: str = "relu"  # or "gelu", "swish"
    scale_embeddings: bool = True  # by the square root of the width
    guided: bool = False  # whether it was trained with word links

    # rnn and attention
    cell: str = "gru"  # or "lstm"; in a transformer, "ssru" replaces the decoder's self-attention
    attention: str = "bilinear"  # or "additive"

    # conv
    kernel_width: int = 3

    @property
    def has_ssru(self) -> bool:
        return self.cell == "ssru"

    @property
    def link_layer(self) -> int:
        """Left to itself, the last layer but one aligns best (Garg et al. 2019, arXiv:1909.02074).

        Word links teach the last, which knows most about the word that comes next.
        """
        return max(0, self.decoder_layers - (1 if self.guided else 2))
