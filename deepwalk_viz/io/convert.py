"""Graphs that are already in memory."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels


def from_networkx(graph: Any, label: str | None = None, *, directed: bool = False) -> Graph:
    import networkx as nx

    labels = [value for _, value in graph.nodes(data=label)] if label else None
    return from_adjacency(nx.to_scipy_sparse_array(graph), list(graph), labels, directed=directed)


def from_adjacency(
    matrix: Any, nodes: Any = None, labels: Any = None, *, directed: bool = False
) -> Graph:
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    matrix = matrix - sparse.diags_array(matrix.diagonal())
    matrix = sparse.csr_array(matrix if directed else matrix.maximum(matrix.T))
    if labels is not None:
        if np.ndim(labels) == 2:
            classes = range(labels.shape[1])
        else:
            labels = pd.get_dummies(pd.Series(labels))
            classes = labels.columns
        labels = Labels(tuple(map(str, classes)), sparse.csr_array(labels, dtype=bool))
    nodes = range(matrix.shape[0]) if nodes is None else nodes
    return Graph(tuple(map(str, nodes)), matrix, directed, labels)
