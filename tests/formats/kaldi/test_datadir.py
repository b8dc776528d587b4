import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

from binshift.errors import BinshiftError
from binshift.formats.audio import read_audio, write_wav
from binshift.formats.datadir import (
    DataDir,
    Segment,
    read_datadir,
    read_table,
    read_utterance,
    utterance_seconds,
    write_datadir,
    write_table,
)
from binshift.formats.datadir_checks import check_datadir, check_shared_speakers
from binshift.formats.datadir_tools import combine, read_tables, repair, split, write_tables

RTTM = "SPEAKER {} 1 0.000 1.000 <NA> <NA> {} <NA> <NA>\n"


@pytest.fixture
def wav(tmp_path):
    path = tmp_path / "it's a | $(wave).wav"
    write_wav(path, np.random.default_rng(0).uniform(-0.5, 0.5, 32_000).astype(np.float32))
    return path


@pytest.fixture
def folder(tmp_path, wav):
    """Two recordings, one of them piped, with segments of three speakers."""
    segments = {
        "ann-1": Segment("one", 0, 0.5),
        "ann-2": Segment("two", 0.25, 1),
        "bob-1": Segment("one", 1.5, -1),
        "zoë-1": Segment("two", 1, 2.2),
    }
    files = {"one": str(wav), "two": f"cat {shlex.quote(str(wav))} |"}
    utt2spk = {utterance: utterance[:3] for utterance in segments}
    path = tmp_path / "set"
    write_datadir(path, DataDir(files, utt2spk, segments, {"one": 2, "two": 2}))
    (path / "rttm").write_text(RTTM.format("one", "ann") + RTTM.format("two", "zoë"))
    write_table(path / "spk2age", {"ann": 30, "bob": 40, "zoë": 50})
    return path


