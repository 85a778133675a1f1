"""Rows as Markdown."""

from collections.abc import Iterable
from itertools import groupby


def print_tables(all_rows: Iterable[dict]) -> None:
    """A new table begins where the columns change."""
    for columns, rows in groupby(all_rows, key=tuple):
        print("\n|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
        for row in rows:
            cells = (f"{c:.4g}" if isinstance(c, float) else str(c) for c in row.values())
            print("|", " | ".join(cells), "|", flush=True)
