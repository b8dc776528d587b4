import csv
import re
import subprocess
from dataclasses import astuple

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from binshift.errors import BinshiftError
from binshift.formats.rttm import read_rttm, write_rttm
from binshift.formats.uem import read_uem
from binshift.scoring.alignment import align
from binshift.scoring.assignment import best_pairs
from binshift.scoring.der import Errors, score_recording
from binshift.scoring.jer import jaccard_errors
from binshift.turns import Turn

MD_EVAL_TIMES = ("SCORED SPEAKER", "MISSED SPEAKER", "FALARM SPEAKER", "SPEAKER ERROR")


def random_turns(rng, names, step=0.001, overlap_self=False):
    turns = []
    for name in names[: rng.integers(1, len(names) + 1)]:
        edges = rng.choice(round(60 / step), 2 * rng.integers(1, 9), replace=False)
        edges = edges if overlap_self else np.sort(edges)
        turns += [Turn(a * step, b * step, name) for a, b in np.sort(edges.reshape(-1, 2))]
    return turns


def frames_of(turns, step):
    centres = (np.arange(round(60 / step)) + 0.5) * step
    active = {turn.speaker: np.zeros(len(centres), bool) for turn in turns}
    for start, end, speaker in turns:
        active[speaker] |= (start < centres) & (centres < end)
    return np.array(list(active.values()), float)


def test_every_row_that_md_eval_gave(shared):
    folder = shared / "formats/scoring"
    rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) >= 30
    for row in rows:
        case = folder / row["case"]
        reference, system = read_rttm(case / "ref.rttm"), read_rttm(case / "sys.rttm")
        protocol = float(row["collar"]), row["overlap"] == "skipped"
        total = Errors()
        for name, regions in read_uem(case / "all.uem").items():
            total += score_recording(reference[name], system.get(name, []), *protocol, regions)
        for measure in ("scored", "missed", "false_alarm", "confusion", "der"):
            assert getattr(total, measure) == pytest.approx(float(row[measure]), abs=0.0051), row


@pytest.mark.parametrize("skip_overlap", [False, True])
@pytest.mark.parametrize("collar", [0, 0.25, 0.6])
def test_random_recordings_equal_md_eval(program, tmp_path, collar, skip_overlap):
    rng = np.random.default_rng([round(100 * collar), skip_overlap])
    names = [f"r{number:02}" for number in range(60)]
    # The last turn leaves md-eval some scored time to divide by.
    reference = {
        name: [*random_turns(rng, "abcd", overlap_self=name < "r20"), Turn(61, 65, "a")]
        for name in names
    }
    system = {name: random_turns(rng, "uvwxyz", overlap_self=name < "r30") for name in names}
    uem = {
        name: [*np.sort(rng.uniform(0, 60, 4)).round(4).reshape(2, 2), (60, 70)] for name in names
    }
    write_rttm(tmp_path / "ref", reference)
    write_rttm(tmp_path / "sys", system)
    (tmp_path / "uem").write_text("".join(f"{n} 1 {a} {b}\n" for n in names for a, b in uem[n]))
    command = [program("sctk"), "md-eval", "-af", "-r", "ref", "-s", "sys", "-u", "uem"]
    command += ["-c", str(collar), *["-1"] * skip_overlap]
    output = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    expected = np.array(
        [re.findall(rf"{t} TIME = *([\d.]+)", output) for t in MD_EVAL_TIMES], float
    )

    for name, times in zip(names, expected.T[:-1], strict=True):
        errors = score_recording(reference[name], system[name], collar, skip_overlap, uem[name])
        assert astuple(errors) == pytest.approx(times, abs=0.0051), name


