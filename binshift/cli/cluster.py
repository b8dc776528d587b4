"""Group short clips by speaker. Prints a line a clip: its name, a tab, and its speaker.

examples:
  binshift cluster voicemail/ > speakers.tsv
  binshift cluster a.wav b.mp3 c.flac
  binshift cluster data/dev_short --jobs 2       a Kaldi data directory
  binshift cluster xvector.scp                   anyone's embeddings, by cosine
  binshift cluster xvector.ark --plda plda
"""

import argparse
import os
import sys
from pathlib import Path

from binshift.cli import options
from binshift.cli.batch import run_batch
from binshift.errors import BinshiftError

NO_SPEECH = "no_speech"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "audio files, folders, Kaldi data directories, or ark and scp files of embeddings"
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=text)
    options.add_channel_option(parser)
    options.add_jobs_option(parser)
    options.add_model_options(parser)
    group = parser.add_argument_group("embeddings")
    group.add_argument(
        "--plda", type=Path, metavar="FILE", help="Kaldi's (default: use the cosine)"
    )
    text = "use average linkage, down to this cosine or PLDA score (default: learn from the pool)"
    group.add_argument("--threshold", type=float, metavar="SCORE", help=text)


def run(args: argparse.Namespace) -> int:
    from binshift.api import (
        clustering as clips,  # after the arguments are known to be good: it is slow
    )

    for_audio = any((args.model, args.accurate, args.embedder, args.segmenter, args.channel))
    if clips.are_embeddings(args.inputs, args.plda, args.threshold, for_audio):
        speakers = clips.cluster_embeddings(args.inputs, args.plda, args.threshold)
        failed = False
    else:
        loaders = clips.find_clips(args.inputs, args.channel)
        for name in loaders:
            if not set(name).isdisjoint("\t\r\n"):
                raise BinshiftError(
                    f"{name!r}: a tab or line break in a name would break the table"
                )
        model = options.load_chosen_model(args)
        heard = run_batch(lambda name: clips.hear(loaders[name], model), list(loaders), args.jobs)
        speakers = clips.cluster_heard(dict(heard), model)
        failed = len(speakers) < len(loaders)
    lines = (f"{_inert(name)}\t{speaker or NO_SPEECH}\n" for name, speaker in speakers.items())
    sys.stdout.buffer.write(os.fsencode("".join(lines)))  # a name's bytes, whatever the locale
    return int(failed)


def _inert(name: str) -> str:
    """A file gets a name that no spreadsheet takes for a formula."""
    return f"./{name}" if name.startswith(tuple("=+-@")) and Path(name).is_file() else name
