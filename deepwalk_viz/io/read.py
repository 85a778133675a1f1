"""From a user's files to a graph."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import loadmat

from deepwalk_viz.graph import Graph
from deepwalk_viz.io.convert import from_adjacency, from_networkx


def read_graph(
    source: Any, labels: Any = None, *, label_column: str | None = None, directed: bool = False
) -> Graph:
    name, data = _open(source)
    if name.endswith(".mat"):
        variables = loadmat(BytesIO(data))
        graph = from_adjacency(variables["network"], None, variables.get("group"))
    elif name.endswith(".gml"):
        import networkx as nx

        graph = from_networkx(nx.parse_gml(data.decode()), "value")
    else:
        edges = _table(name, data)
        codes, ids = pd.factorize(edges.iloc[:, :2].to_numpy().ravel())
        weights = edges[2].astype(float) if 2 in edges else np.ones(len(edges))
        matrix = sparse.csr_array((weights, (codes[::2], codes[1::2])), shape=(len(ids),) * 2)
        members = None
        if labels is not None:
            table = _table(*_open(labels))
            members = pd.crosstab(table[0], table[1]).reindex(ids, fill_value=0)
        graph = from_adjacency(matrix, ids, members, directed=directed)
        if members is not None and graph.labels:
            graph = replace(graph, labels=replace(graph.labels, classes=tuple(members.columns)))
    return replace(graph, title=name)


def _open(source: Any) -> tuple[str, bytes]:
    if hasattr(source, "getvalue"):
        return source.name, source.getvalue()
    return Path(source).name, Path(source).read_bytes()


def _table(name: str, data: bytes) -> pd.DataFrame:
    packing = "gzip" if name.endswith(".gz") else None
    separator = "," if b"," in data[:200] and not packing else r"\s+"
    table = pd.read_csv(
        BytesIO(data), sep=separator, header=None, dtype=str, na_filter=False, compression=packing
    )
    return table[1:] if table.iloc[0, 0] in ("source", "id", "id_1", "node") else table
