"""The app's charts as Plotly figures, from a graph, an embedding or a function's result."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from deepwalk_viz.embedding import Embedding, check_embedding
from deepwalk_viz.errors import InputError, expect
from deepwalk_viz.evaluation.breakdown import Breakdown
from deepwalk_viz.explore import geometry
from deepwalk_viz.explore.comparison import Comparison
from deepwalk_viz.explore.projection import project
from deepwalk_viz.explore.surroundings import surroundings
from deepwalk_viz.graph import Graph, check_graph
from deepwalk_viz.io.components import component_of
from deepwalk_viz.labels import Labels
from deepwalk_viz.views import explore_figures, graph_figures, score_figures
from deepwalk_viz.views.score_figures import link_bars as link_bars
from deepwalk_viz.views.score_figures import score_curves as score_curves
from deepwalk_viz.views.sweep_figures import sweep_curves as sweep_curves
from deepwalk_viz.views.sweep_figures import sweep_heat_map as sweep_heat_map
from deepwalk_viz.views.sweep_figures import time_tradeoff as time_tradeoff


def degrees(graph: Graph) -> Figure:
    return graph_figures.degree_distribution(check_graph(graph))


def components(graph: Graph) -> Figure:
    return graph_figures.component_sizes(np.bincount(component_of(check_graph(graph))))


def class_balance(graph: Graph) -> Figure:
    return graph_figures.class_balance(_labels(graph))


def class_mix(graph: Graph, nodes: Iterable[object]) -> Figure:
    """The classes of these nodes, beside those of the whole graph."""
    return explore_figures.class_mix(_labels(graph), np.array([graph.row(n) for n in nodes], int))


def neighbourhood(embedding: Embedding, node: object) -> Figure:
    """A node among its neighbours, with its nearest vectors ringed."""
    graph = check_embedding(embedding).graph
    return explore_figures.neighbourhood(graph, surroundings(embedding, graph.row(node)))


def cloud(embedding: Embedding, method: str = "umap", **options: Any) -> Figure:
    """The projection in three dimensions. It takes the keywords of `project`."""
    graph, rows = check_embedding(embedding).graph, np.flatnonzero(embedding.trained)
    points = project(embedding, method, dimensions=3, rows=rows, **options)
    return explore_figures.cloud(graph, rows, points, graph.labels)


def faithfulness(embedding: Embedding, method: str = "umap", **options: Any) -> Figure:
    """How many of a node's nearest vectors are its nearest points in the projection too."""
    rows = np.flatnonzero(check_embedding(embedding).trained)
    points = project(embedding, method, rows=rows, **options)
    return explore_figures.faithfulness_curve(geometry.faithfulness(embedding, rows, points))


def similarity_by_hops(embedding: Embedding) -> Figure:
    table = geometry.similarity_by_hops(check_embedding(embedding))
    return explore_figures.similarity_boxes(table, embedding.params.window)


def length_by_degree(embedding: Embedding) -> Figure:
    table = geometry.length_by_degree(check_embedding(embedding))
    return explore_figures.length_dots(embedding.graph, table)


def overlap(comparison: Comparison) -> Figure:
    expect(comparison, Comparison, "the result of compare")
    return explore_figures.overlap_bars(comparison)


def class_bars(breakdown: Breakdown) -> Figure:
    expect(breakdown, Breakdown, "the result of break_down")
    return score_figures.class_bars(breakdown.per_class)


def confusion(breakdown: Breakdown) -> Figure:
    expect(breakdown, Breakdown, "the result of break_down")
    if breakdown.confusion is None:
        raise InputError("Some nodes have several labels, so there is no confusion matrix.")
    return score_figures.confusion_matrix(breakdown.confusion)


def _labels(graph: Graph) -> Labels:
    if (labels := check_graph(graph).labels) is None:
        raise InputError("This graph has no labels. Read it with labels=.")
    return labels
