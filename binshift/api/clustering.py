"""Clips grouped by speaker: what `binshift.cluster()` and `binshift cluster` both run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from binshift.api.clips import MAX_CLIPS, clip_excerpts, embed_clip, find_clips
from binshift.api.diarizer import speaker_count
from binshift.api.enrolment import open_known
from binshift.api.inputs import PathName, as_names
from binshift.api.models import ModelChoice, open_model
from binshift.api.speakers import save_sample
from binshift.batch import map_or_raise
from binshift.embedding.plda import Plda
from binshift.errors import BinshiftError
from binshift.formats.embeddings import names_embeddings, read_embeddings
from binshift.formats.kaldi_plda import read_plda
from binshift.model import Model
from binshift.speakers.embeddings import BandEmbeddings, common_space, concatenate
from binshift.speakers.external import cluster_by_cosine, cluster_by_plda
from binshift.speakers.known import KnownSpeakers, name_all, recognise
from binshift.speakers.pool import cluster_pool
from binshift.speakers.profiles import most_typical

Speakers = dict[str, str | None]  # by clip; None where there is no speech
Embedded = Iterable[tuple[str, BandEmbeddings]]  # a row for a clip with speech, else none
Batch = Callable[[Callable[[str], BandEmbeddings], list[str]], Embedded]


def cluster(
    inputs: PathName | Iterable[PathName],
    *,
    num_speakers: int | None = None,
    known: PathName | None = None,
    save_voices: PathName | None = None,
    plda: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    jobs: int = 1,
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
    segmenter: str | None = None,
    batch: Batch | None = None,
) -> Speakers:
    """A speaker for each clip in files, folders, Kaldi data directories, or ark and scp files.

    The other arguments are the options of `binshift cluster`. Bad input raises BinshiftError,
    unless `batch(work, clips)` is given to run the work, and leaves out the clips that fail.
    """
    names = as_names(inputs)
    _check_options(names, num_speakers, threshold)
    if any(map(names_embeddings, names)):
        if any((model, accurate, embedder, segmenter, channel, known, save_voices)):
            raise BinshiftError("a model, a channel or voices are for audio, not for embeddings")
        return _cluster_embeddings(names, plda, threshold, num_speakers)
    if plda is not None or threshold is not None:
        raise BinshiftError("a PLDA or a threshold can be given for embeddings, not for audio")
    if save_voices is not None and "-" in names:
        raise BinshiftError("standard input: can't be read again for a sample; give a file")

    opened = open_model(model, accurate, embedder, segmenter)
    people = open_known(opened, known, save_voices)
    clips = find_clips(names, channel, [Path(f) for f in (known, save_voices) if f is not None])

    def work(name: str) -> BandEmbeddings:
        return embed_clip(clips[name], opened)

    if batch is None:
        embedded = dict(zip(clips, map_or_raise(work, list(clips), jobs), strict=True))
    else:
        embedded = dict(batch(work, list(clips)))
    speakers = _cluster_clips(embedded, opened, people, num_speakers)
    if save_voices is not None:
        for name, own in _typical_clips(speakers, embedded, people).items():
            excerpts = [part for clip in own for part in clip_excerpts(clips[clip], opened)]
            save_sample(save_voices, name, excerpts, opened)
    return speakers


def _check_options(names: Sequence[str], num_speakers: int | None, threshold: float | None) -> None:
    for name in names:
        if Path(name).name == "wav.scp":
            raise BinshiftError(f"{name}: give the data directory, {Path(name).parent}")
    speaker_count(num_speakers, None, None)
    if num_speakers is not None and threshold is not None:
        raise BinshiftError("give a number of speakers or a threshold, not both")


def _cluster_embeddings(
    names: list[str], plda: PathName | None, threshold: float | None, num_speakers: int | None
) -> Speakers:
    model = None if plda is None else Plda(*read_plda(Path(plda)))
    if threshold is not None and not abs(threshold) <= (1e6 if model else 1):
        raise BinshiftError(
            f"a threshold of {threshold} is no {'PLDA score' if model else 'cosine'}"
        )
    table = read_embeddings(names, MAX_CLIPS)
    keys, order = list(table), sorted(table)  # sorted, so that the inputs' order decides nothing
    vectors = np.array([table.pop(key) for key in order])
    if model is None:
        labels = cluster_by_cosine(vectors, threshold, num_speakers)
    elif len(model.mean) != vectors.shape[1]:
        raise BinshiftError(
            f"{plda}: is for {len(model.mean)} dimensions, the embeddings have {vectors.shape[1]};"
            " apply the mean and transform that it was trained with"
        )
    else:
        labels = cluster_by_plda(vectors, model, threshold, num_speakers)
    return _name_clips(keys, dict(zip(order, labels.tolist(), strict=True)), {}, [])


def _cluster_clips(
    embedded: Mapping[str, BandEmbeddings],
    model: Model,
    known: KnownSpeakers,
    num_speakers: int | None,
) -> Speakers:
    spoken = [name for name in sorted(embedded) if len(embedded[name].seconds)]
    if not spoken:
        return dict.fromkeys(embedded)
    clips = concatenate([embedded[name] for name in spoken])
    vectors, psi, narrow = common_space(clips, model.speaker_model)
    labels = cluster_pool(
        vectors, psi, model.settings.pool.band(narrow), clips.seconds, num_speakers
    )
    names: dict[int, str] = {}
    if known:
        labels, names = recognise(known, clips, labels, num_speakers or 1, num_speakers)
    by_clip = dict(zip(spoken, labels.tolist(), strict=True))
    return _name_clips(list(embedded), by_clip, names, known.names)


def _name_clips(
    clips: Sequence[str], labels: Mapping[str, int], names: Mapping[int, str], known: list[str]
) -> Speakers:
    """In the order of `clips`, with strangers numbered as they appear there."""
    spoken = [clip for clip in clips if clip in labels]
    speakers = name_all([labels[clip] for clip in spoken], names, known)
    return dict.fromkeys(clips) | dict(zip(spoken, speakers, strict=True))


def _typical_clips(
    speakers: Speakers, embedded: Mapping[str, BandEmbeddings], known: KnownSpeakers
) -> dict[str, list[str]]:
    """For each stranger, the clips to make a sample of."""
    strangers: dict[str, list[str]] = {}
    taken = {None, *known.names}
    for clip, speaker in speakers.items():
        if speaker not in taken:
            strangers.setdefault(str(speaker), []).append(clip)
    return {
        name: [own[row] for row in most_typical(concatenate([embedded[clip] for clip in own]))]
        for name, own in strangers.items()
    }
