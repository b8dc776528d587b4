"""Progress bars and notices, shown on a terminal only, and warnings."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {n:,.0f}/{total:,.0f} {unit} [{elapsed}<{remaining}]"
LAYOUT_WITHOUT_TOTAL = "{desc} {n:,.0f} {unit} [{elapsed}]"
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_bar(unit: str, shown: bool = True) -> Iterator[Callable[[float, float], None]]:
    """Gives a function to call with the amount done and the total (0 if unknown)."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done, total: None
        return

    from tqdm import tqdm  # slow to import

    tqdm.monitor_interval = 0  # no thread, since jobs are forked
    with tqdm(desc="binshift", unit=unit, leave=False, bar_format=LAYOUT_WITHOUT_TOTAL) as bar:

        def advance(done: float, total: float) -> None:
            if total:
                bar.total, bar.bar_format = max(total, done), LAYOUT
            bar.update(done - bar.n)

        yield advance


def show_notices() -> None:
    """On a terminal, show what the library logs to explain a wait."""
    if sys.stderr.isatty():
        import logging

        logging.basicConfig(format=f"{CLEAR_LINE}binshift: %(message)s")
        logging.getLogger("binshift").setLevel(logging.INFO)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each of binshift's own warnings once, as a line like its other messages."""
    shown: set[str] = set()

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if not category.__module__.startswith("binshift."):
            show_others(message, category, *place)
        elif str(message) not in shown:
            shown.add(str(message))
            clear_bar()
            print(f"binshift: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        show_others, warnings.showwarning = warnings.showwarning, cast(Any, show)
        warnings.filterwarnings("always", category=UserWarning, module=r"binshift\.")
        yield


def clear_bar() -> None:
    """Free the line for a message; the bar comes back below it."""
    if sys.stderr.isatty():
        print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
