#!/usr/bin/env python
"""Run jobs on this machine, no more at once than it has cores.

usage: utils/run.py [--max-jobs-run N] [--num-threads N] [JOB=1:N] LOG COMMAND...
 e.g.: utils/run.py JOB=1:4 exp/log/hello.JOB.log echo I am job JOB

The first job to fail stops the others. Options meant for a grid, such as --mem, are ignored.
"""

import os
import subprocess
import time
from pathlib import Path

from binshift.recipe.jobs import (
    JobArray,
    Progress,
    describe_status,
    job_failure,
    launch,
    write_footer,
)

# A job's standard input is a pipe from the launcher. When that closes, even because the launcher
# was killed outright, a watcher ends the job's whole process group: no job outlives its run.
LIFELINE = "exec 3<&0 </dev/null; { read -r -u 3; kill 0; } &>/dev/null & exec 3<&-"
POLL_SECONDS = 0.01


class Job:
    def __init__(self, command: str, log: Path) -> None:
        self.log = log
        self.started = time.monotonic()
        log.write_text(f"# {command}\n# Started at {time.ctime()} on {os.uname().nodename}\n")
        with log.open("a") as output:
            self.process = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", f"{LIFELINE}; {command}"],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def end(self) -> int:
        """Stop whatever still runs, and return the status as a shell would give it."""
        self.process.communicate()
        code = self.process.returncode
        status = code if code >= 0 else 128 - code
        write_footer(self.log, status, time.monotonic() - self.started)
        return status


def run(array: JobArray) -> None:
    fitting = max(1, (os.process_cpu_count() or 1) // array.number_option("num-threads", 1))
    at_once = array.number_option("max-jobs-run", fitting)
    array.clear_logs()
    waiting = list(array.jobs)
    running: dict[int, Job] = {}
    try:
        with Progress(array) as progress:
            while waiting or running:
                while waiting and len(running) < at_once:
                    number = waiting.pop(0)
                    running[number] = Job(array.command(number), array.log(number))
                progress.show(len(array.jobs) - len(waiting) - len(running), min(running))
                time.sleep(POLL_SECONDS)
                for number in [n for n, job in running.items() if job.process.poll() is not None]:
                    if status := running.pop(number).end():
                        raise job_failure(number, describe_status(status), array.log(number))
    finally:
        for job in running.values():
            job.end()


if __name__ == "__main__":
    launch(run, __doc__)
