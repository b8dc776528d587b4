"""Compile the numba kernels now, so that the first real run starts at once.

The machine code suits this kind of processor; on another, the first run compiles it again.

example:
  pip install . && binshift compile
"""

import argparse

import numpy as np

from binshift.api.diarization import diarize
from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE
from binshift.model import load_model
from binshift.speakers.pool import cluster_pool

_SECONDS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(args: argparse.Namespace) -> int:
    """Diarizes noise that is declared to be speech, and clusters random vectors."""
    model, rng = load_model(), np.random.default_rng(0)
    white = rng.normal(0, 0.1, _SECONDS * SAMPLE_RATE // 2)
    samples = np.concatenate([white, np.convolve(white, np.ones(4), "same") / 4])
    speech = np.ones(_SECONDS * FRAME_RATE - 2, bool)
    diarize(samples, SAMPLE_RATE, num_speakers=2, model=model.given_speech(speech))

    psi = model.speaker_model(False).backend.plda.psi
    speakers = rng.normal(0, np.sqrt(psi), (5, len(psi))).repeat(10, axis=0)
    cluster_pool(rng.normal(speakers), psi, model.settings.pool.band(False))
    return 0
