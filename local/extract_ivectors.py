#!/usr/bin/env python
"""This job's share of the i-vectors, into EXP/ivectors/BAND/SET.

Both bands get train_short, and train_long, whose segments are all that a speaker says through one
channel. Of the named data directories, those that end in _phone get the narrow band.
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from binshift.arrays import Floats
from binshift.embedding.embedder import IvectorEmbedder
from binshift.embedding.ivector import Statistics
from binshift.embedding.storage import read_ubm, read_variability
from binshift.formats.archive import ArchiveWriter, ScpTable
from binshift.formats.table import read_table, write_table
from binshift.recipe import script, training
from binshift.recording import Recording


@contextmanager
def ivector_writer(folder: Path, job: int) -> Iterator[Callable[[str, Floats, str, int], None]]:
    speakers, sizes = {}, {}

    def write(name: str, vector: Floats, speaker: str, num_frames: int) -> None:
        archive.write(name, vector)
        speakers[name], sizes[name] = speaker, num_frames

    with ArchiveWriter(folder / f"ivector.{job}.ark", folder / f"ivector.scp.{job}") as archive:
        yield write
    write_table(folder / f"utt2spk.{job}", speakers)
    write_table(folder / f"utt2num_frames.{job}", sizes)


def extract_training(embedder: IvectorEmbedder, band: str, args: argparse.Namespace) -> None:
    speech, out = training.TrainingSpeech(args.data), args.exp / "ivectors" / band
    speakers = read_table(speech.folder / "utt2spk")
    with (
        ivector_writer(out / "train_short", args.job) as write_short,
        ivector_writer(out / "train_long", args.job) as write_long,
    ):
        for pieces in speech.stream(band, args):
            statistics = training.statistics(embedder.ubm, pieces)
            names = [f"{piece.utterance}-{piece.start:06d}" for piece in pieces]
            owners = [speakers[piece.utterance] for piece in pieces]
            sizes = [piece.num_frames for piece in pieces]
            for row in zip(
                names, embedder.variability.ivectors(statistics), owners, sizes, strict=True
            ):
                write_short(*row)
            sessions = [f"{speakers[p.utterance]} {speech.channels[p.utterance]}" for p in pieces]
            _, firsts, session = np.unique(sessions, return_index=True, return_inverse=True)
            members = (np.arange(len(firsts))[:, None] == session).astype(np.float32)
            pooled = Statistics(members @ statistics.counts, members @ statistics.first)
            vectors = embedder.variability.ivectors(pooled)
            for first, vector, size in zip(firsts, vectors, members @ sizes, strict=True):
                write_long(names[first], vector, owners[first], int(size))


def extract_set(
    embedder: IvectorEmbedder, folder: Path, out: Path, args: argparse.Namespace
) -> None:
    features, speech = ScpTable(folder / "feats.scp"), ScpTable(folder / "vad.scp")
    speakers = read_table(folder / "utt2spk")
    with ivector_writer(out / folder.name, args.job) as write:
        for name in script.progress(script.share(list(features), args), folder.name):
            mfcc, spoken = features[name], speech[name] > 0
            (vector,) = embedder.embed(Recording(mfcc), np.array([[0, len(mfcc)]]), spoken)
            write(name, vector, speakers[name], int(spoken.sum()) or len(mfcc))


def main() -> None:
    parser = script.parser(__doc__, "data", "exp", jobs=True)
    parser.add_argument("sets", type=Path, nargs="*")
    args = parser.parse_args()
    for band in training.BANDS:
        parts = args.exp / "model_parts" / band
        ubm = read_ubm(parts)
        embedder = IvectorEmbedder(training.front_end(band), ubm, read_variability(parts, ubm))
        extract_training(embedder, band, args)
        for folder in args.sets:
            if folder.name.endswith("_phone") == (band == "narrow"):
                extract_set(embedder, folder, args.exp / "ivectors" / band, args)


if __name__ == "__main__":
    script.run(main)
