import os
import subprocess
import sys

import numpy as np
import pytest

from binshift.embedding.plda import Plda
from binshift.errors import BinshiftError
from binshift.formats.archive import ArchiveWriter, ScpTable, read_ark, read_scp, write_ark
from binshift.formats.kaldi_plda import read_plda, write_plda

MATRIX = np.random.default_rng(0).normal(0, 10, (20, 5)).astype(np.float32)
ARRAYS = {"float": MATRIX, "double": MATRIX.astype(float) / 3, "zoë": MATRIX[0], "none": MATRIX[:0]}


@pytest.fixture
def kaldi(program):
    def run(name, *arguments):
        command = [program(name), *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True).stdout

    return run


def test_arrays_come_back_exactly(tmp_path):
    ark, scp = tmp_path / "a folder" / "a:1.ark", tmp_path / "a.scp"
    write_ark(ark, {**ARRAYS, "strided": MATRIX.T[::2]}, scp)
    for found in (dict(read_ark(ark)), dict(read_scp(scp)), ScpTable(scp)):
        assert len(found) == len(ARRAYS) + 1
        np.testing.assert_array_equal(found["strided"], MATRIX.T[::2])
        for key, array in ARRAYS.items():
            np.testing.assert_array_equal(found[key], array, strict=True)
            assert found[key].flags.writeable


def test_a_failed_write_leaves_the_old_files(tmp_path):
    ark, scp = tmp_path / "a.ark", tmp_path / "a.scp"
    write_ark(ark, {"old": MATRIX}, scp)
    with pytest.raises(BinshiftError, match="twice"), ArchiveWriter(ark, scp) as writer:
        writer.write("new", MATRIX)
        writer.write("new", MATRIX)
    assert list(dict(read_scp(scp))) == list(dict(read_ark(ark))) == ["old"]
    assert sorted(tmp_path.iterdir()) == [ark, scp]


@pytest.mark.parametrize("key", ["", "two words", "line\nbreak"])
def test_keys_are_single_words(tmp_path, key):
    with pytest.raises(BinshiftError, match="one word"):
        write_ark(tmp_path / "a.ark", {key: MATRIX})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a  [ 1 2.5 -3e2 ]\n", [1, 2.5, -300]),
        ("a [1 2]", [1, 2]),
        ("a\t[\r\n  1 2 \r\n  3 4 ]\r\n\r\n", [[1, 2], [3, 4]]),
        ("a  [\n  1 2 ]\n", [[1, 2]]),
        ("a  [ ]\n", []),
    ],
)
def test_text_entries(tmp_path, text, expected):
    (tmp_path / "a.ark").write_bytes((text + "\n" + text.replace("a", "b")).encode())
    assert {k: v.tolist() for k, v in read_ark(tmp_path / "a.ark")} == dict.fromkeys("ab", expected)


@pytest.mark.parametrize("kind", ["cm", "cm2", "cm3", "text"])
def test_kaldis_own_files(shared, kind):
    folder = shared / "formats/kaldi"
    found = dict(read_ark(folder / f"mfcc_{kind}.ark"))
    reference = "mfcc.ark" if kind == "text" else f"mfcc_{kind}_decoded.ark"
    for key, expected in read_ark(folder / reference):
        np.testing.assert_allclose(found.pop(key), expected, atol=2e-5)
    assert not found


@pytest.mark.parametrize("method", [2, 3, 5])  # CM, CM2, CM3
def test_what_kaldi_compresses(tmp_path, kaldi, method):
    plain, small, back = (tmp_path / name for name in ("plain", "small", "back"))
    write_ark(plain, {"a": MATRIX, "b": MATRIX[:9] * 100})
    options = ["--compress", f"--compression-method={method}"]
    kaldi("copy-feats", *options, f"ark:{plain}", f"ark,scp:{small},{small}.scp")
    kaldi("copy-feats", f"ark:{small}", f"ark:{back}")
    found = dict(read_scp(f"{small}.scp"))
    for key, expected in read_ark(back):
        np.testing.assert_allclose(found[key], expected, atol=1e-6 * np.ptp(expected))


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ("2:5", MATRIX[2:6]),
        ("3:3,1:2", MATRIX[3:4, 1:3]),
        (":,4:4", MATRIX[:, 4:]),
        ("18:22", MATRIX[18:]),
        ("18:23", None),
        ("0:1,0:5", None),
        ("5:2", None),
    ],
)
@pytest.mark.parametrize("reader", ["ours", "kaldi"])
def test_ranges_include_both_ends(tmp_path, kaldi, reader, ranges, expected):
    scp = tmp_path / "a.scp"
    write_ark(tmp_path / "a dir/a.ark", {"a": MATRIX}, scp)
    scp.write_text(f"{scp.read_text().strip()}[{ranges}]\n")

    def read():
        if reader == "ours":
            return ScpTable(scp)["a"]
        kaldi("copy-feats", f"scp:{scp}", f"ark:{tmp_path}/b.ark")
        return dict(read_ark(tmp_path / "b.ark"))["a"]

    if expected is None:
        with pytest.raises((BinshiftError, subprocess.CalledProcessError)):
            read()
    else:
        np.testing.assert_array_equal(read(), expected)