@pytest.mark.parametrize("seed", range(30))
def test_der_and_jer_equal_their_formulas_on_frames(seed):
    rng, step = np.random.default_rng(seed), 0.5
    reference = random_turns(rng, "abcde", step, overlap_self=True)
    system = random_turns(rng, "vwxyz", step, overlap_self=True)
    true, found = frames_of(reference, step), frames_of(system, step)
    together = true @ found.T
    correct = together[linear_sum_assignment(together, maximize=True)].sum()
    wrong = np.maximum(true.sum(0), found.sum(0)).sum() - correct
    assert score_recording(reference, system).der == pytest.approx(100 * wrong / true.sum())

    jaccard = together / (true.sum(1)[:, None] + found.sum(1) - together)
    best = jaccard[linear_sum_assignment(jaccard, maximize=True)].sum()
    assert jaccard_errors(align(reference, system)).sum() == pytest.approx(len(true) - best)


@pytest.mark.parametrize("seed", range(30))
def test_names_and_order_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    reference, system = random_turns(rng, "abc", step=2), random_turns(rng, "xyz", step=2)
    renamed = [turn._replace(speaker=str(-ord(turn.speaker) % 7)) for turn in reversed(system)]
    expected = score_recording(reference, system, 0.25, True)
    assert score_recording(reference[::-1], renamed, 0.25, True) == expected


def test_pairing_is_as_good_as_scipys():
    rng = np.random.default_rng(0)
    for _ in range(400):
        gain = rng.integers(0, rng.choice([2, 5, 1000]), rng.integers(0, 12, 2)).astype(float)
        rows, columns = best_pairs(gain)
        assert len(set(rows)) == len(set(columns)) == len(rows) == min(gain.shape)
        assert gain[rows, columns].sum() == gain[linear_sum_assignment(gain, maximize=True)].sum()


def test_without_a_uem_speech_outside_the_reference_is_a_false_alarm():
    assert score_recording([Turn(5, 10, "a")], [Turn(0, 12, "x")]) == Errors(5, 0, 7, 0)


def test_a_speaker_who_overlaps_themself_counts_once_but_keeps_their_collars():
    reference, system = [Turn(0, 3, "a"), Turn(2, 6, "a")], [Turn(0, 6, "x"), Turn(1, 2, "x")]
    assert score_recording(reference, system) == Errors(6)
    assert score_recording(reference, system, collar=0.25) == Errors(4.5)
    assert score_recording(reference, system, skip_overlap=True) == Errors(5)


def test_nothing_to_score():
    speech = [Turn(0, 0.4, "a")]
    assert score_recording([], []).der == 0
    assert score_recording(speech, [], collar=0.25) == Errors()
    assert score_recording(speech, speech, uem=[]) == Errors()
    assert score_recording([], speech) == Errors(false_alarm=0.4)
    assert score_recording([], speech).der == score_recording(speech, []).der == 100


def test_turns_that_touch_leave_no_sliver():
    reference = [Turn(0.1, 0.1 + 0.2, "a"), Turn(0.3, 1, "b")]
    assert score_recording(reference, [Turn(0.1, 0.3, "x"), Turn(0.3, 1, "y")]).der == 0


def test_a_label_for_every_segment_is_scored_and_too_many_pairs_are_refused():
    apart = [Turn(n, n + 1, str(n)) for n in range(20_000)]
    two = [Turn(n, n + 1, str(n % 2)) for n in range(20_000)]
    assert score_recording(two, apart).confusion == 19_998
    with pytest.raises(BinshiftError, match="the limit is"):
        score_recording(apart, apart)


def test_shared_time_equals_a_count_of_seconds(monkeypatch):
    monkeypatch.setattr("binshift.scoring.alignment._BATCH_PAIRS", 7)
    rng = np.random.default_rng(1)
    for _ in range(30):
        sides, talking = [[], []], np.zeros((2, 5, 40), int)
        for turns, seconds in zip(sides, talking, strict=True):
            for number, (start, length) in enumerate(rng.integers(0, [30, 10], (25, 2)).tolist()):
                turns.append(Turn(start, start + length, str(number % 5)))
                seconds[number % 5, start : start + length] = 1
        np.testing.assert_array_equal(align(*sides).together, 1e6 * talking[0] @ talking[1].T)
