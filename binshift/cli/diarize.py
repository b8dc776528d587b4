"""Tell who spoke when. Prints RTTM, or with -o writes a file for each input.

examples:
  binshift diarize meeting.mp3
  binshift diarize call.wav --num-speakers 2 --summary --plot call.png
  binshift diarize call.wav --channel each --format csv
  binshift diarize recordings/ -o turns --jobs 2 --link
  binshift diarize talk.mp4 --transcript talk.srt > labelled.srt
  sox tape.aiff -t wav - | binshift diarize -
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from binshift.cli import options
from binshift.cli.batch import run_batch
from binshift.cli.diarize_output import Output
from binshift.cli.progress import progress_bar
from binshift.formats.export import FORMATS
from binshift.turns import Turns

if TYPE_CHECKING:
    from binshift.api.speakers import SpeakerEmbeddings
    from binshift.model import Model


@dataclass(frozen=True)
class Diarization:
    duration: float
    tracks: list[Turns]  # one, or one for each channel
    prints: list[SpeakerEmbeddings]  # a track's voices, for --link


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "audio", nargs="+", metavar="AUDIO", help="audio or video files, folders, or - for a pipe"
    )
    options.add_channel_option(parser, each=True)
    options.add_jobs_option(parser)

    speakers = parser.add_argument_group("speakers (counted from the audio by default)")
    for name, text in (("num", "exactly N"), ("min", "at least N"), ("max", "at most N")):
        speakers.add_argument(
            f"--{name}-speakers", type=options.counting_number, metavar="N", help=text
        )
    speakers.add_argument(
        "--link", action="store_true", help="give a person the same label in all the recordings"
    )

    output = parser.add_argument_group("output")
    output.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="write DIR/<name>.rttm for each input"
    )
    output.add_argument(
        "--format", type=str.lower, choices=FORMATS, default="rttm", help="(default: rttm)"
    )
    output.add_argument(
        "--summary", action="store_true", help="show each speaker's time on standard error"
    )
    output.add_argument(
        "--plot",
        nargs="?",
        const="",
        metavar="PICTURE",
        help="draw a timeline into a .png, .svg or .pdf file (default: <name>.png)",
    )
    output.add_argument(
        "--transcript",
        type=Path,
        metavar="FILE",
        help="label the lines of an SRT, WebVTT or Whisper JSON transcript with their speakers",
    )
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    # Imported here so that --help and mistyped options needn't wait for numba.
    from binshift.api.diarization import diarize_tracks, speaker_count
    from binshift.formats.audio_names import find_audio, recording_ids

    count = speaker_count(args.num_speakers, args.min_speakers, args.max_speakers, args.channel)
    paths = find_audio(args.audio)
    names = dict(zip(paths, recording_ids(paths), strict=True))
    output = Output(args, list(names.values()))
    model = options.load_chosen_model(args)

    def work(path: str) -> Diarization:
        with progress_bar("s of audio", shown=len(paths) == 1) as progress:
            tracks = diarize_tracks(path, model, count, args.channel, progress=progress)
        prints = []
        if args.link:
            from binshift.api.speakers import speaker_embeddings

            prints = [speaker_embeddings(recording, turns, model) for recording, turns in tracks]
        return Diarization(tracks[0][0].duration, [turns for _, turns in tracks], prints)

    results = run_batch(work, paths, args.jobs)
    finished = 0
    for path, result in link(results, model) if args.link else results:
        turns = Turns(sorted(turn for track in result.tracks for turn in track))
        finished += output.write(names[path], turns, result.duration)
    return int(finished < len(paths))


def link(
    results: Iterable[tuple[str, Diarization]], model: Model
) -> Iterator[tuple[str, Diarization]]:
    """The same results with labels that hold across them."""
    from binshift.api.speakers import link_speakers

    results = list(results)
    labels = iter(link_speakers([one for _, result in results for one in result.prints], model))
    for path, result in results:
        tracks = [
            Turns(turn._replace(speaker=renamed[turn.speaker]) for turn in track)
            for track, renamed in zip(result.tracks, labels, strict=False)
        ]
        yield path, Diarization(result.duration, tracks, [])
