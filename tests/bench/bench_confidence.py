"""The turns' confidence with the bundled model: its calibration, and how well it finds errors."""

import numpy as np
from harness import Row, need_corpus, print_table

from binshift.diarization.confidence import read_confidence_model, turn_confidences
from binshift.formats.audio_names import find_audio
from binshift.formats.rttm import read_rttm
from binshift.loading import load_recording
from binshift.model import load_model
from binshift.pipeline import analyse, find_turns, label_subsegments
from binshift.training.confidence import doubtful_share, right_and_wrong
from binshift.training.tuning import COLLAR

BINS = (0.5, 0.8, 0.9, 0.97)


def measure(folder, model):
    """Each turn's confidence, and its seconds with the right and the wrong speaker."""
    regression, confidences, seconds = read_confidence_model(model.folder), [], []
    for audio in find_audio([folder]):
        (reference,) = read_rttm(audio.rpartition(".")[0] + ".rttm").values()
        analysis = analyse(load_recording(audio, model), model)
        turns = find_turns(analysis, model, label_subsegments(analysis, model))
        spans = analysis.segmentation.subsegments
        confidences.append(turn_confidences(analysis.subsegments, spans, turns, regression))
        seconds.append(right_and_wrong(reference, turns, COLLAR))
    return np.concatenate(confidences), np.vstack(seconds)


def rows(confidences, seconds):
    share, speech = doubtful_share(confidences, seconds), seconds.sum(axis=1)
    yield Row("confusion in the least confident tenth", f"{share:.1%}", "50% or more", share >= 0.5)
    for index, (low, high) in enumerate(zip((0, *BINS), (*BINS, 1), strict=True)):
        inside = np.digitize(confidences, BINS) == index
        if total := speech[inside].sum():
            said, right = confidences[inside] @ speech[inside], seconds[inside, 0].sum()
            measured = f"{right / total:.1%} right in {total:.0f} s"
            yield Row(f"confidence {low} to {high}", measured, f"{said / total:.1%}")


def main(parts=("test", "hard")):
    for part in parts:
        confidences, seconds = measure(need_corpus() / "conversations" / part, load_model())
        title = f"Confidence on {part}, with {seconds[:, 1].sum() / seconds.sum():.1%} confusion"
        print_table(title, rows(confidences, seconds))
