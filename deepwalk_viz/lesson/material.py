"""The graph and settings of a lesson, cut down if need be so that every step answers at once."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.scoring import Split, can_score
from deepwalk_viz.explore.communities import detect_communities
from deepwalk_viz.explore.layout import fits_in_one_picture
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.samples import load_sample
from deepwalk_viz.params import PARAMETERS, Params

FIRST_SAMPLE = "karate"
MAX_NODES = 4_000
MAX_POSITIONS = 2_000_000
_DRAWN_NODES = 150


@cache
def first_graph() -> Graph:
    """For a visitor who has chosen none: small enough to see every node."""
    return load_sample(FIRST_SAMPLE)


def is_fit(graph: Graph) -> bool:
    """Whether the lesson can use this graph as it is."""
    small = graph.edge_count > 0 and len(graph) <= MAX_NODES
    return small and graph.sequences is None and can_score(graph.labels)


def lesson_graph(graph: Graph) -> Graph:
    """A small graph with labels. Detected communities stand in for labels that are missing."""
    if not graph.edge_count:
        raise InputError("The lesson needs a graph with at least one edge to walk along.")
    if len(graph) > MAX_NODES:
        graph = graph.subgraph(piece_rows(graph, MAX_NODES))
    if graph.sequences is not None:  # the lesson is about random walks
        graph = replace(graph, sequences=None)
    return graph if can_score(graph.labels) else replace(graph, labels=detect_communities(graph))


def lesson_params(graph: Graph, params: Params) -> Params:
    """The paper's algorithm on one thread, within the sliders' ranges and `MAX_POSITIONS`."""
    sizes = {name: min(getattr(params, name), p.slider_high) for name, p in PARAMETERS.items()}
    affordable = max(1, MAX_POSITIONS // (len(graph) * sizes["walk_length"]))
    sizes["walks_per_node"] = min(sizes["walks_per_node"], affordable)
    return Params(**sizes, objective="hierarchical", engine="native", seed=params.seed, workers=1)


def piece_rows(graph: Graph, size: int) -> np.ndarray:
    """Up to `size` nodes, breadth first from the node with the most edges."""
    order = csgraph.breadth_first_order(
        graph.adjacency, int(graph.degrees.argmax()), directed=False, return_predecessors=False
    )
    return np.sort(order[:size])


@lru_cache(maxsize=8)
def drawable(graph: Graph) -> tuple[Graph, np.ndarray]:
    """The graph, or a piece of it if it is too large to draw; and the rows of that."""
    if fits_in_one_picture(graph):
        return graph, np.arange(len(graph))
    rows = piece_rows(graph, _DRAWN_NODES)
    return graph.subgraph(rows), rows


def without_known_neighbour(graph: Graph, split: Split) -> np.ndarray:
    """The hidden nodes whose neighbours are all hidden too."""
    return split.test[graph.undirected()[split.test][:, split.train].count_nonzero(axis=1) == 0]


def graph_from_pairs(count: int, pairs: np.ndarray, title: str) -> Graph:
    """An undirected graph on the nodes 0 to count-1, from distinct pairs of different nodes."""
    half = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return Graph(tuple(map(str, range(count))), half + half.T, title=title)
