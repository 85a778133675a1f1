"""Micro- and Macro-F1 as two averages of the same bars, and the paper's YouTube table."""

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.evaluation.methods import METHODS
from deepwalk_viz.evaluation.reproduction import published
from deepwalk_viz.evaluation.scoring import ClassCounts
from deepwalk_viz.lesson.marks import micro_weights
from deepwalk_viz.views import theme
from deepwalk_viz.views.lesson.graphs import ON_PALE

_METHOD_COLORS = {
    "deepwalk": theme.ACCENT,
    "edge_cluster": theme.CONTRAST,
    "wvrn": theme.PLAIN,
    "majority": theme.MUTED,
}


def two_panels(left: str, right: str, **layout: object) -> go.Figure:
    """A figure with the axes x and x2 side by side, sharing y."""
    return theme.figure(
        xaxis={"domain": [0, 0.46], "title": left},
        xaxis2={"domain": [0.54, 1], "title": right, "anchor": "y"},
    ).update_layout(**layout)


def averages_figure(
    counts: ClassCounts, classes: tuple[str, ...], title: str, first_color: int = 0
) -> go.Figure:
    """Each class is a bar as tall as its F1. The filled share of a panel is its score."""
    present = np.flatnonzero(counts.guessed + counts.actual)
    present = present[np.argsort(-micro_weights(counts)[present], kind="stable")]
    names = [theme.escape(classes[index]) for index in present]
    colors = [theme.class_color(first_color + index) for index in present.tolist()]
    axis = {"range": [0, 1], "showticklabels": False, "showgrid": False, "fixedrange": True}
    figure = two_panels(
        "Width: members + guesses",
        "Equal widths",
        xaxis=axis,
        xaxis2=axis,
        yaxis={
            "range": [0, 1.01],
            "tickformat": ".0%",
            "title": title,
            "fixedrange": True,
        },
        showlegend=False,
        barmode="overlay",
    )
    for xaxis, name, score, widths in (
        ("x", "Micro-F1", counts.f1.micro, micro_weights(counts)[present]),
        ("x2", "Macro-F1", counts.f1.macro, np.full(len(present), 1 / len(present))),
    ):
        bars = {
            "x": widths.cumsum() - widths / 2,
            "width": widths - min(0.006, widths.min() / 3),
            "xaxis": xaxis,
        }
        figure.add_bar(
            **bars,
            y=np.ones(len(present)),
            marker_color=[theme.translucent(c, 0.14) for c in colors],
            customdata=counts.per_class[present],
            hovertext=names,
            hovertemplate="%{hovertext}: %{customdata:.1%}<extra></extra>",
        )
        figure.add_bar(**bars, y=counts.per_class[present], marker_color=colors, hoverinfo="skip")
        figure.add_scatter(
            x=[0, 1],
            y=[score, score],
            xaxis=xaxis,
            mode="lines",
            hoverinfo="skip",
            line={"color": theme.ACCENT, "width": 3, "dash": "dash"},
        )
        for x, width, text in zip(bars["x"], widths, names, strict=True):
            if width > 0.06:
                figure.add_annotation(
                    x=x,
                    xref=xaxis,
                    y=0,
                    yanchor="bottom",
                    text=text[:16],
                    showarrow=False,
                    font_color=ON_PALE,
                    bgcolor="rgba(255, 255, 255, 0.8)",
                    textangle=0 if width > 0.03 * len(text[:16]) else -90,
                    yshift=4,
                )
        figure.add_annotation(
            x=0.5,
            xref=xaxis,
            y=1,
            yref="paper",
            yanchor="bottom",
            text=f"<b>{name} {score:.1%}</b>",
            showarrow=False,
            font_size=17,
        )
    return figure


def youtube_figure() -> go.Figure:
    """Table 4 of the paper, as published."""
    axis = {"tickformat": ".0%", "tickvals": [0.01, 0.05, 0.1], "showgrid": False}
    figure = two_panels(
        "Micro-F1, by share known",
        "Macro-F1, by share known",
        xaxis=axis,
        xaxis2=axis,
        yaxis={"rangemode": "tozero", "ticksuffix": "%", "title": "YouTube, as published"},
    )
    for (metric, method), rows in published("youtube").groupby(["metric", "method"], sort=False):
        figure.add_scatter(
            x=rows.fraction,
            y=rows.published,
            xaxis="x" if metric == "micro_f1" else "x2",
            name=METHODS[method].title,
            legendgroup=method,
            showlegend=metric == "micro_f1",
            mode="lines",
            line={"color": _METHOD_COLORS[method], "width": 3.5 if method == "deepwalk" else 2},
            hovertemplate="%{y}% with %{x} known",
        )
    return figure
