"""Walks as sentences: frequencies, and the pairs of a window."""

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.sentences import Frequencies, window_pairs
from deepwalk_viz.views import theme
from deepwalk_viz.views.lesson.graphs import EDGE, ON_PALE, PALE
from deepwalk_viz.views.theme import BARE, segments

_COLORS = (theme.CONTRAST, theme.ACCENT, theme.PLAIN)
_PLACES_IF_NARROW = 13


def frequency_figure(curves: dict[str, Frequencies], before: list[Frequencies]) -> go.Figure:
    """Share against rank on log-log axes. `before` are dotted ghosts of the last curves."""
    figure = theme.figure(
        xaxis={"type": "log", "dtick": 1, "title": "Rank, from the most frequent"},
        yaxis={"type": "log", "dtick": 1, "title": "Share of all occurrences", "ticksuffix": "%"},
    )

    def add(frequencies: Frequencies, color: str, name: str = "") -> None:
        present = int((frequencies.counts > 0).sum())
        ranks = np.unique(np.rint(np.geomspace(1, present, 150)).astype(int))
        figure.add_scatter(
            x=ranks,
            y=100 * frequencies.counts[ranks - 1] / frequencies.counts.sum(),
            text=[theme.escape(frequencies.names[rank - 1]) for rank in ranks],
            hovertemplate="<b>%{text}</b><br>rank %{x}, %{y:.2r}%<extra></extra>",
            mode="lines",
            line={"color": color, "width": 3 if name else 2, "dash": "solid" if name else "dot"},
            opacity=1 if name else 0.8,
            name=theme.escape(name),
            showlegend=bool(name),
        )

    for ghost, color in zip(before[::-1], _COLORS[::-1], strict=False):
        add(ghost, color)
    for (name, frequencies), color in zip(curves.items(), _COLORS, strict=True):
        add(frequencies, color, name)
    if before:
        line = {"color": theme.MUTED, "dash": "dot"}
        figure.add_scatter(x=[None], y=[None], mode="lines", line=line, name="Before redrawing")
    return figure


def window_figure(
    graph: Graph, walk: np.ndarray, radii: np.ndarray, centre: int, window: int, narrow: bool
) -> go.Figure:
    """The walk from left to right, with an arc for each pair: forwards above, backwards below.

    A narrow figure shows only the places round the centre.
    """
    places, pairs = np.arange(len(walk)), window_pairs(radii)
    names = [theme.escape(graph.display_names[row][:16]) for row in walk]
    short = max(map(len, names)) <= 2 and (narrow or len(walk) <= 50)
    shown = min(len(walk), _PLACES_IF_NARROW) if narrow else len(walk)
    first = np.clip(centre - shown // 2, 0, len(walk) - shown)
    reach = max(window, 4) / 2 + 0.6
    figure = theme.figure(
        xaxis=BARE | {"range": [first - 0.6, first + shown - 0.4]},
        yaxis=BARE | {"range": [-reach, reach]},
        showlegend=False,
        margin_t=8,
    )
    own = pairs[:, 0] == centre
    for half, color in ((window, 0.07), (radii[centre], 0.16)):
        left, right = max(centre - half, 0) - 0.5, min(centre + half, len(walk) - 1) + 0.5
        fill = theme.translucent(theme.ACCENT, color)
        figure.add_shape(
            type="rect",
            x0=left,
            x1=right,
            y0=0,
            y1=1,
            yref="paper",
            fillcolor=fill,
            line_width=0,
            layer="below",
        )
    figure.add_trace(_arcs(pairs[~own], color=EDGE, width=0.8))
    figure.add_trace(_arcs(pairs[own], color=theme.ACCENT, width=2.5))
    figure.add_trace(
        segments(np.array([[0, 0]]), np.array([[len(walk) - 1, 0]]), color=theme.MUTED)
    )
    role = np.where(places == centre, 0, np.where(np.isin(places, pairs[own, 1]), 1, 2))
    figure.add_scatter(
        x=places,
        y=np.zeros(len(walk)),
        mode="markers+text" if short else "markers",
        text=names,
        textfont={"color": np.array(["#FFFFFF", ON_PALE, ON_PALE])[role], "size": 13},
        marker={
            "size": 24 if short else 12,
            "color": np.array([theme.ACCENT, "#E4E4FB", PALE])[role],
            "line": {"color": theme.ACCENT, "width": np.where(role < 2, 2, 0)},
            "opacity": 1,
        },
        hovertemplate="%{text}<extra></extra>",
    )
    if not short:
        figure.update_xaxes(
            visible=True, showgrid=False, tickvals=places, ticktext=names, tickangle=-60
        )
    return figure


def _arcs(pairs: np.ndarray, **line: object) -> go.Scatter:
    angles = np.r_[np.linspace(0, np.pi, 21), np.nan]
    middle, half = pairs.mean(axis=1)[:, None], np.diff(pairs, axis=1) / 2
    x, y = (middle - half * np.cos(angles)).ravel(), (half * np.sin(angles)).ravel()
    return go.Scatter(x=x.astype("f4"), y=y.astype("f4"), mode="lines", line=line, hoverinfo="skip")
