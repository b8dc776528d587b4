"""Where the results of `binshift diarize` go."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from binshift.cli.main import report_error
from binshift.cli.progress import clear_bar
from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.export import FORMATS
from binshift.turns import Turns


class Output:
    """Checks the output options before any audio is read, then writes each recording's results."""

    def __init__(self, args: argparse.Namespace, names: Sequence[str]) -> None:
        self._format = FORMATS[args.format]
        self._folder: Path | None = args.output
        self._plot: str | None = args.plot
        self._summary: bool = args.summary
        self._header = self._format.header
        self._transcript = None
        if self._plot:
            _check_picture_name(self._plot)
        if len(names) > 1:
            self._check_batch(args)
        if args.transcript:
            from binshift.formats.transcript import read_transcript

            self._transcript = read_transcript(args.transcript)
        if self._folder:
            _make_folder(self._folder, self._format.suffix)
            turns_file = self._folder / f"{names[0]}{self._format.suffix}"
            if args.transcript and turns_file.exists() and turns_file.samefile(args.transcript):
                raise BinshiftError(f"{turns_file}: the turns would replace the transcript")

    def write(self, name: str, turns: Turns, duration: float) -> bool:
        """False if a file couldn't be written; that is reported, and the batch goes on."""
        clear_bar()
        if not self._folder:
            self._print(name, turns, duration)
        if self._summary:
            from binshift.views.speaking import format_speaking_time

            print(format_speaking_time(name, turns, duration), end="", file=sys.stderr)
        try:
            self._save(name, turns, duration)
        except OSError as error:
            report_error(error)
            return False
        return True

    def _check_batch(self, args: argparse.Namespace) -> None:
        if args.transcript:
            raise BinshiftError("--transcript goes with a single recording")
        if self._plot:
            raise BinshiftError(
                "--plot FILE goes with a single recording; a bare --plot draws each"
            )
        if not (self._folder or self._format.joins):
            raise BinshiftError(
                f"{args.format} holds a single recording; add -o DIR for a file each"
            )

    def _print(self, name: str, turns: Turns, duration: float) -> None:
        if self._transcript:
            text = self._transcript.labelled(turns)
        else:
            text = self._header + self._format.body(name, turns, duration)
        self._header = ""
        print(text, end="", flush=True)

    def _save(self, name: str, turns: Turns, duration: float) -> None:
        if self._folder:
            text = self._format.render(name, turns, duration)
            write_text(self._folder / f"{name}{self._format.suffix}", text)
        if self._folder and self._transcript:
            text = self._transcript.labelled(turns)
            write_text(self._folder / f"{name}.speakers{self._transcript.suffix}", text)
        if self._plot is not None:
            from binshift.views.timeline import save_timeline

            save_timeline(
                self._plot or Path(self._folder or "", f"{name}.png"), name, turns, duration
            )


def _check_picture_name(name: str) -> None:
    from binshift.views.timeline import PICTURE_SUFFIXES

    if Path(name).suffix.lower() not in PICTURE_SUFFIXES:
        kinds = ", ".join(PICTURE_SUFFIXES)
        raise BinshiftError(
            f"{name}: --plot takes a picture's name ({kinds}), or comes after the audio"
        )


def _make_folder(folder: Path, suffix: str) -> None:
    if not folder.is_dir() and (folder.exists() or folder.suffix.lower() == suffix.lower()):
        raise BinshiftError(f"{folder}: -o takes a folder; for a single file, redirect with >")
    folder.mkdir(parents=True, exist_ok=True)
