"""The node features that the paper compares DeepWalk with. None of them sees a label.

Rows are scaled to unit length. Raw eigenvectors are so short that the classifier's penalty
flattens them to the majority's score, which would flatter DeepWalk.
"""

import math

import numpy as np
from scipy import sparse

from deepwalk_viz.cores import ShouldStop, raise_if
from deepwalk_viz.evaluation.eigen import top_eigenpairs
from deepwalk_viz.graph import Graph

EIGENVECTORS, EDGE_CLUSTERS = 500, 1000  # on graphs of 10,000 nodes or more
KMEANS_ROUNDS = 10


def feature_count(graph: Graph, most: int) -> int:
    """`most`, scaled down for a small graph, but leaving room to tell its classes apart."""
    classes = len(graph.labels.classes) if graph.labels else 2
    return min(most, math.ceil(most * max(len(graph) / 10_000, classes / EIGENVECTORS)))


def normalised_adjacency(graph: Graph) -> tuple[sparse.csr_array, np.ndarray]:
    """D^-½ A D^-½, and the diagonal of D^-½, which is 0 for a node without edges."""
    edges = graph.undirected()
    strength = edges.sum(axis=1)
    scale = np.divide(1, np.sqrt(strength), out=np.zeros(len(graph)), where=strength > 0)
    return (edges * scale * scale[:, None]).tocsr().astype(np.float32), scale


def spectral(graph: Graph, should_stop: ShouldStop = None) -> np.ndarray:
    """The eigenvectors of the normalised Laplacian with the smallest eigenvalues."""
    matrix, _ = normalised_adjacency(graph)
    count = feature_count(graph, EIGENVECTORS)
    return _unit_rows(top_eigenpairs(matrix.dot, len(graph), count, should_stop)[1], graph)


def modularity(graph: Graph, should_stop: ShouldStop = None) -> np.ndarray:
    """The top eigenvectors of the modularity matrix, A - d dᵀ / Σd."""
    edges = graph.undirected()
    edges = (edges / edges.data.max(initial=0)).astype(np.float32) if edges.nnz else edges
    strength = edges.sum(axis=1)
    share = strength / (strength.sum() or 1)

    def multiply(x: np.ndarray) -> np.ndarray:
        return edges @ x - np.multiply.outer(strength, share @ x)

    count = feature_count(graph, EIGENVECTORS)
    return _unit_rows(top_eigenpairs(multiply, len(graph), count, should_stop)[1], graph)


def edge_cluster(graph: Graph, should_stop: ShouldStop = None) -> np.ndarray:
    """Cluster the edges by k-means; a node's features are the clusters that its edges are in.

    An edge is a vector with a 1 at each end, so its cosine to a centroid is the sum of two entries.
    """
    ends = np.array(sparse.triu(graph.undirected()).nonzero())  # 2 x edges
    edges, count = ends.shape[1], feature_count(graph, EDGE_CLUSTERS)
    cluster = np.full(edges, -1)  # an edge has none until it touches one
    seeds = np.random.default_rng(0).permutation(edges)[:count]
    cluster[seeds] = np.arange(len(seeds))

    def members() -> np.ndarray:
        placed = np.flatnonzero(cluster >= 0)
        entries = (ends[:, placed].ravel(), np.tile(cluster[placed], 2))
        ones = np.ones(2 * len(placed), np.float32)
        return sparse.coo_array((ones, entries), shape=(len(graph), count)).toarray()

    for _ in range(KMEANS_ROUNDS):
        centroids = members()
        centroids /= np.maximum(np.linalg.norm(centroids, axis=0), 1)
        for start in range(0, edges, 256):  # few enough to stay in the cache
            raise_if(should_stop)
            part = slice(start, start + 256)
            cosines = centroids[ends[0, part]] + centroids[ends[1, part]]
            cluster[part] = np.where(cosines.max(axis=1) > 0, cosines.argmax(axis=1), -1)
    return _unit_rows(np.sign(members()), graph)


def _unit_rows(features: np.ndarray, graph: Graph) -> np.ndarray:
    lengths = np.linalg.norm(features, axis=1)
    lengths[(graph.degrees == 0) | (lengths == 0)] = np.inf
    return np.divide(features, lengths[:, None], dtype=np.float32, order="C")
