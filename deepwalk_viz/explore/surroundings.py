"""One node's place in the graph, set beside its place among the vectors."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.layout import positions
from deepwalk_viz.explore.neighbours import cosines_to, highest

NEAREST, DRAWN_NEIGHBOURS, MAX_HOPS = 10, 20, 12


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


def surroundings(run: Embedding, row: int) -> Surroundings:
    """Directions are ignored, as a window looks both ways along a walk."""
    cosines, adjacency = cosines_to(run, row), run.graph.undirected()
    hops, previous = hops_from(adjacency, row)
    nearest = highest(cosines, NEAREST)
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
