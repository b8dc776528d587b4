"""A model whose speech detection and speaker vectors come from pretrained networks.

What the recipe trained for an embedder lies in a folder of its own, MODEL/accurate/NAME.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from binshift.accurate.activity import open_segmenter
from binshift.accurate.embedder import NetworkEmbedder, open_embedder
from binshift.accurate.joined import JoinedEmbedder
from binshift.accurate.stretches import NetworkSegmenter, StretchSettings
from binshift.clustering.settings import PoolSettings
from binshift.embedding.storage import read_backend, read_entries
from binshift.errors import BinshiftError
from binshift.formats.config import read_config
from binshift.model import BUNDLED, DiarizationSettings, Model, Voices

_SAME_WEIGHTS = 0.995  # the least cosine between the signatures of two exports


@dataclass(frozen=True)
class AccurateSettings:
    heard_frames: int = 250  # the most of a stretch that the network embeds
    stretches: StretchSettings = StretchSettings()
    wide: DiarizationSettings = DiarizationSettings()
    narrow: DiarizationSettings = DiarizationSettings()
    pool: PoolSettings = PoolSettings()


def load_accurate(model: Model, embedder: str | None = None, segmenter: str | None = None) -> Model:
    """Each network is a file, a folder or a name on Hugging Face; None is the default one."""
    network = open_embedder(embedder)
    trained = find_trained(model.folder, network)
    settings = read_config(AccurateSettings, trained / "accurate.conf")
    defaults = [model.voices(narrow) for narrow in (False, True)]
    joined = JoinedEmbedder(
        replace(network, max_frames=settings.heard_frames),
        [read_backend(trained / band) for band in ("wide", "narrow")],
        [voices.embedder for voices in defaults],
        [voices.backend for voices in defaults],
    )

    @cache
    def voices(narrow: bool) -> Voices:
        diarization = settings.narrow if narrow else settings.wide
        backend = joined.backend(narrow)
        return replace(defaults[narrow], embedder=joined, backend=backend, settings=diarization)

    return replace(
        model,
        settings=replace(model.settings, pool=settings.pool),
        segmenter=NetworkSegmenter(open_segmenter(segmenter), model, settings.stretches),
        voices=voices,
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
