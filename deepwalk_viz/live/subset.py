"""What all live runs on one graph share: the nodes plotted and scored, and the lines to beat."""

import threading
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from deepwalk_viz.evaluation.methods import DEFAULT_BASELINES, score_baseline
from deepwalk_viz.evaluation.scoring import (
    F1,
    Split,
    can_score,
    make_split,
    score_vectors,
    usual_fraction,
)
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.labels import Labels

MAX_POINTS = 12_000
MAX_TRAINING_NODES, MAX_TEST_NODES = 2_000, 10_000


class LiveSubset:
    def __init__(self, graph: Graph) -> None:
        self.plotted = sample_rows(np.flatnonzero(graph.degrees), MAX_POINTS)
        self.split: Split | None = None
        if can_score(graph.labels):
            train, test = make_split(graph.labels, usual_fraction(graph.labels))  # evaluate's first
            self.split = Split(
                sample_rows(train, MAX_TRAINING_NODES), sample_rows(test, MAX_TEST_NODES)
            )
        self.kept = np.unique(np.concatenate([self.plotted, *(self.split or ())]))
        self._labels = graph.labels and replace(graph.labels, matrix=graph.labels.matrix[self.kept])

        # These take time on a large graph, so they wait for `fill`.
        self.baselines: dict[str, F1] = {}
        self.communities: Labels | None = None  # to colour a graph that has no labels
        self.filled = False
        self._lock = threading.Lock()

    def fill(self, graph: Graph) -> None:
        with self._lock:
            if self.filled:
                return
            if graph.labels is None:
                from deepwalk_viz.explore.communities import detect_communities

                self.communities = detect_communities(graph)
            elif self.split:
                self.baselines = {
                    name: score_baseline(name, graph, self.split) for name in DEFAULT_BASELINES
                }
            self.filled = True

    def to_plot(self, kept_vectors: np.ndarray) -> np.ndarray:
        return kept_vectors[np.searchsorted(self.kept, self.plotted)]

    def score(self, kept_vectors: np.ndarray) -> F1:
        assert self.split and self._labels
        split = Split(*(np.searchsorted(self.kept, rows) for rows in self.split))
        return score_vectors(kept_vectors, self._labels, split)


_subsets: WeakKeyDictionary[Graph, LiveSubset] = WeakKeyDictionary()


def subset_of(graph: Graph) -> LiveSubset:
    return _subsets.get(graph) or _subsets.setdefault(graph, LiveSubset(graph))
