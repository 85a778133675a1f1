"""A 12-setting sweep on Cora, against gensim and scikit-learn in a loop."""

import time
from itertools import product

import numpy as np
from gensim.models import Word2Vec

import deepwalk_viz as dw
from deepwalk_viz.cores import cores
from deepwalk_viz.evaluation.protocol import plain_f1
from deepwalk_viz.evaluation.scoring import make_split
from deepwalk_viz.graph import Graph

GRID = {"dimensions": [32, 64, 128], "walks_per_node": [5, 10, 20, 40]}
REPEATS = 3


def plain_trial(graph: Graph, dimensions: int, walks_per_node: int) -> float:
    """gensim gets every core, and our walks, which are far quicker to take than networkx's."""
    walks = dw.sample_walks(graph, walks_per_node=walks_per_node, walk_length=40).tolist()
    options = {"sg": 1, "hs": 1, "negative": 0, "sample": 0, "min_count": 0, "epochs": 1}
    model = Word2Vec(walks, vector_size=dimensions, window=10, workers=cores(), **options)
    vectors = model.wv[list(range(len(graph)))]
    splits = [make_split(graph.labels, 0.1, repeat) for repeat in range(REPEATS)]
    return np.mean([plain_f1(vectors, graph.labels, split)[0] for split in splits])


def run(sample: str = "cora") -> list[dict]:
    graph = dw.load_sample(sample)
    dw.sweep(graph, {"walks_per_node": [1]}, seeds=1)  # compiles the trainer

    began = time.perf_counter()
    ours = dw.sweep(graph, GRID, seeds=1, repeats=REPEATS)
    our_seconds = time.perf_counter() - began
    began = time.perf_counter()
    plain = [plain_trial(graph, *setting) for setting in product(*GRID.values())]
    plain_seconds = time.perf_counter() - began

    return [
        {
            "job": f"{sample}, {len(plain)} settings",
            "seconds": round(our_seconds, 1),
            "gensim and scikit-learn, seconds": round(plain_seconds, 1),
            "times faster": round(plain_seconds / our_seconds, 1),
            "mean Micro-F1": round(100 * ours.micro_f1.mean(), 1),
            "theirs": round(100 * np.mean(plain), 1),
        }
    ]
