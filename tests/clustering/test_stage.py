"""Stage 8 and its report, on vectors drawn from a PLDA model."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pools import draw_pool

from binshift.embedding.storage import write_backend
from binshift.formats.archive import write_ark
from binshift.formats.config import read_config
from binshift.formats.table import write_table
from binshift.recipe.pools import Pool, Segments, draw_pools
from binshift.recipe.report.clustering import section
from binshift.recipe.report.section import Table
from binshift.speakers.settings import PoolSettings
from binshift.training.backend import train_backend

SETS = {"train_short": 200, "train_long": 200, "dev_short": 8, "held_short": 9, "test_short": 16}


@pytest.fixture(scope="module")
def exp(root, tmp_path_factory):
    exp = tmp_path_factory.mktemp("stage 8")
    for seed, (name, population) in enumerate(SETS.items()):
        vectors, speakers = draw_pool([10] * population, seed)
        folder, keys = exp / "ivectors/wide" / name, [f"u{n}" for n in range(len(vectors))]
        write_ark(folder / "x.ark", dict(zip(keys, vectors, strict=True)), folder / "ivector.scp")
        write_table(
            folder / "utt2spk", {k: f"{name}{s}" for k, s in zip(keys, speakers, strict=True)}
        )
        write_table(folder / "utt2num_frames", dict.fromkeys(keys, 250))
        if name == "train_short":
            for part in "wide", "wide/ivector":
                write_backend(exp / "plda" / part, train_backend(vectors, speakers))
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"BINSHIFT_CONF": "conf:conf/synthetic", "PATH": path}
    step = ["steps/cluster_segments.sh", exp / "ivectors", exp / "plda", exp / "clustering"]
    subprocess.run(step, cwd=root, env=environment, check=True)
    return exp


def test_the_report_has_every_size_beside_the_talk(exp):
    tables = {b.name: b.rows for b in section(exp, exp).blocks if isinstance(b, Table)}
    assert tables["clustering_table2"]["talk's K"].tolist() == [79.8, 75.5, 74.1]
    assert tables["clustering_table2"].K.min() > 95
    assert tables["clustering_default"].K.min() > 95
    assert len(tables["clustering_summary"]) == 6
    assert len(tables["clustering_claims"]) == 8
    assert read_config(PoolSettings, exp / "clustering/pool.conf").narrow == PoolSettings().narrow


def test_draws_repeat_and_skewed_ones_are_mostly_small_speakers():
    vectors, speakers = draw_pool([30] * 40)
    source = Pool(Segments(vectors, speakers.astype(str), np.ones(len(vectors))), None)
    first, again = (draw_pools(source, 30, 2, skewed=True) for _ in range(2))
    assert np.array_equal(first[1].segments.raw, again[1].segments.raw)
    assert set(first[0].segments.speakers) != set(first[1].segments.speakers)
    sizes = np.unique(first[0].segments.speakers, return_counts=True)[1]
    assert (len(sizes), sum(sizes == 30), np.median(sizes) <= 2.5) == (30, 3, True)
    assert draw_pools(source, 41, 2) == []
