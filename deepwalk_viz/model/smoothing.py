"""Averaging trained vectors over neighbours."""

import numpy as np

from deepwalk_viz.graph import Graph
from deepwalk_viz.model.walks import transition_matrix


def smooth(phi: np.ndarray, graph: Graph, steps: int) -> np.ndarray:
    """A copy of Φ, centred, averaged over neighbours `steps` times, and scaled to length 3."""
    if not steps:
        return phi.copy()
    mean = transition_matrix(graph.undirected()).astype(np.float32)
    vectors = phi - phi.mean(axis=0)
    for _ in range(steps):
        vectors = mean @ vectors
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0, 3 * vectors / (lengths + 1e-30), phi)
