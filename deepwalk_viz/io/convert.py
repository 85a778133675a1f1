"""Graphs that are already in memory."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import InputError, warn_of
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.build import build_graph, counting_ids, matrix_records
from deepwalk_viz.io.formats.arrays import membership, to_entries
from deepwalk_viz.io.formats.node_link import Network, names_in
from deepwalk_viz.io.labels.classes import with_attribute_classes, with_labels
from deepwalk_viz.io.members import with_labels_from
from deepwalk_viz.io.options import Options
from deepwalk_viz.io.table.cells import as_text, texts_of
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import LabelReport, Report


def from_networkx(
    graph: Any, label: str | None = None, *, weight: str | None = "weight", directed: bool = False
) -> Graph:
    """Convert a networkx graph. One whose nodes have networkx's `bipartite` mark is two-mode.

    Parameters
    ----------
    graph : networkx.Graph
        Of any kind. Repeated edges add up.
    label : str, optional
        The node attribute with the classes.
    weight : str or None, default "weight"
        The edge attribute with the weights, where there is one. None leaves them out.
    directed : bool, default False
        Walk edges only from source to target.

    Returns
    -------
    Graph

    Examples
    --------
    >>> import networkx as nx
    >>> from_networkx(nx.karate_club_graph(), label="club").labels.classes
    ('Mr. Hi', 'Officer')
    """
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(f"Expected a networkx graph, not a {type(graph).__name__}.")
    ids = dict(zip(graph, _distinct([str(node) for node in graph]).tolist(), strict=True))
    flat = list(chain.from_iterable(graph.edges(data=True)))
    sources, targets = ([ids[node] for node in flat[end::3]] for end in (0, 1))
    network = Network(list(ids.values()), list(graph.nodes.values()), sources, targets, flat[2::3])
    unweighted = weight is None or (weight == "weight" and weight not in names_in(flat[2::3]))
    records = network.records(
        "a networkx graph", graph.is_directed(), False if unweighted else weight
    )
    title = str(graph.name or "Graph")
    options = Options(
        directed=directed, label_column=False if label is None else label, spelling="exact"
    )
    built = build_graph(replace(records, report=replace(records.report, source=title)), options)
    built = with_attribute_classes(built, options)
    warn_of(built.report.doubts)
    return replace(built, title=title)


def from_adjacency(
    matrix: Any, nodes: Any = None, labels: Any = None, *, directed: bool = False
) -> Graph:
    """Convert a square matrix whose entries are weights.

    Parameters
    ----------
    matrix : array, sparse matrix or DataFrame
        Repeated entries of a sparse matrix add up.
    nodes : sequence, optional
        The id of each row. By default a DataFrame's index, or else 0, 1, 2 and so on.
    labels : list, array, dict, Series or DataFrame, optional
        A list or array has a class, a list of classes or None for each row, or is a nodes x
        classes matrix of zeros and ones. The others are joined by id, as in `read_graph`.
    directed : bool, default False
        Walk only from a row's node to a column's.

    Returns
    -------
    Graph

    Examples
    --------
    >>> from_adjacency([[0, 1], [1, 0]], nodes=["a", "b"], labels=["x", "y"])
    <Graph 'Graph': 2 nodes, 1 edge>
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
    options = Options(directed=directed, spelling="exact")
    graph = build_graph(matrix_records(entries, ids, report), options)
    if isinstance(labels, pd.Series | pd.DataFrame) and _has_no_ids(labels, ids):
        counted = counting_ids(size)
        labels = labels.set_axis((counted if ids.isin(counted).all() else ids).rename("id"))
    if isinstance(labels, Mapping | pd.Series | pd.DataFrame):
        graph = with_labels_from(graph, labels, options)
        warn_of(graph.report.doubts)
        return graph
    found = None if labels is None else _labels_in_order(labels, size)
    return with_labels(graph, found, LabelReport(source="the labels given"))


def _distinct(ids: list[str]) -> pd.Index:
    index = pd.Index(ids, dtype="str")
    if index.has_duplicates:
        raise InputError(f"Two nodes have the id {index[index.duplicated()][0]!r}. Rename one.")
    return index


def _has_no_ids(labels: pd.Series | pd.DataFrame, ids: pd.Index) -> bool:
    """Whether pandas only counted the rows, and no column has ids."""
    if labels.index.name or not labels.index.equals(pd.RangeIndex(len(ids))):
        return False
    if isinstance(labels, pd.DataFrame) and labels.shape[1] > 1:
        for name, column in labels.iloc[:, :20].items():
            cells = texts_of(column).drop_duplicates()
            if str(name).lower() == "id" or cells.isin(ids).sum() > max(2, len(ids) / 2):
                return False
    return True


def _labels_in_order(labels: Any, size: int) -> Labels | None:
    given = labels.matrix if isinstance(labels, Labels) else labels
    if (rows := given.shape[0] if hasattr(given, "shape") else len(given)) != size:
        raise InputError(f"There are {rows:,} labels for {size:,} nodes. Give one a node.")
    if isinstance(labels, Labels):
        return labels
    if sparse.issparse(labels):
        return membership(labels)
    if getattr(labels, "ndim", 1) == 2:
        if labels.shape[1] > 1 and np.isin(labels, (0, 1)).all():
            return membership(labels)
        labels = np.asarray(labels).tolist()
    classes = pd.Series(list(labels), dtype=object).explode().map(as_text)
    classes = classes[classes != ""]
    return Labels.from_pairs(size, classes.index.to_numpy(), classes)
