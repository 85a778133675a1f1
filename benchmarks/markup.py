"""Reading GraphML, GEXF and GML: against networkx, and as the graph grows thirtyfold."""

import tempfile
import timeit
from pathlib import Path

import networkx as nx

from deepwalk_viz.io.read import read_graph

SIZES = [1_000, 30_000]


def seconds(read, path: Path, repeat: int) -> float:
    return min(timeit.repeat(lambda: read(path), "gc.enable()", number=1, repeat=repeat))


def run(sizes: list[int] = SIZES) -> list[dict]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for format in ("graphml", "gexf", "gml"):
            for nodes in sizes:
                path = Path(folder, f"graph.{format}")
                getattr(nx, f"write_{format}")(nx.gnm_random_graph(nodes, 5 * nodes, seed=0), path)
                ours = seconds(read_graph, path, 3)
                peer = seconds(getattr(nx, f"read_{format}"), path, 1)
                row = {"format": format, "edges": 5 * nodes, "seconds": ours}
                rows.append(row | {"µs an edge": 2e5 * ours / nodes, "networkx seconds": peer})
    return rows
