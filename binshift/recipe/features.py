"""A job's part of a data directory's features."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from binshift.core.arrays import Floats
from binshift.features.mfcc import MfccSettings, mfcc
from binshift.formats.archive import ArchiveWriter
from binshift.formats.table import write_table
from binshift.recipe import script


@contextmanager
def feature_writer(out: Path, job: int) -> Iterator[Callable[[str, Floats], None]]:
    """A function that takes an utterance's samples. OUT is named after the data directory.

    Features are compressed to 8 bits a number, as Kaldi's are by default. Conversations get 16,
    since digital silence widens the range of c0.
    """
    settings, num_frames = script.settings("mfcc", MfccSettings), dict[str, int]()
    bits = 16 if "conv" in out.name.split("_") else 8

    def write(utterance: str, samples: Floats) -> None:
        features = mfcc(samples, settings)
        writer.write(utterance, features, bits)
        num_frames[utterance] = len(features)

    with ArchiveWriter(out / f"feats.{job}.ark", out / f"feats.{job}.scp") as writer:
        yield write
    write_table(out / f"utt2num_frames.{job}", num_frames)
