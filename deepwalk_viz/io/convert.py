"""Graphs that are already in memory."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.classes import label_by_attribute, make_labels, typed, with_labels, with_names
from deepwalk_viz.io.formats.arrays import membership, to_entries
from deepwalk_viz.io.formats.records import Edges, list_records, names_in
from deepwalk_viz.io.listing import build_graph, counting_ids, list_matrix
from deepwalk_viz.io.options import LabelOptions
from deepwalk_viz.io.table.rows import as_text
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport, Report


def from_networkx(
    graph: Any, label: str | None = None, *, weight: str | None = "weight", directed: bool = False
) -> Graph:
    """A networkx graph, with classes from the node attribute `label`.

    Weights come from the edge attribute `weight`, where there is one; None leaves them out.

    >>> import networkx as nx
    >>> from_networkx(nx.karate_club_graph(), label="club").labels.classes
    ('Mr. Hi', 'Officer')
    """
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(f"Expected a networkx graph, not a {type(graph).__name__}.")
    ids = dict(zip(graph, _distinct([str(node) for node in graph]).tolist(), strict=True))
    nodes = [(ids[node], facts) for node, facts in graph.nodes(data=True)]
    flat = list(chain.from_iterable(graph.edges(data=True)))
    edges = Edges([ids[one] for one in flat[::3]], [ids[other] for other in flat[1::3]], flat[2::3])
    unweighted = weight is None or (weight == "weight" and weight not in names_in(edges.facts))
    listing = list_records(
        nodes, edges, "a networkx graph", graph.is_directed(), False if unweighted else weight
    )
    title = str(graph.name or "Graph")
    built = build_graph(replace(listing, report=replace(listing.report, source=title)), directed)
    if built.attributes is not None:
        built = with_names(built, built.attributes.drop(columns=label or [], errors="ignore"))
    options = LabelOptions(False if label is None else label, exact=True)
    return typed(replace(label_by_attribute(built, options), title=title))


def from_adjacency(
    matrix: Any, nodes: Any = None, labels: Any = None, *, directed: bool = False
) -> Graph:
    """A square matrix, dense or sparse, whose entries are weights.

    `labels` has one class, list of classes or None for each node; or it maps ids to those; or it
    is a nodes x classes matrix of zeros and ones.

    >>> from_adjacency([[0, 1], [1, 0]], nodes=["a", "b"], labels=["x", "y"])
    <Graph 'Graph': 2 nodes, 1 edges>
    """
    if isinstance(matrix, pd.DataFrame):
        nodes = matrix.index if nodes is None else nodes
        matrix = matrix[matrix.index] if set(matrix.index) == set(matrix.columns) else matrix
    try:
        entries = to_entries(matrix)
    except (TypeError, ValueError):
        raise InputError("The adjacency matrix must be a table of numbers.") from None
    size = entries.shape[0]
    if entries.shape != (size, size):
        raise InputError(f"The adjacency matrix must be square, not of shape {entries.shape}.")
    ids = counting_ids(size) if nodes is None else _distinct([str(node) for node in nodes])
    if len(ids) != size:
        raise InputError(f"There are {len(ids):,} node ids for {size:,} rows. Give one a row.")
    report = Report(source="the array", format="an adjacency matrix")
    graph = build_graph(list_matrix(entries, ids, report), directed)
    found = None if labels is None else _labels(labels, graph.nodes)
    return with_labels(graph, found, LabelReport(source="the labels given"))


def _distinct(ids: list[str]) -> pd.Index:
    index = pd.Index(ids, dtype="str")
    if index.has_duplicates:
        raise InputError(f"Two nodes have the id {index[index.duplicated()][0]!r}. Rename one.")
    return index


def _labels(labels: Any, nodes: tuple[str, ...]) -> Labels | None:
    by_id = isinstance(labels, pd.Series) and set(map(str, labels.index)) == set(nodes)
    if isinstance(labels, Mapping) or by_id:
        lookup = {str(node): value for node, value in labels.items()}
        labels = [lookup.get(node) for node in nodes]
    given = labels.matrix if isinstance(labels, Labels) else labels
    size = given.shape[0] if hasattr(given, "shape") else len(given)
    if size != len(nodes):
        raise InputError(f"There are {size:,} labels for {len(nodes):,} nodes. Give one a node.")
    if isinstance(labels, Labels):
        return labels
    if sparse.issparse(labels):
        return membership(labels)
    if getattr(labels, "ndim", 1) == 2:
        if labels.shape[1] > 1 and np.isin(labels, (0, 1)).all():
            return membership(labels, getattr(labels, "columns", None))
        labels = np.asarray(labels).tolist()
    classes = pd.Series(list(labels), dtype=object).explode().map(as_text)
    classes = classes[classes != ""]
    return make_labels(size, classes.index.to_numpy(), classes)
