"""Hierarchical softmax, worked out from a trainer's own tables."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph
from scipy.special import log_expit

from deepwalk_viz.graph import Graph
from deepwalk_viz.model.tree import Tree


@dataclass(frozen=True, eq=False)
class Model:
    phi: np.ndarray  # nodes x d
    psi: np.ndarray  # nodes x d; the classifier in tree row r is psi[r - nodes]
    tree: Tree


@dataclass(frozen=True)
class Turn:
    classifier: int  # its row in the tree
    yes: bool
    score: float  # Φ(given) · Ψ(classifier)
    chance: float  # of the turn taken


def turns(model: Model, given: int, target: int) -> list[Turn]:
    """The decisions from the root down to the target's leaf."""
    found = []
    for row, turn in model.tree.path(target):
        score = float(model.phi[given] @ model.psi[row - len(model.phi)])
        chance = float(np.exp(log_expit(score if turn else -score)))
        found.append(Turn(row, bool(turn), score, chance))
    return found


def log_chances(model: Model, givens: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """log Pr(target | Φ(given)) for each pair, climbing all their paths together."""
    parent, turn = model.tree
    total, rows = np.zeros(len(targets)), np.array(targets)
    while len(climbing := np.flatnonzero(parent[rows] >= 0)):
        here = rows[climbing]
        classifiers = model.psi[parent[here] - len(model.phi)]
        scores = np.einsum("ij,ij->i", model.phi[givens[climbing]], classifiers, dtype=float)
        total[climbing] += log_expit(np.where(turn[here], scores, -scores))
        rows[climbing] = parent[here]
    return total


def leaf_chances(model: Model, given: int) -> np.ndarray:
    """Pr(u | Φ(given)) for every node u."""
    count = len(model.phi)
    return np.exp(log_chances(model, np.full(count, given), np.arange(count)))


def hops_from(graph: Graph, row: int) -> np.ndarray:
    """The fewest edges, in either direction, to each node; infinite where there is no path."""
    return csgraph.dijkstra(graph.adjacency, directed=False, indices=row, unweighted=True)


def mean_by_hops(chances: np.ndarray, hops: np.ndarray) -> dict[float, float]:
    """The other nodes' mean probability at each distance, the nearest first."""
    return {far: float(chances[hops == far].mean()) for far in np.unique(hops[hops > 0])}


def tree_positions(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place across the page, with leaves at 0, 1, 2… and "no" to the left; its depth."""
    leaves, root = len(tree.parent) // 2, len(tree.parent) - 2
    widths = tree.traffic(np.ones(leaves))
    left, depth = np.zeros(root + 1), np.zeros(root + 1, int)
    for row in range(root - 1, -1, -1):  # a parent comes after its children
        parent = tree.parent[row]
        left[row] = left[parent] + tree.turn[row] * (widths[parent] - widths[row])
        depth[row] = depth[parent] + 1
    across = np.r_[left[:leaves], np.zeros(leaves - 1)]
    for row in range(root):
        across[tree.parent[row]] += across[row] / 2
    return across, depth
