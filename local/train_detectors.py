#!/usr/bin/env python
"""Train the VAD (OUT/speech.ark) or the overlap and change detector (OUT/turns.ark).

Both learn from DATA's spliced conversations and from any DATA/conv_*train.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from binshift.activity.inputs import half_steps
from binshift.core.arrays import SAMPLE_RATE, Floats, Ints, Mask
from binshift.core.seeding import generator
from binshift.features.mfcc import MfccSettings, mfcc
from binshift.neural.storage import write_layers
from binshift.recipe import script
from binshift.recipe.conversations import labelled
from binshift.recipe.lists import read_sounds
from binshift.recipe.sets import training_sets
from binshift.recipe.training import last_model
from binshift.training.detector import Batch, DetectorTraining, train_detector
from binshift.training.detector_examples import (
    augmented_sounds,
    collect_examples,
    frame_targets,
    frequency_warps,
)
from binshift.training.simulation.conversation import random_event

# Each detector's spliced conversations, and the columns of `frame_targets` that it learns.
DETECTORS = {"speech": (["train_conv"], [0, 1]), "turns": (["train_conv", "overlap_conv"], [1, 2])}
_MOST_SOUNDS = 20_000


def with_targets(folders: Iterable[Path]) -> Iterator[tuple[Floats, Mask]]:
    for folder in folders:
        for _, features, turns in labelled(folder):
            yield features, frame_targets(turns, len(features))


def train(data: Path, name: str) -> list[Floats]:
    settings, rng = script.settings(f"{name}_training", DetectorTraining), generator(name)
    sets, columns = DETECTORS[name]
    folders = [*(data / spliced for spliced in sets), *training_sets(data)]
    examples, sounds = collect_examples(with_targets(folders)), read_sounds(data)
    count, features = min(4 * settings.updates, _MOST_SOUNDS), script.settings("mfcc", MfccSettings)
    events = (random_event(3 * SAMPLE_RATE, sounds, rng) for _ in range(1 + count // 12))
    augmented = augmented_sounds([half_steps(mfcc(x, features)) for x in events], count, rng)
    warps = frequency_warps(features, settings.warp, rng)

    def batch(steps: Ints) -> Batch:
        inputs, targets, spectra = examples.noisy(steps, augmented, rng, settings.colour, warps)
        return Batch(inputs, targets[:, columns], spectra)

    updates = train_detector(batch, len(examples.targets), settings, rng)
    return last_model(updates, settings.updates)


def main() -> None:
    args = script.parser(__doc__, "data", "out", jobs=True).parse_args()
    for name in script.share(list(DETECTORS), args):
        write_layers(args.out / f"{name}.ark", train(args.data, name))


if __name__ == "__main__":
    script.run(main)
