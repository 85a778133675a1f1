"""From moving a slider to a new UMAP and F1, with the fast preset and without pressing Train.

The peer is the plain script of the topic `live`, on flights. BlogCatalog must be in the folder that
DEEPWALK_VIZ_DATA names.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import networkx as nx

import deepwalk_viz as dw
from benchmarks.live import PLAIN_SCRIPT
from benchmarks.peers import timed
from benchmarks.server import running_app
from benchmarks.visitor import Visitor


def run(repeats: int = 3, samples: tuple[str, ...] = ("flights", "blogcatalog")) -> list[dict]:
    rows = []
    with running_app() as server, Visitor(server) as visitor:
        for sample in samples:
            visitor.open(sample=sample, preset="fast")
            visitor.watch_training()
            times = []
            for step in range(repeats):  # each while the last run's replay is still being drawn
                times.append(visitor.slide("Walk length", 41 + step) + visitor.watch_training())
            rows.append({"graph": sample, "slider to UMAP and F1, s": round(median(times), 2)})
    plain = _plain_seconds(dw.load_sample(samples[0]))
    ratio = rows[0]["slider to UMAP and F1, s"] / plain
    peer = {"plain script, s": round(plain, 2), "ratio": round(ratio, 3), "at most": 0.1}
    return [rows[0] | peer] + [row | dict.fromkeys(peer, "") for row in rows[1:]]


def _plain_seconds(graph: dw.Graph) -> float:
    with tempfile.TemporaryDirectory() as folder:
        edges, labels = Path(folder, "edges.txt"), Path(folder, "labels.csv")
        nx.write_edgelist(graph.to_networkx(), edges, data=False)
        classes = graph.labels.joined().fillna("none").set_axis(graph.nodes)
        classes.to_csv(labels, header=False)
        command = [sys.executable, "-c", PLAIN_SCRIPT, edges, labels, str(os.cpu_count())]
        runs = [
            timed(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in "12"
        ]
    return runs[-1][1]  # the first may compile
