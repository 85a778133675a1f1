"""The app's charts as Plotly figures, from a graph, an embedding or a function's result."""

from collections.abc import Iterable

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
from deepwalk_viz.labels import Labels
from deepwalk_viz.views import explore_figures, graph_figures, score_figures
from deepwalk_viz.views.score_figures import link_bars as link_bars
from deepwalk_viz.views.score_figures import score_curves as score_curves
from deepwalk_viz.views.sweep_figures import sweep_curves as sweep_curves
from deepwalk_viz.views.sweep_figures import sweep_heat_map as sweep_heat_map
from deepwalk_viz.views.sweep_figures import time_tradeoff as time_tradeoff


def degrees(graph: Graph) -> Figure:
    """How many nodes have each degree, on logarithmic axes if the counts span decades.

    Parameters
    ----------
    graph : Graph
        Any graph.

    Returns
    -------
    plotly.graph_objects.Figure
        A dot for each degree that occurs.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.load_sample("karate")
    >>> int(max(dw.charts.degrees(graph).data[0].x))
    17
    """
    return graph_figures.degree_distribution(check_graph(graph))


def components(graph: Graph) -> Figure:
    """The sizes of the connected components.

    Parameters
    ----------
    graph : Graph
        Any graph.

    Returns
    -------
    plotly.graph_objects.Figure
        Bars for the five largest, for all smaller ones, and for the isolated nodes.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.load_sample("karate")
    >>> dw.charts.components(graph).data[0].x
    (34,)
    """
    return graph_figures.component_sizes(np.bincount(check_graph(graph).components))


def class_balance(graph: Graph) -> Figure:
    """How many nodes each class has.

    Parameters
    ----------
    graph : Graph
        A graph with labels.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each of the 50 largest classes, the largest first.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.load_sample("karate")
    >>> dw.charts.class_balance(graph).layout.yaxis.ticktext
    ('Mr. Hi', 'Officer')
    """
    return graph_figures.class_balance(_labels(graph))


def class_mix(graph: Graph, nodes: Iterable[object]) -> Figure:
    """The classes of some nodes, beside those of the whole graph.

    Parameters
    ----------
    graph : Graph
        A graph with labels.
    nodes : iterable
        The ids of the nodes.

    Returns
    -------
    plotly.graph_objects.Figure
        The share of each class, as bars.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> graph = dw.load_sample("karate")
    >>> figure = dw.charts.class_mix(graph, [0, 1, 2, 33])
    """
    return explore_figures.class_mix(_labels(graph), np.array([graph.row(n) for n in nodes], int))


def neighbourhood(embedding: Embedding, node: object) -> Figure:
    """A node among its neighbours in the graph, with its nearest vectors ringed.

    Parameters
    ----------
    embedding : Embedding
        The result of `embed`.
    node : str or int
        The id of the node.

    Returns
    -------
    plotly.graph_objects.Figure
        A drawing of that part of the graph.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> figure = dw.charts.neighbourhood(embedding, 0)
    """
    graph = check_embedding(embedding).graph
    return explore_figures.neighbourhood(graph, surroundings(embedding, graph.row(node)))


def cloud(
    embedding: Embedding,
    method: str = "umap",
    *,
    n_neighbors: int = 15,
    min_dist: float = 0.1,
    seed: int = 0,
) -> Figure:
    """The projection in three dimensions.

    Parameters
    ----------
    embedding : Embedding
        The result of `embed`.
    method : {"umap", "pca"}
        How to project the vectors.
    n_neighbors, min_dist, seed
        UMAP's settings, as in `project`.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each trained node, coloured by class.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> sum(len(trace.z) for trace in dw.charts.cloud(embedding, "pca").data)
    34
    """
    graph, rows = check_embedding(embedding).graph, np.flatnonzero(embedding.trained)
    points = project(
        embedding,
        method,
        dimensions=3,
        rows=rows,
        n_neighbors=n_neighbors,
        min_dist=min_dist,
        seed=seed,
    )
    return explore_figures.cloud(graph, rows, points, graph.labels)


