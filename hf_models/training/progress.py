"""A progress bar and a table of scores, on standard error."""

import time
from collections.abc import Mapping
from typing import Any

from .. import ranks


class ProgressReport:
    def __init__(self, quiet: bool = False) -> None:
        from rich.console import Console  # Loading a model does not need these.
        from rich.progress import Progress

        self._console = Console(
            stderr=True,
            markup=False,
            highlight=False,
            soft_wrap=True,
            quiet=quiet or ranks.rank() > 0,
        )
        self._bar = Progress(
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._job = self._bar.add_task("Training")
        self._started = time.monotonic()
        self._has_header = False

    def __enter__(self) -> "ProgressReport":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def advance(self, done: int, total: int, label: str = "Training") -> None:
        self._bar.update(self._job, completed=done, total=total, description=label)

    def add_row(self, place: Mapping[str, str], loss: float, figures: Mapping[str, Any]) -> None:
        """`place` says how far the run is. Whole numbers among the figures are left out."""
        row = {
            **place,
            "seconds": f"{time.monotonic() - self._started:.0f}",
            "loss": f"{loss:.3f}",
            **{
                name: value if isinstance(value, str) else f"{value:.2f}"
                for name, value in figures.items()
                if isinstance(value, float | str)
            },
        }
        for cells in ([] if self._has_header else [list(row)]) + [list(row.values())]:
            self._console.print(
                "".join(f" {c:>{max(len(n), 9)}}" for n, c in zip(row, cells, strict=True)).rstrip()
            )
        self._has_header = True
