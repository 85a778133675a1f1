"""How values, quantities and progress are shown to a person."""

import re
import sys
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any


def facts_html(title: str, facts: Mapping[str, str]) -> str:
    """A titled table of plain text."""
    style = 'style="text-align:left;vertical-align:top;white-space:pre-line"'
    rows = "".join(
        f"<tr><th {style}>{escape(topic)}</th><td {style}>{escape(text)}</td></tr>"
        for topic, text in facts.items()
    )
    # The classes keep a notebook from typesetting what lies between two dollar signs.
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}"><b>{escape(title)}</b><table>{rows}</table></div>'


def progress_bar(
    items: Iterable[Any] | None, title: str, total: float | None, show: bool | None, **style: Any
) -> Any:
    """With `show` None, a bar appears after a second, and only in a terminal or a notebook."""
    from tqdm.auto import tqdm

    if show is None:
        return tqdm(items, title, total, disable=None, delay=1, leave=False, **style)
    logged = not sys.stderr.isatty() and "ipykernel" not in sys.modules  # a log keeps each redraw
    return tqdm(items, title, total, disable=not show, mininterval=10 if logged else 0.1, **style)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def memory(size: float) -> str:
    return f"{max(size / 1e6, 1):.0f} MB" if size < 1e9 else f"{size / 1e9:,.1f} GB"


def plain(text: object) -> str:
    """Escape Markdown, so that names and messages show as they are and link to nothing."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", str(text))
    # Streamlit finds addresses, icons and emoji after it has undone escapes. A word joiner,
    # which has no width, hides them from it.
    return re.sub(r"(\\[:@]|(?i:www))(?=\S)", "\\g<0>\u2060", escaped).replace("\n", "  \n")
