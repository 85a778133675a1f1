"""Progress bars for long library calls."""

import sys
from collections.abc import Iterable
from typing import Any


def progress_bar(
    items: Iterable[Any] | None, title: str, total: float | None, show: bool | None, **style: Any
) -> Any:
    """With `show` None, a bar appears after a second, and only in a terminal or a notebook."""
    from tqdm.auto import tqdm

    if show is None:
        return tqdm(items, title, total, disable=None, delay=1, leave=False, **style)
    logged = not sys.stderr.isatty() and "ipykernel" not in sys.modules  # a log keeps each redraw
    return tqdm(items, title, total, disable=not show, mininterval=10 if logged else 0.1, **style)
