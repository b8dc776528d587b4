"""Sizes that follow the corpus, and the time and disk that a run will take."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from binshift.core.seeding import generator
from binshift.errors import BinshiftError
from binshift.formats.atomic import write_text
from binshift.formats.datadir import DataDir, read_datadir, utterance_seconds
from binshift.recipe.sets import conversation_sets
from binshift.recipe.settings import conf_options

SIZES = ".sizes"  # in the data folder; utils/stages.sh puts it on BINSHIFT_CONF
_MEASURED_SECONDS = 7200
_MOST_MEASURED, _LEAST_MEASURED = 500, 50


@dataclass(frozen=True)
class Cost:
    """Of a whole run: a part that is fixed, one that scales, and one for each hour of audio."""

    fixed: float
    scaled: float
    training_hour: float
    conversation_hour: float

    def of(self, scale: float, training_hours: float, conversation_hours: float) -> float:
        audio = self.training_hour * training_hours + self.conversation_hour * conversation_hours
        return self.fixed + self.scaled * scale + audio


@dataclass(frozen=True)
class SizeSettings:
    full_hours: float
    least_scale: float
    scaled: tuple[str, ...]  # each FILE.OPTION
    cpu_minutes: Cost
    gigabytes: Cost

    def __post_init__(self) -> None:
        if self.full_hours <= 0 or not 0 < self.least_scale <= 1:
            raise ValueError("expected --full-hours above 0, and --least-scale in (0, 1]")


def hours(datadir: DataDir) -> float:
    """Of all utterances, estimated from a sample if there are many."""
    lengths: list[float] = []
    for utterance in generator("hours").permutation(list(datadir.utt2spk))[:_MOST_MEASURED]:
        if len(lengths) >= _LEAST_MEASURED and sum(lengths) > _MEASURED_SECONDS:
            break  # audio that states no length has to be decoded
        lengths.append(utterance_seconds(datadir, str(utterance)))
    return float(np.mean(lengths or 0)) * len(datadir.utt2spk) / 3600


def fit_sizes(data: Path, settings: SizeSettings) -> str:
    """Write the factors for a small corpus into DATA/.sizes, and say what to expect of the run."""
    shutil.rmtree(data / SIZES, ignore_errors=True)
    if (data / "synthetic").exists():
        return "Generated voices: a few minutes and under 1 GB, with the sizes in conf/synthetic"
    training = hours(read_datadir(data / "train"))
    sets = conversation_sets(data, "training", "tuning", "report")
    talk = sum(hours(read_datadir(folder)) for folder in sets)
    scale = round(min(1, max(settings.least_scale, training / settings.full_hours)), 2)
    files: dict[str, str] = {}
    for name, _, option in (entry.partition(".") for entry in settings.scaled):
        if option not in conf_options(name):
            raise BinshiftError(f"sizes.conf: --scaled names --{option}, which {name}.conf lacks")
        files[name] = files.get(name, "") + f"--{option}=*{scale}\n"
    for name, text in files.items() if scale < 1 else ():
        write_text(data / SIZES / f"{name}.conf", text)
    minutes, disk = (
        c.of(scale, training, talk) for c in (settings.cpu_minutes, settings.gigabytes)
    )
    return (
        f"{training:.1f} h of training speech, so sizes are {scale:.0%} of those in conf/."
        f" Expect about {minutes:.0f} CPU-minutes, shared among the jobs, and {disk:.1f} GB of disk"
    )