@pytest.fixture
def tool(root):
    def run(name, *arguments):
        command = [sys.executable, root / f"utils/{name}.py", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_segments_and_pipes_give_the_right_samples(folder, wav):
    datadir, samples = read_datadir(folder), read_audio(wav)
    spans = {"ann-1": (0, 8000), "ann-2": (4000, 16000), "bob-1": (24000, 32000)}
    for utterance, (start, end) in {**spans, "zoë-1": (16000, 32000)}.items():
        np.testing.assert_array_equal(read_utterance(datadir, utterance), samples[start:end])
    assert [utterance_seconds(datadir, utterance) for utterance in spans] == [0.5, 0.75, 0.5]
    assert datadir.spk2utt["ann"] == ["ann-1", "ann-2"]
    assert check_datadir(folder) == []


def test_kaldi_cuts_the_same_segments(folder, wav, program, tmp_path):
    plain = wav.rename(tmp_path / "plain.wav")
    write_table(folder / "wav.scp", {"one": plain, "two": f"cat {plain} |"})
    datadir = read_datadir(folder)
    write_table(tmp_path / "cut.scp", {u: tmp_path / f"{u}.wav" for u in datadir.utt2spk})
    arguments = [f"scp:{folder}/wav.scp", folder / "segments", f"scp:{tmp_path}/cut.scp"]
    subprocess.run([program("extract-segments"), *arguments], check=True, capture_output=True)
    for utterance, path in read_table(tmp_path / "cut.scp").items():
        np.testing.assert_array_equal(read_utterance(datadir, utterance), read_audio(path))


def test_audio_that_cannot_be_had_is_named(wav):
    with pytest.raises(BinshiftError, match="status 3: no such tape"):
        read_utterance(DataDir({"a": "echo no such tape >&2; exit 3 |"}, {"a": "a"}), "a")
    with pytest.raises(BinshiftError, match=r"u passes the end of a, 2\.00 s"):
        read_utterance(DataDir({"a": str(wav)}, {"u": "s"}, {"u": Segment("a", 1, 3)}), "u")


def test_tables_are_in_the_order_of_sort(tmp_path, program):
    write_table(tmp_path / "t", dict.fromkeys(["b", "B", "a-1", "a", "a_1", "é", "a1", "中"], "x"))
    command = [program("sort"), "-c", tmp_path / "t"]
    assert subprocess.run(command, env={**os.environ, "LC_ALL": "C"}).returncode == 0


def test_new_lists_drop_old_features_and_segments(folder):
    (folder / "feats.scp").write_text("ann-1 a.ark:3\n")
    write_datadir(folder, DataDir({"a": "a.wav"}, {"a": "s"}))
    assert not (folder / "feats.scp").exists()
    assert read_datadir(folder) == DataDir({"a": "a.wav"}, {"a": "s"})


def test_untidy_lists_read_the_same_and_fix_restores_them(folder, tool):
    clean, datadir = contents(folder), read_datadir(folder)
    for name in ("wav.scp", "segments", "utt2spk", "reco2num_spk"):
        lines = [line.replace(" ", "\t", 1) for line in (folder / name).read_text().splitlines()]
        (folder / name).write_bytes(("\ufeff" + " \r\n\r\n\ufeff".join(reversed(lines))).encode())
    (folder / "spk2utt").unlink()
    untidy = contents(folder)
    assert read_datadir(folder) == datadir
    assert {problem.level for problem in check_datadir(folder)} == {"untidy"}
    assert tool("validate_data_dir", folder).returncode == 1
    assert tool("fix_data_dir", folder).returncode == 0
    assert contents(folder) == clean
    assert contents(folder / ".backup/1") == untidy
    assert tool("validate_data_dir", folder).returncode == 0


@pytest.mark.parametrize(
    ("name", "old", "new", "message", "left"),
    [
        ("segments", "0 0.5", "0.5 0.5", "segments:1: expected seconds", 3),
        ("segments", "0 0.5", "0 nan", "segments:1: expected seconds", 3),
        ("segments", "0.25", "0,25", "segments:2: expected utterance", 3),
        ("segments", "bob-1 one", "bob-1 ten", "segments:3: ten is not in wav.scp", 3),
        ("utt2spk", "bob-1 bob\n", "", "segments:3: bob-1 is not in utt2spk", 3),
        ("utt2spk", "bob-1 bob", "bob-1 bob\nbob-1 bob", "utt2spk:4: bob-1 is already on", 4),
        ("utt2spk", "bob-1 bob", "bob-1 bob\nbob-2 bob", "utt2spk:4: bob-2 is not in segm", 4),
        ("utt2spk", "bob-1 bob", "bob-1,bob", "utt2spk:3: expected two words", 3),
        ("reco2num_spk", "two 2", "two 0", "reco2num_spk:2: expected a recording", 4),
        ("rttm", "two", "ten", "rttm:2: ten is not in wav.scp", 4),
        ("spk2utt", "ann-1 ", "", "spk2utt:1: doesn't match", 4),
    ],
)
def test_each_fault_is_placed_and_then_fixed(folder, name, old, new, message, left):
    edit(folder / name, old, new)
    assert any(message in problem.message for problem in check_datadir(folder))
    write_tables(folder, repair(folder)[0])
    assert all(problem.level == "warning" for problem in check_datadir(folder))
    assert len(read_datadir(folder).utt2spk) == left


def test_fix_does_not_guess_or_empty_a_directory(folder, tool):
    edit(folder / "utt2spk", "bob-1 bob", "bob-1 bob\nbob-1 ann")
    assert "utt2spk:4: bob-1 has two different lines" in tool("fix_data_dir", folder).stderr
    (folder / "utt2spk").write_text("ann-1,ann\n")
    before = contents(folder)
    assert "no utterance would be left" in tool("fix_data_dir", folder).stderr
    assert contents(folder) == before


def test_fix_keeps_utterances_that_lack_features(folder):
    (folder / "feats.scp").write_text("ann-1 a.ark:3\n")
    write_tables(folder, repair(folder)[0])
    assert len(read_datadir(folder).utt2spk) == 4
    assert (folder / ".backup/1/feats.scp").exists() and not (folder / "feats.scp").exists()


def test_missing_audio_is_an_error(folder, wav):
    wav.unlink()
    [problem] = check_datadir(folder)
    assert problem.level == "error" and "wav.scp:1: no file" in problem.message


@pytest.mark.parametrize(("kind", "parts"), [("speaker", 3), ("recording", 2), ("utterance", 4)])
def test_split_parts_are_valid_and_combine_to_the_whole(folder, tmp_path, kind, parts):
    whole, pieces = read_tables(folder), {}
    for number, part in enumerate(split(whole, kind, parts)):
        write_tables(path := tmp_path / str(number), part)
        assert check_datadir(path) == []
        pieces[path] = read_tables(path)
    assert sum(len(part["utt2spk"]) for part in pieces.values()) == 4
    assert combine(pieces) == (whole, [])
    with pytest.raises(BinshiftError, match="can't split"):
        split(whole, kind, parts + 1)


def test_the_tools_hold_out_speakers_and_put_them_back(folder, tmp_path, tool):
    dev, train, both = tmp_path / "dev", tmp_path / "train", tmp_path / "both"
    (folder / "rttm").unlink()
    tool("subset_data_dir", "--count", 1, folder, dev)
    tool("subset_data_dir", "--exclude", "--list", dev / "spk2utt", folder, train)
    assert [len(read_table(path / "spk2age")) for path in (dev, train)] == [1, 2]
    assert list(check_shared_speakers([train, dev])) == []
    assert "share 1 speakers" in tool("validate_data_dir", folder, dev).stderr
    tool("combine_data", both, train, dev)
    assert contents(both) == contents(folder)
    tool("split_data", both, 2)
    assert [len(read_table(both / f"split2/{n}/utt2spk")) for n in (1, 2)] == [2, 2]


def test_combining_whole_files_with_segments(folder, tmp_path, wav):
    write_datadir(other := tmp_path / "other", DataDir({"cy-1": str(wav)}, {"cy-1": "cy"}))
    tables, left_out = combine({path: read_tables(path) for path in (folder, other)})
    assert tables["segments"]["cy-1"] == "cy-1 0 -1"
    assert left_out == ["reco2num_spk", "rttm", "spk2age"]
    write_datadir(other, DataDir({"one": "another.wav"}, {"one": "cy"}))
    with pytest.raises(BinshiftError, match="one stands for something else"):
        combine({path: read_tables(path) for path in (folder, other)})


def test_random_edits_never_crash_and_what_validates_can_be_read(folder):
    rng, clean, valid = np.random.default_rng(0), contents(folder), 0
    pieces = [b"", b" ", b"\n", b"\r", b"\0", b"\xff", b"|", b"-1", b"9" * 400, "\u2028²".encode()]
    for _ in range(400):
        name = rng.choice(sorted(clean))
        start = rng.integers(len(clean[name]))
        piece = pieces[rng.integers(len(pieces))]
        rest = clean[name][start + rng.integers(6) :]
        (folder / name).write_bytes(clean[name][:start] + piece + rest)
        if all(problem.level != "error" for problem in check_datadir(folder)):
            valid += 1
            assert len(read_tables(folder)["utt2spk"]) == 4
        try:
            assert len(repair(folder)[0]["utt2spk"]) <= 4
        except BinshiftError as error:
            assert str(folder) in str(error)
        (folder / name).write_bytes(clean[name])
    assert 20 < valid < 380
