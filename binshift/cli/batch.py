"""A batch as the commands run it: a progress bar, and a line for each input that fails."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from binshift.batch import Input, Result, map_inputs
from binshift.cli.main import report_error
from binshift.cli.progress import clear_bar, progress_bar
from binshift.errors import BinshiftError


def run_batch(
    work: Callable[[Input], Result], inputs: Sequence[Input], jobs: int = 1
) -> Iterator[tuple[Input, Result]]:
    """The inputs that succeed, with their results. With fewer than were given, exit with 1."""
    with (
        progress_bar("files", shown=len(inputs) > 1) as advance,
        closing(map_inputs(work, inputs, jobs)) as outcomes,
    ):
        for done, (item, outcome) in enumerate(zip(inputs, outcomes, strict=True), 1):
            if isinstance(outcome, BinshiftError):
                clear_bar()
                report_error(outcome)
            else:
                yield item, outcome
            advance(done, len(inputs))
