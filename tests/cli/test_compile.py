"""`binshift compile` leaves nothing for the first real run to compile."""

import os
import subprocess
import sys


def test_no_kernel_is_compiled_afterwards(shared, tmp_path):
    def run(*words):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-m", "binshift", *words]
        subprocess.run(command, env=env, check=True, capture_output=True)
        return {path.name for path in tmp_path.rglob("*.nbc")}

    talk = shared / "corpus/conversations/dev/room01.opus"
    compiled = run("compile")
    assert compiled
    assert run("diarize", talk) == compiled
    assert run("cluster", talk, talk.with_stem("room02")) == compiled
