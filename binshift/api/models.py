"""Opening a model by the options that every command shares."""

import os
from functools import cache
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.model import Model, load_model

ModelChoice = Model | str | os.PathLike[str] | None


def open_model(
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
    segmenter: str | None = None,
) -> Model:
    """The bundled model, or the one in a folder; with pretrained networks if they are asked for."""
    if isinstance(model, str | os.PathLike):
        model = load_model(Path(model))
    elif model is None:
        model = _bundled_model()
    if accurate or embedder is not None or segmenter is not None:
        from binshift.accurate.load import load_accurate

        return load_accurate(model, embedder, segmenter)
    return model


@cache
def _bundled_model() -> Model:
    return load_model()


def open_change_model(choice: ModelChoice) -> Model:
    model = open_model(choice)
    if model.needs_samples:
        raise BinshiftError("change detection is trained for i-vectors, not for the accurate model")
    return model
