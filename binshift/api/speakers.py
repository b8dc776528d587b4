"""Speakers beyond one recording: their embeddings, their names, their links and their samples."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from binshift.api.enrolment import Folder
from binshift.api.enrolment import open_known as open_known
from binshift.api.inputs import AnyAudio, as_audio
from binshift.api.models import ModelChoice, open_model
from binshift.clustering.labels import sum_by_label
from binshift.core.arrays import SAMPLE_RATE, Floats, Ints, unit
from binshift.errors import BinshiftError
from binshift.formats.audio import Audio, read_blocks, source_name
from binshift.formats.voices import join_excerpts, read_excerpts, write_voice
from binshift.loading import load_recording
from binshift.model import Model
from binshift.pipeline import Analysis, SpeakerCount, label_subsegments
from binshift.recording import Recording
from binshift.speakers.embeddings import concatenate, cosine_vectors, embed_spans
from binshift.speakers.known import STRANGER, identify, name_all, recognise
from binshift.speakers.known import KnownSpeakers as KnownSpeakers
from binshift.speakers.linking import link
from binshift.speakers.profiles import SpeakerEmbeddings as SpeakerEmbeddings
from binshift.speakers.profiles import embed_speakers, embed_voice, longest
from binshift.turns import Turn, Turns, as_turns, is_anonymous, stranger_names

MAX_LINKED = 20_000  # speakers in all the recordings; every pair's score is held in memory

_SAMPLED = 40  # subsegments of a cluster, which may hold two people
_NARROW_WORTH = 0.2  # of a second of wide-band speech, which serves in both bands


def embed(
    audio: AnyAudio,
    sample_rate: int | None = None,
    *,
    turns: Iterable[Turn] | None = None,
    channel: int | None = None,
    track: int | None = None,
    model: ModelChoice = None,
    accurate: bool = False,
    embedder: str | None = None,
) -> Any:
    """The embedding of one speaker's audio; or, given its turns, a dictionary with each speaker's.

    Embeddings have unit length, and those of one model are compared by their dot product.
    """
    source, rate = as_audio(audio, sample_rate)
    given = None if turns is None else as_turns(turns)
    model = open_model(model, accurate, embedder)
    recording = load_recording(source, model, channel, rate, track=track)
    if given is not None:
        return speaker_vectors(speaker_embeddings(recording, given, model), model)
    voice = embed_voice(recording, model.detector.speech(recording.mfcc), model.speaker_model)
    if not len(voice.seconds):
        raise BinshiftError(f"{source_name(source)}: has no speech")
    return cosine_vectors(voice, model.speaker_model)[0]


def speaker_embeddings(recording: Recording, turns: Turns, model: Model) -> SpeakerEmbeddings:
    speech = model.detector.speech(recording.mfcc)
    return embed_speakers(recording, turns, speech, model.speaker_model)


def speaker_vectors(found: SpeakerEmbeddings, model: Model) -> dict[str, Floats]:
    if not found.speakers:
        return {}
    vectors = cosine_vectors(found.embeddings, model.speaker_model)
    return dict(zip(found.speakers, vectors, strict=True))


def label_known(
    analysis: Analysis, model: Model, count: SpeakerCount, known: KnownSpeakers
) -> tuple[Ints, dict[int, str]]:
    """The subsegments' labels, mended by the known voices, and the names for `find_turns`."""
    labels = label_subsegments(analysis, model, count)
    if not known or not len(labels):
        return labels, {}
    segmentation, subsegments = analysis.segmentation, analysis.subsegments
    spans, speech = segmentation.subsegments, segmentation.speech & ~segmentation.overlap
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    sampled = [rows[longest(subsegments.seconds[rows], _SAMPLED)] for rows in clusters]
    items = [
        embed_spans(analysis.recording, spans[n], speech, model.speaker_model) for n in sampled
    ]
    chosen, mended = np.concatenate(sampled), np.empty_like(labels)
    mended[chosen], names = recognise(
        known, concatenate(items), labels[chosen], count.minimum, count.maximum
    )
    for rows, sample in zip(clusters, sampled, strict=True):  # The rest go to the nearest part.
        parts, places = np.unique(mended[sample], return_inverse=True)
        centres = unit(sum_by_label(subsegments.vectors[sample], places))
        rest = np.setdiff1d(rows, sample)
        mended[rest] = parts[(subsegments.vectors[rest] @ centres.T).argmax(axis=1)]
    # Under labels that nobody has, so that strangers are numbered after every speakerN sample.
    return mended, dict(enumerate(known.names, mended.max() + 1)) | names


