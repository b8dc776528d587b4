#!/usr/bin/env python
"""Train the x-vector network of this job's band, into EXP/model_parts/BAND."""

from pathlib import Path

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats
from binshift.core.seeding import generator
from binshift.embedding.storage import write_network
from binshift.formats.archive import read_scp
from binshift.formats.rttm import read_rttm
from binshift.recipe import script, training
from binshift.training.xvector import NetworkTraining, train_network
from binshift.turns import Turns


def read_voices(data: Path, band: str, hours: float) -> list[Floats]:
    """Each speaker's clean spectra. A noisy copy's one room and noise would give them away."""
    speech, voices = training.TrainingSpeech(data), dict[str, list[Floats]]()
    for subsegment in speech.sample(band, round(hours * 3600 * FRAME_RATE), clean=True):
        spectra = subsegment.front.spectra(subsegment.mfcc, subsegment.spoken).astype(np.float16)
        voices.setdefault(speech.speakers[subsegment.utterance], []).append(spectra)
    return [np.concatenate(voices.pop(speaker)) for speaker in sorted(voices)]


def read_noise(folder: Path, band: str) -> Floats:
    """The spectra of the conversations' pauses."""
    turns, front, pauses = read_rttm(folder / "rttm"), training.front_end(band), []
    for name, mfcc in read_scp(folder / "feats.scp"):
        busy = turns.get(name, Turns()).speaking(len(mfcc))
        quiet = np.convolve(busy, np.ones(FRAME_RATE // 2))[10:][: len(busy)] == 0  # echoes too
        pauses.append(front.spectra(mfcc, np.flatnonzero(quiet)).astype(np.float16))
    return np.concatenate(pauses)


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    settings = script.settings("speaker_network", NetworkTraining)
    for band in script.share(training.BANDS, args):
        voices = read_voices(args.data, band, settings.hours)
        noise, rng = read_noise(args.data / "train_conv", band), generator("network", band)
        updates = train_network(voices, noise, settings, rng)
        write_network(
            args.exp / "model_parts" / band, training.last_model(updates, settings.updates)
        )


if __name__ == "__main__":
    script.run(main)
