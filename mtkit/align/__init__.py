"""Word alignment."""

DEFAULT_METHOD = "diagonal"
