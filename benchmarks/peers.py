"""What our figures are set against, and the graphs to set them on."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import linalg, sparse, special

import deepwalk_viz as dw
from deepwalk_viz.cores import cores
from deepwalk_viz.params import Params

FILES = {
    "email": (
        "email_eu_core/email-Eu-core.txt",
        "email_eu_core/email-Eu-core-department-labels.txt",
    ),
    "dblp": ("com_dblp/dblp.csv.gz", "com_dblp/labels-100-largest.csv"),
}


def dataset(name: str) -> dw.Graph:
    if name in FILES:
        return dw.read_graph(*(Path(os.environ["DEEPWALK_VIZ_DATA"], file) for file in FILES[name]))
    sample, _, attribute = name.partition(" by ")
    return dw.label_by(dw.load_sample(sample), attribute) if attribute else dw.load_sample(name)


def timed(call: Callable[..., Any], *args: Any, **keywords: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return call(*args, **keywords), time.perf_counter() - began


def warm_up() -> None:
    """Compile the trainer, on one thread and on several."""
    for workers in (1, 2):
        dw.embed(dw.load_sample("digits"), walks_per_node=1, workers=workers, smoothing=1)


def gensim_run(graph: dw.Graph, **settings: Any) -> tuple[np.ndarray, float]:
    """Vectors from plain gensim with hierarchical softmax, and the seconds of training alone."""
    from gensim.models import Word2Vec

    params = Params(**settings)
    walks = dw.sample_walks(graph, params.walks_per_node, params.walk_length, params.seed)
    words = np.array([str(row) for row in range(len(graph))], dtype=object)

    class Sentences:
        def __iter__(self) -> Iterator[list[str]]:
            return (words[walk[walk >= 0]].tolist() for walk in walks)

    model = Word2Vec(
        sg=1, hs=1, negative=0, sample=0, min_count=0, workers=params.workers or cores(),
        seed=params.seed, window=params.window, vector_size=params.dimensions,
    )  # fmt: skip
    model.build_vocab(Sentences())
    _, seconds = timed(model.train, Sentences(), total_examples=len(walks), epochs=1)
    return model.wv[words.tolist()], seconds


def prone(graph: dw.Graph, dimensions: int = 128) -> np.ndarray:
    """ProNE (Zhang et al., IJCAI 2019) in SciPy, with 10 Chebyshev terms, μ=0.2 and θ=0.5."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    edges, identity = graph.undirected(), sparse.eye_array(len(graph), format="csr")
    matrix, noise = normalize(edges, "l1"), edges.sum(axis=0) ** 0.75
    matrix.data = np.log(matrix.data / (edges.data * noise[edges.indices] / noise.sum()))
    left, values, _ = randomized_svd(matrix, dimensions, n_iter=5, random_state=0)
    start = normalize(left * np.sqrt(values))

    shifted = 0.8 * identity - normalize(edges + identity, "l1")  # the Laplacian, less μ
    before, term = start, shifted @ (shifted @ start) / 2 - start
    filtered = special.iv(0, 0.5) * before - 2 * special.iv(1, 0.5) * term
    for order in range(2, 10):
        before, term = term, shifted @ (shifted @ term) - 2 * term - before
        filtered += 2 * (-1) ** order * special.iv(order, 0.5) * term
    left, values, _ = linalg.svd((edges + identity) @ (start - filtered), full_matrices=False)
    return normalize(left * np.sqrt(values))


def f1_at_ten_percent(graph: dw.Graph, vectors: np.ndarray) -> np.ndarray:
    """Micro- and Macro-F1 in points, over ten splits, or two of a very large graph."""
    from deepwalk_viz.evaluation.scoring import make_split, score_vectors

    splits = (
        make_split(graph.labels, 0.1, repeat) for repeat in range(10 if len(graph) < 1e5 else 2)
    )
    return 100 * np.mean([score_vectors(vectors, graph.labels, split) for split in splits], axis=0)


def pair(scores: np.ndarray, sign: str = "") -> str:
    return " / ".join(f"{score:{sign}.1f}" for score in scores)
