"""What long commands show on standard error. Import it when a command runs: Rich is slow to load."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, ProgressColumn


def progress_bars(*more_columns: ProgressColumn) -> Progress:
    """Give bars that only a terminal gets, and that leave nothing behind. Their console takes text literally."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    columns = (*Progress.get_default_columns(), *more_columns)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def waiting(bars: Progress, title: str) -> Iterator[None]:
    """Show a bar during a step of unknown length."""
    task = bars.add_task(title, total=None)
    yield
    bars.remove_task(task)


@contextmanager
def one_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes the steps done and the steps in all."""
    with progress_bars() as bars:
        task = bars.add_task(title, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
