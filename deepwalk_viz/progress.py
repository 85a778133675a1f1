"""Progress bars for long library calls."""

from collections.abc import Iterable
from typing import Any


def progress_bar(
    items: Iterable[Any] | None, title: str, total: float | None, show: bool | None, **style: Any
) -> Any:
    """With `show` None, a bar appears after a second, and only in a terminal or a notebook."""
    from tqdm.auto import tqdm

    if show is None:
        return tqdm(items, title, total, disable=None, delay=1, leave=False, **style)
    return tqdm(items, title, total, disable=not show, **style)