def test_an_scp_runs_nothing_and_skips_nothing(tmp_path):
    scp = tmp_path / "a.scp"
    scp.write_text(f"a touch {tmp_path}/ran |\n\nb {tmp_path}/absent.ark:2\n")
    with pytest.raises(BinshiftError, match=r"a\.scp:1: commands are run only in wav\.scp"):
        ScpTable(scp)["a"]
    with pytest.raises(BinshiftError, match=r"a\.scp:3: .*absent\.ark: No such file"):
        ScpTable(scp)["b"]
    assert not (tmp_path / "ran").exists()


def test_an_oversized_entry_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "huge.ark").open("wb") as file:
        file.write(b"a \0BFV \4" + (2**31 - 1).to_bytes(4, "little"))
        file.truncate(2**34)  # sparse, so it takes no room
    with pytest.raises(BinshiftError, match="more than the limit"):
        list(read_ark(tmp_path / "huge.ark"))
    (tmp_path / "huge.ark").unlink()


def sample_files(tmp_path):
    """Each reader with bytes that it accepts."""
    path = tmp_path / "sample"
    read_all = lambda path: list(read_ark(path))  # noqa: E731
    write_ark(path, {"a": MATRIX[:2]})
    yield read_all, path.read_bytes()
    yield read_all, b"a  [\n 1 2\n 3 4 ]"
    header = np.array([0, 1], "<f4").tobytes() + np.array([2, 1], "<i4").tobytes()
    for kind, size in ((b"CM", 10), (b"CM2", 4), (b"CM3", 2)):
        yield read_all, b"a \0B" + kind + b" " + header + bytes(range(size))
    write_plda(path, np.zeros(2), np.eye(2), np.ones(2))
    yield read_plda, path.read_bytes().rstrip()
    yield read_plda, b"<Plda>  [ 0 0 ]\n [\n 1 0\n 0 1 ]\n [ 2 1 ]\n</Plda>"


def test_every_truncation_is_an_error(tmp_path):
    path = tmp_path / "cut"
    for read, whole in sample_files(tmp_path):
        path.write_bytes(whole)
        assert read(path)
        for length in range(1, len(whole)):
            path.write_bytes(whole[:length])
            with pytest.raises(BinshiftError, match="cut: "):
                read(path)


@pytest.mark.filterwarnings("error")
def test_damaged_bytes_give_a_result_or_one_line(tmp_path):
    rng, path, refused = np.random.default_rng(0), tmp_path / "damaged", 0
    for read, whole in sample_files(tmp_path):
        for _ in range(300):
            damaged = np.frombuffer(whole, np.uint8).copy()
            damaged[rng.integers(len(whole), size=2)] = rng.choice([0, 10, 32, 93, 127, 255], 2)
            path.write_bytes(damaged.tobytes())
            try:
                read(path)
            except BinshiftError as error:
                assert "\n" not in str(error)
                refused += 1
    assert refused > 1000


def test_kaldi_io_leaves_no_trace(tmp_path):
    code = """
import os, sys, numpy
from binshift.formats.archive import write_ark
assert "kaldi_io" not in sys.modules
before = dict(os.environ)
write_ark("a.ark", {"a": numpy.ones(2)})
assert "kaldi_io" in sys.modules and dict(os.environ) == before
"""
    environment = {k: v for k, v in os.environ.items() if k != "KALDI_ROOT"}
    command = [sys.executable, "-c", code]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_kaldis_plda_is_rewritten_byte_for_byte(tmp_path, shared):
    original = shared / "formats/kaldi/plda"
    write_plda(tmp_path / "plda", *read_plda(original))
    assert (tmp_path / "plda").read_bytes() == original.read_bytes()


@pytest.mark.parametrize("author", ["ours", "kaldi", "kaldi as text"])
def test_kaldi_gives_our_plda_scores(tmp_path, kaldi, monkeypatch, author):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    vectors = (rng.normal(1, 2, (30, 1, 6)) + rng.normal(size=(30, 4, 6))).astype(np.float32)
    named = {f"{s}-{u}": vectors[s, u] for s in range(30) for u in range(4)}
    write_ark("ivector.ark", named, "ivector.scp")
    if author == "ours":
        write_plda("plda", rng.normal(size=6), rng.normal(size=(6, 6)), np.linspace(5, 0.1, 6))
    else:
        lines = (f"{s} {s}-0 {s}-1 {s}-2 {s}-3\n" for s in range(30))
        (tmp_path / "spk2utt").write_text("".join(lines))
        binary = f"--binary={str(author == 'kaldi').lower()}"
        kaldi("ivector-compute-plda", binary, "ark:spk2utt", "scp:ivector.scp", "plda")
    trials = [(a, b) for a in list(named)[:8] for b in list(named)[:8]]
    (tmp_path / "trials").write_text("".join(f"{a} {b}\n" for a, b in trials))
    arguments = ["plda", "scp:ivector.scp", "scp:ivector.scp", "trials", "-"]
    output = kaldi("ivector-plda-scoring", "--normalize-length=false", *arguments)
    theirs = [float(line.split()[2]) for line in output.splitlines()]

    plda = Plda(*read_plda("plda"))
    points = (vectors.reshape(-1, 6)[:8] - plda.mean) @ plda.transform.T
    np.testing.assert_allclose(plda.scores(points, points).ravel(), theirs, rtol=1e-4, atol=1e-3)
