from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.tuning import trials
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params


@pytest.fixture(scope="session")
def make_graph():
    """A graph from networkx, and either a class for each node (-1: none) or a 0/1 matrix."""

    def make(network, classes=None):
        adjacency = nx.to_scipy_sparse_array(network, dtype=np.float32)
        labels = None
        if classes is not None:
            members = np.asarray(classes)
            if members.ndim == 1:
                members = members[:, None] == np.arange(members.max() + 1)
            names = tuple(f"c{column}" for column in range(members.shape[1]))
            labels = Labels(names, sparse.csr_array(members.astype(bool)))
        return Graph(tuple(map(str, network)), adjacency, network.is_directed(), labels)

    return make


@pytest.fixture(scope="session")
def make_run():
    def make(graph, vectors):
        return Embedding(
            graph, Params(), np.array(vectors, np.float32), graph.degrees > 0, 1, 1, 0.0
        )

    return make


@pytest.fixture(scope="session")
def blocks(make_graph):
    """Four communities of 60 nodes, labelled by community."""
    network = nx.planted_partition_graph(4, 60, 0.15, 0.015, seed=1)
    return make_graph(network, np.arange(240) // 60)


@pytest.fixture(scope="session")
def run(blocks):
    return fit(blocks, Params(window=5, dimensions=16, walks_per_node=20, walk_length=20))


@pytest.fixture(scope="session")
def relabel():
    return lambda graph, matrix: replace(
        graph, labels=replace(graph.labels, matrix=sparse.csr_array(matrix))
    )


@pytest.fixture
def forget_trials():
    def forget():
        trials._scores.clear()
        trials._vectors.clear()

    forget()
    return forget
