"""steps/evaluate.sh with the bundled model, on a set that no stage has seen."""

import subprocess

import numpy as np
import pandas as pd
import pytest

from binshift.core.arrays import SAMPLE_RATE
from binshift.core.seeding import generator
from binshift.formats.archive import write_ark
from binshift.formats.audio import write_wav
from binshift.formats.datadir import DataDir, read_datadir, write_datadir
from binshift.formats.datadir_checks import check_datadir
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.training.simulation.voices import random_voice, speak
from binshift.turns import Turn


def test_a_set_is_diarized_then_again_with_other_embeddings_and_scored(root, tmp_path):
    data, exp, rng = tmp_path / "data/conv_mine", tmp_path / "e xp", generator("evaluate")

    def evaluate(*options):
        command = ["steps/evaluate.sh", "--exp", exp, "--nj", "1", *options, data]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stderr

    speech = np.concatenate(
        [speak(random_voice(rng), n + 1, rng)[: n * SAMPLE_RATE] for n in (10, 10, 20)]
    )
    write_wav(tmp_path / "a.wav", speech)
    write_datadir(data, DataDir({"a": str(tmp_path / "a.wav")}, {"a": "a"}))
    assert "no rttm to score against" in evaluate()
    exported = exp / "diarization/bundled/conv_mine/subsegments"
    assert check_datadir(exported) == []

    # Three voices, of which only the given embeddings make the first two one.
    assert len(read_rttm(exported.with_name("rttm"))["a"].speakers) == 3
    write_rttm(data / "rttm", {"a": [Turn(0, 20, "x"), Turn(20, 40, "y")]})
    centres = rng.standard_normal((2, 64))
    vectors = {
        key: centres[int(start + end > 40)] + 0.3 * rng.standard_normal(64)
        for key, (_, start, end) in read_datadir(exported).segments.items()
    }
    write_ark(tmp_path / "mine.ark", vectors, tmp_path / "mine.scp")
    evaluate("--embeddings", tmp_path / "mine.scp", "--name", "mine")
    turns = read_rttm(exp / "diarization/mine/conv_mine/rttm")["a"]
    assert len(turns.speakers) == 2
    first_end = max(turn.end for turn in turns if turn.speaker == turns[0].speaker)
    assert first_end == pytest.approx(20, abs=2.5)
    row = pd.read_csv(exp / "results/diarization_systems.tsv", sep="\t").iloc[0]
    assert (row.system, row.against) == ("mine", "bundled")
