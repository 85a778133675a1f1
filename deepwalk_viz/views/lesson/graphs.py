"""A small graph, drawn still."""

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.analysis.layout import whole_graph
from deepwalk_viz.graph import Graph
from deepwalk_viz.views import theme
from deepwalk_viz.views.theme import BARE, segments

EDGE = theme.translucent(theme.MUTED, 0.5)
PALE, ON_PALE = "#CDD1D9", "#1D2433"  # a neutral disc and the text on it, on any page
_MOST_IN_LEGEND = 12


def graph_figure(
    graph: Graph, hidden: np.ndarray | None = None, ringed: np.ndarray | None = None
) -> go.Figure:
    """Nodes in the colour of their first class; the masks `hidden` and `ringed` mark some out."""
    points, edges = whole_graph(graph)
    labels = graph.labels
    size = float(np.clip(950 / len(graph), 9, 28))
    first = np.full(len(graph), -1)
    assert labels is not None
    first[labels.labelled] = labels.matrix.indices[labels.matrix.indptr[labels.labelled]]
    hidden = np.zeros(len(graph), bool) if hidden is None else hidden
    figure = theme.figure(
        xaxis=BARE, yaxis=BARE, legend={"itemclick": False, "itemdoubleclick": False}
    )
    figure.add_trace(segments(*points[edges.T], color=EDGE, width=1))

    def add(
        mask: np.ndarray, name: str, color: str, symbol: str = "circle", **more: object
    ) -> None:
        rows = np.flatnonzero(mask)
        figure.add_scatter(
            x=points[rows, 0],
            y=points[rows, 1],
            name=theme.escape(name),
            hovertext=[theme.escape(graph.display_names[row]) for row in rows],
            hoverinfo="text+name",
            marker={"size": size, "color": color, "symbol": symbol},
            **{"mode": "markers"} | more,
        )

    shown = np.unique(first[~hidden & (first >= 0)])
    for index in shown:
        style = theme.class_color(index), theme.class_symbol(index)
        add(
            ~hidden & (first == index),
            labels.classes[index],
            *style,
            showlegend=len(shown) <= _MOST_IN_LEGEND,
        )
    add(first < 0, "no label", theme.translucent(theme.UNLABELLED, 0.5))
    question = {"color": ON_PALE, "size": 0.65 * size}
    add(hidden, "hidden", PALE, mode="markers+text", text="?", textfont=question)
    if ringed is not None:
        add(ringed, "no known neighbour", theme.ACCENT, "circle-open")
        figure.data[-1].marker.update(size=size + 5, line_width=2)
    return figure
