"""A model whose speech detection and speaker vectors come from pretrained networks.

What the recipe trained for an embedder lies in a folder of its own, MODEL/accurate/NAME.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from binshift import upgrade
from binshift.accurate.activity import open_segmenter
from binshift.accurate.embedder import NetworkEmbedder, open_embedder
from binshift.accurate.fusion import CachedEmbedder, JoinedEmbedder, joined_backend
from binshift.accurate.segmenter import NetworkSegmenter, SegmenterSettings
from binshift.core.arrays import unit
from binshift.diarization.settings import DiarizationSettings
from binshift.embedding.speaker_model import SpeakerModel
from binshift.embedding.storage import read_backend, read_entries
from binshift.errors import BinshiftError
from binshift.formats.config import build_config, options_of, read_options
from binshift.model import BUNDLED, Model
from binshift.speakers.settings import PoolSettings

_SAME_WEIGHTS = 0.995  # the least cosine between the signatures of two exports


@dataclass(frozen=True)
class AccurateSettings:
    heard_frames: int  # the most of a subsegment that the network embeds
    network_share: float  # of the cosine between two joined vectors
    segmenter: SegmenterSettings
    diarization: DiarizationSettings
    pool: PoolSettings = PoolSettings()

    def __post_init__(self) -> None:
        if not (0 < self.network_share < 1 and self.heard_frames > 0):
            raise ValueError("expected a network share between 0 and 1, and some heard frames")


def load_accurate(model: Model, embedder: str | None = None, segmenter: str | None = None) -> Model:
    """Each network is a file, a folder or a name on Hugging Face; None is the default one."""
    network = open_embedder(embedder)
    trained = find_trained(model.folder, network)
    settings = accurate_settings(model, trained / "accurate.conf")
    shared = CachedEmbedder(replace(network, max_frames=settings.heard_frames))

    @cache
    def speaker_model(narrow: bool) -> SpeakerModel:
        band = "narrow" if narrow else "wide"
        default, backend = model.speaker_model(narrow), read_backend(trained / band)
        parts = (shared, backend.normalise), (default.embedder, default.backend.normalise)
        joined = JoinedEmbedder(parts, settings.network_share)
        within = (shared, backend.normalise), (default.subsegment_embedder, unit)
        return replace(
            default,
            embedder=joined,
            backend=joined_backend(backend, default.backend, settings.network_share),
            subsegment_embedder=JoinedEmbedder(within, settings.network_share),
        )

    return replace(
        model,
        settings=replace(model.settings, diarization=settings.diarization, pool=settings.pool),
        segmenter=NetworkSegmenter(open_segmenter(segmenter), model, settings.segmenter),
        speaker_model=speaker_model,
        needs_samples=True,
        reopen=(load_accurate, (model, embedder, segmenter)),
    )


def accurate_settings(model: Model, *paths: Path) -> AccurateSettings:
    """The diarization settings that the files lack are the model's."""
    stored = upgrade.accurate_settings(read_options(paths))
    options = options_of(model.settings.diarization, "diarization.") | stored
    return build_config(AccurateSettings, options, str(paths[0]))


def find_trained(folder: Path, embedder: NetworkEmbedder) -> Path:
    """The folder made for these weights, whatever their file is called: in a model, or bundled."""
    signature = embedder.signature()
    for model in (folder, BUNDLED):
        for path in sorted(model.glob("accurate/*/signature.ark")):
            (known,) = read_entries(path, "signature")
            if known.shape == signature.shape and known @ signature > _SAME_WEIGHTS:
                return path.parent
    raise BinshiftError(
        f"{embedder.network.path}: this model has no PLDA and thresholds for that network; train "
        "them with `./run.sh --corpus CORPUS --embedder NETWORK`, then pass --model exp/model"
    )
