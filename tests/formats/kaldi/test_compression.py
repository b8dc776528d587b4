import numpy as np
import pytest

from binshift.formats.archive import ArchiveWriter, read_scp


@pytest.mark.parametrize(("bits", "error"), [(8, 0.01), (16, 0.001)])
@pytest.mark.parametrize("rows", [0, 1, 3, 500])
def test_a_compressed_matrix_comes_back_within_its_step(tmp_path, bits, error, rows):
    scales = np.array([30, 5, 1, 0], np.float32)
    matrix = np.random.default_rng(rows).standard_normal((rows, 4), np.float32) * scales
    with ArchiveWriter(tmp_path / "ark", tmp_path / "scp") as writer:
        writer.write("a", matrix, bits)
    ((_, found),) = read_scp(tmp_path / "scp")
    assert (found.shape, found.dtype) == (matrix.shape, np.float32)
    assert (abs(found - matrix) <= 3 * error * (scales + 1)).all()
    assert (tmp_path / "ark").stat().st_size <= matrix.size * bits // 8 + 60
