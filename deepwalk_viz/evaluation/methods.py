"""The methods that are evaluated. To add a baseline, write its function and a row of `METHODS`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import psutil
from scipy import linalg, sparse

from deepwalk_viz.cores import ShouldStop, Stopped, cores, one_blas_thread, raise_if
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.eigen import DENSE_NODES, top_eigenpairs
from deepwalk_viz.evaluation.scoring import (
    F1,
    ScoreBlocks,
    Scorer,
    Split,
    class_blocks,
    classify,
    require_labels,
    top_k_f1,
)
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.cost import Estimate
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params

VOTING_ROUNDS = 50
EIGENVECTORS, EDGE_CLUSTERS = 500, 1000  # on graphs of 10,000 nodes or more
KMEANS_ROUNDS = 10
EIGENPAIRS, BLOCK_ROWS, POWER_ROUNDS = 256, 256, 3  # of NetMF


def deepwalk(graph: Graph, params: Params, should_stop: ShouldStop = None) -> np.ndarray:
    if (embedding := fit(graph, params, should_stop)).progress < 1:
        raise Stopped
    return embedding.vectors


def majority(graph: Graph, split: Split) -> ScoreBlocks:
    """Every node gets the classes that are most frequent among the training nodes."""
    labels = require_labels(graph.labels)
    for columns, members in class_blocks(labels.matrix[split.train], len(labels.labelled)):
        yield columns, np.tile(members.mean(axis=0), (len(split.test), 1))


def neighbour_vote(graph: Graph, split: Split) -> ScoreBlocks:
    """wvRN: each node repeatedly takes the weighted mean of its neighbours' label estimates.

    Training nodes keep their labels. The others start from the class frequencies, and stay there
    if no training node can be reached.
    """
    labels = require_labels(graph.labels)
    free = np.setdiff1d(np.flatnonzero(graph.degrees), split.train, assume_unique=True)
    edges = graph.undirected()[free]
    votes = (sparse.diags_array(1 / edges.sum(axis=1)) @ edges).astype(np.float32)
    from_known, from_free = votes[:, split.train], votes[:, free]
    for columns, members in class_blocks(labels.matrix[split.train], len(graph)):
        # Held as differences from the class frequencies, so that a node which no label reaches
        # stays at exactly those.
        prior = members.mean(axis=0)
        shift = pull = from_known @ (members - prior).astype(np.float32)
        for _ in range(VOTING_ROUNDS - 1):
            shift = from_free @ shift
            shift += pull
        shifts = np.zeros((len(graph), len(columns)), np.float32)
        shifts[free] = shift
        yield columns, prior + shifts[split.test]


def degree(graph: Graph, params: Params, should_stop: ShouldStop = None) -> np.ndarray:
    """The logarithm of the degree, and its square, which lets a class lie in the middle."""
    logs = np.log1p(graph.degrees)
    standard = (logs - logs.mean()) / (logs.std() if np.ptp(logs) else 1)
    return np.column_stack([standard, standard**2]).astype(np.float32)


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


def spectral(graph: Graph, params: Params, should_stop: ShouldStop = None) -> np.ndarray:
    """The eigenvectors of the normalised Laplacian with the smallest eigenvalues."""
    matrix, _ = normalised_adjacency(graph)
    count = feature_count(graph, EIGENVECTORS)
    return _unit_rows(top_eigenpairs(matrix.dot, len(graph), count, should_stop)[1], graph)


def modularity(graph: Graph, params: Params, should_stop: ShouldStop = None) -> np.ndarray:
    """The top eigenvectors of the modularity matrix, A - d dᵀ / Σd."""
    edges = graph.undirected()
    edges = (edges / edges.data.max(initial=0)).astype(np.float32) if edges.nnz else edges
    strength = edges.sum(axis=1)
    share = strength / (strength.sum() or 1)

    def multiply(x: np.ndarray) -> np.ndarray:
        return edges @ x - np.multiply.outer(strength, share @ x)

    count = feature_count(graph, EIGENVECTORS)
    return _unit_rows(top_eigenpairs(multiply, len(graph), count, should_stop)[1], graph)


def edge_cluster(graph: Graph, params: Params, should_stop: ShouldStop = None) -> np.ndarray:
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


@one_blas_thread()
def netmf(graph: Graph, params: Params, should_stop: ShouldStop = None) -> np.ndarray:
    """What endless walks would give at this w and d (Qiu et al., WSDM 2018).

    Skip-gram with one negative sample factorises log max(M, 1), where
    M = vol(G) · mean(P¹ … Pʷ) · D⁻¹ and P = D⁻¹A.
    """
    window, dimensions = params.window, params.dimensions
    matrix, scale = normalised_adjacency(graph)
    rank = max(EIGENPAIRS, dimensions)
    values, vectors = top_eigenpairs(matrix.dot, len(graph), rank, should_stop)
    averaged = (values[:, None] ** np.arange(1, window + 1)).mean(axis=1)
    # M ≈ left @ right.T
    right = (vectors * scale[:, None] * np.sqrt(graph.undirected().sum())).astype(np.float32)
    left = right * averaged.astype(np.float32)

    def multiply(x: np.ndarray) -> np.ndarray:
        """log max(M, 1) @ x, with only a few rows of M in memory at a time."""
        product = np.empty_like(x)
        for start in range(0, len(graph), BLOCK_ROWS):
            raise_if(should_stop)
            rows = left[start : start + BLOCK_ROWS] @ right.T
            product[start : start + BLOCK_ROWS] = np.log(rows.clip(1, out=rows), out=rows) @ x
        return product

    # A randomised SVD, which for a symmetric matrix is an eigendecomposition.
    basis = np.random.default_rng(0).standard_normal((len(graph), dimensions + 32), np.float32)
    for _ in range(POWER_ROUNDS):
        basis = linalg.qr(multiply(basis), mode="economic")[0]
    values, vectors = linalg.eigh(basis.T @ multiply(basis))
    largest = np.argsort(-np.abs(values))[:dimensions]
    return basis @ vectors[:, largest] * np.sqrt(np.abs(values[largest]))


def _unit_rows(features: np.ndarray, graph: Graph) -> np.ndarray:
    """Raw eigenvectors are so short that the classifier's penalty would flatten their scores."""
    lengths = np.linalg.norm(features, axis=1)
    lengths[(graph.degrees == 0) | (lengths == 0)] = np.inf
    return np.divide(features, lengths[:, None], dtype=np.float32, order="C")


