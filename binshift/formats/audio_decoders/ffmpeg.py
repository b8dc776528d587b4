"""Whatever the other decoders don't open: M4A, video, compressed SPHERE, joined streams."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from binshift.errors import BinshiftError
from binshift.formats.audio_decoders import wav
from binshift.formats.audio_decoders.decoded import Decoded, followed_by, truncated

# A playlist must not lead ffmpeg onto the network.
INPUT_OPTIONS = ("-nostdin", "-v", "error", "-protocol_whitelist", "file")
# A late start and gaps are filled with silence, so that times agree with a player's.
FILL_GAPS = ("-af", "aresample=async=1:first_pts=0")
OUTPUT_OPTIONS = ("-map", "0:a:0", "-c:a", "pcm_f32le", "-f", "wav", "-")
ENDS_EARLY = re.compile(r"partial file|ended prematurely|moov atom not found")


@contextmanager
def decode(path: Path, why: str, filters: tuple[str, ...] = FILL_GAPS) -> Iterator[Decoded]:
    """`why` says what makes ffmpeg necessary, for when it is missing."""
    program = shutil.which("ffmpeg")
    if program is None:
        raise BinshiftError(f"{why}; that takes ffmpeg, which is not installed or not on PATH")
    # Resolved, because /dev/stdin and its like would name something else in ffmpeg's process.
    source = f"file:{path.resolve()}"
    words = [program, *INPUT_OPTIONS, "-i", source, *filters, *OUTPUT_OPTIONS]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log) as process,
    ):

        def check_ending() -> None:
            status = process.wait()
            log.seek(0)
            messages = log.read()
            if found := ENDS_EARLY.search(messages):
                raise truncated(f'ffmpeg reports "{found[0]}"')
            if "matches no streams" in messages:
                raise BinshiftError("the file holds no audio")
            if status:
                last = messages.strip().rpartition("\n")[2].removeprefix(f"{source}: ")
                raise BinshiftError(f"not audio, or damaged (ffmpeg: {last or status})")

        assert process.stdout is not None
        try:
            head = process.stdout.read(wav.HEAD_BYTES)
            layout = wav.find_layout(head)
            if layout is None:
                process.stdout.close()
                check_ending()
                raise BinshiftError("the file holds no audio")
            decoded = wav.decode(layout, head, process.stdout)
            yield replace(decoded, blocks=followed_by(decoded.blocks, check_ending))
        finally:
            process.kill()
