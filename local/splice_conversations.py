#!/usr/bin/env python
"""Splice conversations: DATA/train_conv and overlap_conv to train detectors, dev_conv to tune on.

Each job writes its share of the labels and features under DIR; --finish then writes the lists.
Their audio is not kept: wav.scp has a command, with --play, that splices it again. A corpus without
test conversations gets DATA/conv_test too, as audio files.
"""

import argparse
import io
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import soundfile

from binshift.core.arrays import SAMPLE_RATE
from binshift.formats.audio import write_flac
from binshift.formats.datadir import DataDir, write_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.formats.table import read_table, write_table
from binshift.recipe import script
from binshift.recipe.corpora.ownership import SPLICED, needs_splicing, writing_lists
from binshift.recipe.features import feature_writer
from binshift.recipe.settings import conf_folders
from binshift.recipe.splicing import SETS, Splicer, recordings
from binshift.turns import Turns

AS_AUDIO = "conv_test"


def splice(source: str, sets: list[str], args: argparse.Namespace) -> None:
    """Conversations of neighbouring speakers follow each other, so that speech is decoded once."""
    splicer, turns = Splicer(args.data / source), {name: dict[str, Turns]() for name in sets}
    wanted = [(name, recording) for name in sets for recording in recordings(name)]
    wanted.sort(key=lambda pair: splicer.draw(*pair).first_speaker)
    share = wanted[len(wanted) * (args.job - 1) // args.nj : len(wanted) * args.job // args.nj]
    with ExitStack() as stack:
        write = {
            name: stack.enter_context(feature_writer(args.dir / name, args.job))
            for name in sets
            if name != AS_AUDIO
        }
        for name, recording in script.progress(share, f"conversations of {source}"):
            samples, turns[name][recording] = splicer.splice(name, recording)
            if name == AS_AUDIO:
                write_flac(args.dir / name / f"{recording}.flac", samples)
            else:
                write[name](recording, samples)
    for name in sets:
        write_rttm(args.dir / name / f"rttm.{args.job}", turns[name])


def entry(name: str, recording: str, args: argparse.Namespace) -> str:
    if name == AS_AUDIO:
        return str(args.dir.absolute() / name / f"{recording}.flac")
    conf = ":".join(str(folder.absolute()).replace(":", "%3A") for folder in conf_folders())
    play = [sys.executable, __file__, "--play", name, recording, args.data.absolute(), "-"]
    return shlex.join(["env", f"BINSHIFT_CONF={conf}", *map(str, play)]) + " |"


def write_lists(name: str, args: argparse.Namespace) -> None:
    parts, out, names = args.dir / name, args.data / name, recordings(name)
    turns = {k: v for part in parts.glob("rttm.*") for k, v in read_rttm(part).items()}
    lists = DataDir(
        wav={recording: entry(name, recording, args) for recording in names},
        utt2spk={recording: recording for recording in names},
        reco2num_spk={recording: len(turns[recording].speakers) for recording in turns},
        reco2group={recording: recording.partition("_")[0] for recording in names},
    )
    with writing_lists(out, SPLICED):
        write_rttm(out / "rttm", turns)
        write_datadir(out, lists)
    if name != AS_AUDIO:
        for table, pattern in ("utt2num_frames", "utt2num_frames.*"), ("feats.scp", "feats.*.scp"):
            rows = (row for part in parts.glob(pattern) for row in read_table(part).items())
            write_table(out / table, dict(rows))
        write_table(parts / "wav.scp", lists.wav)  # tells steps/make_mfcc.sh what these are of


def play(data: Path, name: str, recording: str) -> None:
    samples, _ = Splicer(data / SETS[name].source).splice(name, recording)
    codes = (samples * 32768).astype(np.int16)
    soundfile.write(wav := io.BytesIO(), codes, SAMPLE_RATE, format="WAV")
    sys.stdout.buffer.write(wav.getvalue())


def main() -> None:
    parser = script.parser(__doc__, "data", "dir", jobs=True)
    parser.add_argument("--finish", action="store_true")
    parser.add_argument("--play", nargs=2, metavar=("SET", "RECORDING"), help="as WAV, to stdout")
    args = parser.parse_args()
    if args.play:
        play(args.data, *args.play)
        return
    sets = [name for name in SETS if needs_splicing(args.data / name)]
    if args.finish:
        for name in sets:
            write_lists(name, args)
        return
    for source in dict.fromkeys(SETS[name].source for name in sets):
        splice(source, [name for name in sets if SETS[name].source == source], args)


if __name__ == "__main__":
    script.run(main)
