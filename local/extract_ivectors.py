#!/usr/bin/env python
"""This job's share of one band's i-vectors and x-vectors, into EXP/ivectors/BAND/SET.

The training speech gives train_short, and train_long: an i-vector for all that a speaker says
through one channel. The named data directories follow.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.clustering.labels import sum_by_label
from binshift.core.arrays import Floats
from binshift.embedding.embedder import Extractors, spoken_frames
from binshift.embedding.ivector import Statistics
from binshift.embedding.storage import read_extractors
from binshift.formats.archive import ScpTable, write_ark
from binshift.formats.table import read_table, write_table
from binshift.recipe import script, training


class VectorSet(NamedTuple):
    """A job's part of one set. Vectors are small, so they are gathered in memory."""

    speakers: dict[str, str]
    num_frames: dict[str, int]
    vectors: dict[str, dict[str, Floats]]  # by kind

    def add(
        self, names: list[str], speakers: Iterable[str], sizes: Iterable[int], **kinds: Floats
    ) -> None:
        self.speakers.update(zip(names, speakers, strict=True))
        self.num_frames.update(zip(names, sizes, strict=True))
        for kind, vectors in kinds.items():
            self.vectors[kind].update(zip(names, vectors, strict=True))

    def write(self, out: Path, job: int) -> None:
        for kind, vectors in self.vectors.items():
            write_ark(out / f"{kind}.{job}.ark", vectors, out / f"{kind}.scp.{job}")
        write_table(out / f"utt2spk.{job}", self.speakers)
        write_table(out / f"utt2num_frames.{job}", self.num_frames)


def new_set(*kinds: str) -> VectorSet:
    return VectorSet({}, {}, {kind: {} for kind in kinds})


def training_sets(extractors: Extractors, args: argparse.Namespace) -> dict[str, VectorSet]:
    speech = training.TrainingSpeech(args.data)
    short, long = new_set("ivector", "xvector"), new_set("ivector")
    for batch in speech.stream(args.band, args):
        names = [f"{part.utterance}-{part.spoken[0]:06d}" for part in batch]
        speakers = np.array([speech.speakers[part.utterance] for part in batch])
        sizes = np.array([len(part.spoken) for part in batch])
        statistics = training.statistics(extractors.ubm, batch)
        spectra = [part.front.spectra(part.mfcc, part.spoken) for part in batch]
        ivectors = extractors.variability.ivectors(statistics)
        short.add(
            names, speakers, sizes, ivector=ivectors, xvector=extractors.network.embed(spectra)
        )

        # Baum-Welch statistics add, so a session needs no second pass over its frames.
        keys = [f"{speech.speakers[p.utterance]} {speech.channels[p.utterance]}" for p in batch]
        _, firsts, sessions = np.unique(keys, return_index=True, return_inverse=True)
        sums = Statistics(*(sum_by_label(x, sessions).astype(np.float32) for x in statistics))
        long.add(
            [names[first] for first in firsts],
            speakers[firsts],
            np.bincount(sessions, sizes).astype(int),
            ivector=extractors.variability.ivectors(sums),
        )
    return {"train_short": short, "train_long": long}


def listed_set(folder: Path, extractors: Extractors, args: argparse.Namespace) -> VectorSet:
    features, speech = ScpTable(folder / "feats.scp"), ScpTable(folder / "vad.scp")
    utt2spk, found = read_table(folder / "utt2spk"), new_set("ivector", "xvector")
    batches = np.array_split(np.array(list(features), object), 1 + len(features) // 128)
    for batch in script.progress(script.share(batches, args), f"batches of {folder.name}"):
        segments = {
            name: (mfcc, spoken_frames(0, len(mfcc), speech[name] > 0))
            for name in batch
            if len(mfcc := features[name])
        }
        if segments:
            ivectors, xvectors = extractors.extract(list(segments.values()))
            speakers = [utt2spk[name] for name in segments]
            sizes = [len(spoken) for _, spoken in segments.values()]
            found.add(list(segments), speakers, sizes, ivector=ivectors, xvector=xvectors)
    return found


def main() -> None:
    parser = script.parser(__doc__, jobs=True)
    parser.add_argument("band", choices=training.BANDS)
    parser.add_argument("data", type=Path)
    parser.add_argument("exp", type=Path)
    parser.add_argument("sets", type=Path, nargs="*")
    args = parser.parse_args()
    extractors = read_extractors(
        args.exp / "model_parts" / args.band, training.front_end(args.band)
    )
    sets = training_sets(extractors, args)
    sets |= {folder.name: listed_set(folder, extractors, args) for folder in args.sets}
    for name, vectors in sets.items():
        vectors.write(args.exp / "ivectors" / args.band / name, args.job)


if __name__ == "__main__":
    script.run(main)
