"""A model whose speech detection and speaker vectors come from pretrained networks.

What the recipe trained for an embedder lies in a folder of its own, MODEL/accurate/NAME.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from binshift.accurate.activity import open_segmenter
from binshift.accurate.embedder import NetworkEmbedder, open_embedder
from binshift.accurate.fusion import JoinedEmbedder, Remembering
from binshift.accurate.segmenter import NetworkSegmenter, SegmenterSettings
from binshift.diarization.settings import DiarizationSettings
from binshift.embedding.speaker_model import SpeakerModel
from binshift.embedding.storage import read_backend, read_entries
from binshift.errors import BinshiftError
from binshift.formats.config import read_config
from binshift.model import BUNDLED, Model
from binshift.speakers.settings import PoolSettings

_SAME_WEIGHTS = 0.995  # the least cosine between the signatures of two exports


@dataclass(frozen=True)
class AccurateSettings:
    heard_frames: int = 250  # the most of a stretch that the network embeds
    network_share: float = 0.6  # of the cosine between two joined vectors
    stretches: SegmenterSettings = SegmenterSettings()
    wide: DiarizationSettings = DiarizationSettings()
    narrow: DiarizationSettings = DiarizationSettings()
    pool: PoolSettings = PoolSettings()

    def __post_init__(self) -> None:
        if not (0 < self.network_share < 1 and self.heard_frames > 0):
            raise ValueError("expected a network share between 0 and 1, and some heard frames")


def load_accurate(model: Model, embedder: str | None = None, segmenter: str | None = None) -> Model:
    """Each network is a file, a folder or a name on Hugging Face; None is the default one."""
    network = open_embedder(embedder)
    trained = find_trained(model.folder, network)
    settings = read_config(AccurateSettings, trained / "accurate.conf")
    shared = Remembering(replace(network, max_frames=settings.heard_frames))

    @cache
    def speaker_model(narrow: bool) -> SpeakerModel:
        band = "narrow" if narrow else "wide"
        default, backend = model.speaker_model(narrow), read_backend(trained / band)
        parts = (shared, backend), (default.embedder, default.backend)
        joined = JoinedEmbedder(parts, settings.network_share)
        return replace(default, embedder=joined, backend=joined.backend())

    model_with_settings = model.with_diarization(False, settings.wide).with_diarization(
        True, settings.narrow
    )
    return replace(
        model,
        settings=replace(model_with_settings.settings, pool=settings.pool),
        segmenter=NetworkSegmenter(open_segmenter(segmenter), model, settings.stretches),
        speaker_model=speaker_model,
        needs_samples=True,
    )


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
