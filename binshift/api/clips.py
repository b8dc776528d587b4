"""The clips of a pool: finding them, and reading each for its embedding or for a sample."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from binshift.api.inputs import find_sources
from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Floats, lengths
from binshift.errors import BinshiftError
from binshift.formats.audio import Audio, read_blocks
from binshift.formats.datadir import read_datadir, read_utterance
from binshift.formats.voices import read_excerpts
from binshift.loading import load_recording
from binshift.model import Model
from binshift.speakers.embeddings import BandEmbeddings, concatenate, embed_spans
from binshift.speakers.profiles import SAMPLE_SECONDS, cut_subsegments, phrases

MAX_CLIPS = 300_000  # time grows as clips times speakers

Clip = Callable[[], tuple[Audio, int | None, int | None]]  # gives its audio, channel and rate


def find_clips(names: Iterable[str], channel: int | None, voices: list[Path]) -> dict[str, Clip]:
    """By path or utterance id. A folder of voices inside a folder of clips is passed over."""
    clips: dict[str, Clip] = {}
    for name in dict.fromkeys(names):
        is_datadir = bool(name) and Path(name, "wav.scp").is_file()
        if is_datadir and channel:
            raise BinshiftError(f"{name}: in a data directory, wav.scp chooses the channel")
        for key, clip in _utterances(name) if is_datadir else _files(name, channel, voices):
            if is_datadir and key in clips:
                raise BinshiftError(f"{name}: an earlier input also has a clip named {key}")
            clips[key] = clip
        if len(clips) > MAX_CLIPS:
            raise BinshiftError(f"{name}: more than {MAX_CLIPS:,} clips; split the pool")
    return clips


def embed_clip(clip: Clip, model: Model) -> BandEmbeddings:
    audio, channel, rate = clip()
    recording = load_recording(audio, model, channel, rate)
    speech = model.detector.speech(recording.mfcc)
    if not speech.any():
        return concatenate([])
    return embed_spans(recording, np.array([[0, len(speech)]]), speech, model.speaker_model)


def clip_excerpts(clip: Clip, model: Model) -> list[Floats]:
    audio, channel, rate = clip()
    speech = model.detector.speech(load_recording(audio, model, channel, rate).mfcc)
    spans = cut_subsegments(phrases(speech))
    spans = spans[np.cumsum(lengths(spans)) <= SAMPLE_SECONDS * FRAME_RATE]
    return read_excerpts(read_blocks(audio, channel, rate), spans)


def _files(name: str, channel: int | None, voices: list[Path]) -> Iterator[tuple[str, Clip]]:
    for source in find_sources([name], voices):
        yield str(source.audio), partial(lambda path: (path, channel, None), source.audio)


def _utterances(folder: str) -> Iterator[tuple[str, Clip]]:
    datadir = read_datadir(folder)

    def read(utterance: str) -> tuple[Audio, None, int]:
        return read_utterance(datadir, utterance), None, SAMPLE_RATE

    # In the order of the recordings, so that each is decoded once.
    order = datadir.segments and sorted(datadir.segments, key=datadir.segments.__getitem__)
    for utterance in order or datadir.utt2spk:
        yield utterance, partial(read, utterance)
