"""Scoring nine hours of AMI meetings, beside NIST's md-eval."""

import io
import json
from contextlib import redirect_stdout

from harness import (
    BINSHIFT,
    MissingPeerError,
    command,
    need_corpus,
    need_program,
    print_table,
    race,
    speedup,
)

from binshift.cli.main import main as binshift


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
    ]
    print_table(f"Scoring the AMI test set (DER {in_process():.2f})", rows)