def _eigen_cost(graph: Graph, params: Params, count: int = 0) -> tuple[int, float]:
    n, count = len(graph), count or feature_count(graph, EIGENVECTORS)
    return count, n**3 * 1e-10 if n <= DENSE_NODES else n * (count + 400) * count * 1.3e-9


def _edge_cluster_cost(graph: Graph, params: Params) -> tuple[int, float]:
    count = feature_count(graph, EDGE_CLUSTERS)
    return count, (graph.adjacency.nnz + 4 * len(graph)) * count * KMEANS_ROUNDS * 2e-10


def _netmf_cost(graph: Graph, params: Params) -> tuple[int, float]:
    count, seconds = _eigen_cost(graph, params, max(EIGENPAIRS, params.dimensions))
    return count, seconds + len(graph) ** 2 * count * 2e-10


@dataclass(frozen=True)
class Method:
    """A method either makes `features` for the classifier, or casts its own `votes`."""

    title: str
    help: str
    phrase: str = ""  # what a verdict calls it, if not by its title
    features: Callable[[Graph, Params, ShouldStop], np.ndarray] | None = None  # sees no label
    votes: Callable[[Graph, Split], ScoreBlocks] | None = None
    c: float = 1.0  # the classifier's C; higher for features of unit length
    # The number of features, and the seconds that it takes to make them.
    cost: Callable[[Graph, Params], tuple[int, float]] = lambda graph, params: (0, 0.0)
    rounds: int = 0  # passes over the edges for each split
    max_nodes: float = math.inf


