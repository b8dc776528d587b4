"""The recipe's labelled conversations, as a model hears them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import FRAME_RATE, span_mask
from binshift.features.mfcc import mfcc
from binshift.formats.archive import ScpTable
from binshift.formats.datadir import TO_THE_END, DataDir, read_datadir, read_entry
from binshift.formats.rttm import read_rttm
from binshift.model import Model
from binshift.pipeline import analyse
from binshift.recipe import script
from binshift.recipe.sets import tuning_sets
from binshift.recording import Recording
from binshift.training.tuning import Example
from binshift.turns import Turns


class Conversation(NamedTuple):
    name: str
    recording: Recording
    model: Model  # takes the directory's `segments` for the speech, if it has any
    reference: Turns
    num_speakers: int


def conversations(
    folder: Path, model: Model, chosen: slice = slice(None)
) -> Iterator[Conversation]:
    lists, references = read_datadir(folder), read_rttm(folder / "rttm")
    features = ScpTable(folder / "feats.scp")
    for name in script.progress(list(lists.wav)[chosen], folder.name):
        if lists.segments is None:
            samples = read_entry(lists.wav[name]) if model.needs_samples else None
            recording, listener = Recording(features[name], samples), model
        else:  # feats.scp then holds the segments, not the recordings
            samples = read_entry(lists.wav[name])
            recording = Recording(mfcc(samples, model.settings.mfcc), samples)
            listener = _with_given_speech(model, lists, name, len(recording.mfcc))
        reference = references.get(name, Turns())
        count = lists.reco2num_spk.get(name, len(reference.speakers))
        yield Conversation(name, recording, listener, reference, count)


def tuning_examples(data: Path, model: Model, narrow: bool, every: int = 1) -> list[Example]:
    """The conversations of dev speakers, spliced and given, that have this bandwidth."""
    examples = []
    for folder, step in [(data / "dev_conv", every), *((given, 1) for given in tuning_sets(data))]:
        for talk in conversations(folder, model, slice(0, None, step)) if folder.is_dir() else ():
            features = talk.recording.mfcc
            if model.is_narrow(features, talk.reference.speaking(len(features)) > 0) == narrow:
                examples.append(Example(analyse(talk.recording, talk.model), talk.reference))
    return examples


def _with_given_speech(model: Model, lists: DataDir, name: str, num_frames: int) -> Model:
    spans = [
        (round(start * FRAME_RATE), num_frames if end == TO_THE_END else round(end * FRAME_RATE))
        for recording, start, end in (lists.segments or {}).values()
        if recording == name
    ]
    return model.given_speech(span_mask(np.array(spans, int).reshape(-1, 2), num_frames))
