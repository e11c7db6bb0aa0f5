"""Shows how far long work has come, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from loregraph.model.results import Progress
from loregraph.surfaces.cli.output import tell

_SECONDS_BETWEEN_LINES = 2
_STAGES = {
    "reading": "reading files",
    "resolving": "resolving calls",
    "downloading": "downloading the embedding model",
    "embedding": "embedding",
    "copying": "copying",
    "asking": "asking the language model",
}


@contextmanager
def shown() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal; elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        tasks: dict[str, int] = {}

        def show(progress: Progress) -> None:
            if progress.stage not in tasks:
                for task in bars.task_ids:
                    bars.remove_task(task)
                tasks[progress.stage] = bars.add_task(_STAGES[progress.stage], total=None)
            bars.update(bars.task_ids[0], completed=progress.done, total=progress.total or None)

        yield show


class _Lines:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if progress.stage == "downloading":
            tell(_STAGES[progress.stage])
        elif progress.total and time.monotonic() - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            tell(f"{_STAGES[progress.stage]}: {progress.done / progress.total:.0%}")
