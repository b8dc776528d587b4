"""The public functions, from audio or paths to results."""
