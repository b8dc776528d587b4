"""The parts of a speaker model as Kaldi files, under the same names in exp/ and in a model."""

from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.embedding.backend import Backend
from binshift.embedding.embedder import Extractors
from binshift.embedding.frames import FrontEnd
from binshift.embedding.ivector import TotalVariability
from binshift.embedding.plda import Plda
from binshift.embedding.ubm import Ubm
from binshift.embedding.xvector import SpeakerNetwork
from binshift.errors import BinshiftError
from binshift.formats.archive import read_model_ark, write_ark
from binshift.formats.kaldi_plda import read_plda, write_plda
from binshift.neural import spectral
from binshift.neural.storage import read_layers, write_layers

_UBM_ENTRIES = ("weights", "means", "variances", "sharpness")


def read_entries(path: Path, *names: str) -> list[Floats]:
    entries = read_model_ark(path)
    for name in names:
        if name not in entries or not np.isfinite(entries[name]).all():
            raise BinshiftError(f"{path}: its entry {name} is missing or damaged")
    return [entries[name] for name in names]


def read_ubm(folder: Path) -> Ubm:
    weights, means, variances, sharpness = read_entries(folder / "ubm.ark", *_UBM_ENTRIES)
    return Ubm(weights, means, variances, float(sharpness[0]))


def write_ubm(folder: Path, ubm: Ubm) -> None:
    write_ark(folder / "ubm.ark", {name: np.atleast_1d(vars(ubm)[name]) for name in _UBM_ENTRIES})


def read_variability(folder: Path, ubm: Ubm) -> TotalVariability:
    (matrix,) = read_entries(folder / "variability.ark", "matrix")
    if matrix.ndim != 2 or len(matrix) != ubm.means.size:
        raise BinshiftError(f"{folder / 'variability.ark'}: was trained for another UBM")
    return TotalVariability(matrix.reshape(*ubm.means.shape, -1))


def write_variability(folder: Path, model: TotalVariability) -> None:
    write_ark(folder / "variability.ark", {"matrix": model.matrix.reshape(-1, model.rank)})


def read_network(folder: Path) -> SpeakerNetwork:
    front, layers = spectral.split_layers(read_layers(folder / "network.ark"))
    return SpeakerNetwork(layers, front)


def write_network(folder: Path, network: SpeakerNetwork) -> None:
    write_layers(folder / "network.ark", [*network.spectral, *network.layers])


def read_extractors(folder: Path, front: FrontEnd) -> Extractors:
    ubm = read_ubm(folder)
    if ubm.means.shape[1] != front.band.num_ceps + front.band.num_deltas:
        raise BinshiftError(f"{folder / 'ubm.ark'}: was trained on other features")
    network = read_network(folder)
    if not network.fits(front.filters):
        raise BinshiftError(f"{folder / 'network.ark'}: was trained on other features")
    return Extractors(front, ubm, read_variability(folder, ubm), network)


def read_backend(folder: Path) -> Backend:
    mean, projection = read_entries(folder / "projection.ark", "mean", "projection")
    return Backend(mean, projection, Plda(*read_plda(folder / "plda")))


def write_backend(folder: Path, backend: Backend) -> None:
    write_ark(folder / "projection.ark", {"mean": backend.mean, "projection": backend.projection})
    write_plda(folder / "plda", backend.plda.mean, backend.plda.transform, backend.plda.psi)
