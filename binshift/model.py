"""A trained model: a folder of Kaldi files, and model.conf with its version and settings."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from binshift.arrays import Floats, Mask
from binshift.change.settings import ChangeSettings, RefineSettings, StreamSettings
from binshift.clustering.settings import GroupingSettings, PoolSettings
from binshift.embedding.backend import Backend
from binshift.embedding.embedder import Embedder, FusedEmbedder
from binshift.embedding.frames import Band, FrontEnd
from binshift.embedding.storage import read_backend, read_extractors
from binshift.embedding.ubm import Ubm
from binshift.errors import BinshiftError
from binshift.features.bandwidth import is_narrow
from binshift.features.mfcc import MfccSettings
from binshift.formats.config import read_config, read_options
from binshift.neural.storage import read_layers
from binshift.refinement.resegment import ResegmentSettings
from binshift.segmentation import BinsegSegmenter, PieceSettings, Segmenter
from binshift.speech.detector import SpeechDetector, SpeechSettings

BUNDLED = Path(__file__).parent / "bundled"
FORMAT_VERSION = 3


@dataclass(frozen=True)
class DiarizationSettings:
    grouping: GroupingSettings = GroupingSettings()
    resegment: ResegmentSettings = ResegmentSettings()
    bridge: int = 40  # frames; a speaker keeps the floor through a pause this long
    overlap_reach: int = 100_000  # frames; a second speaker must talk this near to an overlap
    heard_seconds: float = 60.0  # the most of a piece that the embedder listens to


@dataclass(frozen=True)
class BandSettings:
    frames: Band
    diarization: DiarizationSettings = DiarizationSettings()


@dataclass(frozen=True)
class ModelSettings:
    format_version: int
    wide: BandSettings
    narrow: BandSettings
    mfcc: MfccSettings = MfccSettings()
    speech: SpeechSettings = SpeechSettings()
    pieces: PieceSettings = PieceSettings()
    change: ChangeSettings = ChangeSettings()
    refine: RefineSettings = RefineSettings()
    stream: StreamSettings = StreamSettings()
    pool: PoolSettings = PoolSettings()


@dataclass(frozen=True, eq=False)
class Voices:
    """What tells speakers apart in one band."""

    embedder: Embedder
    backend: Backend
    front: FrontEnd  # with the UBM, for resegmentation
    ubm: Ubm
    settings: DiarizationSettings


class VoicesByBand(Protocol):
    def __call__(self, narrow: bool) -> Voices:
        """A band's files are read when it is first needed."""
        ...


@dataclass(frozen=True, eq=False)
class Model:
    folder: Path
    settings: ModelSettings
    detector: SpeechDetector
    turn_detector: SpeechDetector | None  # from format 3
    segmenter: Segmenter
    voices: VoicesByBand
    needs_samples: bool = False

    def given_speech(self, speech: Mask) -> "Model":
        """For one recording, whose speech is already known."""
        segmenter = BinsegSegmenter(self.detector, self.turn_detector, self.settings.pieces, speech)
        return replace(self, segmenter=segmenter)

    def is_narrow(self, mfcc: Floats, speech: Mask) -> bool:
        spoken = np.flatnonzero(speech)
        return is_narrow(mfcc[spoken[:: 1 + len(spoken) // 5000]], self.settings.mfcc)


def load_model(folder: str | Path | None = None) -> Model:
    """A model that the recipe exported; by default the one in the package."""
    folder = BUNDLED if folder is None else Path(folder)
    settings = _read_settings(folder)
    detector = SpeechDetector(read_layers(folder / "speech.ark"), settings.speech)
    turn_detector = None
    if settings.format_version >= 3:
        turn_detector = SpeechDetector(read_layers(folder / "turns.ark"))

    @cache
    def voices(narrow: bool) -> Voices:
        parts = folder / ("narrow" if narrow else "wide")
        band = settings.narrow if narrow else settings.wide
        extractors = read_extractors(parts, FrontEnd(settings.mfcc, band.frames))
        embedder = FusedEmbedder(extractors, read_backend(parts / "ivector"))
        backend = read_backend(parts)
        return Voices(embedder, backend, extractors.front, extractors.ubm, band.diarization)

    segmenter = BinsegSegmenter(detector, turn_detector, settings.pieces)
    return Model(folder, settings, detector, turn_detector, segmenter, voices)


def _read_settings(folder: Path) -> ModelSettings:
    path = folder / "model.conf"
    if not path.is_file():
        raise BinshiftError(
            f"{folder}: not a model: it has no model.conf; the recipe writes exp/model"
        )
    version = read_options([path]).get("format-version")
    if version and version.text not in map(str, range(1, FORMAT_VERSION + 1)):
        raise BinshiftError(f"{path}: is in format {version.text}, which needs a newer binshift")
    return read_config(ModelSettings, path)
