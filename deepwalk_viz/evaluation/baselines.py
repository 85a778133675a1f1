"""The methods that DeepWalk is compared with."""

import numpy as np
from scipy import sparse

from deepwalk_viz.evaluation.scoring import (
    F1,
    ScoreBlocks,
    Split,
    class_blocks,
    require_labels,
    top_k_f1,
)
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import one_of

VOTING_ROUNDS = 50


def majority(graph: Graph, split: Split) -> ScoreBlocks:
    """Every node gets the classes that are most frequent among the training nodes."""
    labels = require_labels(graph.labels)
    for columns, members in class_blocks(labels.matrix[split.train], len(labels.labelled)):
        yield columns, np.tile(members.mean(axis=0), (len(split.test), 1))


def neighbour_vote(graph: Graph, split: Split) -> ScoreBlocks:
    """wvRN: each node repeatedly takes the weighted mean of its neighbours' label estimates.

    Training nodes keep their labels. The others start from the class frequencies, and stay there
    if no training node can be reached.
    """
    labels = require_labels(graph.labels)
    free = np.setdiff1d(np.flatnonzero(graph.degrees), split.train, assume_unique=True)
    edges = graph.undirected()[free]
    votes = (sparse.diags_array(1 / edges.sum(axis=1)) @ edges).astype(np.float32)
    from_known, from_free = votes[:, split.train], votes[:, free]
    for columns, members in class_blocks(labels.matrix[split.train], len(graph)):
        # Held as differences from the class frequencies, so that "no news" is exactly zero.
        prior = members.mean(axis=0)
        shift = pull = from_known @ (members - prior).astype(np.float32)
        for _ in range(VOTING_ROUNDS - 1):
            shift = from_free @ shift
            shift += pull
        shifts = np.zeros((len(graph), len(columns)), np.float32)
        shifts[free] = shift
        yield columns, prior + shifts[split.test]


VOTERS = {"majority": majority, "wvrn": neighbour_vote}


def score_baseline(name: str, graph: Graph, split: Split) -> F1:
    one_of("A baseline", name, VOTERS)
    return top_k_f1(VOTERS[name](graph, split), require_labels(graph.labels), split)
