#!/usr/bin/env python
"""Diarize this job's share of each DATA/conv_* with EXP/model, into OUT/SYSTEM/SET/rttm.JOB.

The systems are `default`, `count_given` (by reco2num_spk, or else by the reference), and one for
each row of the table of steps. With --embedder there is only `accurate`.
"""

from collections.abc import Iterator

from binshift.api import open_model
from binshift.embedding.embedder import FusedEmbedder
from binshift.errors import BinshiftError
from binshift.formats.rttm import write_rttm
from binshift.pipeline import SpeakerCount, analyse, diarize_recording, find_turns
from binshift.recipe import script
from binshift.recipe.ablation import turns_by_step
from binshift.recipe.conversations import Conversation, conversations
from binshift.turns import Turns


def systems(talk: Conversation) -> Iterator[tuple[str, Turns]]:
    analysis = analyse(talk.recording, talk.model)
    voices = talk.model.voices(analysis.narrow)
    turns = find_turns(analysis, voices, voices.settings, SpeakerCount())
    if not isinstance(voices.embedder, FusedEmbedder):
        yield "accurate", turns
        return
    yield "default", turns
    try:
        count = max(1, talk.num_speakers)
        turns = diarize_recording(talk.recording, talk.model, SpeakerCount(count, count))
    except BinshiftError as error:
        print(f"{talk.name}: {error}; count_given has the default's turns")
    yield "count_given", turns
    ivector_dim = len(voices.embedder.ivector_backend.plda.psi)
    for step, turns in enumerate(turns_by_step(analysis, voices, ivector_dim)):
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
