"""Group short clips by speaker. Prints a line a clip: its name, a tab, and its speaker.

examples:
  binshift cluster voicemail/ > speakers.tsv
  binshift cluster today/ --save-voices voices/  labels that last from day to day
  binshift cluster a.wav b.mp3 c.flac
  binshift cluster data/dev_short --jobs 2       a Kaldi data directory
  binshift cluster xvector.scp                   anyone's embeddings, by cosine
  binshift cluster xvector.ark --plda plda
"""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from binshift.cli import options
from binshift.cli.batch import run_batch
from binshift.errors import BinshiftError

NO_SPEECH = "no_speech"

_PASSED = (
    *("num_speakers", "known", "save_voices", "plda", "threshold", "channel"),
    *("model", "accurate", "embedder", "segmenter"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "audio files, folders, Kaldi data directories, or ark and scp files of embeddings"
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=text)
    options.add_channel_option(parser)
    options.add_jobs_option(parser)
    group = parser.add_argument_group("speakers (counted from the clips by default)")
    group.add_argument(
        "--num-speakers", type=options.counting_number, metavar="N", help="exactly N"
    )
    options.add_known_options(group)
    options.add_model_options(parser)
    group = parser.add_argument_group("embeddings")
    group.add_argument(
        "--plda", type=Path, metavar="FILE", help="Kaldi's (default: use the cosine)"
    )
    text = "use average linkage, down to this cosine or PLDA score (default: learn from the pool)"
    group.add_argument("--threshold", type=float, metavar="SCORE", help=text)


def run(args: argparse.Namespace) -> int:
    from binshift.api.clustering import Embedded, cluster  # slow, so after the arguments' check
    from binshift.formats.export import spreadsheet_text

    wanted: list[str] = []

    def batch(work: Callable[[str], Any], clips: list[str]) -> Embedded:
        for name in clips:
            if not set(name).isdisjoint("\t\r\n"):
                raise BinshiftError(
                    f"{name!r}: a tab or line break in a name would break the table"
                )
        wanted.extend(clips)
        return run_batch(work, clips, args.jobs)

    speakers = cluster(args.inputs, batch=batch, **{name: getattr(args, name) for name in _PASSED})
    lines = (
        f"{_inert(name)}\t{spreadsheet_text(speaker or NO_SPEECH)}\n"
        for name, speaker in speakers.items()
    )
    sys.stdout.buffer.write(os.fsencode("".join(lines)))  # a name's bytes, whatever the locale
    return int(len(speakers) < len(wanted))


def _inert(name: str) -> str:
    """A file gets a name that no spreadsheet takes for a formula."""
    return f"./{name}" if name.startswith(tuple("=+-@")) and Path(name).is_file() else name
