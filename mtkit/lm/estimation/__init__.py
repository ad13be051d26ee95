"""Estimating n-gram models; `training` describes the passes."""
