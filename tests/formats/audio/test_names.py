import os

import pytest

from binshift.errors import BinshiftError
from binshift.formats.audio_names import find_audio, recording_ids


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("calls/2024.01.02-a.wav", "2024.01.02-a"),
        ("my  best\tcall.mp3", "my_best_call"),
        ('it\'s "a|b".wav', 'it\'s_"a|b"'),
        ("re\u0301union.wav", "réunion"),
        (os.fsdecode(b"caf\xe9.wav"), "caf_"),
        ("#1;x.wav", "_1_x"),
        ("-", "stdin"),
    ],
)
def test_one_name(path, expected):
    assert recording_ids([path]) == [expected]


def test_namesakes_get_what_tells_them_apart():
    assert recording_ids(["x/a/call.wav", "x/b/call.wav", "x/b/z.wav"]) == ["a_call", "b_call", "z"]
    assert recording_ids(["call.wav", "call.mp3"]) == ["call.wav", "call.mp3"]


def test_ids_never_collide_even_where_case_is_ignored():
    paths = ["a b.wav", "a_b.wav", "A_b.wav", "a/b.wav", "c/b.wav", "a_b_2.wav", "a_b.wav.wav"]
    paths += ["é" * 120 + end for end in ("1.wav", "2.wav")]
    ids = recording_ids(paths)
    assert len({name.casefold() for name in ids}) == len(paths)
    assert all(len(name.encode()) < 240 and len(name.split()) == 1 for name in ids)


def test_folders_give_their_audio_once_and_in_order(tmp_path):
    for name in ("b.WAV", "a/c.opus", "a/c.rttm", "._b.wav", ".trash/d.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    found = find_audio([tmp_path, tmp_path / "b.WAV", "absent.wav"])
    assert found == [f"{tmp_path}/a/c.opus", f"{tmp_path}/b.WAV", "absent.wav"]


def test_a_folder_without_audio_is_an_error(tmp_path):
    with pytest.raises(BinshiftError, match="no audio files"):
        find_audio([tmp_path])
