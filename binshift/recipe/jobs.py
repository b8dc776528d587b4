"""What the job launchers share: Kaldi's `[options] JOB=1:N log command`, logs and progress."""

import os
import re
import shlex
import signal
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from binshift.errors import BinshiftError, describe

USAGE = "[--option value ...] [JOB=1:N] LOG COMMAND..."
MAX_JOBS = 10_000
SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "1>&2"}
TAIL_LINES = 15
TAIL_BYTES = 8192


@dataclass(frozen=True)
class JobArray:
    """One command, to be run once for each number in `jobs`."""

    options: dict[str, str]
    variable: str | None
    jobs: range
    log_pattern: str
    words: Sequence[str]

    def log(self, job: int) -> Path:
        return Path(self._fill(self.log_pattern, job))

    def command(self, job: int) -> str:
        """The line for bash. Only a word that is a bare operator keeps its meaning there."""
        words = (self._fill(word, job) for word in self.words)
        return " ".join(w if w in SHELL_OPERATORS else shlex.quote(w) for w in words)

    def number_option(self, name: str, default: int) -> int:
        value = self.options.get(name, str(default))
        if not value.isdecimal() or int(value) < 1:
            raise BinshiftError(f"--{name} takes a whole number from 1 up, not '{value}'")
        return int(value)

    def clear_logs(self) -> None:
        for job in self.jobs:
            self.log(job).parent.mkdir(parents=True, exist_ok=True)
            self.log(job).unlink(missing_ok=True)

    def _fill(self, text: str, job: int) -> str:
        if self.variable is None:
            return text
        # Whole words only, so that a folder called JOBS keeps its name.
        return re.sub(rf"(?<![A-Za-z]){self.variable}(?![A-Za-z])", str(job), text)


def parse_jobs(arguments: Sequence[str]) -> JobArray:
    words = list(arguments)
    options = {}
    variable, jobs = None, range(1, 2)
    while words:
        if words[0].startswith("--"):
            name, equals, value = words.pop(0)[2:].partition("=")
            options[name] = value if equals or not words else words.pop(0)
        elif match := re.fullmatch(r"([A-Za-z_]\w*)=(\d+)(?::(\d+))?", words[0]):
            variable, jobs = match[1], range(int(match[2]), int(match[3] or match[2]) + 1)
            if not jobs or jobs[0] < 1 or jobs[-1] > MAX_JOBS:
                raise BinshiftError(f"{words[0]}: jobs count upwards, from 1 to {MAX_JOBS} at most")
            words.pop(0)
        else:
            break
    if len(words) < 2:
        raise BinshiftError(f"expected {USAGE}")
    array = JobArray(options, variable, jobs, words[0], words[1:])
    if len(jobs) > 1 and array.log(1) == array.log(2):
        raise BinshiftError(f"{words[0]}: the log's name needs {variable}, or jobs would share it")
    return array


def log_tail(log: Path) -> list[str]:
    """The last lines of a log, or none if it isn't there yet."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
            text = file.read().decode(errors="replace")
    except FileNotFoundError:
        return []
    return [line for line in text.splitlines() if line.strip()][-TAIL_LINES:]


def write_footer(log: Path, status: int, seconds: float) -> None:
    with log.open("a") as file:
        file.write(f"\n# Ended (code {status}) at {time.ctime()}, elapsed time {seconds:.1f} s\n")


def logged_status(log: Path) -> int | None:
    """The exit status in a log's footer, or None while there is no footer."""
    match = re.match(r"# Ended \(code (\d+)\)", "".join(log_tail(log)[-1:]))
    return int(match[1]) if match else None


def job_failure(job: int, cause: str, log: Path) -> BinshiftError:
    tail = "".join(f"\n    {line}" for line in log_tail(log))
    return BinshiftError(f"job {job} {cause}; the end of {log}:{tail}")


def describe_status(status: int) -> str:
    if status == 128 + signal.SIGKILL:
        return "was killed, perhaps for lack of memory"
    return f"failed with status {status}"


class Progress:
    """Shows what a long job last logged: in place on a terminal, now and then elsewhere."""

    def __init__(self, array: JobArray) -> None:
        self._array = array
        self._on_terminal = sys.stderr.isatty()
        self._interval = 1.0 if self._on_terminal else 30.0
        self._started = self._shown = time.monotonic()

    def show(self, finished: int, running_job: int) -> None:
        now = time.monotonic()
        if now - self._shown < self._interval:
            return
        self._shown = now
        log = self._array.log(running_job)
        latest = "".join([line for line in log_tail(log) if not line.startswith("#")][-1:])
        done = f"{finished}/{len(self._array.jobs)} jobs done"
        line = f"  {now - self._started:.0f} s, {done}; {log.name} {latest}".rstrip()
        if self._on_terminal:
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(f"\r{line[: width - 1]}\033[K", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._on_terminal and self._shown > self._started:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def launch(run: Callable[[JobArray], None], manual: str | None) -> None:
    """Be a launcher's main program. Signals raise, so that `run` can stop its jobs."""
    if sys.argv[1:] in (["-h"], ["--help"]):
        print(manual)
        return
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        run(parse_jobs(sys.argv[1:]))
    except (BinshiftError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {describe(error)}")
