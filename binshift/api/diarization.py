"""Who spoke when, in one recording or in a collection: `binshift.diarize` and `binshift.link`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from binshift.api.diarizer import Choice, Diarization, Diarizer, check_choices, speaker_count
from binshift.api.inputs import AnyAudio, PathName, as_source, check_rereadable, find_sources
from binshift.api.models import ModelChoice, open_model
from binshift.batch import map_or_raise
from binshift.errors import BinshiftError
from binshift.formats.audio import Progress
from binshift.model import Model
from binshift.turns import Turn, Turns, as_turns

if TYPE_CHECKING:
    from binshift.api.speakers import KnownSpeakers
    from binshift.diarization.speaker_clustering import Clusterer


def diarize(
    audio: AnyAudio,
    sample_rate: int | None = None,
    *,
    num_speakers: int | None = None,
    min_speakers: int | None = None,
    max_speakers: int | None = None,
    channel: Choice = None,
    track: Choice = None,
    known: PathName | KnownSpeakers | None = None,
    save_voices: PathName | None = None,
    turns: Iterable[Turn] | None = None,
    exclusive: bool = False,
    embeddings: bool = False,
    clustering: str | Clusterer | None = None,
    progress: Progress | None = None,
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
    segmenter: str | None = None,
) -> Turns:
    """Who spoke when in a path, a binary file or its bytes, or samples at `sample_rate`.

    `embeddings` fills `Turns.embeddings`. `progress(done, total)` is called with seconds of audio.
    The other arguments are the options of `binshift diarize`. Bad input raises BinshiftError.
    """
    source = as_source(audio, sample_rate, reread=save_voices is not None)
    count = speaker_count(num_speakers, min_speakers, max_speakers)
    clusters = any((num_speakers, min_speakers, max_speakers, clustering))
    check_choices(channel, track, clusters, given=turns is not None)
    _check_progress(progress)
    if save_voices is not None:
        check_rereadable([source], "save_voices")
    model = open_model(model, accurate, embedder, segmenter, clustering)
    people = open_people(model, known, save_voices)
    embed = embeddings or save_voices is not None
    diarizer = Diarizer(model, count, channel, track, people, exclusive, embed)
    result = diarizer(source, None if turns is None else as_turns(turns), progress)
    if save_voices is not None:
        from binshift.api.collection import save_voice_samples

        save_voice_samples(Path(save_voices), {source: result}, diarizer)
    return _with_embeddings(result, model) if embeddings else result.turns


def link(
    inputs: PathName | Iterable[PathName],
    *,
    num_speakers: int | None = None,
    min_speakers: int | None = None,
    max_speakers: int | None = None,
    channel: Choice = None,
    track: Choice = None,
    known: PathName | KnownSpeakers | None = None,
    save_voices: PathName | None = None,
    exclusive: bool = False,
    clustering: str | Clusterer | None = None,
    progress: Progress | None = None,
    jobs: int = 1,
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
    segmenter: str | None = None,
) -> dict[str, Turns]:
    """Each recording's turns by its id, with one label for a person in all of them.

    The inputs and options are those of `binshift diarize --link`. `progress` counts recordings.
    """
    from binshift.api.collection import link_results, save_voice_samples

    count = speaker_count(num_speakers, min_speakers, max_speakers)
    check_choices(channel, track, any((num_speakers, min_speakers, max_speakers, clustering)))
    _check_progress(progress)
    folders = [Path(one) for one in (known, save_voices) if isinstance(one, str | os.PathLike)]
    sources = find_sources(inputs, avoid=folders)
    if save_voices is not None:
        check_rereadable(sources, "save_voices")
    model = open_model(model, accurate, embedder, segmenter, clustering)
    people = open_people(model, known, save_voices, jobs)
    diarizer = Diarizer(model, count, channel, track, people, exclusive, embed=True)
    found: list[Diarization] = []
    for result in map_or_raise(diarizer, sources, jobs):
        found.append(result)
        if progress:
            progress(len(found), len(sources))
    results = link_results(dict(zip(sources, found, strict=True)), diarizer)
    if save_voices is not None:
        save_voice_samples(Path(save_voices), results, diarizer)
    return {source.name: _with_embeddings(result, model) for source, result in results.items()}


def open_people(
    model: Model, known: PathName | KnownSpeakers | None, saved: PathName | None, jobs: int = 1
) -> KnownSpeakers | None:
    """`open_known`, which is imported only if there is a folder to open."""
    if known is None and saved is None:
        return None
    from binshift.api.speakers import open_known

    return open_known(model, known=known, save_voices=saved, jobs=jobs)


def _with_embeddings(result: Diarization, model: Model) -> Turns:
    from binshift.api.speakers import speaker_vectors

    turns = result.turns.copy()
    turns.embeddings = {
        signal.labels[label]: vector
        for signal in result.signals
        if signal.embeddings
        for label, vector in speaker_vectors(signal.embeddings, model).items()
    }
    return turns


def _check_progress(progress: Progress | None) -> None:
    if progress is not None and not callable(progress):
        raise BinshiftError("progress is a function of the amount done and the total")
