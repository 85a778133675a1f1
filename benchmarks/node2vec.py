"""Biased walks against unbiased ones, and a biased run against PecanPy and fastnode2vec.

Those two need an older NumPy. Install them in an environment of their own, and name its
interpreter in PEER_PYTHON. Each trains with gensim's negative sampling, as it comes.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

import deepwalk_viz as dw
from benchmarks.peers import dataset, timed, warm_up
from deepwalk_viz.cores import cores

BIASES = ((0.25, 0.25), (0.25, 4), (4, 0.25), (4, 4))
# A first, short run compiles. What a longer one adds to a second short one is scaled to 80 passes.
PEERS = """
import sys, time
library, path, workers = sys.argv[1], sys.argv[2], int(sys.argv[3])
if library == "PecanPy":
    from pecanpy.pecanpy import SparseOTF
    graph = SparseOTF(p=0.25, q=4, workers=workers)
    graph.read_edg(path, weighted=False, directed=False)
    def embed(passes):
        graph.embed(dim=128, num_walks=passes, walk_length=40, window_size=10)
else:
    from fastnode2vec import Graph, Node2Vec
    graph = Graph([tuple(line.split()) for line in open(path)], False, False, verbose=False)
    def embed(passes):
        Node2Vec(graph, 128, 40, 10, p=0.25, q=4, workers=workers).train(passes, verbose=False)
seconds = []
for passes in (1, 1, 4):
    began = time.perf_counter()
    embed(passes)
    seconds.append(time.perf_counter() - began)
print((seconds[2] - seconds[1]) / 3 * 80)
"""


def run(names: tuple[str, ...] = ("flights", "blogcatalog")) -> Iterator[dict]:
    warm_up()
    for name in names:
        graph = dataset(name)
        plain = ours(graph, 1, 1)
        biased = {(p, q): ours(graph, p, q) for p, q in BIASES}
        row = {"graph": name, "unbiased, seconds, scaled from γ=8": round(plain, 1)}
        yield row | {f"p={p}, q={q}": f"{s / plain:.2f}x" for (p, q), s in biased.items()}
    for library in ("PecanPy", "fastnode2vec") if "PEER_PYTHON" in os.environ else ():
        seconds = peer(graph, library)
        yield {
            f"{name}, p=0.25, q=4": library,
            "seconds, scaled from 3 of 80 passes": round(seconds),
            "times ours": round(seconds / biased[0.25, 4], 1),
        }


def ours(graph: dw.Graph, p: float, q: float) -> float:
    dw.sample_walks(graph, 1, 3, p=p, q=q)  # compiles
    return 10 * timed(dw.embed, graph, walks_per_node=8, p=p, q=q, progress=False)[1]


def peer(graph: dw.Graph, library: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.tsv")
        np.savetxt(path, np.transpose(sparse.triu(graph.adjacency).nonzero()), "%d", "\t")
        command = [os.environ["PEER_PYTHON"], "-c", PEERS, library, path, str(cores())]
        return float(subprocess.check_output(command, text=True).split()[-1])
