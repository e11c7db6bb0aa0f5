"""Shows how far long work has come, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from loregraph.model.results import Progress
from loregraph.surfaces.cli.output import tell

_SECONDS_TO_FIRST_LINE = 2
_MANY_PASSAGES = 5000
_NO_NEED_TO_WAIT = (
    'They can already be found by keyword; if you interrupt this, "loregraph embed" or a running server goes on.'
)
_STAGES = {
    "reading": "reading files",
    "resolving": "resolving calls",
    "downloading": "downloading the embedding model",
    "waiting": "waiting for another process",
    "embedding": "embedding",
    "copying": "copying",
    "asking": "asking the language model",
}


@contextmanager
def shown() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal; elsewhere a line now and then."""
    with _bars() if sys.stderr.isatty() else nullcontext(_Lines()) as draw:
        stages: set[str] = set()

        def show(progress: Progress) -> None:
            if progress.stage == "embedding" and progress.stage not in stages and progress.total > _MANY_PASSAGES:
                tell(f"{progress.total:,} passages need a vector. {_NO_NEED_TO_WAIT}")
            stages.add(progress.stage)
            draw(progress)

        yield show


@contextmanager
def _bars() -> Iterator[Callable[[Progress], None]]:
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
    """They come ever more seldom, since an agent may have to read them all."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._due: float = _SECONDS_TO_FIRST_LINE
        self._has_told_of_wait = False

    def __call__(self, progress: Progress) -> None:
        if progress.stage == "downloading":
            tell(_STAGES[progress.stage])
        elif progress.stage == "waiting" and not self._has_told_of_wait and self._is_due():
            self._has_told_of_wait = True
            tell(_STAGES[progress.stage])
        elif progress.total and self._is_due():
            tell(f"{_STAGES[progress.stage]}: {progress.done / progress.total:.0%}")

    def _is_due(self) -> bool:
        elapsed = time.monotonic() - self._start
        if elapsed < self._due:
            return False
        self._due = _SECONDS_TO_FIRST_LINE + 1.3 * elapsed
        return True
