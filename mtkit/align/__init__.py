"""Word alignment."""

DEFAULT_METHOD = "fertility"
