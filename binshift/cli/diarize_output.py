"""Where the results of `binshift diarize` go."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from binshift.api import outputs
from binshift.api.diarizer import Diarization
from binshift.api.inputs import Source
from binshift.cli.progress import clear_bar
from binshift.errors import BinshiftError
from binshift.formats.export import FORMATS, PICTURES, SUFFIXES, TRANSCRIPT_FORMATS
from binshift.formats.nist import collection_files
from binshift.formats.ownership import check_replaceable, file_stamp, make_key, recorded_key
from binshift.formats.rttm import read_turns_of
from binshift.turns import Turns, is_anonymous
from binshift.views.speaking import format_speaking_time


class Output:
    """Checks the options and the files in the way before any audio is read, then writes."""

    def __init__(self, args: argparse.Namespace, sources: Sequence[Source], relabels: bool) -> None:
        _check_options(args, len(sources))
        self._args, self._sources = args, sources
        self._header_shown = ""
        audio = {source.name: source.path for source in sources}
        self._references = read_turns_of(args.reference, list(audio)) if args.reference else {}
        self._transcripts = {}
        if args.transcript:
            from binshift.formats.transcript_files import find_transcripts  # spares the start-up

            self._transcripts = find_transcripts(args.transcript, audio, skip_missing=True)
        self._stamps = {name: file_stamp(file.path) for name, file in self._transcripts.items()}
        self._inputs = _identify(
            ("audio", (Path(path) for path in audio.values() if path)),
            ("transcript", (file.path for file in self._transcripts.values())),
            ("given turns", collection_files(args.turns, "rttm") if args.turns else ()),
            ("reference", collection_files(args.reference, "rttm") if args.reference else ()),
        )
        self._keeps_turns = not (relabels or args.exclusive)
        self._paths = {source: self._plan(source) for source in sources}
        self._protect([path for paths in self._paths.values() for path in paths.values()])

    def prepare(self, names: set[str]) -> None:
        """The last checks, which need the `names` that speakers may have, and the folders."""
        if self._args.split:
            stems = set(map(outputs.file_name, names))
            found = (
                path for one in self._sources for path in self._split_folder(one).glob("*.flac")
            )
            self._protect([p for p in found if p.stem in stems or is_anonymous(p.stem)])
        for folder in filter(None, (self._args.output, self._args.split)):
            folder.mkdir(parents=True, exist_ok=True)

    def save(self, source: Source, result: Diarization, key: str) -> str:
        """Writes those of a recording's files that aren't up to date. Gives the text to print."""
        args, name, turns = self._args, source.name, result.turns
        if args.transcript and name not in self._transcripts:
            raise BinshiftError(f"{args.transcript}: has no transcript of {name}")
        reference, key = self._references.get(name), make_key(key, turns)
        page_folder = args.format == "html" and args.output and args.output.resolve()
        view_key = make_key(
            key, reference, self._stamps.get(name), args.transcript_format, page_folder
        )
        due = {kind: p for kind, p in self._paths[source].items() if recorded_key(p) != view_key}
        words = None
        if args.transcript and (due or not args.output):
            words = self._transcripts[name].read()
            words.check_within(turns.duration or 0.0)

        for kind, path in due.items():
            if kind == "plot":
                picture = path.suffix[1:].lower()
                outputs.save_picture(path, picture, turns, reference, view_key, args.overwrite)
            elif words and kind == "transcript":
                text = words.labelled(turns, args.transcript_format)
                outputs.save_text(path, text, view_key, args.overwrite)
            else:
                text = outputs.render(args.format, turns, path, words, reference)
                outputs.save_text(path, text, view_key, args.overwrite)
        if args.split:
            self._split(source, result, key)
        if args.output:
            return ""
        if words and args.format != "html":
            return words.labelled(turns, args.transcript_format)
        return outputs.render(args.format, turns, None, words, reference)

    def show(self, turns: Turns, text: str) -> None:
        if text or self._args.summary:
            clear_bar()
        if text:
            print(text.removeprefix(self._header_shown), end="", flush=True)
            if len(self._sources) > 1:
                self._header_shown = FORMATS[self._args.format].header
        if self._args.summary:
            summary = format_speaking_time(str(turns.recording), turns, turns.duration or 0.0)
            print(summary, end="", file=sys.stderr)

    def _plan(self, source: Source) -> dict[str, Path]:
        args, name, paths = self._args, outputs.file_name(source.name), {}
        if args.output:
            path = args.output / f"{name}{SUFFIXES[args.format]}"
            if not (self._keeps_turns and self._inputs.get(_identity(path)) == "given turns"):
                paths["turns"] = path
        if args.output and (file := self._transcripts.get(source.name)):
            own = (file.parsed or file.path).suffix.lower() or file.read().suffix
            suffix = TRANSCRIPT_FORMATS.get(args.transcript_format, own)
            paths["transcript"] = args.output / f"{name}.speakers{suffix}"
        if args.plot is not None:
            paths["plot"] = Path(args.plot) if args.plot else Path(args.output or "", f"{name}.png")
        return paths

    def _protect(self, paths: list[Path]) -> None:
        seen = set()
        for path in paths:
            if role := self._inputs.get(_identity(path)):
                raise BinshiftError(f"{path}: a result would replace the {role}; write elsewhere")
            if path in seen:
                raise BinshiftError(f"{path}: two results would have this name; rename an input")
            seen.add(path)
        if not self._args.overwrite:
            check_replaceable(paths)

    def _split(self, source: Source, result: Diarization, key: str) -> None:
        folder, turns = self._split_folder(source), result.turns
        remaining = outputs.speaker_paths(folder, turns.speakers)
        for stale in set(folder.glob("*.flac")) - set(remaining.values()):
            if recorded_key(stale) not in (None, key):  # of a speaker that an earlier run had
                stale.unlink()
        for signal in result.signals:
            paths = {s: remaining.pop(s) for s in signal.labels.values() if s in remaining}
            if any(recorded_key(path) != key for path in paths.values()):
                heard = signal.channel, signal.track
                outputs.save_speaker_audio(paths, turns, source, *heard, key, self._args.overwrite)

    def _split_folder(self, source: Source) -> Path:
        return Path(self._args.split, outputs.file_name(source.name))


def _check_options(args: argparse.Namespace, recordings: int) -> None:
    folder, is_page = args.output, args.format == "html"
    if args.plot and Path(args.plot).suffix[1:].lower() not in PICTURES:
        kinds = ", ".join(f".{kind}" for kind in PICTURES)
        raise BinshiftError(
            f"{args.plot}: --plot takes a picture's name ({kinds}), or comes after the audio"
        )
    named_as_file = folder and folder.suffix.lower() == SUFFIXES[args.format].lower()
    if folder and not folder.is_dir() and (folder.exists() or named_as_file):
        raise BinshiftError(f"{folder}: -o takes a folder; for a single file, redirect with >")
    if args.split and args.split.is_file():
        raise BinshiftError(f"{args.split}: --split takes a folder to write in")
    if args.transcript_format and not args.transcript:
        raise BinshiftError("--transcript-format needs a --transcript to label")
    if args.reference and args.plot is None and not is_page:
        raise BinshiftError(
            "--reference goes with --plot or --format html; see also binshift score"
        )
    if args.plot and recordings > 1:
        raise BinshiftError("--plot FILE goes with a single recording; a bare --plot draws each")
    if (
        not folder
        and recordings > 1
        and (args.transcript or is_page or not FORMATS[args.format].joins)
    ):
        what = "a transcript" if args.transcript else args.format
        raise BinshiftError(f"{what} holds a single recording; add -o DIR for a file each")
    if not folder and is_page and args.transcript_format:
        raise BinshiftError("a page and a transcript can't both be printed; add -o DIR")


def _identify(*groups: tuple[str, Iterable[Path]]) -> dict[tuple[int, int] | None, str]:
    return {found: role for role, paths in groups for path in paths if (found := _identity(path))}


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for all the names of a file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
