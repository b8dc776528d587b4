"""Clips grouped by speaker: what `binshift.cluster()` and `binshift cluster` both run."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from binshift.api.models import ModelChoice, open_model
from binshift.batch import map_inputs
from binshift.clustering.labels import renumber
from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Floats, Ints
from binshift.embedding.plda import Plda
from binshift.errors import BinshiftError
from binshift.formats.audio_names import find_audio
from binshift.formats.datadir import read_datadir, read_utterance
from binshift.formats.embeddings import names_embeddings, read_embeddings
from binshift.formats.kaldi_plda import read_plda
from binshift.loading import load_recording
from binshift.model import Model
from binshift.recording import Recording
from binshift.speakers.embeddings import BandEmbeddings, common_space, embed_both_bands
from binshift.speakers.external import cluster_by_cosine, cluster_by_plda
from binshift.speakers.pool import cluster_pool

MAX_CLIPS = 300_000  # time grows as clips times speakers

PathName = str | os.PathLike[str]
Speakers = dict[str, str | None]  # by clip; None where there is no speech
Loader = Callable[[Model], Recording]


@dataclass(frozen=True)
class Heard:
    prints: BandEmbeddings
    seconds: float  # of speech


def cluster(
    inputs: PathName | Iterable[PathName],
    *,
    plda: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    jobs: int = 1,
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
) -> Speakers:
    """A speaker for each clip in files, folders, Kaldi data directories, or ark and scp files.

    The other arguments are the options of `binshift cluster`. Bad input raises BinshiftError.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    names = [os.fspath(path) for path in paths]
    if are_embeddings(names, plda, threshold, bool(model or accurate or embedder or channel)):
        return cluster_embeddings(names, plda, threshold)
    loaders, model = find_clips(names, channel), open_model(model, accurate, embedder)
    heard = {}
    with closing(map_inputs(lambda c: hear(loaders[c], model), list(loaders), jobs)) as outcomes:
        for name, outcome in zip(loaders, outcomes, strict=True):
            if isinstance(outcome, BinshiftError):
                raise outcome
            heard[name] = outcome
    return cluster_heard(heard, model)


def are_embeddings(
    names: Sequence[str], plda: PathName | None, threshold: float | None, audio_options: bool
) -> bool:
    """Whether the inputs are embeddings or audio. Options of the other kind are refused."""
    for name in names:
        if Path(name).name == "wav.scp":
            raise BinshiftError(f"{name}: give the data directory, {Path(name).parent}")
    embeddings = any(map(names_embeddings, names))
    if embeddings and audio_options:
        raise BinshiftError("a model or a channel can be chosen for audio, not for embeddings")
    if not embeddings and (plda is not None or threshold is not None):
        raise BinshiftError("a PLDA or a threshold can be given for embeddings, not for audio")
    return embeddings


def cluster_embeddings(
    names: list[str], plda: PathName | None, threshold: float | None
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
        return _name_speakers(keys, order, cluster_by_cosine(vectors, threshold))
    if len(model.mean) != vectors.shape[1]:
        raise BinshiftError(
            f"{plda}: is for {len(model.mean)} dimensions, the embeddings have {vectors.shape[1]};"
            " apply the mean and transform that it was trained with"
        )
    return _name_speakers(keys, order, cluster_by_plda(vectors, model, threshold))


def find_clips(names: Iterable[str], channel: int | None) -> dict[str, Loader]:
    """How to load each clip, by its path or its utterance id."""
    loaders: dict[str, Loader] = {}
    for name in dict.fromkeys(names):
        is_datadir = bool(name) and Path(name, "wav.scp").is_file()
        if is_datadir and channel:
            raise BinshiftError(f"{name}: in a data directory, wav.scp chooses the channel")
        for clip, loader in _utterances(name) if is_datadir else _files(name, channel):
            if is_datadir and clip in loaders:
                raise BinshiftError(f"{name}: an earlier input also has a clip named {clip}")
            loaders[clip] = loader
        if len(loaders) > MAX_CLIPS:
            raise BinshiftError(f"{name}: more than {MAX_CLIPS:,} clips; split the pool")
    return loaders


def hear(load: Loader, model: Model) -> Heard | None:
    recording = load(model)
    speech = model.detector.speech(recording.mfcc)
    if not speech.any():
        return None
    prints = embed_both_bands(recording, np.array([[0, len(speech)]]), speech, model)
    return Heard(prints, speech.sum() / FRAME_RATE)


def cluster_heard(heard: Mapping[str, Heard | None], model: Model) -> Speakers:
    spoken = {name: clip for name in sorted(heard) if (clip := heard[name])}
    if not spoken:
        return dict.fromkeys(heard)
    vectors, psi, narrow = common_space([clip.prints for clip in spoken.values()], model)
    seconds: Floats = np.array([clip.seconds for clip in spoken.values()])
    labels = cluster_pool(vectors, psi, model.settings.pool.band(narrow), seconds)
    return _name_speakers(list(heard), list(spoken), labels)


def _files(name: str, channel: int | None) -> Iterator[tuple[str, Loader]]:
    for path in find_audio([name]):
        yield path, partial(load_recording, path, channel=channel)


def _utterances(folder: str) -> Iterator[tuple[str, Loader]]:
    datadir = read_datadir(folder)

    def load(utterance: str, model: Model) -> Recording:
        return load_recording(read_utterance(datadir, utterance), model, rate=SAMPLE_RATE)

    # In the order of the recordings, so that each is decoded once.
    order = datadir.segments and sorted(datadir.segments, key=datadir.segments.__getitem__)
    for utterance in order or datadir.utt2spk:
        yield utterance, partial(load, utterance)


def _name_speakers(clips: Sequence[str], labelled: Sequence[str], labels: Ints) -> Speakers:
    """In the order of `clips`, with speakers numbered as they appear there."""
    found = dict(zip(labelled, labels.tolist(), strict=True))
    spoken = [clip for clip in clips if clip in found]
    numbers = renumber(np.array([found[clip] for clip in spoken]))
    names = {clip: f"speaker{n + 1}" for clip, n in zip(spoken, numbers, strict=True)}
    return {clip: names.get(clip) for clip in clips}
