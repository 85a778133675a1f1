"""Pictures of what DeepWalk, and a UMAP of it, cannot do."""

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.lesson.claims import correlation
from deepwalk_viz.lesson.limits import CLOUDS, parameter_count
from deepwalk_viz.views import theme
from deepwalk_viz.views.theme import BARE

KNOWN_SIZES = {"BlogCatalog": 10_312, "YouTube": 1_138_499, "A billion users": 10**9}


def role_scores_figure(scores: dict[str, dict[str, float]]) -> go.Figure:
    figure = theme.figure(yaxis={"range": [0, 1.1], "tickformat": ".0%", "title": "Micro-F1"})
    for method, color in zip(scores["Role"], (theme.ACCENT, theme.UNLABELLED), strict=True):
        figure.add_bar(
            x=[f"Guess the {kind.lower()}" for kind in scores],
            y=[row[method] for row in scores.values()],
            name=method,
            marker_color=color,
            texttemplate="%{y:.0%}",
            textposition="outside",
            hoverinfo="skip",
        )
    return figure


def size_figure(nodes: int, dimensions: int) -> go.Figure:
    """The memory that the parameters take, against the number of nodes."""
    sizes = {"This graph": nodes} | KNOWN_SIZES
    memory = [4 * parameter_count(size, dimensions) for size in sizes.values()]
    figure = theme.figure(
        xaxis={"type": "log", "dtick": 3, "title": "Nodes, |V|", "range": [0, 10]},
        yaxis={"type": "log", "dtick": 3, "title": "Memory", "range": [0, 14]},
        margin_t=8,
    )
    figure.update_xaxes(exponentformat="power").update_yaxes(tickformat="~s", ticksuffix="B")
    figure.add_scatter(
        x=list(sizes.values()),
        y=memory,
        text=list(sizes),
        texttemplate="<b>%{text}</b><br>%{y:.2~s}B",
        mode="lines+markers+text",
        textposition=["bottom right"] * len(KNOWN_SIZES) + ["top left"],
        line={"color": theme.ACCENT, "width": 3},
        marker_size=12,
        cliponaxis=False,
        hovertemplate="%{x:,} nodes, %{y:,} bytes<extra></extra>",
    )
    return figure


def agreement_figure(
    values: np.ndarray, what: str, seeds: tuple[int, int], color: str
) -> go.Figure:
    """The same quantity in two runs, one along each axis."""
    r = correlation(values)
    figure = theme.figure(
        title=_title(what if np.isnan(r) else f"{what}: r = {r:.2f}"),
        xaxis_title=f"Seed {seeds[0]}",
        yaxis_title=f"Seed {seeds[1]}",
    )
    marker = {"size": 4, "color": color, "opacity": 0.5}
    return figure.add_scatter(
        x=values[0], y=values[1], mode="markers", marker=marker, hoverinfo="skip"
    )


def clouds_figure(points: np.ndarray, title: str) -> go.Figure:
    """Clouds of points at one scale along both axes."""
    figure = theme.figure(
        title=_title(title),
        plot_bgcolor=theme.translucent(theme.MUTED, 0.07),
        xaxis=BARE,
        yaxis=BARE | {"scaleanchor": "x"},
        showlegend=False,
    )
    for index, (name, cloud) in enumerate(zip(CLOUDS, points, strict=True)):
        marker = {"size": 6, "color": theme.class_color(index), "opacity": 0.8}
        figure.add_scatter(
            x=cloud[:, 0], y=cloud[:, 1], mode="markers", marker=marker, name=name, hoverinfo="name"
        )
        figure.add_annotation(
            x=cloud[:, 0].mean(), y=cloud[:, 1].max(), text=name, showarrow=False, yshift=16
        )
    return figure


def _title(text: str) -> dict[str, object]:
    return {"text": text, "font_size": 17, "x": 0.5, "xanchor": "center"}
