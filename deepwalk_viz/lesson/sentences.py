"""Walks as sentences: how often each word occurs, and the pairs that a window yields."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.material import graph_from_pairs
from deepwalk_viz.model.walks import Walker, Walks, sample_walks
from deepwalk_viz.params import Params

_COUNTED_STEPS = 400_000


@dataclass(frozen=True, eq=False)
class Frequencies:
    """Words or nodes that occur, the most frequent first."""

    names: list[str]
    counts: np.ndarray

    @property
    def top_to_median(self) -> float:
        return float(self.counts[0] / np.median(self.counts))

    @property
    def slope(self) -> float:
        """How steeply the counts fall on log-log axes, from the top to the middle rank."""
        return float(np.log(self.top_to_median) / np.log((len(self.counts) + 1) / 2))


@cache
def word_frequencies() -> Frequencies:
    """In the help topics that come with Python."""
    from pydoc_data.topics import topics

    words = Counter(re.findall(r"[a-z]+", " ".join(topics.values()).lower()))
    names, counts = zip(*words.most_common(), strict=True)
    return Frequencies(list(names), np.array(counts))


def node_frequencies(graph: Graph, params: Params) -> Frequencies:
    passes = max(1, _COUNTED_STEPS // (len(graph) * params.walk_length))
    walks = sample_walks(graph, passes, params.walk_length, params.seed)
    counts = np.bincount(walks[walks >= 0], minlength=len(graph))
    order = np.argsort(-counts, kind="stable")
    return Frequencies([graph.display_names[row] for row in order], counts[order])


def rewired(graph: Graph, seed: int) -> Graph:
    """The same nodes, and as many edges between pairs drawn uniformly (Erdős and Rényi)."""
    count = len(graph)
    possible = count * (count - 1) // 2
    drawn = np.random.default_rng(seed).choice(possible, min(graph.edge_count, possible), False)
    later = ((1 + np.sqrt(1 + 8 * drawn)) // 2).astype(int)  # pairs are numbered row by row
    pairs = np.column_stack([later, drawn - later * (later - 1) // 2])
    return replace(graph, adjacency=graph_from_pairs(count, pairs, "").adjacency, directed=False)


def first_walk(graph: Graph, params: Params) -> tuple[np.ndarray, np.ndarray]:
    """The nodes and window radii of the run's first walk that takes a step."""
    walks = Walker(graph, params).between(0, len(graph))
    return walk_at(walks, int((walks.nodes[:, 1] >= 0).argmax()))


def walk_at(walks: Walks, number: int) -> tuple[np.ndarray, np.ndarray]:
    """The nodes and radii of one walk, up to any dead end."""
    taken = walks.nodes[number] >= 0
    return walks.nodes[number, taken], walks.radii[number, taken]


def window_pairs(radii: np.ndarray) -> np.ndarray:
    """Every (centre, context) pair of places in a walk with these radii."""
    places = np.arange(len(radii))
    apart = np.abs(places[:, None] - places)
    return np.argwhere((apart > 0) & (apart <= radii[:, None]))
