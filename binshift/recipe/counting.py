"""The count model's examples: conversations spliced in memory, of which embeddings are kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.diarization.subsegments import CEPSTRA, Subsegments
from binshift.formats.archive import read_ark, write_ark
from binshift.training.count import CountTraining
from binshift.training.count_examples import CountExample


@dataclass(frozen=True)
class CountRecipe:
    """conf/count.conf explains these."""

    whitening: float
    wccn: float
    dev: float
    moods: float
    train_speakers: int
    training: CountTraining
    moves: tuple[str, ...]
    baseline_moves: tuple[str, ...]
    count_penalty: float
    least_gain: float


def write_examples(path: Path, examples: Iterable[tuple[str, CountExample]]) -> None:
    """Each is five matrices: vectors, spectra, covariances, the other columns, and the truth."""
    entries: dict[str, Floats] = {}
    for name, ((vectors, *columns, spectra, covariances), truth) in examples:
        flat = covariances.reshape(len(vectors), -1)
        parts = vectors, spectra, flat, np.column_stack(columns), truth
        entries |= {
            f"{name}.{number}": part.astype(np.float32) for number, part in enumerate(parts)
        }
    write_ark(path, entries)


def read_examples(paths: Iterable[Path]) -> Iterator[tuple[str, CountExample]]:
    for path in paths:
        for name, entries in groupby(read_ark(path), lambda entry: entry[0].rpartition(".")[0]):
            vectors, spectra, flat, columns, truth = (matrix for _, matrix in entries)
            covariances = flat.reshape(-1, 2, CEPSTRA - 1, CEPSTRA - 1)
            subsegments = Subsegments._make(
                [vectors, *columns.T.astype(float), spectra, covariances]
            )
            yield name, CountExample(subsegments, truth)
