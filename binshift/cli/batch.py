"""A batch as the commands run it: a progress bar, and a line for each input that fails."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from binshift.batch import map_inputs
from binshift.cli.main import report_error
from binshift.cli.progress import clear_bar, progress_bar
from binshift.core.threads import available_threads
from binshift.errors import BinshiftError


def run_batch[Input, Result](
    work: Callable[[Input], Result], inputs: Sequence[Input], jobs: int | None = None
) -> Iterator[tuple[Input, Result]]:
    """The inputs that succeed, with their results. With fewer than were given, exit with 1.

    By default there is a job for each core.
    """
    with (
        progress_bar("files", shown=len(inputs) > 1) as advance,
        closing(map_inputs(work, inputs, jobs or available_threads())) as outcomes,
    ):
        for done, (item, outcome) in enumerate(zip(inputs, outcomes, strict=True), 1):
            if isinstance(outcome, BinshiftError):
                clear_bar()
                report_error(outcome)
            else:
                yield item, outcome
            advance(done, len(inputs))
