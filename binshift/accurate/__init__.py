"""Pretrained networks in the same pipeline: the `accurate` extra."""
