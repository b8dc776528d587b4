"""Tell who spoke when. Prints RTTM, or with -o writes a file for each recording.

examples:
  binshift diarize meeting.mp3
  binshift diarize call.wav --num-speakers 2 --summary --plot call.png
  binshift diarize ep1.mp3 --save-voices voices/      then rename the samples, and:
  binshift diarize episodes/ --known voices/ --transcript words/ --transcript-format text -o out
  binshift diarize meeting.mp3 --format html -o .     a page to listen, check and correct on
  binshift diarize meeting.mp3 --turns corrected.rttm --split tracks/
  sox tape.aiff -t wav - | binshift diarize -
"""

import argparse
from pathlib import Path

from binshift.cli import options
from binshift.formats.export import SUFFIXES, TRANSCRIPT_FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "audio or video files, folders, lists (.txt), wav.scp or its directory, or - for a pipe"
    parser.add_argument("audio", nargs="+", metavar="AUDIO", help=text)
    options.add_channel_option(parser, each=True)
    options.add_channel_option(parser, each=True, kind="track")
    options.add_jobs_option(parser)
    _add_speaker_options(parser.add_argument_group("speakers (counted from the audio by default)"))
    _add_output_options(parser.add_argument_group("output"))
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from binshift.cli.diarize_run import diarize_all  # --help needn't wait for numba

    return diarize_all(args)


def _add_speaker_options(group: argparse._ArgumentGroup) -> None:
    for name, text in (("num", "exactly N"), ("min", "at least N"), ("max", "at most N")):
        group.add_argument(
            f"--{name}-speakers", type=options.counting_number, metavar="N", help=text
        )
    options.add_known_options(group)
    text = "give a person the same label in all the recordings"
    group.add_argument("--link", action="store_true", help=text)
    group.add_argument("--exclusive", action="store_true", help="give one speaker at a time")
    text = "group the subsegments by another method: vbx, spectral, ahc or meanshift"
    group.add_argument("--clustering", type=str.lower, metavar="METHOD", help=text)
    text = "use the turns in this file or folder in place of diarizing"
    group.add_argument("--turns", type=Path, metavar="RTTM", help=text)


def _add_output_options(group: argparse._ArgumentGroup) -> None:
    text = "write DIR/<name>.rttm for each recording; a rerun skips what is up to date"
    group.add_argument("-o", "--output", type=Path, metavar="DIR", help=text)
    options.add_overwrite_option(group)
    text = "(default: rttm)"
    group.add_argument("--format", type=str.lower, choices=SUFFIXES, default="rttm", help=text)
    text = "show each speaker's time on standard error"
    group.add_argument("--summary", action="store_true", help=text)
    text = "draw a timeline into a .png, .svg or .pdf file (default: <name>.png)"
    group.add_argument("--plot", nargs="?", const="", metavar="PICTURE", help=text)
    text = "add these true turns, and the errors, to the plot or page"
    group.add_argument("--reference", type=Path, metavar="RTTM", help=text)
    text = "add speakers to an SRT, WebVTT, CTM or Whisper JSON transcript, or a folder of them"
    group.add_argument("--transcript", type=Path, metavar="PATH", help=text)
    text = "(default: the transcript's own)"
    group.add_argument("--transcript-format", type=str.lower, choices=TRANSCRIPT_FORMATS, help=text)
    text = "write each speaker's audio to DIR/<name>/<speaker>.flac"
    group.add_argument("--split", type=Path, metavar="DIR", help=text)
