"""DeepWalk in plain NumPy: Algorithms 1 and 2 of Perozzi, Al-Rfou and Skiena (KDD 2014).

This file is for reading. It imports nothing from the package, and the fast trainer is tested
against it. To run it on the karate club:

    python -m deepwalk_viz.model.deepwalk

The symbols are the paper's. G is the graph, as a list of each node's neighbours; w the window,
d the dimensions, γ the walks per node, t the walk length and α the learning rate. Φ holds a
vector for each node, and Ψ one for each classifier in the tree T.
"""

import heapq
from collections.abc import Sequence

import networkx as nx
import numpy as np
from numpy.random import Generator

Neighbours = Sequence[Sequence[int]]
Path = Sequence[tuple[int, int]]  # from the root to a leaf: (classifier, its right answer)


def deepwalk(
    G: Neighbours, w: int, d: int, γ: int, t: int, α: float = 0.025, seed: int = 0
) -> np.ndarray:
    """Algorithm 1. Returns Φ, with a row of d numbers for each node."""
    random, V = np.random.default_rng(seed), range(len(G))
    Φ = random.uniform(-1 / d, 1 / d, (len(V), d))  # 1: sample Φ uniformly
    T = huffman_tree([len(G[v]) for v in V])  # 2: build a binary tree from V
    Ψ = np.zeros((len(V) - 1, d))
    rates = iter(np.linspace(α, 0.0001, γ * len(V)))  # α falls in a straight line
    for _ in range(γ):  # 3: γ passes
        order = random.permutation(V)  # 4: shuffle V
        for v in order:  # 5: from each node,
            W = random_walk(G, v, t, random)  # 6: take a walk
            radii = random.integers(1, w + 1, len(W))
            skip_gram(Φ, Ψ, T, W, radii.tolist(), next(rates))  # 7: and learn from it
    return Φ


def random_walk(G: Neighbours, v: int, t: int, random: Generator) -> list[int]:
    """t nodes from v on, each a random neighbour of the one before."""
    W = [v]
    while len(W) < t and (neighbours := G[W[-1]]):
        W.append(int(random.choice(neighbours)))
    return W


def skip_gram(
    Φ: np.ndarray, Ψ: np.ndarray, T: Sequence[Path], W: list[int], radii: list[int], α: float
) -> None:
    """Algorithm 2: make nodes that are near each other in the walk W predict each other.

    Two details are word2vec's, on which the authors' code runs. Each window's radius is drawn
    from 1 to w, so near nodes count more. And u predicts v, where the paper has v predict u.
    """
    for j, v in enumerate(W):  # 1: for each node v of the walk
        for k in range(max(0, j - radii[j]), min(len(W), j + radii[j] + 1)):
            if k != j:  # 2: and each node u in its window,
                gradient_step(Φ, Ψ, W[k], T[v], α)  # 3, 4: lower J = -log Pr(v | Φ(u))


def gradient_step(Φ: np.ndarray, Ψ: np.ndarray, u: int, path: Path, α: float) -> None:
    """One step of SGD on J = -log Pr(v | Φ(u)), where `path` leads to v.

    This is the hierarchical softmax. Classifier b answers 1 with the chance σ(Φ(u) · Ψ(b)), and
    Pr(v | Φ(u)) is the product of the chances of the right answers along the path.
    """
    Φu = Φ[u].copy()
    for b, answer in path:
        error = answer - σ(Φu @ Ψ[b])
        Φ[u] += α * error * Ψ[b]
        Ψ[b] += α * error * Φu


def σ(x: float) -> float:
    return 1 / (1 + np.exp(-x))


def huffman_tree(counts: Sequence[float]) -> list[Path]:
    """Each node's path. The two rarest groups are joined each time, so common nodes lie high."""
    paths: list[Path] = [[] for _ in counts]
    groups = [(count, [v]) for v, count in enumerate(counts)]
    heapq.heapify(groups)
    for b in range(len(counts) - 1):
        (rarest, no), (next_rarest, yes) = heapq.heappop(groups), heapq.heappop(groups)
        for answer, group in enumerate((no, yes)):
            for v in group:
                paths[v] = [(b, answer), *paths[v]]
        heapq.heappush(groups, (rarest + next_rarest, no + yes))
    return paths


if __name__ == "__main__":
    club = nx.karate_club_graph()
    Φ = deepwalk([list(club[v]) for v in club], w=3, d=8, γ=20, t=10)
    Φ /= np.linalg.norm(Φ, axis=1, keepdims=True)
    leaders = {"Mr. Hi": 0, "Officer": 33}
    right = sum(
        max(leaders, key=lambda side: Φ[v] @ Φ[leaders[side]]) == club.nodes[v]["club"]
        for v in club
    )
    print(f"{right} of {len(club)} members lie nearest to the leader whom they followed.")
