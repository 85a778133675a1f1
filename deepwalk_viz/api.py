"""Train on a graph, or reopen a saved run."""

from collections.abc import Iterator
from typing import Any

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.model import training
from deepwalk_viz.params import make_params
from deepwalk_viz.progress import progress_bar


def embed(graph: Graph, *, progress: bool | None = None, **settings: Any) -> Embedding:
    """Learn a vector for each node.

    The settings are window=10, dimensions=128, walks_per_node=80, walk_length=40,
    objective="hierarchical" or "negative", engine="native" or "gensim", seed=0 and workers=None.
    They override `preset`, which is "paper" (those defaults) or "fast".

    >>> import deepwalk_viz as dw
    >>> dw.embed(dw.load_sample("karate"), preset="fast", dimensions=8).vectors.shape
    (34, 8)
    """
    graph, params = check_graph(graph), make_params(**settings)
    style = "{l_bar}{bar}| {elapsed} so far, {remaining} left"
    with progress_bar(None, "Training", 1.0, progress, bar_format=style) as bar:
        runs = training.train(
            graph, params, snapshots=1, on_progress=lambda done: bar.update(done - bar.n)
        )
        return next(runs)


def train(graph: Graph, *, snapshots: int = 30, **settings: Any) -> Iterator[Embedding]:
    """The run of `embed`, as up to `snapshots` embeddings from the untrained one to the last."""
    return training.train(check_graph(graph), make_params(**settings), snapshots=snapshots)


def load_embedding(source: Any) -> Embedding:
    """Reopen a run that was saved as ".npz"."""
    from deepwalk_viz.io.saved_run import load_run

    return load_run(source)
