"""Which nodes shared windows with one node, counted by taking the run's own walks again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from deepwalk_viz.cores import ShouldStop, raise_if
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.model.walks import Walker, Walks

BLOCK_STEPS = 2**19


class SharedWindows(NamedTuple):
    counts: np.ndarray  # one for each row of the graph
    walks: int  # how many of the run's walks were counted, from the first on


def shared_windows(
    run: Embedding,
    row: int,
    most_steps: int | None = None,
    should_stop: ShouldStop = None,
    on_progress: Callable[[float], object] | None = None,
) -> SharedWindows:
    """How often each other node stood in this node's window, or had this node in its own.

    These are the pairs that the native trainer learnt from. gensim took the same walks, but drew
    its own window radii. With `most_steps`, only the walks that fit in so many steps are counted.
    """
    if run.newcomers is not None:
        raise InputError("This run was updated after training, so its walks cannot be replayed.")
    walker = Walker(run.graph, run.params)
    walks = run.walks_done
    if most_steps is not None:
        walks = min(walks, most_steps // walker.length)
    counts = np.zeros(len(run.graph), np.int64)
    size = BLOCK_STEPS // walker.length
    for start in range(0, walks, size):
        raise_if(should_stop)
        _tally(counts, walker.between(start, min(start + size, walks)), row)
        if on_progress:
            on_progress(start / walks)
    counts[row] = 0
    return SharedWindows(counts, walks)


def _tally(counts: np.ndarray, walks: Walks, row: int) -> None:
    length = walks.nodes.shape[1]
    nodes, radii = walks.nodes.ravel(), walks.radii.ravel()
    visits = np.flatnonzero(nodes == row)
    reach = min(int(radii.max()), length - 1)
    for offset in range(-reach, reach + 1):
        position = visits % length + offset
        here = visits[(position >= 0) & (position < length)]
        here = here[nodes[here + offset] >= 0]
        for centre in (here, here + offset):
            np.add.at(counts, nodes[here + offset][radii[centre] >= abs(offset)], 1)
