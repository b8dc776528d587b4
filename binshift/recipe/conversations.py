"""The recipe's labelled conversations, as a model analyses them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from binshift.formats.archive import ScpTable
from binshift.formats.datadir import read_datadir, read_utterance
from binshift.formats.rttm import read_rttm
from binshift.model import Model
from binshift.pipeline import analyse
from binshift.recipe import script
from binshift.recipe.tuning import Example
from binshift.recording import Recording
from binshift.turns import Turns


def tuning_examples(data: Path, model: Model, narrow: bool, every: int = 1) -> list[Example]:
    """The conversations of dev speakers, spliced and given, that have this bandwidth."""
    examples = []
    for folder in filter(Path.is_dir, [data / "dev_conv", data / "conv_dev"]):
        references = read_rttm(folder / "rttm")
        names = list(ScpTable(folder / "feats.scp"))[:: every if folder.name == "dev_conv" else 1]
        for name, recording in recordings(folder, script.progress(names, folder.name), model):
            if model.is_narrow(recording.mfcc, model.detector.speech(recording.mfcc)) == narrow:
                examples.append(Example(analyse(recording, model), references.get(name, Turns())))
    return examples


def recordings(folder: Path, names: Iterable[str], model: Model) -> Iterator[tuple[str, Recording]]:
    features, lists = ScpTable(folder / "feats.scp"), read_datadir(folder)
    for name in names:
        samples = read_utterance(lists, name) if model.needs_samples else None
        yield name, Recording(features[name], samples)
