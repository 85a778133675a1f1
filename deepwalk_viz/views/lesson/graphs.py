"""A small graph, drawn still."""

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.evaluation.scoring import require_labels
from deepwalk_viz.explore.layout import whole_graph
from deepwalk_viz.graph import Graph
from deepwalk_viz.views import theme
from deepwalk_viz.views.theme import BARE, segments

EDGE = theme.translucent(theme.MUTED, 0.5)
PALE, ON_PALE = "#CDD1D9", "#1D2433"  # a neutral disc and the text on it, on any page
_MAX_IN_LEGEND, _MAX_NAMED = 12, 40


def graph_figure(graph: Graph, first_color: int = 0) -> go.Figure:
    """Nodes in the colour of their first class, counting colours from `first_color`."""
    drawing = _Drawing(graph, float(np.clip(950 / len(graph), 9, 28)))
    drawing.add_classes(np.ones(len(graph), bool), first_color)
    return drawing.figure


def problem_figure(
    graph: Graph, hidden: np.ndarray, ringed: np.ndarray, reveal: bool, narrow: bool
) -> go.Figure:
    """Known nodes are solid. Hidden ones are grey, and once revealed have a rim of their colour."""
    size = float(np.clip(1050 / len(graph), 9, 30)) * (0.7 if narrow else 1)
    drawing = _Drawing(graph, size, upright=narrow)
    drawing.add_classes(~hidden)
    if reveal:
        drawing.add_classes(hidden, showlegend=False)
    drawing.add(hidden, "revealed" if reveal else "hidden", PALE, grown=0.7 if reveal else 1)
    drawing.add(ringed, "no known neighbour", theme.ACCENT, "circle-open", grown=1.25)
    drawing.figure.data[-1].marker.line.width = 2
    drawing.add_names(hidden, room=(0.35, 0.06) if narrow else (0.08, 0.08))
    return drawing.figure


class _Drawing:
    """A graph's edges, to which nodes are added a group at a time."""

    def __init__(self, graph: Graph, size: float, upright: bool = False) -> None:
        points, edges = whole_graph(graph)
        self.graph, self.size, self.points = graph, size, points[:, ::-1] if upright else points
        self.names = np.array([theme.shortened(name) for name in graph.display_names])
        self.labels = labels = require_labels(graph.labels)
        self.first = np.full(len(graph), -1)
        self.first[labels.labelled] = labels.matrix.indices[labels.matrix.indptr[labels.labelled]]
        self.figure = theme.figure(
            xaxis=BARE, yaxis=BARE, legend={"itemclick": False, "itemdoubleclick": False}
        )
        # Set against the plot, a long legend is left over the nodes when the figure is resized.
        self.figure.update_legends(yref="container", y=1, yanchor="top")
        self.figure.add_trace(segments(*self.points[edges.T], color=EDGE, width=1))

    def add(
        self, mask: np.ndarray, name: str, color: str, symbol: str = "circle", grown: float = 1
    ) -> None:
        x, y = self.points[mask].T
        self.figure.add_scatter(
            x=x,
            y=y,
            mode="markers",
            name=theme.escape(name),
            hovertext=self.names[mask],
            hoverinfo="text+name",
            marker={"size": grown * self.size, "color": color, "symbol": symbol},
        )

    def add_classes(self, mask: np.ndarray, first_color: int = 0, showlegend: bool = True) -> None:
        shown = np.unique(self.first[mask & (self.first >= 0)])
        for index in shown:
            style = theme.class_color(first_color + index), theme.class_symbol(first_color + index)
            self.add(mask & (self.first == index), self.labels.classes[index], *style)
            self.figure.data[-1].showlegend = showlegend and len(shown) <= _MAX_IN_LEGEND
        self.add(mask & (self.first < 0), "no label", theme.translucent(theme.UNLABELLED, 0.5))

    def add_names(self, grey: np.ndarray, room: tuple[float, float]) -> None:
        """Inside every node if they fit there, or else above the busiest that have room.

        `room` is the share of the width and of the height that a name needs.
        """
        if self.size >= 18 and max(map(len, self.names)) <= 2:
            rows = np.arange(len(self.graph))
            dark = ~grey & np.array([_is_dark(theme.class_color(i)) for i in self.first.clip(0)])
            font = {"color": np.where(dark, "#FFFFFF", ON_PALE), "size": 0.52 * self.size}
            style: dict[str, object] = {"textfont": font}
        else:
            rows, apart = np.array([], int), np.ptp(self.points, axis=0) * room
            for row in np.argsort(-self.graph.degrees, kind="stable")[:_MAX_NAMED]:
                if (abs(self.points[rows] - self.points[row]) >= apart).any(axis=1).all():
                    rows = np.append(rows, row)
            style = {"textposition": "top center", "marker": {"size": self.size, "opacity": 0}}
        x, y = self.points[rows].T
        self.figure.add_scatter(
            x=x,
            y=y,
            text=self.names[rows],
            mode="markers+text" if "marker" in style else "text",
            hoverinfo="skip",
            showlegend=False,
            **style,
        )


def _is_dark(color: str) -> bool:
    red, green, _ = bytes.fromhex(color[1:])
    return red + 2 * green < 410
