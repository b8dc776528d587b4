"""The recipe's labelled conversations, read for a model. Only what the UEM names is used."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from binshift.core.arrays import FRAME_RATE, SAMPLE_RATE, Floats, Mask
from binshift.errors import BinshiftError
from binshift.features.mfcc import MfccSettings, mfcc
from binshift.formats.archive import ScpTable
from binshift.formats.datadir import DataDir, open_entry, read_datadir, read_entry
from binshift.formats.rttm import read_rttm
from binshift.loading import load_recording
from binshift.model import Model
from binshift.recipe import script
from binshift.recipe.corpora.conversations import conversation_lists
from binshift.recipe.corpora.lists import Lists
from binshift.recipe.regions import given_speech, region_mask, scored_regions
from binshift.recording import Recording
from binshift.turns import Turn, Turns


class Conversation(NamedTuple):
    name: str
    recording: Recording
    model: Model  # takes the directory's `segments` for the speech, if it has any
    reference: Turns
    num_speakers: int


def conversations(
    folder: Path, model: Model, chosen: slice = slice(None)
) -> Iterator[Conversation]:
    """To train or tune on. The regions of a recording's UEM are joined end to end."""
    lists = read_datadir(folder)
    given = given_speech(lists)
    for name, recording, reference, kept in _read(folder, lists, chosen, model.needs_samples):
        own_model = model
        if lists.segments is not None:
            own_model = model.given_speech(region_mask(given[name], len(kept))[kept])
        count = lists.reco2num_spk.get(name) if kept.all() else None
        yield Conversation(name, recording, own_model, reference, count or len(reference.speakers))


def labelled(folder: Path) -> Iterator[tuple[str, Floats, Turns]]:
    """The same without a model: each one's name, MFCC and turns."""
    for name, recording, reference, _ in _read(folder, read_datadir(folder), slice(None), False):
        yield name, recording.mfcc, reference


def labelled_lists(folder: Path) -> Lists:
    """Of a data directory, or of a folder of audio with RTTM and perhaps UEM files."""
    if not folder.is_dir():
        raise BinshiftError(f"{folder}: not a folder")
    if not (folder / "wav.scp").exists():
        return conversation_lists(folder)
    return Lists(read_datadir(folder), read_rttm(folder / "rttm"), scored_regions(folder))


def read_labelled(lists: Lists, name: str, model: Model) -> tuple[Recording, Turns]:
    """One recording from its audio, with the regions of its UEM joined end to end."""
    recording = load_recording(open_entry(lists.datadir.wav[name]), model)
    reference, regions = (lists.turns or {})[name], (lists.uem or {}).get(name, [(0, np.inf)])
    kept = region_mask(regions, len(recording.mfcc))
    return (recording, reference) if kept.all() else _cut(recording, reference, kept)


def _read(
    folder: Path, lists: DataDir, chosen: slice, with_samples: bool
) -> Iterator[tuple[str, Recording, Turns, Mask]]:
    references, uem = read_rttm(folder / "rttm"), scored_regions(folder)
    # With `segments`, feats.scp holds those and not the recordings.
    features = ScpTable(folder / "feats.scp") if lists.segments is None else None
    for name in script.progress(list(lists.wav)[chosen], folder.name):
        samples = read_entry(lists.wav[name]) if with_samples or features is None else None
        if features is not None:
            recording = Recording(features[name], samples)
        elif samples is not None:
            recording = Recording(mfcc(samples, script.settings("mfcc", MfccSettings)), samples)
        reference = references.get(name, Turns())
        kept = region_mask(uem.get(name, [(0, np.inf)]), len(recording.mfcc))
        if not kept.all():
            recording, reference = _cut(recording, reference, kept)
        if kept.any():
            yield name, recording, reference, kept


def _cut(recording: Recording, turns: Turns, kept: Mask) -> tuple[Recording, Turns]:
    samples, step = recording.samples, SAMPLE_RATE // FRAME_RATE
    if samples is not None:  # the last frame's window reaches past its step
        samples = samples[np.pad(kept.repeat(step), (0, len(samples) - len(kept) * step), "edge")]
    clock = np.arange(len(kept) + 1) / FRAME_RATE, np.append(0, np.cumsum(kept)) / FRAME_RATE
    times = np.interp([turn[:2] for turn in turns], *clock).tolist()
    moved = (Turn(a, b, turn.speaker) for (a, b), turn in zip(times, turns, strict=True))
    return Recording(recording.mfcc[kept], samples), Turns(t for t in moved if t.end > t.start)
