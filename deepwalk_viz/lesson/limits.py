"""Small experiments in which DeepWalk, or the picture of it, falls short."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
from scipy.spatial.distance import pdist

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.scoring import make_split, score_vectors
from deepwalk_viz.explore.umap_process import umap_points
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.lesson.material import graph_from_pairs
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params

TEAMS, PAIRS_IN_TEAM = 6, 6
CLOUD_SIZE = 100
CLOUDS = {"A": (0.0, 0.12), "B": (1.0, 0.12), "C": (10.0, 1.2)}  # centre and spread
MIN_DIMENSIONS = 16  # with fewer, two seeds' coordinates often agree by luck
_COMPARED = 1_500


@cache
def teams_and_roles() -> tuple[Graph, Graph]:
    """One graph, labelled by team and by role. Teams of mentors form a ring; each has a pupil."""
    size = 2 * PAIRS_IN_TEAM
    pairs: list[tuple[int, int]] = []
    for first in range(0, TEAMS * size, size):
        mentors = range(first, first + PAIRS_IN_TEAM)
        pairs += combinations(mentors, 2)
        pairs += [(mentor, mentor + PAIRS_IN_TEAM) for mentor in mentors]
        pairs.append((first, (first + size + 1) % (TEAMS * size)))
    graph = graph_from_pairs(TEAMS * size, np.array(pairs), "Teams")
    team, place = np.divmod(np.arange(len(graph)), size)
    teams = Labels.one_each(tuple(f"Team {number + 1}" for number in range(TEAMS)), team)
    roles = Labels.one_each(("Mentor", "Pupil"), place // PAIRS_IN_TEAM)
    return replace(graph, labels=teams), replace(graph, labels=roles)


def role_scores(params: Params) -> dict[str, dict[str, float]]:
    """Micro-F1 for each kind of label and each method, over ten splits with half known."""
    by_team, by_role = teams_and_roles()
    features = {
        "DeepWalk": fit(by_team, params).vectors,
        "Counting edges": by_team.degrees[:, None].astype(np.float32),
    }

    def score(vectors: np.ndarray, labels: Labels | None) -> float:
        assert labels is not None
        splits = (make_split(labels, 0.5, repeat, params.seed) for repeat in range(10))
        return float(np.mean([score_vectors(vectors, labels, split).micro for split in splits]))

    return {
        kind: {method: score(vectors, graph.labels) for method, vectors in features.items()}
        for kind, graph in (("Team", by_team), ("Role", by_role))
    }


def parameter_count(nodes: int, dimensions: int) -> int:
    """A vector for each node, and one for each of the tree's classifiers."""
    return (2 * nodes - 1) * dimensions


def two_seeds(graph: Graph, params: Params) -> tuple[Embedding, Embedding]:
    params = replace(params, dimensions=max(params.dimensions, MIN_DIMENSIONS))
    return fit(graph, params), fit(graph, params.with_next_seed())


def agreement(first: Embedding, second: Embedding) -> tuple[np.ndarray, np.ndarray]:
    """Samples, a row for each run, of matching coordinates and of matching cosine similarities."""
    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(first.trained))[:300]
    both = np.stack([first.vectors[rows], second.vectors[rows]])
    similarities = np.stack([1 - pdist(vectors, "cosine") for vectors in both])
    coordinates = random.permutation(both.reshape(2, -1), axis=1)
    return coordinates[:, :_COMPARED], random.permutation(similarities, axis=1)[:, :_COMPARED]


def clouds(seed: int) -> np.ndarray:
    """Made-up points in a plane, where their true layout can be seen: cloud x point x 2."""
    noise = np.random.default_rng(seed).normal(size=(len(CLOUDS), CLOUD_SIZE, 2))
    centres, spreads = np.array(list(CLOUDS.values())).T
    return noise * spreads[:, None, None] + np.outer(centres, [1, 0])[:, None]


def through_umap(points: np.ndarray, seed: int, should_stop: ShouldStop = None) -> np.ndarray:
    # Our UMAP compares directions. Seen from far off, those differ as the points' distances do.
    flat = points.reshape(-1, 2) - points.mean(axis=(0, 1))
    vectors = np.column_stack([flat, np.full(len(flat), 100)]).astype(np.float32)
    return umap_points(vectors, should_stop, seed=seed).reshape(points.shape)


def proportions(points: np.ndarray) -> tuple[float, float]:
    """How many times as wide as B is C, and how many times as far from A."""
    centres = points.mean(axis=1)
    widths = np.linalg.norm(points - centres[:, None], axis=2).mean(axis=1)
    gaps = np.linalg.norm(centres - centres[0], axis=1)
    return float(widths[2] / widths[1]), float(gaps[2] / gaps[1])
