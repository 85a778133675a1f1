"""The library's front door: train a graph, and ask things of the result."""

from collections.abc import Iterator
from typing import Any

from deepwalk_viz.graph import Graph
from deepwalk_viz.model import training
from deepwalk_viz.params import make_params
from deepwalk_viz.run import Run


class Embedding(Run):
    """One vector for each node of a graph, with the settings that made them."""


def train(graph: Graph, *, snapshots: int = 30, **settings: Any) -> Iterator[Embedding]:
    for run in training.train(graph, make_params(**settings), snapshots=snapshots):
        yield Embedding(**vars(run))


def embed(graph: Graph, **settings: Any) -> Embedding:
    return next(train(graph, snapshots=1, **settings))
