"""The immutable graph that everything else passes round."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.display import facts_html
from deepwalk_viz.errors import InputError, expect
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import Report

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes with text ids. Every matrix in the package has its rows in the order of `nodes`."""

    nodes: tuple[str, ...]
    adjacency: sparse.csr_array  # positive weights, sorted indices, no self loops
    directed: bool = False
    labels: Labels | None = None
    title: str = "Graph"
    names: tuple[str, ...] | None = None  # for display, where a file has them beside the ids
    attributes: pd.DataFrame | None = None  # other columns, one row a node
    sequences: np.ndarray | None = None  # observed walks as rows of nodes, each followed by -1
    report: Report = field(default_factory=Report)

    def __post_init__(self) -> None:
        self.adjacency.sum_duplicates()  # SciPy would otherwise do this later, in place
        for part in (self.adjacency.data, self.adjacency.indices, self.adjacency.indptr):
            part.flags.writeable = False

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<Graph {self.title!r}: {len(self):,} nodes, {self.edge_count:,} edges>"

    def _repr_html_(self) -> str:
        kinds = ["directed" if self.directed else "undirected"] + ["weighted"] * self.weighted
        facts = {"Nodes": f"{len(self):,}", "Edges": f"{self.edge_count:,}, {', '.join(kinds)}"}
        if labels := self.labels:
            facts["Labels"] = f"{len(labels.classes):,} classes on {len(labels.labelled):,} nodes"
            facts["Largest"] = ", ".join(
                f"{labels.classes[c]} ({labels.sizes[c]:,})" for c in labels.largest(5)
            )
        return facts_html(self.title, facts)

    @property
    def edge_count(self) -> int:
        return self.adjacency.nnz if self.directed else self.adjacency.nnz // 2

    @property
    def display_names(self) -> tuple[str, ...]:
        return self.names or self.nodes

    @cached_property
    def weighted(self) -> bool:
        return bool((self.adjacency.data != 1).any())

    @cached_property
    def degrees(self) -> np.ndarray:
        """Edges at each node, counting both directions in a directed graph."""
        outgoing = np.diff(self.adjacency.indptr)
        if not self.directed:
            return outgoing
        return outgoing + np.bincount(self.adjacency.indices, minlength=len(self))

    def undirected(self) -> sparse.csr_array:
        """The adjacency with directions ignored, in float64."""
        adjacency = self.adjacency.astype(np.float64)
        return adjacency + adjacency.T if self.directed else adjacency

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.nodes, dtype=object)

    @cached_property
    def digest(self) -> str:
        """Equal for graphs that train and score alike; the key of every cache."""
        arrays = [self.adjacency.indptr, self.adjacency.indices]
        if self.labels:
            arrays += [self.labels.matrix.indptr, self.labels.matrix.indices]
        if self.sequences is not None:
            arrays.append(self.sequences)
        texts = [self.nodes, self.directed, self.labels and self.labels.classes]
        digest = hashlib.sha256(json.dumps(texts).encode())
        digest.update(self.adjacency.data.astype(np.float64))
        for array in arrays:
            digest.update(array.astype(np.int64))
        return digest.hexdigest()

    def row(self, node: object) -> int:
        """The row of the node with this id."""
        try:
            return int(self.index.get_loc(str(node)))
        except KeyError:
            examples = ", ".join(map(repr, self.nodes[:3]))
            raise InputError(f"No node has the id {node!r}. Ids look like {examples}.") from None

    def to_networkx(self) -> "nx.Graph":
        """With each edge's "weight", and each node's "name", "label" and other attributes."""
        import networkx as nx

        network = nx.DiGraph(name=self.title) if self.directed else nx.Graph(name=self.title)
        facts = {} if self.attributes is None else self.attributes.to_dict("list")
        if self.names:
            facts["name"] = self.names
        if self.labels:
            facts["label"] = self.labels.joined().fillna("").tolist()
        network.add_nodes_from(
            (node, {name: cells[row] for name, cells in facts.items() if cells[row] != ""})
            for row, node in enumerate(self.nodes)
        )
        edges = self.adjacency.tocoo() if self.directed else sparse.triu(self.adjacency)
        ends = (self.index[rows] for rows in edges.coords)
        network.add_weighted_edges_from(zip(*ends, edges.data.tolist(), strict=True))
        return network

    def subgraph(self, rows: np.ndarray) -> "Graph":
        """The nodes in these rows, with their labels and the edges between them."""
        return replace(
            self,
            nodes=tuple(self.index[rows]),
            adjacency=self.adjacency[rows][:, rows],
            labels=self.labels and replace(self.labels, matrix=self.labels.matrix[rows]),
            names=self.names and tuple(self.names[row] for row in rows),
            attributes=None
            if self.attributes is None
            else self.attributes.iloc[rows].reset_index(drop=True),
            sequences=None,
        )


def check_graph(graph: Graph) -> Graph:
    expect(graph, Graph, "a graph from read_graph, load_sample, from_networkx or from_adjacency")
    return graph


def sample_rows(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many of these rows, in order, and the same ones every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
