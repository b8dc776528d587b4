"""A trained model: a folder of Kaldi files, and model.conf with its version and settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from binshift import upgrade
from binshift.activity.detectors import OverlapChangeDetector, SpeechSettings, Vad
from binshift.change.settings import ChangeSettings, RefineSettings, StreamSettings
from binshift.core.arrays import Floats, Ints, Mask
from binshift.diarization.methods import METHODS, checked_labels
from binshift.diarization.segmentation import BinsegSegmenter, Segmenter, SubsegmentSettings
from binshift.diarization.settings import DiarizationSettings
from binshift.diarization.speaker_clustering import Clusterer, CountModel, SpeakerCount
from binshift.diarization.subsegments import Subsegments
from binshift.embedding.embedder import FusedEmbedder
from binshift.embedding.equalisation import EqualisedEmbedder, read_wccn
from binshift.embedding.frames import Band, FrontEnd
from binshift.embedding.speaker_model import SpeakerModel, SpeakerModels
from binshift.embedding.storage import read_backend, read_extractors
from binshift.errors import BinshiftError
from binshift.features.bandwidth import is_narrow
from binshift.features.mfcc import MfccSettings
from binshift.formats.config import build_config, read_options
from binshift.neural.classifier import read_classifier
from binshift.neural.storage import read_layers
from binshift.speakers.settings import PoolSettings

BUNDLED = Path(__file__).parent / "bundled"
FORMAT_VERSION = 4
COUNT_FILE = "count.ark"


@dataclass(frozen=True)
class ModelSettings:
    format_version: int
    wide: Band
    narrow: Band
    mfcc: MfccSettings
    speech: SpeechSettings
    subsegments: SubsegmentSettings
    diarization: DiarizationSettings
    change: ChangeSettings
    refine: RefineSettings
    stream: StreamSettings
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
    count_model: CountModel
    clustering: str | Clusterer = "default"
    needs_samples: bool = False
    # The call that opens it again: a pickle holds that, not the weights and networks.
    reopen: tuple[Callable[..., Model], tuple[Any, ...]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        opener, arguments = self.reopen or (load_model, (self.folder.absolute(),))
        return _unpickle, (opener, arguments, self.settings, self.clustering)

    def clusterer(self, subsegments: Subsegments, count: SpeakerCount) -> Ints:
        if not isinstance(self.clustering, str):
            return checked_labels(self.clustering, subsegments, count)
        method = METHODS[self.clustering]
        return method(subsegments, count, self.settings.diarization, self.count_model)

    def with_clustering(self, method: str | Clusterer) -> Model:
        if not (method in METHODS if isinstance(method, str) else callable(method)):
            names = ", ".join(METHODS)
            raise BinshiftError(f"the clustering is a function or one of {names}, not {method!r}")
        return replace(self, clustering=method)

    def with_diarization(self, settings: DiarizationSettings) -> Model:
        return replace(self, settings=replace(self.settings, diarization=settings))

    def given_speech(self, speech: Mask) -> Model:
        """For one recording, whose speech is already known."""
        detectors = self.detector, self.overlap_detector
        return replace(
            self, segmenter=BinsegSegmenter(*detectors, self.settings.subsegments, speech)
        )

    def is_narrow(self, mfcc: Floats, speech: Mask | Ints) -> bool:
        """`speech` marks the frames to measure, or numbers them."""
        spoken = np.flatnonzero(speech) if speech.dtype == bool else speech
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
        extractors, backend = (
            read_extractors(parts, FrontEnd(settings.mfcc, band)),
            read_backend(parts),
        )
        fused = FusedEmbedder(extractors, read_backend(parts / "ivector"))
        # The fused vector ends with the x-vector, at a length of √½.
        dim = extractors.network.dim
        centre = backend.mean[-dim:] * 2**0.5
        equalised = EqualisedEmbedder(extractors, centre, read_wccn(parts, dim))
        return SpeakerModel(fused, backend, equalised, extractors.front, extractors.ubm)

    segmenter = BinsegSegmenter(vad, overlap_detector, settings.subsegments)
    count_folder = folder if settings.format_version >= 4 else BUNDLED
    count_model = upgrade.count_model(read_classifier(count_folder / COUNT_FILE))
    return Model(folder, settings, vad, overlap_detector, segmenter, speaker_model, count_model)


def _unpickle(
    opener: Callable[..., Model],
    arguments: tuple[Any, ...],
    settings: ModelSettings,
    clustering: str | Clusterer,
) -> Model:
    return replace(opener(*arguments), settings=settings, clustering=clustering)


def _read_settings(folder: Path) -> ModelSettings:
    """A setting that the model lacks has the bundled model's value."""
    path = folder / "model.conf"
    if not path.is_file():
        raise BinshiftError(
            f"{folder}: not a model: it has no model.conf; the recipe writes exp/model"
        )
    options = read_options([path])
    if (version := options.get("format-version")) is None:
        raise BinshiftError(f"{path}: --format-version is missing")
    if version.text not in map(str, range(1, FORMAT_VERSION + 1)):
        raise BinshiftError(f"{path}: is in format {version.text}, which needs a newer binshift")
    merged = read_options([BUNDLED / "model.conf"]) | upgrade.settings(options, int(version.text))
    return build_config(ModelSettings, merged, str(path))
