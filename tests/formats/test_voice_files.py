import resource

import numpy as np
import pytest

from binshift.formats.voices import write_voice


@pytest.mark.filterwarnings("error")  # as for a traceback that soundfile only prints
@pytest.mark.parametrize("missing", [100, 20_000])
def test_a_full_disk_leaves_no_cut_sample(tmp_path, missing):
    samples = np.random.default_rng(0).uniform(-0.9, 0.9, 30_000).astype(np.float32)
    size = write_voice(tmp_path, "ann", samples).stat().st_size
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size - missing, before[1]))
    try:
        with pytest.raises(OSError, match=r"bob\.flac"):
            write_voice(tmp_path, "bob", samples)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [path.name for path in tmp_path.iterdir()] == ["ann.flac"]
