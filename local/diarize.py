#!/usr/bin/env python
"""Diarize this job's share of each DIR, into PARTS/SET: turns, subsegments and their embeddings.

With --variants true, a set that has a reference also gets the runs that the report compares.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from binshift.api.models import open_model
from binshift.core.arrays import FRAME_RATE, Floats
from binshift.formats.archive import ArchiveWriter, ScpTable
from binshift.formats.audio import Audio, read_audio
from binshift.formats.datadir import Segment, open_entry, read_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.formats.table import write_table
from binshift.loading import load_recording
from binshift.model import Model
from binshift.pipeline import Analysis, analyse, turns_of
from binshift.recipe import script, variants
from binshift.recipe.given_embeddings import subsegment_name, with_embeddings
from binshift.recipe.regions import Regions, given_speech, region_mask
from binshift.recording import Recording
from binshift.turns import Turns

OWN = "rttm"


def load(audio: Audio, model: Model, speech: Regions | None) -> tuple[Recording, Model]:
    """A directory's `segments`, if it has any, take the place of the VAD."""
    recording = load_recording(audio, model)
    if speech is not None:
        model = model.given_speech(region_mask(speech, len(recording.mfcc)))
    return recording, model


def subsegments(name: str, analysis: Analysis) -> Iterator[tuple[str, Segment, Floats]]:
    spans, vectors = analysis.segmentation.subsegments, analysis.subsegments.vectors
    for (start, end), vector in zip(spans.tolist(), vectors.astype(np.float32), strict=True):
        segment = Segment(name, start / FRAME_RATE, end / FRAME_RATE)
        yield subsegment_name(name, start, end), segment, vector


def diarize_set(
    folder: Path, model: Model, table: ScpTable | None, args: argparse.Namespace
) -> None:
    lists, out = read_datadir(folder), args.parts / folder.name
    compared = args.variants == "true" and (folder / "rttm").exists()
    references, speech = read_rttm(folder / "rttm") if compared else {}, given_speech(lists)
    runs: dict[str, dict[str, Turns]] = defaultdict(dict, {OWN: {}})
    segments, stem = {}, out / f"embedding.{args.job}"
    with ArchiveWriter(f"{stem}.ark", f"{stem}.scp") as embeddings:
        for name in script.progress(script.share(list(lists.wav), args), f"of {folder.name}"):
            own = model if table is None else with_embeddings(model, table, name)
            loader = partial(load, model=own, speech=speech[name] if lists.segments else None)
            audio = open_entry(lists.wav[name])
            samples = read_audio(audio) if compared else None
            recording, own = loader(audio if samples is None else samples)
            analysis = analyse(recording, own)
            runs[OWN][name] = turns_of(analysis, own)
            for key, segment, vector in subsegments(name, analysis):
                segments[key] = segment
                embeddings.write(key, vector)
            if samples is not None:
                count = lists.reco2num_spk.get(name) or len(references.get(name, Turns()).speakers)
                runs[variants.COUNT_GIVEN][name] = variants.with_count(analysis, own, count)
                delayed = variants.by_delay(samples, loader) if table is None else ()
                others = *variants.by_step(analysis, own), *variants.by_method(analysis, own)
                for run, turns in (*others, *delayed):
                    runs[run][name] = turns
    write_table(out / f"segments.{args.job}", segments)
    for run, recordings in runs.items():
        write_rttm(out / "runs" / run / f"rttm.{args.job}", recordings)


def main() -> None:
    parser = script.parser(__doc__, "parts", jobs=True)
    parser.add_argument("dirs", type=Path, nargs="+")
    parser.add_argument("--model", default="", help="a folder; by default, the bundled model")
    parser.add_argument("--embedder", default="", help="a network, for --accurate")
    parser.add_argument("--embeddings", default="", help="an scp, in place of the model's")
    parser.add_argument("--variants", choices=["true", "false"], default="false")
    args = parser.parse_args()
    model = open_model(args.model or None, embedder=args.embedder or None)
    table = ScpTable(args.embeddings) if args.embeddings else None
    for folder in args.dirs:
        diarize_set(folder, model, table, args)


if __name__ == "__main__":
    script.run(main)
