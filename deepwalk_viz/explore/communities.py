"""Communities by the Louvain method, to colour a graph that has no labels.

networkx has the same method, but takes minutes on a graph that this handles in a second.
"""

import numba
import numpy as np
from scipy import sparse

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels

MAX_PASSES = 10


def detect_communities(graph: Graph, seed: int = 0) -> Labels:
    """Classes "Community 1", "Community 2", … by falling size. A node without edges has none."""
    rng = np.random.default_rng(seed)
    rows = np.flatnonzero(graph.degrees)
    edges = graph.undirected()[rows][:, rows]
    community = np.arange(len(rows))
    while size := edges.shape[0]:
        indptr, indices = edges.indptr.astype(np.int64), edges.indices.astype(np.int64)
        moved = _move_nodes(indptr, indices, edges.data, edges.sum(axis=1), rng.permutation(size))
        kept, group = np.unique(moved, return_inverse=True)
        if len(kept) == size:
            break
        community = group[community]
        merge = sparse.csr_array((np.ones(size), (np.arange(size), group)))
        edges = (merge.T @ edges @ merge).tocsr()

    place = np.argsort(np.argsort(-np.bincount(community), kind="stable"))
    columns = np.full(len(graph), -1)
    columns[rows] = place[community]
    return Labels.one_each(tuple(f"Community {n + 1}" for n in range(len(place))), columns)


@numba.njit(cache=True, nogil=True)
def _move_nodes(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    strength: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Move each node in turn to the neighbouring community that raises modularity most."""
    community = np.arange(len(order))
    volume, total = strength.copy(), strength.sum()
    ties = np.zeros(len(order))  # from the current node to each community
    for _ in range(MAX_PASSES):
        moves = 0
        for node in order:
            for edge in range(indptr[node], indptr[node + 1]):
                if indices[edge] != node:
                    ties[community[indices[edge]]] += weights[edge]
            best = home = community[node]
            volume[home] -= strength[node]
            best_gain = ties[home] - strength[node] * volume[home] / total
            for edge in range(indptr[node], indptr[node + 1]):
                other = community[indices[edge]]
                gain = ties[other] - strength[node] * volume[other] / total
                if gain > best_gain:
                    best, best_gain = other, gain
                ties[other] = 0
            volume[best] += strength[node]
            community[node] = best
            moves += best != home
        if not moves:
            break
    return community
