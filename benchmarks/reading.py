"""Reading edge lists: against networkx on com-DBLP, and as the rows grow tenfold."""

import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import networkx as nx
import pandas as pd
from scipy import sparse

from benchmarks.graphs import power_law_graph
from deepwalk_viz.io.read import read_graph

SIZES = [(11_000, 30_000), (110_000, 300_000), (1_100_000, 3_000_000)]  # the last is YouTube's
MAX_FOR_NETWORKX = 1_500_000

# In a process of its own, watched from inside, so that the peak is that of one read.
PEAK = """
import sys, threading, time, psutil
from deepwalk_viz.io.read import read_graph
reader, peak = threading.Thread(target=read_graph, args=[sys.argv[1]]), 0
reader.start()
while reader.is_alive():
    peak = max(peak, psutil.Process().memory_info().rss)
    time.sleep(0.001)
print(peak)
"""


def measure(name: str, path: Path) -> dict:
    graph = read_graph(path)
    ours = min(timeit.repeat(lambda: read_graph(path), "gc.enable()", number=1, repeat=3))
    row = {"graph": name, "rows": graph.report.rows, "seconds": ours}
    row["µs a row"] = 1e6 * ours / graph.report.rows
    row["peak MB"] = int(subprocess.check_output([sys.executable, "-c", PEAK, path])) / 1e6
    if graph.edge_count <= MAX_FOR_NETWORKX:
        peer = min(timeit.repeat(lambda: nx.read_edgelist(path), "gc.enable()", number=1, repeat=3))
        row |= {"networkx seconds": peer, "times faster": peer / ours}
    return row


def run(sizes: list[tuple[int, int]] = SIZES) -> list[dict]:
    dblp = Path(os.environ.get("DEEPWALK_VIZ_DATA", ""), "com_dblp", "dblp.csv.gz")
    rows = [measure("com-DBLP", dblp)] if dblp.exists() else []
    with tempfile.TemporaryDirectory() as folder:
        for nodes, edges in sizes:
            pairs = sparse.triu(power_law_graph(nodes, edges).adjacency, format="coo")
            path = Path(folder, "edges.txt")
            pd.DataFrame({0: pairs.row, 1: pairs.col}).to_csv(
                path, sep=" ", header=False, index=False
            )
            rows.append(measure(f"generated, {nodes:,} nodes", path))
    return rows
