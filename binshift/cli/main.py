"""Who spoke when, fast, on a CPU.

examples:
  binshift diarize meeting.mp3
  binshift score reference.rttm meeting.rttm
  binshift diarize --help
"""

import argparse
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from binshift.cli.process import open_streams, tune_process
from binshift.cli.progress import plain_warnings, show_notices
from binshift.core.threads import limit_threads
from binshift.errors import BinshiftError, describe

# Each is a module of binshift.cli with add_arguments(parser) and run(args), imported when used.
COMMANDS = {
    "diarize": "tell who spoke when",
    "segment": "list the times at which the speaker changes",
    "cluster": "group short clips by speaker",
    "stream": "follow the speakers of live audio",
    "sweep": "tune the change threshold on labelled recordings",
    "tune": "adapt a model to labelled recordings",
    "score": "compare a diarization with a reference",
    "compile": "spare the first run its compiling, as when building an image",
}


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    from binshift import __version__

    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("binshift", description=__doc__, formatter_class=layout)
    parser.add_argument("--version", action="version", version=f"binshift {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=layout)
        if argv and argv[0] == name:
            module = importlib.import_module(f"binshift.cli.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            return command.parse_intermixed_args(argv[1:], argparse.Namespace(run=module.run))
    return parser.parse_args(argv or ["--help"])


def report_error(error: BinshiftError | OSError) -> None:
    print(f"binshift: {describe(error)}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        args = parse_arguments(sys.argv[1:] if argv is None else argv)
        limit_threads(getattr(args, "jobs", None))
        with plain_warnings():
            status: int = args.run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except MemoryError:
        report_error(BinshiftError("out of memory"))
        return 1
    except (BinshiftError, OSError) as error:
        report_error(error)
        return 1
    finally:
        limit_threads(None)


def run_and_exit() -> NoReturn:
    """The installed command: `main` with the process set up for it."""
    tune_process()
    open_streams()
    show_notices()
    status = main()
    if status == 128 + signal.SIGINT:  # Only dying of it stops the shell's loop around us too.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    gc.freeze()  # Spares the interpreter a last collection over all that was imported.
    sys.exit(status)
