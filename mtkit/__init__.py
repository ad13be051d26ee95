"""A machine-translation toolkit made of small Unix programs."""

__version__ = "0.1.0"
