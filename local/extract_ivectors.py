#!/usr/bin/env python
"""This job's share of the i-vectors and x-vectors, into EXP/ivectors/BAND/SET.

Both bands get train_short, and train_long, whose segments are all that a speaker says through one
channel. Of the named data directories, those that end in _phone get the narrow band.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import Floats, Ints
from binshift.embedding.embedder import Extractors, spoken_frames
from binshift.embedding.storage import read_extractors
from binshift.formats.archive import ArchiveWriter, ScpTable
from binshift.formats.table import read_table, write_table
from binshift.recipe import script, training


class Segment(NamedTuple):
    name: str
    speaker: str
    mfcc: Floats
    spoken: Ints


def short_segments(
    subsegments: list[training.Subsegment], speakers: dict[str, str]
) -> list[Segment]:
    return [
        Segment(f"{p.utterance}-{p.spoken[0]:06d}", speakers[p.utterance], p.mfcc, p.spoken)
        for p in subsegments
    ]


def long_segments(short: list[Segment], channels: list[str]) -> list[Segment]:
    sessions: dict[tuple[str, str], list[Segment]] = {}
    for segment, channel in zip(short, channels, strict=True):
        sessions.setdefault((segment.speaker, channel), []).append(segment)
    joined = []
    for parts in sessions.values():
        mfcc = np.concatenate([part.mfcc[part.spoken] for part in parts])
        joined.append(parts[0]._replace(mfcc=mfcc, spoken=np.arange(len(mfcc))))
    return joined


def listed_segments(folder: Path, args: argparse.Namespace) -> Iterator[list[Segment]]:
    features, speech = ScpTable(folder / "feats.scp"), ScpTable(folder / "vad.scp")
    speakers = read_table(folder / "utt2spk")
    batches = np.array_split(np.array(list(features), object), 1 + len(features) // 128)
    for batch in script.progress(script.share(batches, args), f"batches of {folder.name}"):
        yield [
            Segment(name, speakers[name], mfcc, spoken_frames(0, len(mfcc), speech[name] > 0))
            for name in batch
            if len(mfcc := features[name])
        ]


def extract(batches: Iterable[list[Segment]], extractors: Extractors, out: Path, job: int) -> None:
    speakers, sizes = {}, {}
    with (
        ArchiveWriter(out / f"ivector.{job}.ark", out / f"ivector.scp.{job}") as ivectors,
        ArchiveWriter(out / f"xvector.{job}.ark", out / f"xvector.scp.{job}") as xvectors,
    ):
        for batch in batches:
            halves = extractors.extract([(segment.mfcc, segment.spoken) for segment in batch])
            for segment, ivector, xvector in zip(batch, *halves, strict=True):
                ivectors.write(segment.name, ivector)
                xvectors.write(segment.name, xvector)
                speakers[segment.name], sizes[segment.name] = segment.speaker, len(segment.spoken)
    write_table(out / f"utt2spk.{job}", speakers)
    write_table(out / f"utt2num_frames.{job}", sizes)


def main() -> None:
    parser = script.parser(__doc__, "data", "exp", jobs=True)
    parser.add_argument("sets", type=Path, nargs="*")
    args = parser.parse_args()
    speech = training.TrainingSpeech(args.data)
    for band in training.BANDS:
        extractors = read_extractors(args.exp / "model_parts" / band, training.front_end(band))
        out = args.exp / "ivectors" / band
        short = (
            short_segments(subsegments, speech.speakers)
            for subsegments in speech.stream(band, args)
        )
        extract(short, extractors, out / "train_short", args.job)
        long = (
            long_segments(
                short_segments(subsegments, speech.speakers),
                [speech.channels[p.utterance] for p in subsegments],
            )
            for subsegments in speech.stream(band, args)
        )
        extract(long, extractors, out / "train_long", args.job)
        for folder in args.sets:
            if folder.name.endswith("_phone") == (band == "narrow"):
                extract(listed_segments(folder, args), extractors, out / folder.name, args.job)


if __name__ == "__main__":
    script.run(main)
