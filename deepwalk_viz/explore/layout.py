"""Where to draw the nodes of a graph, or of the part of a large one that a walk crosses."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from cachetools import cached
from scipy import sparse
from scipy.sparse import csgraph

from deepwalk_viz.cores import one_blas_thread
from deepwalk_viz.graph import Graph, sample_rows

MAX_NODES, MAX_EDGES = 300, 2_500  # beyond either, a layout is a hairball
MAX_NODES_ON_COORDINATES, MAX_EDGES_ON_COORDINATES = 20_000, 30_000  # more edges are sampled
MIN_PLACED = 0.8  # the share of nodes that must have coordinates for them to be used
_MIN_STEP = 0.01  # of the picture's size; a walk of shorter steps is drawn close up
_MAX_NEIGHBOURS = 100  # drawn beside a walk, shared among its nodes
_ROUNDS = 60

Space = Literal["layout", "plane", "globe"]
_COLUMNS: dict[Space, tuple[tuple[str, ...], ...]] = {
    "globe": (("longitude", "lon", "lng", "long"), ("latitude", "lat")),
    "plane": (("x",), ("y",)),
}


@dataclass(frozen=True, eq=False)
class Drawing:
    rows: np.ndarray  # of the graph, in rising order
    positions: np.ndarray  # x and y; on the globe, degrees east of the map's middle, and north
    edges: np.ndarray  # pairs of places in `rows`
    space: Space = "layout"
    unplaced: int = 0  # nodes that lack coordinates, and have those of the nearest that has them


@cached(WeakKeyDictionary(), key=lambda graph: graph)
def whole_drawing(graph: Graph) -> Drawing | None:
    """The whole graph, on its coordinates if it has any; None if a walk would be lost in that."""
    rows = np.arange(len(graph))
    if len(graph) > MAX_NODES_ON_COORDINATES:
        return None
    if (placed := on_coordinates(graph)) is None:
        return Drawing(rows, *whole_graph(graph)) if fits_in_one_picture(graph) else None
    edges = _edges(graph)
    edges = edges[sample_rows(np.arange(len(edges)), MAX_EDGES_ON_COORDINATES)]
    steps = np.linalg.norm(np.subtract(*placed.positions[edges.T]), axis=1)
    size = np.ptp(placed.positions, axis=0).max()
    if not fits_in_one_picture(graph) and len(steps) and steps.mean() < _MIN_STEP * size:
        return None
    # The browser draws many edges over several frames. Shuffled, each frame adds some everywhere.
    return replace(placed, edges=np.random.default_rng(0).permutation(edges))


def walk_drawing(graph: Graph, walk: np.ndarray) -> Drawing:
    """A walk and a few neighbours of each node on it."""
    rows, edges = neighbourhood(graph, walk)
    if (placed := on_coordinates(graph)) is None:
        return Drawing(rows, positions(len(rows), edges), edges)
    points = placed.positions[rows]
    points = _centred(points) if placed.space == "globe" else points
    return replace(placed, rows=rows, positions=points, edges=edges)


@cached(WeakKeyDictionary(), key=lambda graph: graph)
def on_coordinates(graph: Graph) -> Drawing | None:
    """Every node at its longitude and latitude, or else its x and y, without edges."""
    table = pd.DataFrame() if graph.attributes is None else graph.attributes
    named = {str(name).strip().lower(): name for name in table}
    for space, axes in _COLUMNS.items():
        columns = [next((named[name] for name in names if name in named), None) for names in axes]
        if None in columns:
            continue
        numbers = table[columns].apply(pd.to_numeric, errors="coerce")
        points = numbers.to_numpy(float, na_value=np.nan, copy=True)
        known = (np.abs(points) <= ((360, 90) if space == "globe" else 1e100)).all(axis=1)
        if known.mean() < MIN_PLACED or not np.ptp(points[known], axis=0).any():
            continue
        if not known.all():
            *_, nearest = csgraph.dijkstra(
                graph.adjacency,
                directed=False,
                indices=np.flatnonzero(known),
                unweighted=True,
                min_only=True,
                return_predecessors=True,
            )
            points = points[np.where(nearest < 0, known.argmax(), nearest)]
        points = _centred(points) if space == "globe" else points
        no_edges = np.empty((0, 2), int)
        return Drawing(np.arange(len(graph)), points, no_edges, space, int((~known).sum()))
    return None


def _centred(places: np.ndarray) -> np.ndarray:
    """Turn the globe so that the map is cut where no node is, or else at the Bering Strait."""
    longitudes = np.sort(places[:, 0] % 360)
    gaps = np.diff(longitudes, append=longitudes[0] + 360)
    cut = longitudes[gaps.argmax()] + gaps.max() / 2 if gaps.max() > 60 else -169
    return np.column_stack([(places[:, 0] - cut) % 360 - 180, places[:, 1]])


def _edges(graph: Graph) -> np.ndarray:
    adjacency = graph.adjacency if graph.directed else sparse.triu(graph.adjacency)
    return np.column_stack(adjacency.nonzero())


def fits_in_one_picture(graph: Graph) -> bool:
    return len(graph) <= MAX_NODES and graph.edge_count <= MAX_EDGES


@lru_cache(maxsize=16)
def whole_graph(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The positions (nodes x 2) and the edges (pairs of rows) of a small graph."""
    edges = _edges(graph)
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
