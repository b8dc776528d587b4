#!/usr/bin/env python
"""One action of the UBMs' EM, for both bands. steps/run_em.sh calls them in turn."""

from dataclasses import dataclass, replace

import numpy as np

from binshift.core.seeding import generator
from binshift.embedding.storage import read_ubm, write_ubm
from binshift.embedding.ubm import Ubm
from binshift.formats.atomic import write_text
from binshift.recipe import script, training
from binshift.training import ubm


@dataclass(frozen=True)
class UbmSettings:
    components: int
    start_frames: int
    start_iterations: int
    iterations: int
    every: int
    sharpness: float


def start(speech: training.TrainingSpeech, band: str, settings: UbmSettings) -> Ubm:
    """Many quick iterations on a sample that fits in memory, as Kaldi starts its UBM."""
    subsegments = speech.sample(band, settings.start_frames)
    frames = np.concatenate([subsegment.frames() for subsegment in subsegments])
    model = ubm.initial_ubm(frames, settings.components, generator("ubm", band))
    for _ in range(settings.start_iterations):
        model = ubm.update(model, ubm.accumulate(model, frames))
    return replace(model, sharpness=settings.sharpness)


def main() -> None:
    args = training.em_parser(__doc__).parse_args()
    settings = script.settings("ubm", UbmSettings)
    speech = training.TrainingSpeech(args.data)
    for band in script.share(training.BANDS, args) if args.action == "start" else training.BANDS:
        folder, stem = args.exp / "model_parts" / band, args.exp / "ubm" / band
        if args.action == "start":
            write_ubm(folder, start(speech, band, settings))
        elif args.action == "accumulate":
            model = read_ubm(folder)
            sums = (
                ubm.accumulate(
                    model, np.concatenate([subsegment.frames() for subsegment in subsegments])
                )
                for subsegments in speech.stream(band, args, settings.every)
            )
            training.write_job_sums(sums, stem, args)
        else:
            write_ubm(folder, ubm.update(read_ubm(folder), training.sum_of_jobs(stem, args)))
    if args.action == "start":
        write_text(args.exp / "ubm/num_iterations", f"{settings.iterations}\n")


if __name__ == "__main__":
    script.run(main)
