"""Opening a model by the options that every command shares."""

import os
import warnings
from functools import cache
from pathlib import Path

from binshift.diarization.speaker_clustering import Clusterer
from binshift.errors import BinshiftError
from binshift.model import Model, load_model

ModelChoice = Model | str | os.PathLike[str] | None


class SyntheticModelWarning(UserWarning):
    """The model in use was trained on generated voices only."""


def open_model(
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
    segmenter: str | None = None,
    clustering: str | Clusterer | None = None,
) -> Model:
    """The bundled model, or the one in a folder; with pretrained networks if they are asked for."""
    if isinstance(model, str | os.PathLike):
        model = load_model(Path(model))
    elif model is None:
        model = _bundled_model()
    elif not isinstance(model, Model):
        raise BinshiftError(f"a model is a folder or what open_model returned, not {model!r}")
    if model.settings.synthetic:
        cause = "this model was trained on generated voices; don't rely on it for real speech"
        warnings.warn(f"{model.folder}: {cause}", SyntheticModelWarning, stacklevel=3)
    if accurate or embedder is not None or segmenter is not None:
        from binshift.accurate.load import load_accurate

        model = load_accurate(model, embedder, segmenter)
    return model if clustering is None else model.with_clustering(clustering)


@cache
def _bundled_model() -> Model:
    return load_model()


def open_change_model(choice: ModelChoice) -> Model:
    model = open_model(choice)
    if model.needs_samples:
        raise BinshiftError("change detection is not trained for the accurate model")
    return model
