"""Where to draw the nodes of a small graph, or of the part of a large one that a walk crosses."""

from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from deepwalk_viz.cores import one_blas_thread
from deepwalk_viz.graph import Graph

MAX_NODES, MAX_EDGES = 300, 2_500  # beyond either, a drawing is a hairball
_MAX_NEIGHBOURS = 100  # drawn beside a walk, shared among its nodes
_ROUNDS = 60


def fits_in_one_picture(graph: Graph) -> bool:
    return len(graph) <= MAX_NODES and graph.edge_count <= MAX_EDGES


@lru_cache(maxsize=16)
def whole_graph(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The positions (nodes x 2) and the edges (pairs of rows) of a small graph."""
    adjacency = graph.adjacency if graph.directed else sparse.triu(graph.adjacency)
    edges = np.column_stack(adjacency.nonzero())
    return positions(len(graph), edges), edges


def neighbourhood(graph: Graph, walk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of a walk and of a few neighbours of each, and edges as pairs of places in them.

    The work depends on the walk alone, not on the size of the graph or of its hubs.
    """
    visited = np.unique(walk)
    each = min(_MAX_NEIGHBOURS // len(visited), 6)
    pairs = [np.column_stack([walk[:-1], walk[1:]])]
    for row in visited:
        start, stop = graph.adjacency.indptr[row : row + 2]
        spread = np.linspace(start, stop, min(each, stop - start), endpoint=False).astype(int)
        pairs.append(np.column_stack([np.full(len(spread), row), graph.adjacency.indices[spread]]))
    edges = np.concatenate(pairs)
    edges = np.unique(edges if graph.directed else np.sort(edges, axis=1), axis=0)
    rows = np.union1d(visited, edges)
    return rows, np.searchsorted(rows, edges)


@one_blas_thread()
def positions(count: int, edges: np.ndarray) -> np.ndarray:
    """Place nodes so that distance on the page follows distance in the graph, widest left to right.

    Stress majorisation (Gansner, Koren and North, 2004), started from classical scaling.
    """
    if count < 3:
        return np.column_stack([np.arange(count), np.zeros(count)])
    wanted = _graph_distances(count, edges)
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    # Nodes with the same neighbours would otherwise start, and stay, on one spot.
    points = _classical_scaling(wanted) + np.random.default_rng(0).normal(0, 0.05, (count, 2))
    spots, pull = points[:, 0] + 1j * points[:, 1], weights * wanted
    for _ in range(_ROUNDS):
        push = pull / (np.abs(spots[:, None] - spots) + 1e-9)
        spots = solve @ (push.sum(axis=1) * spots - push @ spots)
    spots *= np.exp(-0.5j * np.angle((spots**2).sum()))  # turn the long axis level
    spots = _spread(spots)
    return np.column_stack([spots.real, spots.imag])


def _spread(spots: np.ndarray) -> np.ndarray:
    """Nudge apart nodes that would be drawn on top of each other."""
    room = 0.6 * np.sqrt(np.ptp(spots.real) * np.ptp(spots.imag) / len(spots))
    for _ in range(12):
        offsets = spots[:, None] - spots
        gaps = np.abs(offsets) + 1e-9
        spots = spots + 0.4 * (offsets * (np.maximum(room - gaps, 0) / gaps)).sum(axis=1)
    return spots


def _graph_distances(count: int, edges: np.ndarray) -> np.ndarray:
    """Shortest paths, on which an edge is shorter the more neighbours its two ends share."""
    linked = np.eye(count, dtype=np.float32)
    linked[edges[:, 0], edges[:, 1]] = linked[edges[:, 1], edges[:, 0]] = 1
    shared, sizes = linked @ linked, linked.sum(axis=1)
    lengths = linked * (2 - 1.5 * shared / (sizes[:, None] + sizes - shared))
    distances = csgraph.shortest_path(sparse.csr_array(lengths), directed=False)
    apart = np.isinf(distances)
    distances[apart] = 0.7 * distances[~apart].max() + 2
    return distances


def _classical_scaling(distances: np.ndarray) -> np.ndarray:
    squared = distances**2 - (distances**2).mean(axis=0)
    values, vectors = np.linalg.eigh(-0.5 * (squared - squared.mean(axis=1, keepdims=True)))
    return vectors[:, -2:] * np.sqrt(np.abs(values[-2:]))
