#!/usr/bin/env python
"""One action of total variability's EM, for both bands. steps/run_em.sh calls them in turn."""

from dataclasses import dataclass

from binshift.core.seeding import generator
from binshift.embedding.storage import read_ubm, read_variability, write_variability
from binshift.formats.atomic import write_text
from binshift.recipe import script, training
from binshift.training import ivector


@dataclass(frozen=True)
class VariabilitySettings:
    rank: int
    start_frames: int
    iterations: int
    every: int


def main() -> None:
    args = training.em_parser(__doc__).parse_args()
    settings = script.settings("variability", VariabilitySettings)
    speech = training.TrainingSpeech(args.data)
    for band in script.share(training.BANDS, args) if args.action == "start" else training.BANDS:
        folder, stem = args.exp / "model_parts" / band, args.exp / "variability" / band
        ubm = read_ubm(folder)
        if args.action == "start":
            sample = training.statistics(ubm, speech.sample(band, settings.start_frames))
            rng = generator("variability", band)
            write_variability(folder, ivector.initial_matrix(sample, settings.rank, rng))
        elif args.action == "accumulate":
            model = read_variability(folder, ubm)
            sums = (
                ivector.accumulate(model, training.statistics(ubm, subsegments))
                for subsegments in speech.stream(band, args, settings.every)
            )
            training.write_job_sums(sums, stem, args)
        else:
            total = training.sum_of_jobs(stem, args)
            write_variability(folder, ivector.update(read_variability(folder, ubm), total))
    if args.action == "start":
        write_text(args.exp / "variability/num_iterations", f"{settings.iterations}\n")


if __name__ == "__main__":
    script.run(main)
