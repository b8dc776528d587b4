"""Neither the number of threads nor 16-bit features change who spoke when."""

import os

import numpy as np
import pytest
from speakers import real_turns
from threadpoolctl import threadpool_info

import binshift
from binshift import loading
from binshift.core import threads
from binshift.model import load_model
from binshift.pipeline import analyse, find_turns, label_subsegments


@pytest.fixture(scope="module")
def talk(shared):
    return np.concatenate(real_turns(shared, [0, 5] * 3, seconds=8))


def test_any_number_of_threads_gives_the_same_bits(talk, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    monkeypatch.setattr(threads, "CGROUPS", tmp_path)
    monkeypatch.setattr("binshift.activity.detectors._BLOCK_FRAMES", 1000)
    monkeypatch.setattr("binshift.diarization.segmentation._BATCH", 2)
    monkeypatch.setattr("binshift.diarization.resegmentation._WINDOW", 10)
    model, results, pools = load_model(), [], threadpool_info()
    for count in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", count)
        analysis = analyse(loading.load_recording(talk, model, rate=16000), model)
        turns = find_turns(analysis, model, label_subsegments(analysis, model))
        arrays = *analysis.segmentation.odds, analysis.subsegments.vectors
        results.append([turns, *(array.tobytes() for array in arrays)])
    assert results[0] == results[1]
    assert all(pool in threadpool_info() for pool in pools)


def test_a_long_recording_is_held_in_half_the_memory(talk, monkeypatch):
    def results():
        mfcc = loading.load_recording(talk, load_model(), rate=16000).mfcc
        return mfcc, binshift.diarize(talk, 16000, num_speakers=2), binshift.segment(talk, 16000)

    full, turns, changes = results()
    monkeypatch.setattr(loading, "FULL_PRECISION_SECONDS", 20)
    half, half_turns, half_changes = results()
    assert half.nbytes * 2 == full.nbytes
    assert half[:].dtype == np.float32
    np.testing.assert_allclose(half[:], full, rtol=1e-3, atol=1e-6)
    assert binshift.score(turns, half_turns, collar=0.25).errors.der < 1
    np.testing.assert_allclose(half_changes, changes, atol=0.1)
