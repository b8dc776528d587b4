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
from binshift.formats.archive import read_scp
from binshift.formats.table import read_table
from binshift.scoring.purity import purity

SUFFIXES = {"wide": "_short", "narrow": "_short_phone"}  # of each band's data directories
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
    tuning_draws: int
    tuning_passes: int

    def __post_init__(self) -> None:
        if not (self.tuning_sizes and self.distances and self.neighbours and self.thresholds):
            raise ValueError("every list of values needs at least one")
        sizes = *self.sizes, *self.skewed_sizes, *self.tuning_sizes, self.comparison_size
        if min(self.draws, self.tuning_draws, *sizes, *self.neighbours) < 1:
            raise ValueError("sizes, draws and neighbours count from 1")


@dataclass(frozen=True, eq=False)
class Segments:
    raw: Floats
    speakers: NDArray[np.str_]
    seconds: Floats

    def __getitem__(self, rows: Ints | Mask) -> "Segments":
        return Segments(self.raw[rows], self.speakers[rows], self.seconds[rows])

    def __add__(self, other: "Segments") -> "Segments":
        return Segments(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def population(self) -> int:
        return len(np.unique(self.speakers))


@dataclass(frozen=True, eq=False)
class Pool:
    """Segments to cluster, with a backend that has never heard their speakers."""

    segments: Segments
    backend: Backend


def read_segments(scp: Path) -> Segments:
    vectors, folder = dict(sorted(read_scp(scp), key=lambda entry: entry[0])), scp.parent
    speakers, frames = read_table(folder / "utt2spk"), read_table(folder / "utt2num_frames")
    return Segments(
        np.array(list(vectors.values())),
        np.array([speakers[name] for name in vectors]),
        np.array([int(frames[name]) for name in vectors]) / FRAME_RATE,
    )


def draw_pools(source: Pool, size: int, draws: int, skewed: bool = False) -> list[Pool]:
    """Seeded draws of `size` speakers: none if there are fewer, and one if it takes them all.

    In a skewed pool three speakers keep all their segments, and number r keeps (3/r)^1.5 of them.
    """
    names = np.unique(source.segments.speakers)
    if size > len(names):
        return []
    pools = []
    for draw in range(draws if skewed or size < len(names) else 1):
        rng = generator("pool", size, draw)
        rows = []
        for rank, name in enumerate(rng.choice(names, size, replace=False), 1):
            own = rng.permutation(np.flatnonzero(source.segments.speakers == name))
            rows.append(
                own[: max(1, round(len(own) * min(1, (3 / rank) ** 1.5)))] if skewed else own
            )
        pools.append(Pool(source.segments[rng.permutation(np.concatenate(rows))], source.backend))
    return pools


def score_runs(pools: Sequence[Pool], cluster: Callable[[Pool], Ints]) -> Iterator[Row]:
    for draw, pool in enumerate(pools):
        scores = purity(pool.segments.speakers, cluster(pool))._asdict()
        yield {"speakers": pool.segments.population, "draw": draw, **scores}
