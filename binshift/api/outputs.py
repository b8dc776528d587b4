"""Saving turns in every form: `binshift.write`, `binshift.split`, and the command's files."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from binshift.api.inputs import AnyAudio, PathName, Source, as_path, as_source
from binshift.errors import BinshiftError, as_binshift_error
from binshift.formats.audio import one_channel, open_native
from binshift.formats.audio_names import recording_ids
from binshift.formats.export import FORMATS, PICTURES, SUFFIXES, TRANSCRIPT_FORMATS
from binshift.formats.ownership import check_replaceable, owned_path
from binshift.turns import Turn, Turns, as_turns

if TYPE_CHECKING:
    from binshift.formats.transcript import Transcript
    from binshift.views.comparison import Comparison


@as_binshift_error()
def write(
    turns: Iterable[Turn],
    path: PathName,
    format: str | None = None,
    *,
    transcript: PathName | None = None,
    reference: Iterable[Turn] | None = None,
    overwrite: bool = False,
) -> None:
    """Save turns, a page or a picture. Without `format`, the path's suffix tells which.

    A `transcript` is written with its speakers, or goes into the page. A `reference` is compared in
    a page or a picture. Only with `overwrite` is a file replaced that isn't as binshift wrote it.
    """
    path, turns = as_path(path), as_turns(turns)
    turns.recording = turns.recording or recording_ids([path])[0]
    suffixes = SUFFIXES | {name: f".{name}" for name in PICTURES}
    words = None
    if transcript is not None:
        from binshift.formats.transcript_files import find_transcripts

        transcript = as_path(transcript)
        if path.exists() and transcript.exists() and path.samefile(transcript):
            raise BinshiftError(f"{path}: the result would replace the transcript")
        words = find_transcripts(transcript, {turns.recording: turns.audio})[turns.recording].read()
        if turns.duration is not None:
            words.check_within(turns.duration)
        suffixes = {words.suffix[1:]: words.suffix, **TRANSCRIPT_FORMATS, "html": ".html"}
    chosen = _chosen_format(path, format, suffixes)
    if reference is not None and chosen not in ("html", *PICTURES):
        raise BinshiftError(f"{path}: a reference goes with a page or a picture")
    if not overwrite:
        check_replaceable([path], "overwrite=True")
    truth = None if reference is None else as_turns(reference)
    if chosen in PICTURES:
        save_picture(path, chosen, turns, truth, overwrite=overwrite)
    elif words is None or chosen == "html":
        save_text(path, render(chosen, turns, path, words, truth), overwrite=overwrite)
    else:
        as_it_was = chosen == "ctm" or (format is None and suffixes[chosen] == words.suffix)
        save_text(path, words.labelled(turns, None if as_it_was else chosen), overwrite=overwrite)


@as_binshift_error()
def split(
    audio: AnyAudio,
    turns: Iterable[Turn],
    folder: PathName,
    sample_rate: int | None = None,
    *,
    channel: int | None = None,
    track: int | None = None,
    overwrite: bool = False,
) -> dict[str, Path]:
    """Write each speaker's audio to `folder/SPEAKER.flac`, silent outside their turns."""
    source, turns = as_source(audio, sample_rate), as_turns(turns)
    paths = speaker_paths(as_path(folder), turns.speakers)
    if not overwrite:
        check_replaceable(paths.values(), "overwrite=True")
    save_speaker_audio(paths, turns, source, channel, track, overwrite=overwrite)
    return paths


def render(
    format: str,
    turns: Turns,
    path: Path | None = None,
    transcript: Transcript | None = None,
    reference: Turns | None = None,
) -> str:
    """The text of a file at `path`, from where a page finds its audio."""
    if format != "html":
        return FORMATS[format].render(str(turns.recording), turns, _duration(turns))
    from binshift.views.page import audio_link, render_page

    return render_page(
        str(turns.recording),
        audio_link(turns.audio, path) if turns.audio and Path(turns.audio).is_file() else None,
        turns,
        _duration(turns),
        [turns.confidence.get(turn, 1.0) for turn in turns] if turns.confidence else None,
        transcript.passages(turns) if transcript else None,
        _compare(reference, turns),
    )


def save_text(path: Path, text: str, key: str = "", overwrite: bool = False) -> None:
    with owned_path(path, key, overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def save_picture(
    path: Path,
    kind: str,
    turns: Turns,
    reference: Turns | None,
    key: str = "",
    overwrite: bool = False,
) -> None:
    from binshift.views.timeline import timeline_picture

    picture = timeline_picture(
        kind, str(turns.recording), turns, _duration(turns), _compare(reference, turns)
    )
    with owned_path(path, key, overwrite) as temporary:
        temporary.write_bytes(picture)


def save_speaker_audio(
    paths: dict[str, Path],
    turns: Turns,
    source: Source,
    channel: int | None,
    track: int | None,
    key: str = "",
    overwrite: bool = False,
) -> None:
    from binshift.formats.speaker_audio import write_speaker_audio

    with ExitStack() as stack:
        temporary = {
            s: stack.enter_context(owned_path(p, key, overwrite)) for s, p in paths.items()
        }
        with open_native(source.open(), source.rate, track=track) as audio:
            write_speaker_audio(one_channel(audio, channel), audio.rate, turns, temporary)


def speaker_paths(folder: Path, speakers: Iterable[str]) -> dict[str, Path]:
    return {speaker: folder / f"{file_name(speaker)}.flac" for speaker in speakers}


def file_name(name: str) -> str:
    """An id or a speaker, with what would lead out of a folder escaped as in a URL."""
    return name.replace("/", "%2F") if name.strip(".") else name.replace(".", "%2E")


def _chosen_format(path: Path, format: str | None, suffixes: dict[str, str]) -> str:
    by_suffix = {suffix.lower(): name for name, suffix in suffixes.items()}
    name = by_suffix.get(path.suffix.lower()) if format is None else str(format).lower()
    if name not in suffixes:
        raise BinshiftError(f"{path}: give a format, or a suffix, of: {', '.join(suffixes)}")
    return name


def _duration(turns: Turns) -> float:
    return turns.duration or max((turn.end for turn in turns), default=0.0)


def _compare(reference: Turns | None, turns: Turns) -> Comparison | None:
    if reference is None:
        return None
    from binshift.scoring.comparison import compare

    return compare(reference, turns)