# fmt: off
METHODS = {
    "deepwalk": Method("DeepWalk", "A classifier on the vectors that the walks trained.",
                       features=deepwalk, cost=lambda _, params: (params.dimensions, 0.0)),
    "majority": Method("Majority", "Always guess the most common classes.",
                       "always guessing the most common class", votes=majority),
    "wvrn": Method("wvRN", "Ask the neighbours: known labels spread along the edges.",
                   "asking the neighbours", votes=neighbour_vote, rounds=VOTING_ROUNDS),
    "degree": Method("Degree", "A classifier that knows only how many edges a node has.",
                     "a classifier on degree alone", features=degree),
    "spectral": Method("SpectralClustering", "Eigenvectors of the graph's Laplacian.",
                       features=spectral, c=10, cost=_eigen_cost),
    "modularity": Method("Modularity", "Eigenvectors of the modularity matrix.",
                         features=modularity, c=10, cost=_eigen_cost),
    "edge_cluster": Method("EdgeCluster", "The k-means clusters that a node's edges are in.",
                           features=edge_cluster, c=10, cost=_edge_cluster_cost),
    "netmf": Method("NetMF", "What endless walks would give, in closed form, at the same w and d.",
                    features=netmf, cost=_netmf_cost, max_nodes=30_000),
}
# fmt: on
BASELINES = tuple(name for name in METHODS if name != "deepwalk")
DEFAULT_BASELINES = ("majority", "wvrn", "degree")
JOINED = "deepwalk+"  # in front of the name of a user's features, where ours are joined to them


def title_of(name: str) -> str:
    """What tables and charts call a method, or a user's features."""
    return METHODS[name].title if name in METHODS else name.replace(JOINED, "DeepWalk + ", 1)


def make_scorer(
    name: str,
    graph: Graph,
    params: Params,
    features: np.ndarray | None = None,
    should_stop: ShouldStop = None,
) -> Scorer:
    """A method, ready for any split. It makes its `features` unless they are given."""
    method = METHODS.get(name, METHODS["deepwalk"])  # a user's features are classified as ours are
    if method.votes:
        return partial(method.votes, graph)
    if features is None:
        assert method.features
        features = method.features(graph, params, should_stop)
    return partial(classify, features, require_labels(graph.labels), c=method.c)


def score_baseline(name: str, graph: Graph, split: Split) -> F1:
    scores = make_scorer(name, graph, Params())(split)
    return top_k_f1(scores, require_labels(graph.labels), split)


def method_cost(name: str, graph: Graph, params: Params, splits: int) -> Estimate:
    """Rough time and memory to score a method on this many splits, without DeepWalk's training."""
    labels, n, method = require_labels(graph.labels), len(graph), METHODS[name]
    width, setup = method.cost(graph, params)
    each = 2e-3 + len(labels.labelled) * len(labels.classes) * (2e-8 + width * 3e-9)
    each += (graph.adjacency.nnz + 8 * n) * (len(labels.classes) + 8) * method.rounds * 2e-10
    copies = 6 * n * (setup > 0) + 4 * len(labels.labelled) * min(cores(), splits)
    return Estimate(setup + splits * each / min(cores(), splits), 4 * width * copies)


def why_unfit(name: str, graph: Graph, params: Params, splits: int) -> str:
    """Why a method cannot run on this graph and this machine; empty if it can."""
    method = METHODS[name]
    if len(graph) > method.max_nodes:
        return (
            f"{method.title} is offered up to {method.max_nodes:,} nodes and this graph has "
            f"{len(graph):,}."
        )
    needed, free = method_cost(name, graph, params, splits).bytes, psutil.virtual_memory().available
    if needed > free:
        return (
            f"{method.title} needs about {needed / 1e9:.1f} GB of memory on this graph and "
            f"{free / 1e9:.1f} GB is free."
        )
    return ""


def check_method_fits(name: str, graph: Graph, params: Params, splits: int) -> None:
    if reason := why_unfit(name, graph, params, splits):
        raise InputError(f"{reason} Leave it out.")
