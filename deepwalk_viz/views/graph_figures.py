"""Pictures of a graph's make-up, and of an embedding for use outside the app."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError, expect_table
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.params import one_of
from deepwalk_viz.views import theme
from deepwalk_viz.views.colouring import (
    ATTRIBUTE,
    Colouring,
    by_attribute,
    by_choice,
    by_cluster,
    choices,
    main_class,
)
from deepwalk_viz.views.explore_figures import scale_marker
from deepwalk_viz.views.scatter import Scale

if TYPE_CHECKING:
    import plotly.graph_objects as go

HEIGHT = 260
MAX_NAMED, MAX_BARS, MAX_IN_LEGEND = 25, 50, 60
MAX_VECTOR_MARKS = 10_000  # more are drawn by WebGL, which an SVG file holds as an image


def _figure(x_title: str, y_title: str, **layout: Any) -> "go.Figure":
    figure = theme.figure(height=HEIGHT, showlegend=False, margin={"t": 8})
    return figure.update_layout(xaxis_title=x_title, yaxis_title=y_title).update_layout(**layout)


def _count_axis(counts: np.ndarray) -> dict[str, Any]:
    """Logarithmic where counts span decades, and in whole numbers either way."""
    if counts.max() > 50:
        return {"type": "log", "dtick": 1, "tickformat": ",d"}
    return {"rangemode": "tozero", "tickformat": "d", "dtick": 1 if counts.max() < 6 else None}


def degree_distribution(graph: Graph) -> "go.Figure":
    """How many nodes have each degree. A power law is a straight line on logarithmic axes."""
    degrees, nodes = np.unique(graph.degrees[graph.degrees > 0], return_counts=True)
    figure = _figure(
        "Edges at a node", "Nodes", xaxis=_count_axis(degrees), yaxis=_count_axis(nodes)
    )
    return figure.add_scatter(
        x=degrees,
        y=nodes,
        mode="markers",
        marker={"color": theme.ACCENT, "size": 7 if len(degrees) < 60 else 5},
        hovertemplate="%{y:,} of degree %{x:,}<extra></extra>",
    )


def component_sizes(sizes: np.ndarray) -> "go.Figure":
    """The nodes in the five largest components, in all the others, and on their own."""
    joined = np.sort(sizes[sizes > 1])[::-1]
    bars = dict(zip(("Largest", "2nd", "3rd", "4th", "5th"), joined, strict=False))
    bars |= {f"{len(joined) - 5:,} smaller": joined[5:].sum(), "Isolated": (sizes == 1).sum()}
    bars = {name: int(nodes) for name, nodes in bars.items() if nodes}
    figure = _figure("Nodes", "", yaxis={"range": [max(len(bars), 4) - 0.5, -0.5]})
    return figure.add_bar(
        x=list(bars.values()),
        y=list(bars),
        orientation="h",
        marker_color=[theme.ACCENT] + [theme.UNLABELLED] * (len(bars) - 1),
        text=[f"{nodes:,} ({nodes / sizes.sum():.1%})" for nodes in bars.values()],
        textangle=0,
        hoverinfo="skip",
    )


def class_balance(labels: Labels) -> "go.Figure":
    """The size of each class, the largest first."""
    order = labels.largest(MAX_BARS)
    names = [labels.classes[index] for index in order]
    ticks = [theme.shortened(name) for name in names]
    shown = f"The {len(order)} largest of {len(labels.classes):,}"
    bars = {
        "marker_color": [theme.class_color(index) for index in order],
        "hovertext": [f"{theme.escape(labels.classes[i])}: {labels.sizes[i]:,}" for i in order],
        "hoverinfo": "text",
    }
    places = list(range(len(order)))
    if len(order) > MAX_NAMED:  # too many to name; hovering does
        title = shown if len(labels.classes) > MAX_BARS else "Classes, the largest first"
        figure = _figure(title, "Nodes", xaxis={"showticklabels": False})
        return figure.add_bar(x=places, y=labels.sizes[order], **bars)
    axis = {"tickvals": places, "ticktext": ticks, "range": [max(len(order), 4) - 0.5, -0.5]}
    figure = _figure("Nodes", "", yaxis=axis | {"showgrid": False})
    figure.update_layout(height=max(HEIGHT, 60 + 17 * len(order)))
    return figure.add_bar(x=labels.sizes[order], y=places, orientation="h", **bars)


def colouring_of(graph: Graph, color: Any) -> Colouring:
    """The colouring that `Embedding.plot` is asked for: by a name, or by a value for each node."""
    if color is None:
        return graph.labels
    if isinstance(color, str):
        keys = {key.removeprefix(ATTRIBUTE): key for key in choices(graph)}
        if graph.labels and graph.report.labels.column:
            keys[graph.report.labels.column] = "label"
        one_of("color", color, keys)
        return by_choice(graph, keys[color])
    if isinstance(color, pd.DataFrame):
        expect_table(color, "cluster", "id", "cluster")
        return by_cluster(graph, color)
    if isinstance(color, Mapping | pd.Series):
        values = pd.Series(color)
        rows = graph.rows(values.index, strict=False)
        numbered = isinstance(color, pd.Series) and isinstance(color.index, pd.RangeIndex)
        if numbered and (rows != values.index).any():
            raise InputError("Index color by id, or give an array in the order of the nodes.")
        values.index = graph.rows(values.index)
        values = values[~values.index.duplicated()].reindex(range(len(graph)))
    elif np.shape(color) == (len(graph),):
        values = pd.Series(color)
    else:
        raise InputError(f"color needs a name, or a value for each of the {len(graph):,} nodes.")
    return by_attribute(values.rename(values.name or "Value"))


def embedding_figure(
    embedding: Embedding, points: np.ndarray, color: Colouring, title: str | None = None
) -> "go.Figure":
    """The trained nodes at these points. One of several classes takes the colour of its rarest."""
    graph, rows = embedding.graph, np.flatnonzero(embedding.trained)
    figure = theme.figure(
        title=theme.escape(f"{graph.title}: {embedding.params}" if title is None else title),
        showlegend=isinstance(color, Labels),
        legend={"orientation": "v", "x": 1, "y": 1, "yanchor": "top", "itemsizing": "constant"},
        paper_bgcolor="white",
        margin={"t": 8 if title == "" else 56},
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
    )
    # An array, because Plotly validates a list one item at a time.
    names = np.array(list(map(theme.escape, graph.display_names)), object)

    def add(rows: np.ndarray, name: str = "", **marker: Any) -> None:
        if len(rows):
            (figure.add_scattergl if len(graph) > MAX_VECTOR_MARKS else figure.add_scatter)(
                x=points[rows, 0],
                y=points[rows, 1],
                mode="markers",
                name=theme.escape(name),
                marker=marker | {"size": 10 if len(graph) < 500 else 5},
                hovertext=names[rows],
                hoverinfo="text+name" if name else "text",
            )

    if color is None:
        add(rows, color=theme.PLAIN)
    elif isinstance(color, Scale):
        known = np.isfinite(color.values[rows])
        add(rows[~known], color=theme.UNLABELLED)
        add(rows[known], **scale_marker(color, color.values[rows[known]]))
    else:
        group = main_class(color, rows)
        shown = np.intersect1d(color.largest(MAX_IN_LEGEND), group)
        rest = "Other" if len(color.classes) > MAX_IN_LEGEND else "No label"
        add(rows[~np.isin(group, shown)], rest, color=theme.UNLABELLED)
        for index in shown:
            marks = {"color": theme.class_color(index), "symbol": theme.class_symbol(index)}
            add(rows[group == index], color.classes[index], **marks)
    return figure
