import shutil

import numpy as np
import pytest
import soxr
from speakers import real_turns

import binshift
from binshift.errors import BinshiftError
from binshift.features.mfcc import mfcc
from binshift.formats.audio import read_audio
from binshift.formats.rttm import read_rttm
from binshift.model import BUNDLED, load_model
from binshift.training.simulation.channels import telephone
from binshift.training.tuning import outcome


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


def test_it_fits_in_15_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) < 15e6


@pytest.mark.parametrize(("name", "der", "right"), [("dev", 3.5, 9), ("real_dev", 6, 4)])
def test_error_on_the_tuning_conversations(shared, name, der, right):
    found = outcome(
        (read_rttm(path.with_suffix(".rttm"))[path.stem], binshift.diarize(path))
        for path in (shared / "corpus/conversations" / name).glob("*.opus")
    )
    assert found.errors.der < der
    assert found.right_count >= right


def speakers_of(turns):
    """Who is found for longest in each of these turns, said one after another."""
    found, ends = binshift.diarize(np.concatenate(turns), 16000), np.cumsum([*map(len, turns)])
    spans = zip([0, *ends[:-1] / 16000], ends / 16000, strict=True)
    return [max(found, key=lambda t: min(t.end, b) - max(t.start, a)).speaker for a, b in spans]


def test_telephone_guests_of_a_wide_band_host_are_told_apart(shared):
    order = [0, 3, 0, 5, 0, 6] * 2
    turns = [
        telephone(turn, np.random.default_rng(0)) if who else turn
        for who, turn in zip(order, real_turns(shared, order), strict=True)
    ]
    assert speakers_of(turns) == [f"speaker{n}" for n in [1, 2, 1, 3, 1, 4] * 2]


def test_an_announcement_repeated_twenty_times_is_one_speaker(shared):
    announcement, *call = real_turns(shared, [0, *[3, 6] * 3])
    turns = [np.pad(announcement, (0, 8000 + 37 * n)) for n in range(20)] + call
    assert speakers_of(turns) == ["speaker1"] * 20 + ["speaker2", "speaker3"] * 3


def test_a_remark_inside_anothers_turn_gets_both_speakers(shared):
    first, second, long, remark = real_turns(shared, [0, 5, 0, 5], seconds=12)
    long[64_000:112_000] += remark[:48_000] * long.std() / remark.std()
    turns = binshift.diarize(np.concatenate([first, second, long]), 16000)
    start = (len(first) + len(second)) // 160
    speaking = turns.speaking(start + len(long) // 160)
    assert len(turns.speakers) == 2
    assert (speaking[start + 400 : start + 700] == 2).mean() > 0.5
    assert (speaking[:start] == 2).mean() < 0.02


@pytest.mark.parametrize("rate", [8000, 11025, 12500])
def test_upsampled_audio_gets_the_narrow_model(shared, rate):
    model, samples = load_model(), read_audio(shared / "corpus/conversations/dev/room01.opus")
    call = soxr.resample(soxr.resample(samples, 16000, rate), rate, 16000)
    for sound, narrow in ((samples, False), (call, True), (np.round(call * 32768), True)):
        features = mfcc(sound)
        assert model.is_narrow(features, model.detector.speech(features)) == narrow


@pytest.mark.parametrize(
    "name",
    ["speech.ark", "turns.ark", "wide/network.ark", "wide/ubm.ark", "wide/plda", "count.ark"],
)
def test_a_truncated_file_is_named(copy, name):
    path = copy / name
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BinshiftError, match=path.name):
        load_model(copy).speaker_model(False)


def test_a_network_of_the_other_band_is_refused(copy):
    shutil.copy(copy / "narrow/network.ark", copy / "wide")
    with pytest.raises(BinshiftError, match="other features"):
        load_model(copy).speaker_model(False)


def test_a_later_format_is_refused(copy):
    (copy / "model.conf").write_text("--format-version=5\n--something-new=1\n")
    with pytest.raises(BinshiftError, match="newer binshift"):
        load_model(copy)
