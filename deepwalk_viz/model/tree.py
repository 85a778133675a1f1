"""The tree of logistic classifiers behind hierarchical softmax."""

from typing import NamedTuple

import numpy as np

from deepwalk_viz.model.compiled import compiled


class Tree(NamedTuple):
    """Rows 0 to n-1 are the leaves, one a node. Rows n to 2n-1 are classifiers."""

    parent: np.ndarray  # int32; -1 above a root
    turn: np.ndarray  # uint8; the parent's answer that leads here: 1 (yes) or 0 (no)

    def path(self, leaf: int) -> list[tuple[int, int]]:
        """The (classifier row, turn) pairs from the root down to a leaf."""
        steps, row = [], leaf
        while self.parent[row] >= 0:
            steps.append((int(self.parent[row]), int(self.turn[row])))
            row = self.parent[row]
        return steps[::-1]

    def traffic(self, counts: np.ndarray) -> np.ndarray:
        """For each row, the sum of `counts` over the leaves below it."""
        return _add_upwards(self.parent, np.r_[counts, np.zeros(len(counts))])


def huffman_tree(counts: np.ndarray) -> Tree:
    """Frequent nodes get short paths. The root is row 2n-2; the last row is not used."""
    counts = np.asarray(counts, np.float64)
    tree = Tree(np.full(2 * len(counts), -1, np.int32), np.zeros(2 * len(counts), np.uint8))
    order = np.argsort(counts, kind="stable")
    _join_rarest(order, counts[order], *tree)
    return tree


def arrange_leaves(tree: Tree, ranks: np.ndarray) -> Tree:
    """Put the leaves of each depth in the order of their `ranks`. No path gets longer."""
    n = len(ranks)
    depth = depths(tree.parent)[:n]
    places, leaves = np.lexsort((tree.parent[:n], depth)), np.lexsort((ranks, depth))
    parent, turn = tree.parent.copy(), tree.turn.copy()
    parent[leaves], turn[leaves] = tree.parent[places], tree.turn[places]
    return Tree(parent, turn)


def stumps(leaves: int) -> Tree:
    """Negative sampling as a forest: each node has one classifier, which should say yes to it."""
    parent = np.r_[np.arange(leaves, 2 * leaves), np.full(leaves, -1)].astype(np.int32)
    return Tree(parent, np.ones(2 * leaves, np.uint8))


def grow_tree(tree: Tree, places: np.ndarray, leaves: int) -> Tree:
    """Move the leaves to `places` and hand a leaf to each other node, by splitting a random one.

    The old classifiers keep their order and take the last rows, so the new ones come below them.
    """
    old, shift = len(places), 2 * (leaves - len(places))
    rows = np.r_[places, np.arange(old, 2 * old) + shift]
    grown = Tree(np.full(2 * leaves, -1, np.int32), np.zeros(2 * leaves, np.uint8))
    grown.parent[rows] = np.where(tree.parent >= 0, tree.parent + shift, -1)
    grown.turn[rows] = tree.turn
    order = np.r_[places, np.setdiff1d(np.arange(leaves), places)]
    hosts = order[np.random.default_rng(leaves).integers(np.arange(old, leaves))]
    forks = range(2 * leaves - old - 1, leaves - 1, -1)
    for leaf, host, fork in zip(order[old:], hosts, forks, strict=True):
        grown.parent[fork], grown.turn[fork] = grown.parent[host], grown.turn[host]
        grown.parent[host] = grown.parent[leaf] = fork
        grown.turn[host], grown.turn[leaf] = 0, 1
    return grown


@compiled
def depths(parent: np.ndarray) -> np.ndarray:
    """How many classifiers lie above each row."""
    depth = np.zeros(len(parent), np.int32)
    for row in range(len(parent) - 1, -1, -1):
        if parent[row] >= 0:
            depth[row] = depth[parent[row]] + 1
    return depth


@compiled
def _join_rarest(
    order: np.ndarray, counts: np.ndarray, parent: np.ndarray, turn: np.ndarray
) -> None:
    """Joined counts come out sorted, so two queues stand in for a heap (van Leeuwen 1976)."""
    n = len(order)
    joined = np.zeros(n)
    leaf = inner = 0
    for new in range(n - 1):
        for side in range(2):
            if leaf < n and (inner == new or counts[leaf] <= joined[inner]):
                child, count = order[leaf], counts[leaf]
                leaf += 1
            else:
                child, count = n + inner, joined[inner]
                inner += 1
            parent[child], turn[child] = n + new, side
            joined[new] += count


@compiled
def _add_upwards(parent: np.ndarray, sums: np.ndarray) -> np.ndarray:
    for row in range(len(parent)):  # a parent always comes after its children
        if parent[row] >= 0:
            sums[parent[row]] += sums[row]
    return sums
