"""The same random part of a large graph, every time."""

import numpy as np


def sample(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many of these rows, in order, and the same ones every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
