from io import BytesIO

import pytest
from scipy import sparse


@pytest.fixture(scope="session")
def edges_of():
    """A graph's edges as {"a-b": weight}; an undirected edge has its ends in order."""

    def edges(graph):
        entries = sparse.coo_array(graph.adjacency)
        named = zip(graph.index[entries.row], graph.index[entries.col], entries.data, strict=True)
        return {f"{a}-{b}": weight for a, b, weight in named if graph.directed or a < b}

    return edges


@pytest.fixture(scope="session")
def classes_of():
    def classes(graph):
        rows = graph.labels.labelled if graph.labels else []
        return {graph.nodes[row]: "+".join(graph.labels.of(row)) for row in rows}

    return classes


@pytest.fixture(scope="session")
def upload():
    def named_file(content, name="upload"):
        file = BytesIO(content.encode() if isinstance(content, str) else content)
        file.name = name
        return file

    return named_file
