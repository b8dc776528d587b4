"""List the times at which the speaker changes, in seconds, one a line.

BinSeg proposes changes and the speaker models confirm them. --statistic, --threshold or --online
runs plain BinSeg (Zdansky, 2006). `binshift sweep` finds thresholds for your own audio.

examples:
  binshift segment news.mp3
  binshift segment news.mp3 --log-odds -1
  binshift segment news.mp3 --statistic ml --threshold 72.5 --online
"""

import argparse

from binshift.change.statistics import STATISTICS
from binshift.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("audio", metavar="AUDIO", help="an audio or video file, or - for a pipe")
    options.add_channel_option(parser)
    options.add_channel_option(parser, kind="track")
    parser.add_argument(
        "--log-odds",
        type=float,
        metavar="X",
        help="from -2, for more changes, to 3, for only the sure ones (default: the model's)",
    )
    plain = parser.add_argument_group("plain BinSeg")
    plain.add_argument("--statistic", type=str.lower, choices=STATISTICS, help="(default: ml)")
    plain.add_argument("--threshold", type=float, metavar="K", help="(default: the model's)")
    plain.add_argument("--online", action="store_true", help="use the growing window")
    options.add_model_options(parser, accurate=False)


def run(args: argparse.Namespace) -> int:
    from binshift.api.changes import segment  # --help needn't wait for numba

    names = ("log_odds", "statistic", "threshold", "online", "channel", "track", "model")
    for time in segment(args.audio, **{name: getattr(args, name) for name in names}):
        print(f"{time:.3f}")
    return 0
