"""Mix channels into one without letting them cancel."""

import numpy as np

from binshift.formats.audio_blocks import Samples

# Polarities change only when they keep under this share of the power that others would: for two
# channels, at a correlation below -2/3. Ordinary stereo therefore gets the plain mean.
CANCELLING = 0.2
PROBES_A_SECOND = 2000


class Downmix:
    """The mean of the channels, with opposed ones inverted; judged anew about every second."""

    def __init__(self, rate: int, channels: int) -> None:
        self.rate = rate
        self.weights = np.full(channels, 1 / channels, np.float32)

    def __call__(self, block: Samples) -> Samples:
        mono = np.empty(len(block), np.float32)
        parts = max(len(block) // self.rate, 1)
        for part, mixed in zip(
            np.array_split(block, parts), np.array_split(mono, parts), strict=True
        ):
            if len(part):
                self._mend_polarity(part[:: self.rate // PROBES_A_SECOND].T.copy())
                np.matmul(part, self.weights, out=mixed)
        return mono

    def _mend_polarity(self, probes: Samples) -> None:
        probes -= probes.mean(axis=1, keepdims=True)
        loudest = probes[np.einsum("ct,ct->c", probes, probes).argmax()]
        aligned = np.copysign(self.weights, probes @ loudest)
        kept, best = self.weights @ probes, aligned @ probes
        if kept @ kept < CANCELLING * (best @ best):
            self.weights = aligned * np.sign(aligned[0])
