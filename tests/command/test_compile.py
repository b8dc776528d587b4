"""`binshift compile` leaves nothing for the first real run to compile."""

import os
import subprocess
import sys


def test_no_kernel_is_compiled_afterwards(shared, tmp_path):
    def run(*words):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-m", "binshift", *words]
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stderr

    talk = shared / "corpus/conversations/dev/room01.opus"
    assert "compiling" in run("compile")
    for words in (["diarize", talk], ["segment", talk], ["cluster", talk, talk.with_stem("room02")]):
        assert "compiling" not in run(*words)
