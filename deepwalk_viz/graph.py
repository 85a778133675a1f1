"""The immutable graph that everything else passes round."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.display import facts_html
from deepwalk_viz.errors import InputError, expect
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport, Report, count, lookalikes

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes with text ids. Every matrix in the package has its rows in the order of `nodes`.

    Make one with `read_graph`, `load_sample`, `from_networkx` or `from_adjacency`.

    Attributes
    ----------
    nodes : tuple of str
        The ids. Where the sides of a two-mode graph share ids, they are spelt "user:7".
    adjacency : scipy.sparse.csr_array
        Positive weights, without self loops. It is symmetric unless the graph is `directed`.
    directed, weighted : bool
    edge_count : int
    degrees : numpy.ndarray
        The number of edges at each node.
    labels : Labels or None
        The `classes`, and a nodes x classes `matrix`.
    names : tuple of str or None
        For display, where the input has them beside the ids.
    attributes : pandas.DataFrame or None
        The nodes' other columns, indexed by id. Numbers are numbers, and a missing value is NaN.
    sides : tuple of str or None
        In a two-mode graph, each node's kind, such as "user" or "movie".
    own_ids : tuple of str
        The ids as the input has them: `nodes`, without any side in front.
    sequences : numpy.ndarray or None
        Observed walks as rows of nodes, each followed by -1.
    title : str
    report : Report
        How the input was understood, and what became of each row.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.read_graph("user,movie\\n1,1\\n2,1\\n", two_mode=True)
    >>> graph.nodes, graph.sides
    (('user:1', 'user:2', 'movie:1'), ('user', 'user', 'movie'))
    """

    nodes: tuple[str, ...]
    adjacency: sparse.csr_array
    directed: bool = False
    labels: Labels | None = None
    title: str = "Graph"
    names: tuple[str, ...] | None = None
    attributes: pd.DataFrame | None = None
    sequences: np.ndarray | None = None
    report: Report = field(default_factory=Report)
    sides: tuple[str, ...] | None = None
    unprefixed: tuple[str, ...] | None = None  # `own_ids`, where they differ from `nodes`

    def __post_init__(self) -> None:
        self.adjacency.sum_duplicates()  # SciPy would otherwise do this later, in place
        for part in (self.adjacency.data, self.adjacency.indices, self.adjacency.indptr):
            part.flags.writeable = False

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return (
            f"<Graph {self.title!r}: {count(len(self), 'node')}, {count(self.edge_count, 'edge')}>"
        )

    def _repr_html_(self) -> str:
        kinds = ["directed" if self.directed else "undirected"] + ["weighted"] * self.weighted
        facts = {"Nodes": f"{len(self):,}", "Edges": f"{self.edge_count:,}, {', '.join(kinds)}"}
        if self.sides:
            sizes = zip(self.side_names, np.bincount(self.side_codes), strict=True)
            facts["Sides"] = ", ".join(f"{side} ({size:,})" for side, size in sizes)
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

    @property
    def own_ids(self) -> tuple[str, ...]:
        return self.unprefixed or self.nodes

    @cached_property
    def side_names(self) -> tuple[str, ...]:
        """The kinds of node in a two-mode graph, that of the source column first; else empty."""
        return tuple(dict.fromkeys(self.sides or ()))

    @cached_property
    def side_codes(self) -> np.ndarray:
        """Each node's place in `side_names`. All are 0 in a graph with one kind of node."""
        if not self.sides:
            return np.zeros(len(self), np.int8)
        return (np.array(self.sides, object) != self.sides[0]).astype(np.int8)

    @cached_property
    def on_labelled_side(self) -> np.ndarray:
        """Which nodes can be predicted: in a two-mode graph, those on a side that has labels."""
        if not self.labels:
            return np.ones(len(self), bool)
        return np.isin(self.side_codes, np.unique(self.side_codes[self.labels.labelled]))

    @cached_property
    def components(self) -> np.ndarray:
        """A number for each node's component, whichever way the edges point."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.adjacency.copy(), connection="weak")[1]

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
        if self.sides:
            arrays.append(self.side_codes)
        digest = hashlib.sha256(json.dumps(texts).encode())
        digest.update(self.adjacency.data.astype(np.float64))
        for array in arrays:
            digest.update(array.astype(np.int64))
        return digest.hexdigest()

    def row(self, node: object) -> int:
        """The row of the node with this id or, failing that, with this display name."""
        try:
            return int(self.index.get_loc(str(node)))
        except KeyError:
            return int(self.rows([node])[0])

    def rows(self, nodes: Iterable[object], strict: bool = True) -> np.ndarray:
        """The row of each of these ids or display names.

        One that fits several nodes is an InputError. So is one that fits none, which gets the row
        -1 if not `strict`.
        """
        asked = pd.Index([str(node) for node in nodes], dtype=object)
        rows = self.index.get_indexer(asked)
        if (rows < 0).any() and len(aliases := self._aliases):
            shared = aliases.index.duplicated(keep=False)
            for name in asked[(rows < 0) & asked.isin(aliases.index[shared])]:
                ids = " or ".join(map(repr, self.index[aliases[name]][:5]))
                raise InputError(f"Several nodes have the name {name!r}. Give an id: {ids}.")
            rows = np.where(rows < 0, aliases[~shared].reindex(asked, fill_value=-1), rows)
        for node in asked[rows < 0] if strict else ():
            examples = ", ".join(map(repr, self.nodes[:3]))
            raise InputError(f"No node has the id {node!r}. Ids look like {examples}.")
        return rows

    @cached_property
    def _aliases(self) -> pd.Series:
        """Rows under the other things that their nodes may be called."""
        pairs = {pair for names in (self.names, self.unprefixed) for pair in enumerate(names or ())}
        rows, names = zip(*sorted(pairs), strict=True) if pairs else ((), ())
        return pd.Series(rows, pd.Index(names, dtype=object), dtype=np.int64)

    def to_networkx(self) -> "nx.Graph":
        """With each edge's "weight", and each node's "name", "label" and other attributes."""
        import networkx as nx

        network = nx.DiGraph(name=self.title) if self.directed else nx.Graph(name=self.title)
        facts = {} if self.attributes is None else self.attributes.to_dict("list")
        if self.names:
            facts["name"] = self.names
        if self.sides:
            facts["side"] = self.sides
        if self.labels:
            facts["label"] = self.labels.joined().tolist()
        network.add_nodes_from(
            (node, {name: cells[row] for name, cells in facts.items() if pd.notna(cells[row])})
            for row, node in enumerate(self.nodes)
        )
        edges = self.adjacency.tocoo() if self.directed else sparse.triu(self.adjacency)
        ends = (self.index[rows] for rows in edges.coords)
        network.add_weighted_edges_from(zip(*ends, edges.data.tolist(), strict=True))
        return network

    def counted(self) -> "Graph":
        """The graph, with a report that counts what it holds now."""
        with np.errstate(over="ignore"):
            if not np.isfinite(self.adjacency.data.sum()):
                raise InputError("The weights are too large to add up. Scale them down.")
        isolated = int((self.degrees == 0).sum())
        report = replace(
            self.report,
            nodes=len(self),
            edges=self.edge_count,
            isolated=isolated,
            dead_ends=int((np.diff(self.adjacency.indptr) == 0).sum()) - isolated,
            directed=self.directed,
            sides=tuple(zip(self.side_names, np.bincount(self.side_codes).tolist(), strict=False)),
        )
        return replace(self, report=report)

    def with_labels(self, labels: Labels | None, report: LabelReport, *remarks: str) -> "Graph":
        """With these labels and this report on them. `remarks` are notes or doubts."""
        graph, said = replace(self, labels=labels), Report(notes=report.notes).noting(*remarks)
        if labels:
            bare = np.flatnonzero((labels.per_node == 0) & graph.on_labelled_side)
            said = said.noting(
                *(d.message for d in lookalikes(pd.Index(labels.classes), "classes"))
            )
            report = replace(
                report,
                classes=len(labels.classes),
                unlabelled=len(bare),
                unlabelled_examples=tuple(repr(self.nodes[row]) for row in bare[:3]),
                multi_label=labels.multi_label,
            )
        elif report.columns:
            listed = ", ".join(map(repr, report.columns[:12]))
            said = said.noting(f"One of these may hold them: {listed}.")
        report = replace(report, notes=tuple(dict.fromkeys(said.notes)))
        return replace(graph, report=replace(self.report.noting(*said.doubts), labels=report))

    def subgraph(self, rows: np.ndarray) -> "Graph":
        """The nodes in these rows, with their labels and the edges between them."""

        def of_rows(texts: tuple[str, ...] | None) -> tuple[str, ...] | None:
            return texts and tuple(texts[row] for row in rows)

        return replace(
            self,
            nodes=tuple(self.index[rows]),
            adjacency=self.adjacency[rows][:, rows],
            labels=self.labels and replace(self.labels, matrix=self.labels.matrix[rows]),
            names=of_rows(self.names),
            sides=of_rows(self.sides),
            unprefixed=of_rows(self.unprefixed),
            attributes=None if self.attributes is None else self.attributes.iloc[rows],
            sequences=None,
        )


def places_of(asked: pd.Index, keys: pd.Index) -> np.ndarray:
    """Where each asked text is among the keys; -1 if it is not there, or is there twice."""
    places = pd.Series(range(len(keys)), keys)[~keys.duplicated(keep=False)]
    return places.reindex(asked, fill_value=-1).to_numpy(copy=True)


def check_graph(graph: Graph) -> Graph:
    expect(graph, Graph, "a graph from read_graph, load_sample, from_networkx or from_adjacency")
    return graph


def sample_rows(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many of these rows, in order, and the same ones every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
