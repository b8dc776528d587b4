"""The training speech as a stream of batches, and EM whose E step is split into jobs."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import FRAME_RATE, Floats, Ints
from binshift.core.seeding import generator
from binshift.embedding.frames import Band, FrontEnd
from binshift.embedding.ivector import Statistics, collect_statistics
from binshift.embedding.ubm import Ubm
from binshift.errors import BinshiftError
from binshift.features.mfcc import MfccSettings
from binshift.formats.archive import ScpTable, read_ark, write_ark
from binshift.formats.table import read_table
from binshift.recipe import script

BANDS = ("wide", "narrow")
_BATCH_FRAMES = 150_000
_GRID = 2.0**16

Sums = dict[str, Floats]


@dataclass(frozen=True)
class FrameSettings:
    wide: Band
    narrow: Band
    piece_seconds: float


def front_end(band: str) -> FrontEnd:
    bands = script.settings("bands", FrameSettings)
    return FrontEnd(script.settings("mfcc", MfccSettings), getattr(bands, band))


class Subsegment(NamedTuple):
    utterance: str
    mfcc: Floats  # of the whole utterance
    spoken: Ints  # the subsegment's frames in it
    front: FrontEnd

    def frames(self) -> Floats:
        return self.front.frames(self.mfcc, self.front.sample(self.spoken))


class TrainingSpeech:
    """DATA/train_aug, cut into subsegments. Only one batch is in memory at a time."""

    def __init__(self, data: Path) -> None:
        self.folder = data / "train_aug"
        self._subsegment_frames = script.settings("bands", FrameSettings).piece_seconds * FRAME_RATE

    @cached_property
    def speakers(self) -> dict[str, str]:
        return read_table(self.folder / "utt2spk")

    @cached_property
    def channels(self) -> dict[str, str]:
        """Each utterance's effects. The user's own train_aug may have none."""
        path = self.folder / "utt2effects"
        return dict.fromkeys(self.speakers, "") | (read_table(path) if path.exists() else {})

    def stream(
        self, band: str, job: argparse.Namespace, every: int = 1
    ) -> Iterator[list[Subsegment]]:
        """A job's batches, from every so-manyth utterance. A batch is the same for any --nj."""
        front, sizes = front_end(band), read_table(self.folder / "utt2num_frames")
        utterances = self._utterances(band)[::every]
        ends = np.cumsum([int(sizes[utterance]) for utterance in utterances]) // _BATCH_FRAMES
        batches = np.split(np.array(utterances, object), np.flatnonzero(np.diff(ends)) + 1)
        for batch in script.progress(script.share(batches, job), f"batches, {band} band"):
            if subsegments := list(self._subsegments(batch, front)):
                yield subsegments

    def sample(self, band: str, num_frames: int, clean: bool = False) -> Iterator[Subsegment]:
        """About this many frames, from random utterances: the clean ones, if asked and listed."""
        utterances = self._utterances(band)
        if clean:
            utterances = [
                u for u, own in self.channels.items() if "channel" not in own
            ] or utterances
        utterances = generator("training sample").permutation(utterances).tolist()
        taken = 0
        for subsegment in self._subsegments(utterances, front_end(band)):
            yield subsegment
            if (taken := taken + len(subsegment.spoken)) >= num_frames:
                return
        if not taken:
            raise BinshiftError(f"{self.folder}: no speech was found for the {band} band")

    def _utterances(self, band: str) -> list[str]:
        """The narrow band can be cut from any copy; telephone copies lack the wide one.

        A voice that has only a clean copy would understate the variance within a speaker.
        """
        degraded = {self.speakers[u] for u, own in self.channels.items() if "channel" in own}
        return [
            u
            for u, own in self.channels.items()
            if (band == "narrow" or "telephone" not in own)
            and (not degraded or self.speakers[u] in degraded)
        ]

    @cached_property
    def _tables(self) -> tuple[ScpTable, ScpTable]:
        return ScpTable(self.folder / "feats.scp"), ScpTable(self.folder / "vad.scp")

    def _subsegments(self, utterances: Iterable[str], front: FrontEnd) -> Iterator[Subsegment]:
        features, speech = self._tables
        for utterance in utterances:
            mfcc, spoken = features[utterance], np.flatnonzero(speech[utterance])
            if len(spoken) >= FRAME_RATE // 2:
                for part in np.array_split(
                    spoken, max(1, round(len(spoken) / self._subsegment_frames))
                ):
                    yield Subsegment(utterance, mfcc, part, front)


def statistics(ubm: Ubm, subsegments: Iterable[Subsegment]) -> Statistics:
    return collect_statistics(ubm, [subsegment.frames() for subsegment in subsegments])


def em_parser(description: str | None) -> argparse.ArgumentParser:
    parser = script.parser(description, "data", "exp", jobs=True)
    parser.add_argument("action", choices=["start", "accumulate", "update"])
    return parser


def write_job_sums(batches: Iterable[Sums], stem: Path, args: argparse.Namespace) -> None:
    """Rounded to a fine grid, the batches' statistics add up exactly, in any order."""
    total: Sums = {}
    for sums in batches:
        _add(total, ((name, np.rint(x * np.float64(_GRID)) / _GRID) for name, x in sums.items()))
    write_ark(f"{stem}.{args.job}.ark", total)


def sum_of_jobs(stem: Path, args: argparse.Namespace) -> Sums:
    total: Sums = {}
    for job in range(1, args.nj + 1):
        _add(total, read_ark(path := Path(f"{stem}.{job}.ark")))
        path.unlink()
    if not total:
        raise BinshiftError(f"{args.data / 'train'}: has too little speech; lower --every in conf/")
    objective, frames = total["objective"]
    print(f"objective {objective / frames:.4f} a frame over {frames:.0f} frames, {stem.name} band")
    return total


def _add(total: Sums, entries: Iterable[tuple[str, Floats]]) -> None:
    for name, value in entries:
        total[name] = total.get(name, 0) + value


def last_model[Trained](updates: Iterable[tuple[float, Trained]], count: int) -> Trained:
    """Run a network's training to its end, and log the loss on the way."""
    losses = []
    for loss, model in updates:
        losses.append(loss)
        if len(losses) % 200 == 0:
            print(f"update {len(losses)}/{count}: loss {np.mean(losses[-200:]):.4f}")
        if len(losses) == count:
            return model
    raise BinshiftError("--updates must be 1 or more")
