"""pyannote's segmentation network: which of three local speakers talk, in windows of 10 s."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from binshift.accurate.network import Network
from binshift.clustering.viterbi import viterbi
from binshift.core.arrays import Floats, Ints, Mask
from binshift.core.threads import map_threads
from binshift.features.spectrum import STEP, WINDOW

DEFAULT_SEGMENTER = "onnx-community/pyannote-segmentation-3.0/onnx/model.onnx"

WINDOW_FRAMES = 1000
_BATCH = 4  # the LSTM runs faster on several windows, and memory grows with them
_OUTPUT_STEP, _OUTPUT_CENTRE, _OUTPUTS = 270, 495, 589  # in samples, from its strides and kernels
# The network's seven classes: nobody, each speaker, and each pair.
MEMBERS = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
_CENTRES = np.arange(WINDOW_FRAMES) * STEP + WINDOW // 2
_NEAREST_OUTPUT = np.rint((_CENTRES - _OUTPUT_CENTRE) / _OUTPUT_STEP).astype(int).clip(0, 588)
# The network is least sure at a window's edges, where it hears only one side.
_TAPER = np.hamming(WINDOW_FRAMES)[:, None]


@dataclass(frozen=True)
class Activity:
    """Speakers are local: the first of one window need not be the first of the next."""

    starts: Ints
    classes: Floats  # (windows, frames, 7) probabilities
    num_frames: int

    def windows(self) -> Iterator[tuple[slice, Floats]]:
        for start, classes in zip(self.starts, self.classes, strict=True):
            yield slice(start, start + WINDOW_FRAMES), classes[: self.num_frames - start]

    def blend(self, values: Floats) -> Floats:
        """From (windows, frames, n) to the recording's (frames, n), fading between windows."""
        total = np.zeros((self.starts[-1] + WINDOW_FRAMES, values.shape[2]), np.float32)
        weight = np.zeros((len(total), 1), np.float32)
        for start, window in zip(self.starts, values, strict=True):
            total[start : start + WINDOW_FRAMES] += _TAPER * window
            weight[start : start + WINDOW_FRAMES] += _TAPER
        return (total / weight)[: self.num_frames]

    def counts(self) -> Floats:
        """(frames, 3): the probabilities of nobody, one speaker and two."""
        return self.blend(np.add.reduceat(self.classes, [0, 1, 4], axis=2))

    def changes(self, cost: float) -> Ints:
        """Frames at which another local speaker takes over, each from the window nearest to it."""
        borders = (self.starts[1:] + self.starts[:-1] + WINDOW_FRAMES) // 2
        found = []
        for number, (frames, classes) in enumerate(self.windows()):
            path = viterbi(classes @ MEMBERS, np.full(len(classes), cost))
            changes = frames.start + 1 + np.flatnonzero(np.diff(path))
            found.append(changes[np.searchsorted(borders, changes) == number])
        return np.concatenate(found)


def local_activity(network: Network, samples: Floats, silent: Mask, hop: int) -> Activity:
    """Windows are spread evenly, at most `hop` frames apart. Wholly `silent` ones are skipped."""
    last = max(0, len(silent) - WINDOW_FRAMES)
    starts = np.linspace(0, last, -(-last // hop) + 1).astype(int)
    classes = np.zeros((len(starts), WINDOW_FRAMES, len(MEMBERS)), np.float32)
    classes[..., 0] = 1
    heard = np.flatnonzero([not silent[start:][:WINDOW_FRAMES].all() for start in starts])

    def fill(first: int) -> None:
        batch = heard[first : first + _BATCH]
        sounds = np.stack([_window(samples, start) for start in starts[batch]])
        log_probabilities = network(sounds[:, None])
        if log_probabilities.shape[1:] != (_OUTPUTS, len(MEMBERS)):
            raise network.wrong(f"gives {log_probabilities.shape[1:]} for 10 s, not (589, 7)")
        classes[batch] = np.exp(log_probabilities[:, _NEAREST_OUTPUT])

    list(map_threads(fill, range(0, len(heard), _BATCH)))
    return Activity(starts, classes, len(silent))


def _window(samples: Floats, start: int) -> Floats:
    sound = samples[start * STEP :][: WINDOW_FRAMES * STEP].astype(np.float32)
    sound -= sound.mean()
    # The network normalises its input too, but with a floor that very quiet audio is under.
    sound /= sound.std() or 1
    return np.pad(sound, (0, WINDOW_FRAMES * STEP - len(sound)))


def open_segmenter(source: str | None = None) -> Network:
    kind = "the ONNX export of pyannote's segmentation-3.0"
    network = Network(source or DEFAULT_SEGMENTER, "--segmenter", kind)
    if len(network.input_shape) != 3 or network.input_shape[2] == 80:
        raise network.wrong(f"takes {network.input_shape}, not [batch, channel, samples]")
    return network
