"""A trained model: a folder of Kaldi files, and model.conf with its version and settings."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from binshift import upgrade
from binshift.activity.detectors import OverlapChangeDetector, SpeechSettings, Vad
from binshift.change.settings import ChangeSettings, RefineSettings, StreamSettings
from binshift.core.arrays import Floats, Mask
from binshift.diarization.segmentation import BinsegSegmenter, Segmenter, SubsegmentSettings
from binshift.diarization.settings import DiarizationSettings
from binshift.diarization.speaker_clustering import Clusterer, DefaultClusterer
from binshift.embedding.embedder import FusedEmbedder
from binshift.embedding.frames import Band, FrontEnd
from binshift.embedding.speaker_model import SpeakerModel, SpeakerModels
from binshift.embedding.storage import read_backend, read_extractors
from binshift.errors import BinshiftError
from binshift.features.bandwidth import is_narrow
from binshift.features.mfcc import MfccSettings
from binshift.formats.config import build_config, read_options
from binshift.neural.storage import read_layers
from binshift.speakers.settings import PoolSettings

BUNDLED = Path(__file__).parent / "bundled"
FORMAT_VERSION = 4


@dataclass(frozen=True)
class BandModelSettings:
    frames: Band
    diarization: DiarizationSettings


@dataclass(frozen=True)
class ModelSettings:
    format_version: int
    wide: BandModelSettings
    narrow: BandModelSettings
    mfcc: MfccSettings
    speech: SpeechSettings
    subsegments: SubsegmentSettings
    change: ChangeSettings = ChangeSettings()
    refine: RefineSettings = RefineSettings()
    stream: StreamSettings = StreamSettings()
    pool: PoolSettings = PoolSettings()
    synthetic: bool = False  # trained on generated voices


@dataclass(frozen=True, eq=False)
class Model:
    folder: Path
    settings: ModelSettings
    detector: Vad
    overlap_detector: OverlapChangeDetector
    segmenter: Segmenter
    speaker_model: SpeakerModels
    needs_samples: bool = False

    def diarization(self, narrow: bool) -> DiarizationSettings:
        return (self.settings.narrow if narrow else self.settings.wide).diarization

    def clusterer(self, narrow: bool) -> Clusterer:
        between = self.speaker_model(narrow).backend.plda.between
        return DefaultClusterer(self.diarization(narrow).grouping, between)

    def with_diarization(self, narrow: bool, settings: DiarizationSettings) -> "Model":
        name = "narrow" if narrow else "wide"
        band = replace(getattr(self.settings, name), diarization=settings)
        return replace(self, settings=replace(self.settings, **{name: band}))

    def given_speech(self, speech: Mask) -> "Model":
        """For one recording, whose speech is already known."""
        detectors = self.detector, self.overlap_detector
        return replace(
            self, segmenter=BinsegSegmenter(*detectors, self.settings.subsegments, speech)
        )

    def is_narrow(self, mfcc: Floats, speech: Mask) -> bool:
        spoken = np.flatnonzero(speech)
        return is_narrow(mfcc[spoken[:: 1 + len(spoken) // 5000]], self.settings.mfcc)


def load_model(folder: str | Path | None = None) -> Model:
    """A model that the recipe exported, in any format; by default the one in the package."""
    folder = BUNDLED if folder is None else Path(folder)
    settings = _read_settings(folder)
    vad = Vad(read_layers(folder / "speech.ark"), settings.speech)
    if settings.format_version >= 3:
        overlap_detector = OverlapChangeDetector(read_layers(folder / "turns.ark"))
    else:
        overlap_detector = upgrade.overlap_detector(vad)

    @cache
    def speaker_model(narrow: bool) -> SpeakerModel:
        parts = folder / ("narrow" if narrow else "wide")
        band = settings.narrow if narrow else settings.wide
        extractors = read_extractors(parts, FrontEnd(settings.mfcc, band.frames))
        embedder = FusedEmbedder(extractors, read_backend(parts / "ivector"))
        return SpeakerModel(embedder, read_backend(parts), extractors.front, extractors.ubm)

    segmenter = BinsegSegmenter(vad, overlap_detector, settings.subsegments)
    return Model(folder, settings, vad, overlap_detector, segmenter, speaker_model)


def _read_settings(folder: Path) -> ModelSettings:
    """A setting that the model lacks has the bundled model's value."""
    path = folder / "model.conf"
    if not path.is_file():
        raise BinshiftError(
            f"{folder}: not a model: it has no model.conf; the recipe writes exp/model"
        )
    options, shipped = read_options([path]), read_options([BUNDLED / "model.conf"])
    if (version := options.get("format-version")) is None:
        raise BinshiftError(f"{path}: --format-version is missing")
    if version.text not in map(str, range(1, FORMAT_VERSION + 1)):
        raise BinshiftError(f"{path}: is in format {version.text}, which needs a newer binshift")
    merged = upgrade.options(shipped) | upgrade.options(options)
    # Until format 4 is settled, names that an earlier format has and today's lacks are passed over.
    return build_config(ModelSettings, merged, str(path), strict=False)
