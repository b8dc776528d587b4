"""Pools of short segments for the clustering experiments: who is drawn, and how a run is scored."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from binshift.core.arrays import FRAME_RATE, Floats, Ints, Mask
from binshift.core.seeding import generator
from binshift.embedding.backend import Backend
from binshift.errors import BinshiftError
from binshift.formats.archive import read_scp
from binshift.formats.table import read_table
from binshift.scoring.purity import purity
from binshift.speakers.clips import TRAINED_SECONDS

SUFFIXES = {"wide": "_short", "narrow": "_short_phone"}  # of each band's data directories
# By the shape of a pool: the share of their segments that the speaker of each rank keeps.
SHAPES: dict[str, Callable[[int], float]] = {
    "even": lambda rank: 1,
    "Zipf": lambda rank: 3 / rank,
    "skewed": lambda rank: (3 / rank) ** 1.5,
    "one each": lambda rank: 0,
}
Row = dict[str, Any]


@dataclass(frozen=True)
class ClusteringSettings:
    """conf/clustering.conf explains these."""

    sizes: tuple[int, ...]
    skewed_sizes: tuple[int, ...]
    comparison_size: int
    draws: int
    distances: tuple[float, ...]
    neighbours: tuple[int, ...]
    thresholds: tuple[float, ...]
    cosine_merge_distance: float
    plda_merge_distance: float
    tuning_sizes: tuple[int, ...]
    tuning_speakers: int
    tuning_moves: tuple[str, ...]
    tuning_passes: int
    count_penalty: float
    least_gain: float

    def __post_init__(self) -> None:
        if not (self.tuning_sizes and self.distances and self.neighbours and self.thresholds):
            raise ValueError("every list of values needs at least one")
        sizes = *self.sizes, *self.skewed_sizes, *self.tuning_sizes, self.comparison_size
        if min(self.draws, self.tuning_speakers, *sizes, *self.neighbours) < 1:
            raise ValueError("sizes, draws and neighbours count from 1")


@dataclass(frozen=True, eq=False)
class Segments:
    raw: Floats
    speakers: NDArray[np.str_]
    seconds: Floats

    def __getitem__(self, rows: Ints | Mask) -> Segments:
        return Segments(self.raw[rows], self.speakers[rows], self.seconds[rows])

    def __add__(self, other: Segments) -> Segments:
        return Segments(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def population(self) -> int:
        return len(np.unique(self.speakers))


@dataclass(frozen=True, eq=False)
class Pool:
    """Segments to cluster, with a backend that was trained without their speakers."""

    segments: Segments
    backend: Backend


def read_segments(scp: Path) -> Segments:
    """With the utt2spk beside it. Without utt2num_frames there, all count as equally long."""
    vectors, folder = dict(sorted(read_scp(scp), key=lambda entry: entry[0])), scp.parent
    shapes = {vector.shape for vector in vectors.values()}
    if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
        raise BinshiftError(f"{scp}: expected vectors of one length")
    if not np.isfinite(raw := np.array(list(vectors.values()))).all():
        raise BinshiftError(f"{scp}: has NaN or infinite values")

    def column(name: str) -> NDArray[np.str_]:
        table = read_table(folder / name)
        if missing := vectors.keys() - table.keys():
            raise BinshiftError(f"{folder / name}: has no line for {min(missing)}")
        return np.array([table[key] for key in vectors], str)

    seconds = np.full(len(raw), TRAINED_SECONDS)
    if (folder / "utt2num_frames").exists():
        seconds = column("utt2num_frames").astype(float) / FRAME_RATE
    return Segments(raw, column("utt2spk"), seconds)


def draw_pools(source: Pool, size: int, draws: int, shape: str = "even") -> list[Pool]:
    """Seeded draws of `size` speakers: none if there are fewer, and one if it takes everything."""
    names = np.unique(source.segments.speakers)
    if size > len(names):
        return []
    pools = []
    for draw in range(draws if shape != "even" or size < len(names) else 1):
        rng = generator("pool", size, draw)
        rows = []
        for rank, name in enumerate(rng.choice(names, size, replace=False), 1):
            own = rng.permutation(np.flatnonzero(source.segments.speakers == name))
            rows.append(own[: max(1, round(len(own) * SHAPES[shape](rank)))])
        pools.append(Pool(source.segments[rng.permutation(np.concatenate(rows))], source.backend))
    return pools


def score_runs(pools: Sequence[Pool], cluster: Callable[[Pool], Ints]) -> Iterator[Row]:
    for draw, pool in enumerate(pools):
        scores = purity(pool.segments.speakers, cluster(pool))._asdict()
        yield {"speakers": pool.segments.population, "draw": draw, **scores}
