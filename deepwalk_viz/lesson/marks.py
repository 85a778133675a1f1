"""What F1 counts, class by class, for DeepWalk and for always guessing the commonest class."""

import numpy as np

from deepwalk_viz.evaluation.methods import majority
from deepwalk_viz.evaluation.scoring import (
    ClassCounts,
    Split,
    classify,
    guess,
    require_labels,
    tally,
)
from deepwalk_viz.graph import Graph

# Made up, to show the two scores far apart: a test that finds 2 of the 10 ill among 100 patients.
PATIENT_CLASSES = ("90 healthy", "10 ill")
PATIENTS = ClassCounts(
    right=np.array([89, 2]), guessed=np.array([97, 3]), actual=np.array([90, 10])
)


def marks(graph: Graph, split: Split, vectors: np.ndarray | None) -> ClassCounts:
    """Mark the guesses for the hidden nodes: from `vectors`, or without them by majority."""
    labels = require_labels(graph.labels)
    scores = majority(graph, split) if vectors is None else classify(vectors, labels, split)
    return tally(guess(scores, labels, split.test).top_k, labels.matrix[split.test])


def micro_weights(counts: ClassCounts) -> np.ndarray:
    """Micro-F1 is the mean of the classes' F1 under these weights; Macro-F1 weighs them alike."""
    weights = counts.guessed + counts.actual
    return weights / weights.sum()
