#!/usr/bin/env python
"""Diarize this job's share of each DATA/conv_* with EXP/model, into OUT/SYSTEM/SET/rttm.JOB.

The systems are `default`, `count_given` (by reco2num_spk, or else by the reference), and one for
each row of the table of steps. With --embedder there is only `accurate`.
"""

from collections.abc import Iterator

from binshift.api.models import open_model
from binshift.embedding.embedder import FusedEmbedder
from binshift.errors import BinshiftError
from binshift.formats.rttm import write_rttm
from binshift.pipeline import (
    SpeakerCount,
    analyse,
    diarize_recording,
    find_turns,
    label_subsegments,
)
from binshift.recipe import script
from binshift.recipe.ablation import turns_by_step
from binshift.recipe.conversations import Conversation, conversations
from binshift.turns import Turns


def systems(talk: Conversation) -> Iterator[tuple[str, Turns]]:
    analysis = analyse(talk.recording, talk.model)
    speaker_model = talk.model.speaker_model(analysis.narrow)
    turns = find_turns(analysis, talk.model, label_subsegments(analysis, talk.model))
    if not isinstance(speaker_model.embedder, FusedEmbedder):
        yield "accurate", turns
        return
    yield "default", turns
    try:
        count = max(1, talk.num_speakers)
        turns = diarize_recording(talk.recording, talk.model, SpeakerCount(count, count))
    except BinshiftError as error:
        print(f"{talk.name}: {error}; count_given has the default's turns")
    yield "count_given", turns
    ivector_dim = len(speaker_model.embedder.ivector_backend.plda.psi)
    for step, turns in enumerate(turns_by_step(analysis, talk.model, ivector_dim)):
        yield f"step{step}", turns


def main() -> None:
    parser = script.parser(__doc__, "data", "exp", "out", jobs=True)
    parser.add_argument("--embedder", default="")
    args = parser.parse_args()
    model = open_model(args.exp / "model", bool(args.embedder), args.embedder or None)
    for folder in sorted(rttm.parent for rttm in args.data.glob("conv_*/rttm")):
        found: dict[str, dict[str, Turns]] = {}
        for talk in conversations(folder, model, slice(args.job - 1, None, args.nj)):
            for system, turns in systems(talk):
                found.setdefault(system, {})[talk.name] = turns
        for system, recordings in found.items():
            write_rttm(args.out / system / folder.name / f"rttm.{args.job}", recordings)


if __name__ == "__main__":
    script.run(main)
