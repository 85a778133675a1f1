"""Why a node lies where it does: its place in the graph, and the nodes that shared its windows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from deepwalk_viz.cores import ShouldStop, raise_if
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.explore.layout import positions
from deepwalk_viz.explore.neighbours import cosines_to, highest
from deepwalk_viz.model.walks import Walker, Walks

NEAREST, DRAWN_NEIGHBOURS, MAX_HOPS = 10, 20, 12
BLOCK_STEPS = 2**19


@dataclass(frozen=True, eq=False)
class Surroundings:
    row: int
    cosines: np.ndarray  # to each row of the graph
    nearest: np.ndarray  # the rows of its nearest vectors, best first
    neighbours: np.ndarray  # the rows of its graph neighbours, most similar first
    # The drawing: the node, some neighbours, its nearest vectors and a shortest path to each.
    drawn: np.ndarray
    hops: np.ndarray  # to each of `drawn`; -1 beyond MAX_HOPS
    points: np.ndarray
    edges: np.ndarray  # pairs of places in `drawn`


def surroundings(embedding: Embedding, row: int, pool: np.ndarray | None = None) -> Surroundings:
    """With its nearest vectors from the rows `pool`. Like a window, this ignores directions."""
    cosines, adjacency = cosines_to(embedding, row), embedding.graph.undirected()
    hops, previous = hops_from(adjacency, row)
    nearest = highest(cosines, NEAREST) if pool is None else pool[highest(cosines[pool], NEAREST)]
    neighbours = np.flatnonzero(hops == 1)
    neighbours = neighbours[np.argsort(-cosines[neighbours], kind="stable")]

    # From the most similar to the least, so that a hub's drawing is not flattered.
    spread = np.linspace(0, len(neighbours) - 1, min(len(neighbours), DRAWN_NEIGHBOURS))
    parts, path = [np.array([row]), nearest, neighbours[spread.round().astype(int)]], nearest
    while len(path := previous[path[hops[path] > 1]]):
        parts.append(path)
    drawn = np.unique(np.concatenate(parts))
    edges = np.column_stack(sparse.triu(adjacency[drawn][:, drawn]).nonzero())
    points = positions(len(drawn), edges)
    return Surroundings(row, cosines, nearest, neighbours, drawn, hops[drawn], points, edges)


def hops_from(adjacency: sparse.csr_array, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The hops to each node, or -1 beyond MAX_HOPS, and the node before each on the way there."""
    order, previous = breadth_first_order(adjacency, row)
    hops = np.full(adjacency.shape[0], -1, np.int8)
    hops[row], left = 0, order[1:]
    for distance in range(1, MAX_HOPS + 1):
        reached = hops[previous[left]] >= 0
        hops[left[reached]], left = distance, left[~reached]
    return hops, previous


class SharedWindows(NamedTuple):
    counts: np.ndarray  # one for each row of the graph
    walks: int  # how many of the run's walks were counted, from the first on


def shared_windows(
    embedding: Embedding,
    row: int,
    max_steps: int | None = None,
    should_stop: ShouldStop = None,
    on_progress: Callable[[float], object] | None = None,
) -> SharedWindows:
    """How often each other node stood in this node's window, or had this node in its own.

    These are the pairs that the native trainer learnt from. gensim took the same walks, but drew
    its own window radii. With `max_steps`, only the walks that fit in so many steps are counted.
    """
    if embedding.newcomers is not None:
        raise InputError("This run was updated after training, so its walks cannot be replayed.")
    walker = Walker(embedding.graph, embedding.params)
    walks = embedding.walks_done
    if max_steps is not None:
        walks = min(walks, max_steps // walker.length)
    counts = np.zeros(len(embedding.graph), np.int64)
    size = BLOCK_STEPS // walker.length
    for start in range(0, walks, size):
        raise_if(should_stop)
        _count_pairs(counts, walker.between(start, min(start + size, walks)), row)
        if on_progress:
            on_progress(start / walks)
    counts[row] = 0
    return SharedWindows(counts, walks)


def _count_pairs(counts: np.ndarray, walks: Walks, row: int) -> None:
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
