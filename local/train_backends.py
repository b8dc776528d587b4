#!/usr/bin/env python
"""PCA, whitening and PLDA for each band, from the i-vectors of the short training segments."""

import numpy as np

from binshift.embedding.backend import BackendSettings, train_backend
from binshift.embedding.storage import write_backend
from binshift.formats.archive import read_scp
from binshift.formats.table import read_table
from binshift.recipe import script
from binshift.recipe.training import BANDS


def main() -> None:
    exp = script.parser(__doc__, "exp").parse_args().exp
    settings = script.settings("backend", BackendSettings)
    for band in BANDS:
        folder = exp / "ivectors" / band / "train_short"
        vectors, speakers = dict(read_scp(folder / "ivector.scp")), read_table(folder / "utt2spk")
        raw, labels = np.array(list(vectors.values())), [speakers[name] for name in vectors]
        write_backend(exp / "model_parts" / band, train_backend(raw, labels, settings))


if __name__ == "__main__":
    script.run(main)
