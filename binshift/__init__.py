"""Who spoke when, on a CPU."""

__version__ = "0.1.0"
