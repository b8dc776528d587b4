"""Scoring nine hours of AMI meetings, beside NIST's md-eval."""

import io
import json
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from harness import (
    BINSHIFT,
    MissingPeerError,
    at_most,
    command,
    measure,
    need_corpus,
    need_program,
    print_table,
    race,
    speedup,
)

from binshift.cli.main import main as binshift


def many_speakers(count=3000, turns=30_000):
    """Unrelated sides, which are the hardest to pair."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("ref.rttm", "sys.rttm")]
        for path in paths:
            starts, lengths = rng.uniform(0, 3 * turns, turns), rng.uniform(1, 6, turns)
            lines = (
                f"SPEAKER day 1 {start:.2f} {length:.2f} <NA> <NA> s{number % count} <NA> <NA>\n"
                for number, (start, length) in enumerate(zip(starts, lengths, strict=True))
            )
            path.write_text("".join(lines))
        used = measure(*BINSHIFT, "score", *paths, "--collar", 0.25)
    return at_most(f"{count:,} speakers in {turns:,} turns, with a collar", used.seconds, 5, "s")


def main():
    case = need_corpus().parent / "formats" / "scoring" / "ami"
    if not case.is_dir():
        raise MissingPeerError(f"no RTTM files in {case}")
    reference, system, uem = (str(case / name) for name in ("ref.rttm", "sys.rttm", "all.uem"))
    arguments = ["score", reference, system, "--uem", uem, "--collar", "0.25", "--json"]
    md_eval = [need_program("sctk"), "md-eval", "-r", reference, "-s", system, "-u", uem]

    def in_process():
        """The command's whole job: reading the files, every measure, and printing."""
        with redirect_stdout(io.StringIO()) as output:
            binshift(arguments)
        return json.loads(output.getvalue())["total"]["der"]

    inside, whole, peer = race(
        in_process, command(*BINSHIFT, *arguments), command(*md_eval, "-c", "0.25"), repeats=5
    )
    rows = [
        speedup("in process, from the files", inside, "md-eval", peer, at_least=10),
        speedup("the whole command", whole, "md-eval", peer, at_least=1),
        many_speakers(),
    ]
    print_table(f"Scoring the AMI test set (DER {in_process():.2f})", rows)