def faithfulness(
    embedding: Embedding,
    method: str = "umap",
    *,
    n_neighbors: int = 15,
    min_dist: float = 0.1,
    seed: int = 0,
) -> Figure:
    """How many of a node's nearest vectors are its nearest points in the projection too.

    Parameters
    ----------
    embedding : Embedding
        The result of `embed`.
    method : {"umap", "pca"}
        How to project the vectors.
    n_neighbors, min_dist, seed
        UMAP's settings, as in `project`.

    Returns
    -------
    plotly.graph_objects.Figure
        That share, against the number of neighbours.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> figure = dw.charts.faithfulness(embedding, "pca")
    """
    rows = np.flatnonzero(check_embedding(embedding).trained)
    points = project(
        embedding, method, rows=rows, n_neighbors=n_neighbors, min_dist=min_dist, seed=seed
    )
    return explore_figures.faithfulness_curve(geometry.faithfulness(embedding, rows, points))


def similarity_by_hops(embedding: Embedding) -> Figure:
    """How the cosine similarity of two nodes falls with their distance in the graph.

    Parameters
    ----------
    embedding : Embedding
        The result of `embed`.

    Returns
    -------
    plotly.graph_objects.Figure
        A box for each number of hops.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> figure = dw.charts.similarity_by_hops(embedding)
    """
    table = geometry.similarity_by_hops(check_embedding(embedding))
    return explore_figures.similarity_boxes(table, embedding.params.window)


def length_by_degree(embedding: Embedding) -> Figure:
    """The length of each node's vector, against its degree.

    Parameters
    ----------
    embedding : Embedding
        The result of `embed`.

    Returns
    -------
    plotly.graph_objects.Figure
        A dot for each node, or for a sample of a large graph.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> figure = dw.charts.length_by_degree(embedding)
    """
    table = geometry.length_by_degree(check_embedding(embedding))
    return explore_figures.length_dots(embedding.graph, table)


def overlap(comparison: Comparison) -> Figure:
    """How many of their nearest vectors the nodes keep from one embedding to another.

    Parameters
    ----------
    comparison : Comparison
        The result of `compare`.

    Returns
    -------
    plotly.graph_objects.Figure
        A histogram of the nodes.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> figure = dw.charts.overlap(dw.compare(embedding, embedding))
    """
    expect(comparison, Comparison, "the result of compare")
    return explore_figures.overlap_bars(comparison)


def class_bars(breakdown: Breakdown) -> Figure:
    """The F1 of each class.

    Parameters
    ----------
    breakdown : Breakdown
        The result of `break_down`.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each class.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> figure = dw.charts.class_bars(dw.break_down(embedding, 0.5))
    """
    expect(breakdown, Breakdown, "the result of break_down")
    return score_figures.class_bars(breakdown.per_class)


def confusion(breakdown: Breakdown) -> Figure:
    """Which classes are mistaken for which.

    Parameters
    ----------
    breakdown : Breakdown
        The result of `break_down`. No node may have several labels.

    Returns
    -------
    plotly.graph_objects.Figure
        A heat map of true against predicted classes.

    Examples
    --------
    >>> import deepwalk_viz as dw
    >>> embedding = dw.embed(dw.load_sample("karate"), dimensions=8)
    >>> figure = dw.charts.confusion(dw.break_down(embedding, 0.5))
    """
    expect(breakdown, Breakdown, "the result of break_down")
    if breakdown.confusion is None:
        raise InputError("Some nodes have several labels, so there is no confusion matrix.")
    return score_figures.confusion_matrix(breakdown.confusion)


def _labels(graph: Graph) -> Labels:
    if (labels := check_graph(graph).labels) is None:
        raise InputError("This graph has no labels. Read it with labels=.")
    return labels
