"""The fast preset from a file to saved vectors with the command, beside its estimate."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy import sparse

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from benchmarks.peers import warm_up
from benchmarks.walk_cost import measure
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.params import Params

SIZES = ((10_000, 26_000), (100_000, 260_000), (1_138_499, 2_990_443))  # the last is YouTube's
COMMAND = Path(sys.executable).with_name("deepwalk-viz")
# A forked child starts with its parent's peak memory, so a small process stands in between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_edges(graph: dw.Graph, path: Path) -> None:
    edges = sparse.triu(graph.adjacency).tocoo()
    pd.DataFrame({"source": edges.row, "target": edges.col}).to_csv(path, index=False)


def run(sizes: tuple = SIZES) -> Iterator[dict]:
    warm_up()
    for nodes, edges in sizes:
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "edges.csv"), Path(folder, "run.npz")
            write_edges(power_law_graph(nodes, edges), source)
            command = [sys.executable, "-c", MEASURE, COMMAND, "embed", source, "-o", result]
            command += ["--preset", "fast"]
            began = time.perf_counter()
            peak_kilobytes = int(subprocess.check_output(command, stderr=subprocess.DEVNULL))
            seconds = time.perf_counter() - began
            embedding = dw.load_embedding(result)
        expected = estimate(embedding.graph, embedding.params)
        slow = 10 * len(embedding.nodes) * measure(embedding.graph, Params(), seconds=5)
        yield {
            "nodes": f"{len(embedding.nodes):,}",
            "edges": f"{embedding.graph.edge_count:,}",
            "file to file, seconds": round(seconds, 1),
            "training, seconds": round(embedding.seconds, 1),
            "estimated": round(expected.seconds, 1),
            "peak of the process, GB": round(peak_kilobytes * 1024 / 1e9, 2),
            "estimated for the run, GB": round(expected.bytes / 1e9, 2),
            "paper's objective at γ=10, training alone, scaled from 5 s": round(slow, 1),
            "times faster": round(slow / seconds, 1),
        }
