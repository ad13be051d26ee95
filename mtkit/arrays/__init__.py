"""Flat-array building blocks for the kernels."""
