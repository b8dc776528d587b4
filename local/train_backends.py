#!/usr/bin/env python
"""For one band: the i-vectors' PCA, whitening and PLDA, then the same for the fused embeddings."""

from pathlib import Path

import numpy as np

from binshift.core.arrays import Floats
from binshift.embedding.backend import Backend
from binshift.embedding.embedder import fuse
from binshift.embedding.storage import write_backend
from binshift.formats.archive import read_scp, write_ark
from binshift.formats.table import read_table
from binshift.recipe import script
from binshift.recipe.training import BANDS
from binshift.training.backend import Backends, train_backend


def read_matrix(path: Path) -> Floats:
    return np.array([vector for _, vector in read_scp(path)])


def write_fused(folder: Path, ivectors: Floats, backend: Backend) -> Floats:
    fused = fuse(ivectors, read_matrix(folder / "xvector.scp"), backend)
    named = dict(zip(read_table(folder / "utt2spk"), fused, strict=True))
    write_ark(folder / "embedding.ark", named, folder / "embedding.scp")
    return fused


def main() -> None:
    args = script.parser(__doc__, "exp", jobs=True).parse_args()
    settings = script.settings("backend", Backends)
    for band in script.share(BANDS, args):
        train, parts = args.exp / "ivectors" / band / "train_short", args.exp / "model_parts" / band
        speakers = list(read_table(train / "utt2spk").values())
        ivectors = read_matrix(train / "ivector.scp")
        write_backend(
            parts / "ivector", backend := train_backend(ivectors, speakers, settings.ivector)
        )
        fused = write_fused(train, ivectors, backend)
        is_ivector = np.arange(fused.shape[1]) < len(backend.plda.psi)
        scales = np.sqrt(np.where(is_ivector, settings.ivector_share, 1 - settings.ivector_share))
        write_backend(parts, train_backend(fused, speakers, settings.fused, scales))
        for folder in train.parent.iterdir():
            if not folder.name.startswith("train_"):
                write_fused(folder, read_matrix(folder / "ivector.scp"), backend)


if __name__ == "__main__":
    script.run(main)