def name_turns(recording: Recording, turns: Turns, model: Model, known: KnownSpeakers) -> Turns:
    """Name the speakers of given turns. None are joined, and a known person's name is believed."""
    if not known or not (found := speaker_embeddings(recording, turns, model)).speakers:
        return turns
    given = {name for name in turns.speakers if not is_anonymous(name)} & {*known.names}
    log_odds = known.log_odds(found.embeddings)
    log_odds[[name in given for name in found.speakers]] = -np.inf
    log_odds[:, [name in given for name in known.names]] = -np.inf
    people = zip(found.speakers, identify(log_odds, fewest=len(log_odds)), strict=True)
    names = {speaker: known.names[person] for speaker, person in people if person != STRANGER}
    unused = stranger_names([*known.names, *turns.speakers])
    for speaker in turns.speakers:
        if speaker in known.names and speaker not in given and speaker not in names:
            names[speaker] = next(unused)  # This recording's speaker2 is not the sample speaker2.
    return turns.renamed(names)


def link_speakers(
    recordings: Sequence[SpeakerEmbeddings], model: Model, known: KnownSpeakers | None = None
) -> list[dict[str, str]]:
    """For each recording, its speakers' new labels. Those with a known person's name keep it."""
    known = open_known(model, known)
    speakers = [speaker for one in recordings for speaker in one.speakers]
    if len(speakers) > MAX_LINKED:
        raise BinshiftError(f"more than {MAX_LINKED:,} speakers to link; split the collection")
    if not speakers:
        return [{} for _ in recordings]
    numbers = {name: number for number, name in enumerate(known.names)}
    people = np.array([numbers.get(speaker, STRANGER) for speaker in speakers])
    sets = [known.verifier.speaker_set(one.embeddings) for one in recordings if one.speakers]
    labels = link(sets, people, known.verifier).tolist()
    names = {label: name for label, name in zip(labels, speakers, strict=True) if name in numbers}
    linked = iter(name_all(labels, names, known.names))
    return [{speaker: next(linked) for speaker in one.speakers} for one in recordings]


class Track(NamedTuple):
    """Audio that can be read again, and its speakers."""

    audio: Audio
    embeddings: SpeakerEmbeddings
    labels: Mapping[str, str]  # from `link_speakers`; one without an entry keeps its label
    channel: int | None = None
    rate: int | None = None
    track: int | None = None


def save_samples(
    folder: Folder, tracks: Iterable[Track], known: KnownSpeakers, model: Model
) -> list[Path]:
    """A sample of each new person, from the track with most of their clean speech."""
    best: dict[str, tuple[float, Track, int]] = {}
    for track in tracks:
        found = track.embeddings
        for row, speaker in enumerate(found.speakers):
            name, seconds = track.labels.get(speaker, speaker), found.embeddings.seconds[row]
            merit = seconds * (_NARROW_WORTH if found.embeddings.is_narrow[row] else 1)
            if name not in known.names and (name not in best or merit > best[name][0]):
                best[name] = merit, track, row
    written = []
    for name, (_, track, row) in best.items():
        if hasattr(track.audio, "seek"):
            track.audio.seek(0)
        blocks = read_blocks(track.audio, track.channel, track.rate, track=track.track)
        excerpts = read_excerpts(blocks, track.embeddings.samples[row])
        written += save_sample(folder, name, excerpts, model)
    return written


def save_sample(folder: Folder, name: str, excerpts: Sequence[Floats], model: Model) -> list[Path]:
    """Nothing is written that would be refused as a sample the next time."""
    samples = join_excerpts(excerpts)
    if model.detector.speech(load_recording(samples, model, rate=SAMPLE_RATE).mfcc).any():
        return [write_voice(Path(folder), name, samples)]
    logging.getLogger("binshift").warning(f"{folder}: {name} says too little for a sample")
    return []
