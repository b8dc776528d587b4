"""From raw embeddings to PLDA's space: x = C·T·w / |C·T·w|, with PCA T and whitening C."""

from dataclasses import dataclass

from binshift.core.arrays import Floats, unit
from binshift.embedding.plda import Plda


@dataclass(frozen=True, eq=False)
class Backend:
    mean: Floats
    projection: Floats  # C·T, (dim, raw dim)
    plda: Plda

    def normalise(self, raw: Floats) -> Floats:
        """Length-normalised as in Salmun, Opher and Lapidot (2016): the input of PLDA."""
        return length_normalise(raw, self.mean, self.projection)

    def transform(self, raw: Floats) -> Floats:
        """Vectors with covariance I within a speaker, and diag(plda.psi) between speakers."""
        return self.plda.project(self.normalise(raw))


def length_normalise(raw: Floats, mean: Floats, projection: Floats) -> Floats:
    return unit((raw - mean) @ projection.T)
