"""Stage 8 and its report, on vectors drawn from a PLDA model."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pools import draw_pool

from binshift.embedding.storage import write_backend
from binshift.formats.archive import write_ark
from binshift.formats.config import read_config
from binshift.formats.table import write_table
from binshift.recipe.pools import Pool, Segments, draw_pools
from binshift.recipe.report.clustering import section
from binshift.recipe.report.clustering_claims import claims_table
from binshift.recipe.report.section import Table
from binshift.speakers.settings import PoolSettings
from binshift.training.backend import BackendSettings, train_backend

BACKEND = BackendSettings(dim=150, iterations=10)

SETS = {"train_short": 200, "train_long": 200, "dev_short": 8, "held_short": 9, "test_short": 16}


def write_vectors(folder, scp, frames):
    for seed, (name, population) in enumerate(SETS.items()):
        vectors, speakers = draw_pool([10] * population, seed)
        own, keys = folder / "wide" / name, [f"u{n}" for n in range(len(vectors))]
        write_ark(own / "x.ark", dict(zip(keys, vectors, strict=True)), own / scp)
        write_table(own / "utt2spk", {k: f"{name}{s}" for k, s in zip(keys, speakers, strict=True)})
        if frames:
            write_table(own / "utt2num_frames", dict.fromkeys(keys, frames))


def run_step(root, *words):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"BINSHIFT_CONF": "conf:conf/synthetic", "PATH": path}
    words = ["steps/cluster_segments.sh", "--nj", "1", *words]
    return subprocess.run(words, cwd=root, env=environment, capture_output=True, text=True)


def tables_of(exp):
    return {b.name: b.rows for b in section(exp, exp).blocks if isinstance(b, Table)}


@pytest.fixture(scope="module")
def exp(root, tmp_path_factory):
    exp = tmp_path_factory.mktemp("stage 8")
    write_vectors(exp / "ivectors", "ivector.scp", 250)
    for part in "wide", "wide/ivector":
        write_backend(exp / "plda" / part, train_backend(*draw_pool([10] * 200), BACKEND))
    done = run_step(root, exp / "ivectors", exp / "plda", exp / "clustering")
    assert done.returncode == 0, done.stderr
    return exp


def test_the_report_has_every_size_beside_the_published_figures(exp):
    tables = tables_of(exp)
    assert tables["clustering_table2"]["paper's K"].tolist() == [79.8, 75.5, 74.1]
    assert tables["clustering_table2"].K.min() > 95
    assert tables["clustering_default"].K.min() > 90
    assert len(tables["clustering_summary"]) == 6
    assert len(tables["clustering_claims"]) == 8
    assert tables["clustering_claims"]["our figures"].str.contains("too few draws").all()
    assert read_config(PoolSettings, exp / "clustering/pool.conf").narrow == PoolSettings().narrow


def test_anyones_vectors_get_a_backend_and_rows_in_the_report(root, tmp_path):
    write_vectors(tmp_path, "xvector.scp", None)
    for optional in "train_long", "held_short":
        shutil.rmtree(tmp_path / "wide" / optional)
    done = run_step(root, "--embedder", "mine", tmp_path, tmp_path / "clustering_mine")
    assert done.returncode == 0, done.stderr
    tables = tables_of(tmp_path)
    assert tables["clustering_default"].query("embedder == 'mine'").K.mean() > 90
    assert tables["clustering_embedders"].system.nunique() == 5


def test_a_backend_of_another_size_is_named(root, exp, tmp_path):
    vectors, speakers = draw_pool([10] * 20)
    write_backend(tmp_path / "wide", train_backend(vectors[:, :7], speakers, BACKEND))
    done = run_step(root, exp / "ivectors", tmp_path, tmp_path / "out")
    assert done.returncode and "expected vectors of 7 dimensions" in done.stderr


@pytest.mark.parametrize(
    ("gains", "holds"), [([4, 5, 6], True), ([-4, 5, 14], False), ([5, 5], False)]
)
def test_a_claim_holds_only_if_its_interval_does(gains, holds):
    rows = [
        {"system": system, "draw": draw, "k": 80 + gain * (system == "plda")}
        for system in ("plda", "plda_long")
        for draw, gain in enumerate(gains)
    ]
    runs = pd.DataFrame(rows).assign(condition="a", split="test", chosen=True, speakers=30)
    assert (claims_table(runs).rows.verdict.item() == "holds") == holds


def test_draws_repeat_and_skewed_ones_are_mostly_small_speakers():
    vectors, speakers = draw_pool([30] * 40)
    source = Pool(Segments(vectors, speakers.astype(str), np.ones(len(vectors))), None)
    first, again = (draw_pools(source, 30, 2, "skewed") for _ in range(2))
    assert np.array_equal(first[1].segments.raw, again[1].segments.raw)
    assert set(first[0].segments.speakers) != set(first[1].segments.speakers)
    sizes = np.unique(first[0].segments.speakers, return_counts=True)[1]
    assert (len(sizes), sum(sizes == 30), np.median(sizes) <= 2.5) == (30, 3, True)
    assert draw_pools(source, 41, 2) == []
