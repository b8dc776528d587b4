"""Stage 8 for one band: each system is tuned on dev and then run on test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from binshift.core.arrays import Ints
from binshift.embedding.backend import Backend
from binshift.embedding.storage import read_backend
from binshift.errors import BinshiftError
from binshift.recipe.meanshift_systems import System, tune_and_test
from binshift.recipe.pools import (
    SUFFIXES,
    ClusteringSettings,
    Pool,
    Row,
    Segments,
    draw_pools,
    read_segments,
    score_runs,
)
from binshift.speakers.pool import cluster_pool
from binshift.speakers.settings import PoolBandSettings, PoolSettings
from binshift.training.backend import BackendSettings, train_backend
from binshift.training.search import coordinate_search


@dataclass(frozen=True)
class Experiments:
    vectors: Path  # BAND/SET/SCP below it
    scps: tuple[str, ...]  # the first that a set has is read
    backend: Path | None  # without one, it is trained on train_short
    backend_settings: BackendSettings
    band: str
    settings: ClusteringSettings

    def run_system(self, system: System) -> Iterator[Row]:
        settings, dev, test = self.settings, self._dev, self._test
        if system.long_training:
            if (long := self._optional("train_long")) is None:
                return
            backend = self._train(long)
            dev, test = Pool(dev.segments, backend), Pool(test.segments, backend)
        sizes = settings.sizes if system.every_size else ()
        for size in sorted({*sizes, settings.comparison_size}):
            if pools := draw_pools(test, size, settings.draws):
                fits = system.long_training or size <= dev.segments.population
                source = dev if fits else self._dev_and_held
                tuning = draw_pools(source, min(size, source.segments.population), settings.draws)
                curve = size == settings.comparison_size
                for row in tune_and_test(system, tuning, pools, settings, curve):
                    yield {"pool": "even", **row, "speakers": size}

    def tune_default(self) -> PoolBandSettings:
        """Dev speakers at other speeds fill large pools: the embedder trained on the held ones."""
        dev, settings = self._dev, self.settings
        others = self._optional(f"crowd{SUFFIXES[self.band]}")
        crowd = dev if others is None else Pool(dev.segments + others, dev.backend)
        kinds = []
        for size, shape in self._kinds(settings.tuning_sizes):
            source = dev if size <= dev.segments.population else crowd
            size = min(size, source.segments.population)
            draws = -(-settings.tuning_speakers // size)
            kinds.append(draw_pools(source, size, draws, shape))

        def cost(trial: PoolBandSettings) -> float:
            runs = (score_runs(pools, partial(_cluster, settings=trial)) for pools in kinds)
            return fmean(fmean(map(self._cost, rows)) for rows in runs)

        start = PoolSettings().band(self.band == "narrow")
        moves, passes = settings.tuning_moves, settings.tuning_passes
        return coordinate_search(start, moves, cost, settings.least_gain, passes)

    def run_default(self, tuned: PoolBandSettings) -> Iterator[Row]:
        for size, shape in self._kinds(self.settings.sizes):
            pools = draw_pools(self._test, size, self.settings.draws, shape)
            for row in score_runs(pools, partial(_cluster, settings=tuned)):
                yield {"pool": shape, "split": "test", "value": "", "chosen": True, **row}

    def _cost(self, row: Row) -> float:
        miscount = abs(np.log(row["clusters"] / row["speakers"]))
        return float(100 - row["k"] + self.settings.count_penalty * miscount)

    def _kinds(self, even_sizes: tuple[int, ...]) -> list[tuple[int, str]]:
        uneven = [(n, shape) for shape in ("Zipf", "skewed") for n in self.settings.skewed_sizes]
        even = [(n, "even") for n in even_sizes]
        return [*even, *uneven, (self.settings.comparison_size, "one each")]

    @cached_property
    def _dev(self) -> Pool:
        if self.backend is None:
            return self._pool("dev", self._train(self._read("train_short")))
        return self._pool("dev", read_backend(self.backend))

    @cached_property
    def _test(self) -> Pool:
        return self._pool("test", self._dev.backend)

    @cached_property
    def _dev_and_held(self) -> Pool:
        """With a backend trained without the held speakers, at any speed."""
        if (held := self._optional(f"held{SUFFIXES[self.band]}")) is None:
            return self._dev
        train = self._read("train_short")
        people = [re.sub(r"^sp\d+-", "", voice) for voice in train.speakers]
        backend = self._train(train[~np.isin(people, np.unique(held.speakers))])
        return Pool(self._dev.segments + held, backend)

    def _pool(self, stem: str, backend: Backend) -> Pool:
        segments = self._read(name := stem + SUFFIXES[self.band])
        if segments.raw.shape[1:] != backend.mean.shape:
            raise BinshiftError(
                f"{self.vectors / self.band / name}: expected vectors of {len(backend.mean)}"
                f" dimensions, as in {self.backend or 'train_short'}; see --help for other vectors"
            )
        return Pool(segments, backend)

    def _optional(self, name: str) -> Segments | None:
        segments = self._read(name) if (self.vectors / self.band / name).exists() else None
        return segments if segments is not None and segments.population else None

    def _read(self, name: str) -> Segments:
        folder = self.vectors / self.band / name
        for scp in self.scps:
            if (folder / scp).exists():
                return read_segments(folder / scp)
        raise BinshiftError(f"{folder}: has no {' or '.join(self.scps)}; see --help")

    def _train(self, segments: Segments) -> Backend:
        return train_backend(segments.raw, segments.speakers, self.backend_settings)


def _cluster(pool: Pool, settings: PoolBandSettings) -> Ints:
    vectors = pool.backend.transform(pool.segments.raw)
    return cluster_pool(vectors, pool.backend.plda.psi, settings, pool.segments.seconds)
