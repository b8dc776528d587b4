#!/usr/bin/env python
"""PLDA for a network's embeddings in VECTORS, and untuned settings, into the folder TRAINED.

TRAINED is MODEL/accurate/NAME. JOINED gets the backends of the vectors joined with MODEL's own.
"""

import numpy as np

from binshift.accurate.embedder import open_embedder
from binshift.accurate.load import accurate_settings, load_accurate
from binshift.embedding.storage import write_backend
from binshift.formats.archive import read_scp, write_ark
from binshift.formats.config import write_config
from binshift.formats.table import read_table
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.training import BANDS
from binshift.training.backend import BackendSettings, train_backend


def main() -> None:
    parser = script.parser(__doc__, "vectors", "trained", "joined")
    parser.add_argument("--embedder", required=True)
    args = parser.parse_args()
    settings = script.settings("network_backend", BackendSettings)
    for band, name in zip(BANDS, ("train_network", "train_network_phone"), strict=True):
        folder = args.vectors / band / name
        vectors, speakers = dict(read_scp(folder / "ivector.scp")), read_table(folder / "utt2spk")
        raw, labels = np.array(list(vectors.values())), [speakers[name] for name in vectors]
        write_backend(args.trained / band, train_backend(raw, labels, settings))
    write_config(
        args.trained / "accurate.conf",
        accurate_settings(load_model(args.trained.parents[1]), *script.conf_files("accurate")),
    )
    signature = open_embedder(args.embedder).signature()
    write_ark(args.trained / "signature.ark", {"signature": signature})
    model = load_accurate(load_model(args.trained.parents[1]), args.embedder)
    for band in BANDS:
        write_backend(args.joined / band, model.speaker_model(band == "narrow").backend)


if __name__ == "__main__":
    script.run(main)
