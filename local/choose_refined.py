#!/usr/bin/env python
"""Choose the thresholds of the refined detector and of the stream from the jobs' trials."""

from dataclasses import fields

import pandas as pd

from binshift.change.settings import RefineSettings, StreamSettings
from binshift.change.sweep import best_threshold
from binshift.formats.config import write_config
from binshift.recipe import script
from binshift.scoring.changes import ChangeScore


def best_f(trials: pd.DataFrame) -> float:
    counts = trials.groupby("threshold")[[field.name for field in fields(ChangeScore)]].sum()
    return best_threshold({k: ChangeScore(*row) for k, *row in counts.itertuples()})


def main() -> None:
    exp = script.parser(__doc__, "exp").parse_args().exp
    trials = pd.concat(pd.read_csv(part, sep="\t") for part in exp.glob("refine/trials.*.tsv"))
    refined, stream = (trials[trials.system == name] for name in ("refined", "stream"))
    # Labels are tuned on conversations: in the records, a speaker hardly ever comes back.
    confusion = stream[stream["set"] == "dev_conv"].groupby("same_speaker").confusion.sum()
    same_speaker = float(confusion.index[int(confusion.round(2).argmin())])
    threshold = best_f(stream[stream.same_speaker == same_speaker])
    write_config(exp / "tuned" / "refine.conf", RefineSettings(best_f(refined)))
    write_config(exp / "tuned" / "stream.conf", StreamSettings(threshold, same_speaker))


if __name__ == "__main__":
    script.run(main)
