import shutil

import numpy as np
import pytest

from binshift.core.seeding import generator
from binshift.errors import BinshiftError
from binshift.features.mfcc import mfcc
from binshift.formats.datadir import DataDir, read_datadir, write_datadir
from binshift.recipe import outputs
from binshift.recipe.corpora.conversations import conversation_lists
from binshift.recipe.corpora.layouts import SplitSettings, corpus_lists
from binshift.recipe.corpora.ownership import SPLICED, needs_splicing, source_folders, writing_lists
from binshift.recipe.corpora.prepare import CorpusSettings, check_data, prepare_data
from binshift.recipe.corpora.synthetic import SyntheticSettings
from binshift.training.simulation.voices import random_voice, speak

SETTINGS = CorpusSettings(synthetic=SyntheticSettings(2, 2, 2, 2, 2))
RTTM = "SPEAKER {} 1 0.5 1.0 <NA> <NA> {} <NA> <NA>\n"


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def speakers(data, name):
    return set(read_datadir(data / name).spk2utt)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def plain(tmp_path):
    return make(tmp_path / "plain", *(f"s{n}/{u}.wav" for n in range(20) for u in "ab"))


@pytest.fixture
def other(tmp_path):
    return make(tmp_path / "other", *(f"t{n}/a.flac" for n in range(6)), "noise/hum.wav")


def test_the_real_corpus(shared, data):
    prepare_data(data, str(shared / "corpus"), SETTINGS)
    assert check_data(data) == []
    assert [len(speakers(data, name)) for name in ("train", "dev", "test")] == [1902, 60, 188]
    real = read_datadir(data / "conv_real")
    assert (len(real.wav), real.reco2num_spk["call01"]) == (24, 2)
    assert set(real.reco2group.values()) == {"call", "meeting"}


def test_a_plain_folder_is_split_by_speaker(plain, data):
    prepare_data(data, str(plain), SETTINGS)
    train, dev, test = (speakers(data, name) for name in ("train", "dev", "test"))
    assert (len(train), len(dev), len(test), len(train | dev | test)) == (14, 3, 3, 20)
    assert check_data(data) == []


def test_awkward_names_give_valid_lists(tmp_path, data):
    people = ["Ann", "Ann Lee", "Ann-Marie", "Ann+", "Zoë", "o'Neil", "a|b", "李"]
    files = [
        "x y.wav",
        "x y.MP3",
        "day 1/x.wav",
        "day 2/x.wav",
        "Ann-x.wav",
        ".hidden.wav",
        "a.txt",
    ]
    corpus = make(tmp_path / "c", *(f"{person}/{name}" for person in people for name in files))
    prepare_data(data, str(corpus), SETTINGS)
    assert check_data(data) == []
    assert sum(len(read_datadir(folder).wav) for folder in source_folders(data)) == 8 * 5


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("LibriSpeech/train-clean-100/{n}/7/{n}-7-0.flac", "LibriSpeech/test-other/{n}/7/a.flac"),
        ("vox1_dev_wav/wav/id{n}/clip/00001.wav", "vox1_test_wav/wav/id{n}/clip/00001.wav"),
        ("dev/aac/id{n}/clip/00001.m4a", "test/aac/id{n}/clip/00001.m4a"),
        ("Train/{n}/a.wav", "Test/{n}/a.wav"),
    ],
)
def test_a_corpus_keeps_its_own_test_speakers(tmp_path, train, test):
    make(tmp_path, *(train.format(n=10_000 + n) for n in range(6)))
    make(tmp_path, *(test.format(n=20_000 + n) for n in range(3)))
    lists = corpus_lists(tmp_path, SplitSettings())
    found = {name: [s[-5] for s in its.datadir.spk2utt] for name, its in lists.items()}
    assert found == {"train": ["1"] * 4, "dev": ["1"] * 2, "test": ["2"] * 3}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.wav", "b.wav"], "found 0 speakers"),
        (["a/1.wav", "b/1.wav"], "found 2 speakers"),
        (["audio/a.wav", "rttm/a.rttm"], "too few conversations"),
        (["a b/1.wav", "a-b/1.wav"], "rename one"),
    ],
)
def test_an_unusable_corpus_changes_nothing(tmp_path, plain, data, names, message):
    prepare_data(data, str(plain), SETTINGS)
    before = snapshot(data)
    with pytest.raises(BinshiftError, match=message):
        prepare_data(data, str(make(tmp_path / "bad", *names)), SETTINGS)
    assert snapshot(data) == before


