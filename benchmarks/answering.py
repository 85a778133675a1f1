"""The time and memory of `similar`, `suggest_links`, `cluster` and `DeepWalk`, beside peers."""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import networkx as nx
import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

import deepwalk_viz as dw
from benchmarks.graphs import power_law_graph
from benchmarks.peers import timed

SIZES, ASKED, PEER_ASKED = (3_000, 300_000), 5_000, 50
SETTINGS = {"preset": "fast", "walks_per_node": 2, "walk_length": 20}


def adamic_adar(network: nx.Graph, nodes: Iterator[str]) -> None:
    for node in nodes:
        others = {far for near in network[node] for far in network[near]} - {node, *network[node]}
        sorted(nx.adamic_adar_index(network, [(node, far) for far in others]), key=lambda s: -s[2])


def row(size: int, task: str, ours: Callable, peer: str, seconds: float) -> dict:
    tracemalloc.start()  # NumPy reports its arrays to it, which costs little
    took = timed(ours)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ours = {"nodes": f"{size:,}", "task": task, "seconds": round(took, 2), "MB": peak // 10**6}
    return ours | {"peer": peer, "its seconds": round(seconds, 2)}


def measure(size: int) -> Iterator[dict]:
    graph = power_law_graph(size, 4 * size)
    embedding, training = timed(dw.embed, graph, progress=False, **SETTINGS)
    vectors, asked = embedding.vectors, min(size, ASKED)

    search = NearestNeighbors(metric="cosine").fit(vectors)
    ours = partial(dw.similar, embedding, nodes=graph.nodes[:asked], progress=False)
    peer = timed(search.kneighbors, vectors[:asked], 11)[1]
    yield row(size, f"similar, for {asked:,} nodes", ours, "NearestNeighbors", peer)

    peer = timed(adamic_adar, graph.to_networkx(), islice(graph.nodes, PEER_ASKED))[1]
    ours = partial(dw.suggest_links, replace(embedding), progress=False)
    name = f"networkx's Adamic-Adar, scaled from {PEER_ASKED} nodes"
    yield row(size, "suggest_links, with its test", ours, name, peer * size / PEER_ASKED)

    peer = timed(KMeans(10, n_init=4, random_state=0).fit, normalize(vectors))[1]
    for task, count in (("cluster, 10", 10), ("cluster, choosing how many", None)):
        yield row(size, task, partial(dw.cluster, embedding, count), "KMeans(10), one seed", peer)

    ids, classes = np.array(graph.nodes[:asked]), graph.labels.matrix[:asked].indices
    peer = timed(cross_val_score, LogisticRegression(), vectors[:asked], classes)[1]
    model = make_pipeline(dw.DeepWalk(graph, **SETTINGS), LogisticRegression())
    ours = partial(cross_val_score, model, ids, classes)
    yield row(size, "DeepWalk in cross_val_score", ours, "embed, then the same", training + peer)


def run() -> Iterator[dict]:
    list(measure(1_200))  # imports and compiles
    for size in SIZES:
        yield from measure(size)
