"""One table of the methods that can be evaluated: what each is, costs and needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import psutil

from deepwalk_viz.cores import ShouldStop, cores
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation import eigen, features, netmf
from deepwalk_viz.evaluation.baselines import VOTERS, VOTING_ROUNDS
from deepwalk_viz.evaluation.scoring import ScoreBlocks, Split, classify, require_labels
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.cost import Estimate
from deepwalk_viz.params import Params


@dataclass(frozen=True)
class Method:
    title: str
    help: str
    c: float = 1.0  # the classifier's C; higher for features of unit length


# fmt: off
METHODS = {
    "deepwalk": Method("DeepWalk", "A classifier on the vectors that the walks trained."),
    "majority": Method("Majority", "Always guess the most common classes."),
    "wvrn": Method("wvRN", "Ask the neighbours: known labels spread along the edges."),
    "spectral": Method("SpectralClustering", "Eigenvectors of the graph's Laplacian.", c=10),
    "modularity": Method("Modularity", "Eigenvectors of the modularity matrix.", c=10),
    "edge_cluster": Method("EdgeCluster", "The k-means clusters that a node's edges are in.", c=10),
    "netmf": Method("NetMF", "What endless walks would give, in closed form, at the same w and d."),
}
# fmt: on
BASELINES = tuple(name for name in METHODS if name != "deepwalk")

Scorer = Callable[[Split], ScoreBlocks]


def make_features(
    name: str, graph: Graph, params: Params, should_stop: ShouldStop = None
) -> np.ndarray:
    """The vectors of a baseline that has them."""
    if name == "netmf":
        return netmf.netmf(graph, params.window, params.dimensions, should_stop)
    return getattr(features, name)(graph, should_stop)


def make_scorer(name: str, graph: Graph, vectors: Callable[[], np.ndarray]) -> Scorer:
    """`vectors` is called only for a method that has them."""
    if name in VOTERS:
        return partial(VOTERS[name], graph)
    return partial(classify, vectors(), require_labels(graph.labels), c=METHODS[name].c)


def method_cost(name: str, graph: Graph, params: Params, splits: int) -> Estimate:
    """Rough time and memory to score a method on this many splits, without DeepWalk's training."""
    labels, n, links = require_labels(graph.labels), len(graph), graph.adjacency.nnz
    width, setup = params.dimensions, 0.0
    if name in ("spectral", "modularity"):
        width = features.feature_count(graph, features.EIGENVECTORS)
        setup = _eigen_seconds(n, width)
    elif name == "edge_cluster":
        width = features.feature_count(graph, features.EDGE_CLUSTERS)
        setup = (links + 4 * n) * width * features.KMEANS_ROUNDS * 2e-10
    elif name == "netmf":
        width = max(netmf.EIGENPAIRS, width)
        setup = _eigen_seconds(n, width) + n * n * width * 2e-10
    elif name in VOTERS:
        width = 0

    each = 2e-3 + len(labels.labelled) * len(labels.classes) * (2e-8 + width * 3e-9)
    if name == "wvrn":
        each += (links + 8 * n) * (len(labels.classes) + 8) * VOTING_ROUNDS * 2e-10
    copies = 6 * n * (setup > 0) + 4 * len(labels.labelled) * min(cores(), splits)
    return Estimate(setup + splits * each / min(cores(), splits), 4 * width * copies)


def check_method_fits(name: str, graph: Graph, params: Params, splits: int) -> None:
    title = METHODS[name].title
    if name == "netmf" and len(graph) > netmf.MAX_NODES:
        raise InputError(
            f"{title} is offered up to {netmf.MAX_NODES:,} nodes and this graph has "
            f"{len(graph):,}. Leave it out."
        )
    needed, free = method_cost(name, graph, params, splits).bytes, psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{title} needs about {needed / 1e9:.1f} GB of memory on this graph and "
            f"{free / 1e9:.1f} GB is free. Leave it out."
        )


def _eigen_seconds(nodes: int, count: int) -> float:
    return (
        nodes**3 * 1e-10 if nodes <= eigen.DENSE_NODES else nodes * (count + 400) * count * 1.3e-9
    )
