"""Generated graphs of any size."""

import numpy as np
from scipy import sparse

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels


def power_law_graph(nodes: int, edges: int, classes: int = 10, seed: int = 0) -> Graph:
    """A Chung-Lu graph with no isolated node, and four edges in five inside a class."""
    random = np.random.default_rng(seed)
    members = nodes // classes  # node i is in class i % classes; low numbers are hubs

    def popular(count: int) -> np.ndarray:
        return (members * random.random(count) ** 2.5).astype(np.int64) * classes

    extra = 2 * edges
    sources = np.r_[np.arange(nodes), popular(extra) + random.integers(classes, size=extra)]
    strays = random.integers(classes, size=len(sources))
    inside = random.random(len(sources)) < 0.8
    targets = popular(len(sources)) + np.where(inside, sources % classes, strays)
    targets = np.where(targets == sources, (targets + classes) % nodes, targets)
    pairs = np.minimum(sources, targets) * nodes + np.maximum(sources, targets)
    low, high = np.divmod(pairs[np.sort(np.unique(pairs, return_index=True)[1])[:edges]], nodes)

    shuffled = random.permutation(nodes).astype(np.int32)  # or hubs would share cache lines
    half = sparse.csr_array((np.ones(len(low)), (shuffled[low], shuffled[high])), (nodes, nodes))
    matrix = sparse.csr_array((np.ones(nodes, bool), (shuffled, np.arange(nodes) % classes)))
    labels = Labels(tuple(f"class {number}" for number in range(classes)), matrix)
    return Graph(tuple(map(str, range(nodes))), half + half.T, labels=labels, title="Generated")
