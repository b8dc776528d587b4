"""`binshift cluster` on embeddings, against scikit-learn's MeanShift and Kaldi's agglomeration.

The embeddings are drawn from a PLDA model, 27 a speaker. All three start from the same vectors.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import (
    BINSHIFT,
    ROOT,
    Row,
    at_most,
    command,
    measure,
    need_program,
    print_table,
    race,
    speedup,
)
from sklearn.cluster import MeanShift, estimate_bandwidth
from threadpoolctl import threadpool_limits

import binshift
from binshift.formats.archive import write_ark
from binshift.formats.kaldi_plda import write_plda
from binshift.formats.table import read_table, write_table
from binshift.scoring.purity import purity

sys.path.append(str(ROOT / "tests"))
from pools import draw_pool

PSI = 0.2 + 9 / np.arange(1, 151) ** 0.8  # falls off like a trained model's
CLIPS_A_SPEAKER = 27
SEED_STEP = 10  # MeanShift takes minutes, one seed after another, so a share of them is timed


def write_pool(folder, size):
    vectors, speakers = draw_pool(np.bincount(np.arange(size) // CLIPS_A_SPEAKER), psi=PSI)
    keys = [f"clip{n:06d}" for n in range(size)]
    write_ark(folder / "pool.ark", dict(zip(keys, vectors, strict=True)))
    write_plda(folder / "plda", np.zeros(len(PSI)), np.eye(len(PSI)), PSI)
    write_table(folder / "reco2utt", {"pool": " ".join(keys)})
    return vectors, speakers


def against_peers(folder):
    vectors, speakers = write_pool(folder, 5000)
    ark, plda, reco2utt = folder / "pool.ark", folder / "plda", f"ark:{folder}/reco2utt"
    scores, found = f"ark:{folder}/scores.ark", {}
    dense, agglomerative = map(
        need_program, ("ivector-plda-scoring-dense", "agglomerative-cluster")
    )
    bandwidth = estimate_bandwidth(vectors, quantile=0.004)  # not timed

    def ours():
        found["binshift"] = list(binshift.cluster(ark, plda=plda).values())

    def kaldi():
        measure(dense, "--target-energy=1.0", plda, reco2utt, f"ark:{ark}", scores)
        measure(agglomerative, "--threshold=0", scores, reco2utt, f"ark,t:{folder}/labels")
        found["Kaldi"] = list(read_table(folder / "labels").values())

    def scikit_learn():
        with threadpool_limits(1):  # OpenMP only slows its many small queries
            MeanShift(bandwidth=bandwidth, seeds=vectors[::SEED_STEP]).fit(vectors)

    inside, whole = race(ours, command(*BINSHIFT, "cluster", ark, "--plda", plda))
    kaldis, scikits = race(kaldi, scikit_learn, repeats=1)
    quality = ", ".join(
        f"{name} {purity(speakers, labels).k:.1f}" for name, labels in found.items()
    )
    return [
        speedup(
            "5,000, in process",
            inside,
            f"MeanShift ({SEED_STEP} x 1/{SEED_STEP} of its seeds)",
            scikits * SEED_STEP,
            at_least=10,
        ),
        speedup("5,000, whole command", whole, "Kaldi", kaldis, at_least=2),
        Row("5,000, K", quality),
    ]


def at_scale(folder):
    _, speakers = write_pool(folder, 100_000)
    words = (*BINSHIFT, "cluster", folder / "pool.ark", "--plda", folder / "plda")
    usage = measure("sh", "-c", 'exec "$@" > "$0"', folder / "labels", *words)
    result = purity(speakers, list(read_table(folder / "labels").values()))
    return [
        at_most("100,000, time", usage.seconds, 120, "s"),
        at_most("100,000, memory", usage.megabytes, 2000, "MB"),
        Row("100,000, K", f"{result.k:.1f}, {result.clusters} clusters for {speakers.max() + 1}"),
    ]


def main():
    with tempfile.TemporaryDirectory() as folder:
        print_table("Clustering a large pool", at_scale(Path(folder)))
        print_table("Clustering beside the peers", against_peers(Path(folder)))