def test_references_find_their_audio(tmp_path):
    audio = make(tmp_path / "ami", "ES1/audio/ES1.Mix-Headset.wav", "my call.mp3", "unlabelled.wav")
    labels = make(tmp_path / "labels", "all.rttm", "my call.RTTM")
    (labels / "all.rttm").write_text(RTTM.format("ES1", "A") + RTTM.format("ES1", "B"))
    (labels / "my call.RTTM").write_text(RTTM.format("file", "A"))
    datadir, turns, _ = conversation_lists(audio, labels)
    assert datadir.reco2num_spk == {"ES1.Mix-Headset": 2, "my_call": 1}
    assert turns["my_call"] == [(0.5, 1.5, "A")]
    make(audio, "ES1/audio/ES1.Array1-01.wav")
    with pytest.raises(BinshiftError, match="ES1 could be"):
        conversation_lists(audio, labels)


def test_a_corpus_replaces_all_of_a_default_run(plain, data):
    prepare_data(data, "", SETTINGS)
    assert (data / "synthetic").exists() and check_data(data) == []
    first = snapshot(data)
    prepare_data(data, "", SETTINGS)
    assert snapshot(data) == first
    with writing_lists(data / "conv_dev", SPLICED):
        write_datadir(data / "conv_dev", DataDir({"a": "a.wav"}, {"a": "a"}))
    assert needs_splicing(data / "conv_dev")
    make(data, "noise/notes.txt", "train/feats.scp")
    with pytest.raises(BinshiftError, match=r"feats\.scp: was not written by the recipe"):
        prepare_data(data, str(plain), SETTINGS)
    outputs.record(data, ["train/feats.scp"])

    prepare_data(data, str(plain), SETTINGS)
    assert sorted(path.name for path in data.glob("[!.]*")) == ["dev", "test", "train"]
    assert (data / ".backup/1/noise/notes.txt").exists()
    assert not (data / "train/feats.scp").exists()
    after = snapshot(data)
    prepare_data(data, "", SETTINGS)
    assert snapshot(data) == after


def test_edited_lists_are_never_replaced(plain, other, data):
    prepare_data(data, str(plain), SETTINGS)
    (data / "dev/spk2gender").write_text("s1 f\n")
    before = snapshot(data)
    prepare_data(data, str(plain), SETTINGS)
    with pytest.raises(BinshiftError, match=r"dev: was prepared from .*plain and edited since"):
        prepare_data(data, str(other), SETTINGS)
    assert snapshot(data) == before


def test_a_users_lists_are_used_as_they_are(plain, other, data):
    prepare_data(data, str(plain), SETTINGS)
    shutil.copytree(data / "dev", data / "noise")
    shutil.copytree(data / "dev", data / "conv_dev")
    before = snapshot(data / "noise"), snapshot(data / "conv_dev")
    prepare_data(data, str(other), SETTINGS)
    assert (snapshot(data / "noise"), snapshot(data / "conv_dev")) == before
    assert not needs_splicing(data / "conv_dev")
    assert all(name.startswith("t") for name in speakers(data, "dev"))


def test_lists_swapped_in_after_a_default_run_are_not_called_synthetic(plain, data, tmp_path):
    prepare_data(data, "", SETTINGS)
    prepare_data(mine := tmp_path / "mine", str(plain), SETTINGS)
    write_datadir(data / "test", read_datadir(mine / "test"))
    with pytest.raises(BinshiftError, match="generated voices beside your real ones"):
        prepare_data(data, "", SETTINGS)
    write_datadir(data / "train", read_datadir(mine / "train"))
    prepare_data(data, "", SETTINGS)
    assert sorted(path.name for path in data.glob("[!.]*")) == ["test", "train"]
    assert "dev: has no utt2spk" in check_data(data)[0].message


def test_half_written_lists_are_not_taken_for_the_users(plain, data):
    with pytest.raises(KeyboardInterrupt), writing_lists(data / "dev", str(plain)):
        (data / "dev/utt2spk").write_text("a b\n")
        raise KeyboardInterrupt
    prepare_data(data, str(plain), SETTINGS)
    assert check_data(data) == []


def test_generated_voices_can_be_told_apart():
    means = []
    for speaker in range(10):
        rng = generator("test", speaker)
        voice = random_voice(rng)
        means.append([mfcc(speak(voice, 4, rng))[:, 1:20].mean(axis=0) for _ in range(2)])
    first, second = np.swapaxes(means, 0, 1)
    nearest = np.linalg.norm(first[:, None] - second, axis=2).argmin(axis=1)
    assert (nearest == np.arange(10)).sum() >= 9
