"""Stage 8 for one band: each system is tuned on dev and then run on test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from binshift.embedding.backend import Backend
from binshift.embedding.storage import read_backend
from binshift.recipe import script
from binshift.recipe.meanshift_systems import System, tune_and_test
from binshift.recipe.pool_tuning import cluster_by_default, tune_default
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
from binshift.speakers.settings import PoolBandSettings, PoolSettings
from binshift.training.backend import Backends, train_backend


@dataclass(frozen=True)
class Experiments:
    vectors: Path  # BAND/SET/SCP below it
    scp: str
    backend: Path
    band: str
    settings: ClusteringSettings

    def run_talk(self, system: System) -> Iterator[Row]:
        settings, dev, test = self.settings, self._dev, self._test
        if system.long_training:
            backend = self._train(self._read("train_long"))
            dev, test = Pool(dev.segments, backend), Pool(test.segments, backend)
        sizes = settings.sizes if system.every_size else ()
        for size in sorted({*sizes, settings.comparison_size}):
            if pools := draw_pools(test, size, settings.draws):
                source = dev if system.long_training else self._tuning_source(size)
                tuning = draw_pools(source, min(size, source.segments.population), settings.draws)
                curve = size == settings.comparison_size
                for row in tune_and_test(system, tuning, pools, settings, curve):
                    yield {"pool": "even", **row, "speakers": size}

    def tune_default(self) -> PoolBandSettings:
        """Dev speakers at other speeds fill large pools: an embedder has heard the held ones."""
        dev, settings = self._dev, self.settings
        others = self._optional("crowd")
        crowd = dev if others is None else Pool(dev.segments + others, dev.backend)
        kinds = []
        for size, skewed in self._kinds(settings.tuning_sizes):
            source = dev if size <= dev.segments.population else crowd
            size = min(size, source.segments.population)
            kinds.append((draw_pools(source, size, settings.tuning_draws, skewed), skewed))
        start = script.settings("pool", PoolSettings).band(self.band == "narrow")
        return tune_default(kinds, start, self.settings.tuning_passes)

    def run_default(self, tuned: PoolBandSettings) -> Iterator[Row]:
        for size, skewed in self._kinds(self.settings.sizes):
            pools = draw_pools(self._test, size, self.settings.draws, skewed)
            labels = {"pool": "skewed" if skewed else "even", "split": "test", "value": ""}
            for row in score_runs(pools, partial(cluster_by_default, settings=tuned)):
                yield {**labels, "chosen": True, **row}

    def _kinds(self, sizes: tuple[int, ...]) -> list[tuple[int, bool]]:
        return [(n, False) for n in sizes] + [(n, True) for n in self.settings.skewed_sizes]

    def _tuning_source(self, size: int) -> Pool:
        return self._dev if size <= self._dev.segments.population else self._dev_and_held

    @cached_property
    def _dev(self) -> Pool:
        return Pool(self._read(f"dev{SUFFIXES[self.band]}"), read_backend(self.backend))

    @cached_property
    def _test(self) -> Pool:
        return Pool(self._read(f"test{SUFFIXES[self.band]}"), self._dev.backend)

    def _optional(self, stem: str) -> Segments | None:
        name = f"{stem}{SUFFIXES[self.band]}"
        segments = self._read(name) if (self.vectors / self.band / name).exists() else None
        return segments if segments is not None and segments.population else None

    @cached_property
    def _dev_and_held(self) -> Pool:
        """With a backend trained without the held speakers, at any speed."""
        if (held := self._optional("held")) is None:
            return self._dev
        train = self._read("train_short")
        people = [re.sub(r"^sp\d+-", "", voice) for voice in train.speakers]
        backend = self._train(train[~np.isin(people, np.unique(held.speakers))])
        return Pool(self._dev.segments + held, backend)

    def _read(self, name: str) -> Segments:
        return read_segments(self.vectors / self.band / name / self.scp)

    def _train(self, segments: Segments) -> Backend:
        settings = script.settings("backend", Backends).ivector
        return train_backend(segments.raw, segments.speakers, settings)
