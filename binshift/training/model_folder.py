"""Writes an adapted model as a whole folder in today's format, whichever it was read from."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from binshift.core.arrays import Floats
from binshift.embedding.equalisation import WCCN_FILE
from binshift.errors import BinshiftError, naming_file
from binshift.formats.archive import write_ark
from binshift.formats.config import write_config
from binshift.formats.ownership import RECORDS, file_digest, recall, remember
from binshift.model import BUNDLED, COUNT_FILE, FORMAT_VERSION, Model, ModelSettings
from binshift.neural.storage import write_layers
from binshift.training.wccn import equalised

_PARTS = ("*.ark", "wide", "narrow", "accurate")
_BORROWED = (COUNT_FILE, "confidence.ark")  # an older model runs with the bundled ones


def check_destination(folder: Path, overwrite: bool) -> None:
    """Only a model is ever replaced, and without `overwrite` only one that is as it was written."""
    place = folder.resolve()
    if place.is_relative_to(BUNDLED.resolve()) or Path.cwd().is_relative_to(place):
        raise BinshiftError(
            f"{folder}: is the bundled model or the working folder; write elsewhere"
        )
    existing = next(parent for parent in place.parents if parent.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise BinshiftError(f"{folder}: can't write in {existing}")
    if not place.exists() or (place.is_dir() and not any(place.iterdir())):
        return
    if not (conf := place / "model.conf").is_file():
        raise BinshiftError(f"{folder}: is there already, and is not a model; write elsewhere")
    if not overwrite and (written := recall(conf, "files")) != _digests(place):
        cause = "was edited since binshift tune wrote it" if written else "is not binshift tune's"
        raise BinshiftError(f"{folder}: {cause}; write elsewhere, or replace with --overwrite")


def write_model(
    folder: Path,
    model: Model,
    settings: ModelSettings,
    wccn: Mapping[bool, Floats],
    overwrite: bool = False,
) -> None:
    """`wccn`, by `narrow`, follows any that the model has. The folder appears only when whole."""
    place = folder.resolve()
    new, old = (place.with_name(f".{os.urandom(6).hex()}.{end}") for end in ("partial", "old"))
    try:
        with naming_file(folder):
            new.mkdir(parents=True)
            _copy_parts(model, new)
            for narrow, matrix in wccn.items():
                own, band = equalised(model, narrow).wccn, "narrow" if narrow else "wide"
                write_ark(new / band / WCCN_FILE, {"wccn": matrix if own is None else own @ matrix})
            write_config(new / "model.conf", replace(settings, format_version=FORMAT_VERSION))
            remember(new / "model.conf", "files", _digests(new))
        check_destination(folder, overwrite)  # it may have changed while tuning ran
        if place.exists():
            place.rename(old)
        new.rename(place)
    finally:
        if old.exists() and not place.exists():
            old.rename(place)
        for leftover in new, old:
            shutil.rmtree(leftover, ignore_errors=True)


def _copy_parts(model: Model, folder: Path) -> None:
    """Contents only: an installed package's files may be read-only."""
    sources = {Path(name): BUNDLED / name for name in _BORROWED}
    for part in (part for pattern in _PARTS for part in model.folder.glob(pattern)):
        files = [part] if part.is_file() else filter(Path.is_file, part.rglob("*"))
        sources |= {path.relative_to(model.folder): path for path in files}
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    write_layers(folder / "turns.ark", model.overlap_detector.layers)  # formats 1 and 2 have none


def _digests(folder: Path) -> dict[str, str]:
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(name): file_digest(folder / name) for name in files if name.parts[0] != RECORDS}
