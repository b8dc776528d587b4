#!/usr/bin/env python
"""Calibrate speaker verification, for --known and --link, into MODEL/calibration.ark.

The trials are between the speakers of DATA/dev_conv and the clips of DATA/dev_short{,_phone}.
DATA/moods, if there is one, adds people at one microphone who are unlike the training speakers.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from binshift.core.seeding import generator
from binshift.formats.archive import ScpTable
from binshift.formats.datadir import read_datadir, read_utterance
from binshift.loading import load_recording
from binshift.model import Model, load_model
from binshift.recipe import script
from binshift.recipe.conversations import conversations
from binshift.recipe.sets import MOODS
from binshift.recording import Recording
from binshift.speakers.calibration import write_calibration
from binshift.speakers.embeddings import concatenate, embed_spans
from binshift.speakers.profiles import embed_voice, speaker_subsegments
from binshift.speakers.verification import TrialFeatures
from binshift.training.calibration import Session, draw_trials, fit_calibration, same_conditions

CONVERSATIONS = 240
SPEAKERS, CLIPS = 100, 24  # at most, from a folder of clips
ROUNDS = 5  # of trials, for each conversation


def conversation_sessions(folder: Path, model: Model) -> Iterator[Session]:
    for talk in conversations(folder, model, slice(CONVERSATIONS)):
        speech = model.detector.speech(talk.recording.mfcc)
        if spans := speaker_subsegments(talk.reference, speech):
            yield {
                name: embed_spans(talk.recording, own, speech, model.speaker_model)
                for name, own in spans.items()
            }


def clip_session(folder: Path, model: Model, rng: np.random.Generator | None = None) -> Session:
    """Each speaker's first clips, or with `rng` some at random."""
    lists, session = read_datadir(folder), {}
    features = ScpTable(folder / "feats.scp") if (folder / "feats.scp").exists() else None
    for name, clips in list(lists.spk2utt.items())[:SPEAKERS]:
        recordings = (
            load_recording(read_utterance(lists, clip), model)
            if features is None
            else Recording(features[clip])
            for clip in (clips if rng is None else rng.permutation(clips).tolist())[:CLIPS]
        )
        rows = [
            embed_voice(r, model.detector.speech(r.mfcc), model.speaker_model) for r in recordings
        ]
        if len((own := concatenate(rows)).seconds):
            session[name] = own
    return session


def main() -> None:
    args = script.parser(__doc__, "data", "model").parse_args()
    model, rng = load_model(args.model), generator("calibration")
    sessions = list(conversation_sessions(args.data / "dev_conv", model))
    samples = [clip_session(args.data / name, model) for name in ("dev_short", "dev_short_phone")]
    trials = list(draw_trials(sessions, samples, ROUNDS, rng))
    if (args.data / MOODS / "wav.scp").exists():
        moods = clip_session(args.data / MOODS, model, rng)
        trials += [same_conditions(moods, rng) for _ in range(2 * len(sessions))]
    calibration = fit_calibration([*sessions, *samples], trials, model.speaker_model)
    write_calibration(args.model, calibration)
    for name, weight in zip(TrialFeatures._fields, calibration.weights, strict=True):
        print(f"{name} {weight:.2f}")


if __name__ == "__main__":
    script.run(main)
