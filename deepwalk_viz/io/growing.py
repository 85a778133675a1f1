"""Add a file of new edges to a graph."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.io.classes import with_labels
from deepwalk_viz.io.limits import check_limit
from deepwalk_viz.io.read import read_graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count


def add_edges(graph: Graph, source: Any, **options: Any) -> Graph:
    """`graph` with the edges in `source`, which `read_graph` reads with `options`.

    Old nodes keep their rows, labels and attributes, and may be given by id or by name. New nodes
    follow them, without labels. An edge that is already there keeps its weight unless `source`
    gives another, so `source` may repeat the whole graph. A graph of sequences takes sequences.

    >>> add_edges(read_graph("Ann,Bob\\nBob,Cy\\n"), "Cy,Dee\\n").nodes
    ('Ann', 'Bob', 'Cy', 'Dee')
    """
    check_graph(graph)
    extra = _read_like(graph, source, options)
    places = _rows_of(graph, extra.index)
    newcomers = tuple(extra.index[places < 0])
    size = len(graph) + len(newcomers)
    check_limit(size, "nodes")
    places[places < 0] = np.arange(len(graph), size)

    old, new = _padded(graph.adjacency, size, size), _moved(extra, places, size)
    if extra.report.weighted:
        adjacency = old - old.multiply(new != 0) + new
    else:
        new = (new != 0).astype(np.float64)
        adjacency = old + (new - new.multiply(old != 0))
    sequences = graph.sequences
    if sequences is not None and extra.sequences is not None:
        steps = np.append(places, -1)[extra.sequences]
        sequences = np.concatenate([sequences, steps], dtype=np.int32)
    elif not newcomers and not (adjacency != old).nnz:
        raise InputError(f"{extra.title}: All its edges are in the graph already. Give new ones.")

    labels, attributes = graph.labels, graph.attributes
    grown = replace(
        graph,
        nodes=graph.nodes + newcomers,
        adjacency=sparse.csr_array(adjacency),
        title=graph.title.removesuffix(", grown") + ", grown",
        names=graph.names and graph.names + newcomers,
        attributes=None if attributes is None else attributes.reindex(graph.nodes + newcomers),
        sequences=sequences,
    )
    labels = labels and Labels(labels.classes, _padded(labels.matrix, size, len(labels.classes)))
    return with_labels(_reported(graph, grown, extra), labels, graph.report.labels)


def _read_like(graph: Graph, source: Any, options: dict[str, Any]) -> Graph:
    """Read `source` the way that the graph was read, wherever that applies."""
    report, told = graph.report, dict(graph.report.options)
    usual: dict[str, Any] = {"directed": graph.directed, "label_column": False}
    if graph.sequences is not None:
        usual["format"] = "sequences"
    if "spelling" in told:
        usual["spelling"] = told["spelling"]
    if told.get("weight_column") is False:
        usual["weight_column"] = False

    def read(**more: Any) -> Graph:
        if hasattr(source, "seek"):
            source.seek(0)
        return read_graph(source, **usual | more | options)

    extra = read()
    found = extra.report
    first_line = found.columns if found.header else next(iter(found.preview), ())
    if report.header and report.source_column and first_line == report.columns:
        return read(
            header=True,
            source_column=report.source_column,
            target_column=report.target_column,
            weight_column=report.weight_column or False,
        )
    # A few lines give little to tell a header by, but a header does not name a node.
    ends = pd.Index([found.source_column, found.target_column], dtype=object)
    if found.header and (_rows_of(graph, ends) >= 0).any():
        return read(header=False)
    return extra


def _rows_of(graph: Graph, ids: pd.Index) -> np.ndarray:
    """The row with each id, or else with that name; -1 for a stranger."""
    rows = graph.index.get_indexer(ids)
    if graph.names:
        named = pd.Series(range(len(graph)), graph.names)
        shared = named.index.duplicated(keep=False)
        for name in ids[(rows < 0) & ids.isin(named.index[shared])]:
            raise InputError(f"Several nodes have the name {name!r}. Give the id of one.")
        rows = np.where(rows < 0, named[~shared].reindex(ids, fill_value=-1), rows)
    return rows


def _padded(matrix: sparse.csr_array, rows: int, columns: int) -> sparse.csr_array:
    indptr = np.pad(matrix.indptr, (0, rows - matrix.shape[0]), "edge")
    return sparse.csr_array((matrix.data, matrix.indices, indptr), shape=(rows, columns))


def _moved(extra: Graph, places: np.ndarray, size: int) -> sparse.csr_array:
    edges = extra.adjacency.tocoo()
    sources, targets = (places[end].astype(np.int32) for end in edges.coords)
    apart = sources != targets  # a node's name and its id make a self loop
    return sparse.csr_array((edges.data[apart], (sources[apart], targets[apart])), (size, size))


def _reported(graph: Graph, grown: Graph, extra: Graph) -> Graph:
    nodes, edges = len(grown) - len(graph), grown.edge_count - graph.edge_count
    dropped = "".join(f", dropping {tally}" for tally in extra.report.dropped)
    report = graph.report.noting(
        f"{count(nodes, 'node')} and {count(edges, 'edge')} were added from {extra.title}{dropped}."
    )
    # No longer a sample, nor what its first file would give if it were read again.
    options = tuple((key, value) for key, value in report.options if key != "source")
    report = replace(
        report,
        sample=None,
        options=options,
        nodes=len(grown),
        edges=grown.edge_count,
        isolated=int((grown.degrees == 0).sum()),
        weighted=report.weighted or extra.report.weighted,
    )
    return replace(grown, report=report)
