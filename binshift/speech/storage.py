"""The speech detector as a Kaldi archive: a matrix for each layer, in order."""

from collections.abc import Sequence
from pathlib import Path

from binshift.arrays import Floats
from binshift.errors import BinshiftError
from binshift.formats.archive import read_ark, write_ark
from binshift.speech.detector import SpeechDetector, SpeechSettings


def read_detector(path: Path, settings: SpeechSettings) -> SpeechDetector:
    layers = [layer for _, layer in read_ark(path)]
    if len(layers) < 2 or layers[-1].shape[1:] != (2,):
        raise BinshiftError(f"{path}: not a whole speech detector")
    return SpeechDetector(layers, settings)


def write_detector(path: Path, layers: Sequence[Floats]) -> None:
    write_ark(path, {f"layer{number}": layer for number, layer in enumerate(layers)})
