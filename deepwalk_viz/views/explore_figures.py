"""Explore's figures: of single nodes and regions, of the whole space, and of two runs."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from deepwalk_viz.explore.comparison import Comparison
from deepwalk_viz.explore.geometry import FURTHER
from deepwalk_viz.explore.surroundings import MAX_HOPS, Surroundings
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count
from deepwalk_viz.views import theme
from deepwalk_viz.views.colouring import MAX_CATEGORIES, Colouring, main_class, node_marks
from deepwalk_viz.views.scatter import Scale
from deepwalk_viz.views.theme import BARE, segments

MAX_BARS = 8
DRAWING_PIXELS = (340, 210)  # of a neighbourhood, at its smallest
_VALUE = "%{text}: %{customdata:,.6~g}<extra></extra>"
MAX_DOTS, DEGREE_BINS = 3_000, 12
DASHED = {"color": theme.MUTED, "dash": "dot", "width": 1.5}


def cloud(
    graph: Graph,
    rows: np.ndarray,
    points: np.ndarray,
    color: Colouring,
    chosen: int | None = None,
    note: str = "",
    lassoed: np.ndarray | None = None,
) -> go.Figure:
    """These rows at their points in three dimensions, with `chosen` and `lassoed` marked."""
    axis = {"visible": False, "showspikes": False}
    figure = theme.figure(
        scene={"xaxis": axis, "yaxis": axis, "zaxis": axis, "aspectmode": "data"},
        scene_camera_eye={"x": 1.05, "y": 1.05, "z": 0.7},
        legend={"y": 0, "yanchor": "top", "itemsizing": "constant", "maxheight": 70},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
    corner = {"xref": "paper", "yref": "paper", "x": 0.015, "y": 0.985, "showarrow": False}
    figure.add_annotation(
        text=theme.escape(note).replace("\n", "<br>"), font_size=12, align="left", **corner
    )
    names = np.array([theme.escape(graph.display_names[row]) for row in rows.tolist()], object)
    size = float(np.clip(60 / len(rows) ** 0.4, 1.5, 7))

    def add(which: Any, marker: dict[str, Any], name: str = "", **more: Any) -> None:
        x, y, z = points[which].T
        trace = {"mode": "markers", "hoverinfo": "text+name" if name else "text"} | more
        marker = {"size": size} | marker
        figure.add_scatter3d(
            x=x,
            y=y,
            z=z,
            text=names[which],
            marker=marker,
            name=name,
            showlegend=bool(name),
            **trace,
        )

    if isinstance(color, Scale):
        values = color.values[rows]
        known = np.isfinite(values)
        add(
            known,
            scale_marker(color, values[known]),
            customdata=values[known],
            hovertemplate=_VALUE,
        )
        add(~known, {"color": theme.UNLABELLED})
    elif color is None:
        add(slice(None), {"color": theme.PLAIN})
    else:
        main = main_class(color, rows)
        shown = np.intersect1d(color.largest(MAX_CATEGORIES), main)
        for index in shown:
            add(
                main == index,
                {"color": theme.class_color(index)},
                theme.escape(color.classes[index]),
            )
        if (rest := ~np.isin(main, shown)).any():
            add(
                rest, {"color": theme.UNLABELLED}, "others" if main[rest].max() >= 0 else "no label"
            )
    if lassoed is not None and len(lassoed):
        ring = {"color": theme.ACCENT, "size": size + 3, "symbol": "circle-open"}
        add(np.isin(rows, lassoed), ring, "selected")
    if chosen is not None:
        mark = {"color": theme.ACCENT, "size": size + 4, "symbol": "diamond"}
        add(rows == chosen, mark, mode="markers+text", textfont={"size": 15, "weight": 600})
    return figure


def scale_marker(scale: Scale, values: np.ndarray) -> dict[str, Any]:
    bar: dict[str, Any] = {"title": theme.escape(scale.title), "thickness": 10, "len": 0.5}
    if scale.log:
        ticks = np.unique(np.geomspace(values.min(), values.max(), 5).round())
        bar |= {"tickvals": np.log(ticks), "ticktext": [f"{tick:,.0f}" for tick in ticks]}
        values = np.log(values)
    return {"color": values, "colorscale": theme.SEQUENTIAL, "colorbar": bar | {"outlinewidth": 0}}


def neighbourhood(graph: Graph, around: Surroundings, classes: Labels | None = None) -> go.Figure:
    """The node among its neighbours, with its nearest vectors ringed. `customdata` is the row."""
    rows, points = around.drawn, around.points
    figure = theme.figure(xaxis=BARE, yaxis=BARE, showlegend=False, margin={"t": 0, "b": 0})
    own = (rows[around.edges] == around.row).any(axis=1)
    for edges, alpha, width in ((around.edges[~own], 0.22, 1), (around.edges[own], 0.7, 1.3)):
        color = theme.translucent(theme.MUTED, alpha)
        figure.add_trace(segments(*points[edges.T], color=color, width=width))

    near, centre = np.isin(rows, around.nearest), rows == around.row
    ring = {"symbol": "circle-open", "size": 20, "color": theme.ACCENT, "line_width": 1.5}
    figure.add_scatter(
        x=points[near, 0], y=points[near, 1], mode="markers", marker=ring, hoverinfo="skip"
    )
    names = [graph.display_names[row] for row in rows]
    wanted = np.r_[np.flatnonzero(centre), np.flatnonzero(near | (len(rows) <= 16))]
    named = _with_room(points, names, wanted)
    colors, symbols = node_marks(classes or graph.labels, rows)
    marker = {
        "size": np.where(centre, 24, 12),
        "color": colors,
        "symbol": symbols,
        "opacity": 1,
        "line_width": 0,
    }
    figure.add_scatter(
        x=points[:, 0],
        y=points[:, 1],
        mode="markers+text",
        marker=marker,
        text=[theme.shortened(name) if on else "" for name, on in zip(names, named, strict=True)],
        textposition="top center",
        textfont={"size": 12, "weight": np.where(centre, 700, 400).tolist()},
        cliponaxis=False,
        customdata=rows.tolist(),
        hovertext=[_about(graph, around, place) for place in range(len(rows))],
        hoverinfo="text",
        unselected_marker_opacity=1,
    )
    return figure


def _with_room(points: np.ndarray, names: list[str], wanted: np.ndarray) -> np.ndarray:
    """Which of the `wanted` names, taken in turn, fit without covering an earlier one."""
    x, y = (points / np.maximum(np.ptp(points, axis=0), 1e-9) * DRAWING_PIXELS).T
    half_width = 3.2 * np.minimum([len(name) for name in names], 18)
    named = np.zeros(len(names), bool)
    for i in wanted:
        covered = (abs(x - x[i]) < half_width + half_width[i]) & (abs(y - y[i]) < 14)
        named[i] |= not (covered & named).any()
    return named


def _about(graph: Graph, around: Surroundings, place: int) -> str:
    row, hops = around.drawn[place], int(around.hops[place])
    lines = [graph.display_names[row], *(graph.labels.of(row)[:5] if graph.labels else [])]
    if row != around.row:
        far = count(hops, "hop") if hops > 0 else f"not within {MAX_HOPS} hops"
        lines.append(f"{far}, similarity {around.cosines[row]:.2f}")
    return "<br>".join(map(theme.escape, lines))


def class_mix(labels: Labels, rows: np.ndarray) -> go.Figure:
    """The share of these rows in their commonest classes, beside that of the whole graph."""
    sizes = np.bincount(labels.matrix[rows].indices, minlength=len(labels.classes))
    order = np.argsort(-sizes, kind="stable")[: min(MAX_BARS, np.count_nonzero(sizes))]
    places, shares = list(range(len(order))), sizes[order] / len(rows)
    overall = labels.sizes[order] / labels.matrix.shape[0]
    ticks = [
        f"{theme.shortened(labels.classes[index])}  <b>{share:.0%}</b>"
        for index, share in zip(order, shares, strict=True)
    ]
    figure = theme.figure(
        height=64 + 24 * len(order),
        xaxis={"tickformat": ".0%", "rangemode": "tozero", "fixedrange": True},
        yaxis={"tickvals": places, "ticktext": ticks, "autorange": "reversed", "showgrid": False},
        legend={"x": 1, "xanchor": "right", "itemclick": False},
        margin={"t": 24},
    )
    figure.add_bar(
        x=shares,
        y=places,
        orientation="h",
        marker_color=[theme.class_color(index) for index in order],
        hovertext=[f"{theme.escape(labels.classes[i])}: {sizes[i]:,}" for i in order],
        hoverinfo="text",
        showlegend=False,
    )
    return figure.add_scatter(
        x=overall,
        y=places,
        mode="markers",
        name="share in the whole graph",
        marker={"symbol": "line-ns", "size": 14, "line": {"width": 2.5, "color": theme.MUTED}},
        hovertemplate="%{x:.1%} of the whole graph<extra></extra>",
        showlegend=True,
    )


def faithfulness_curve(table: pd.DataFrame) -> go.Figure:
    """For `geometry.faithfulness`."""
    figure = theme.figure(
        height=260,
        xaxis={"title": "Nearest neighbours compared", "type": "log"},
        xaxis_tickvals=[1, 2, 5, 10, 20, 50, 100],
        yaxis={"title": "Kept", "range": [0, 1.03], "tickformat": ".0%"},
        hovermode="x",
    )
    line = {"color": theme.ACCENT}
    figure.add_scatter(x=table.index, y=table.kept, name="This picture", line=line, mode="lines")
    return figure.add_scatter(
        x=table.index, y=table.chance, name="Random points", line=DASHED, mode="lines"
    )


def similarity_boxes(table: pd.DataFrame, window: int) -> go.Figure:
    """For `geometry.similarity_by_hops`, with a line at the furthest that a window reaches."""
    places = np.where(
        table.index == FURTHER, table.index[table.index < FURTHER].max() + 1, table.index
    )
    ticks = ["further" if hops == FURTHER else str(hops) for hops in table.index]
    figure = theme.figure(
        xaxis={"title": "Hops apart in the graph", "tickvals": places, "ticktext": ticks},
        yaxis={"title": "Cosine similarity", "zeroline": True, "zerolinecolor": theme.GRID},
        showlegend=False,
    )
    figure.add_box(
        x=places,
        lowerfence=table.p5,
        q1=table.p25,
        median=table["median"],
        q3=table.p75,
        upperfence=table.p95,
        line={"color": theme.ACCENT, "width": 1.5},
        fillcolor=theme.translucent(theme.ACCENT, 0.25),
        width=0.5,
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=places,
        y=table["median"],
        mode="markers",
        marker={"color": theme.ACCENT, "size": 7},
        customdata=table.pairs,
        hovertemplate="Median %{y:.2f} over %{customdata:,} pairs<extra></extra>",
    )
    if window < table.index[table.index < FURTHER].max():
        note = {"text": f" no window reaches past w={window}", "font_color": theme.MUTED}
        figure.add_vline(window + 0.5, line=DASHED, annotation=note)
    return figure


def length_dots(graph: Graph, table: pd.DataFrame) -> go.Figure:
    """For `geometry.length_by_degree`: a sample of the nodes, and the median over all of them."""
    top = table.degree.max()
    ticks = [step * 10**power for power in range(8) for step in (1, 2, 5)[: 3 if top < 500 else 1]]
    figure = theme.figure(
        xaxis={"title": "Edges at a node", "type": "log", "tickvals": ticks, "tickformat": ",d"},
        yaxis={"title": "Length of the vector", "rangemode": "tozero"},
    )
    # Hubs are rare and are what the chart is about, so the largest are always in the sample.
    rows = np.union1d(
        sample_rows(table.index.to_numpy(), MAX_DOTS), table.degree.nlargest(30).index
    )
    few = len(rows) < 500
    figure.add_scatter(
        x=table.degree[rows],
        y=table.length[rows],
        mode="markers",
        name="Nodes" if len(rows) == len(table) else f"{len(rows):,} of the nodes",
        marker={"color": theme.ACCENT, "size": 8 if few else 4, "opacity": 0.6 if few else 0.3},
        text=[theme.escape(graph.display_names[row]) for row in rows],
        hovertemplate="%{text}: %{x:,} edges, length %{y:.2f}<extra></extra>",
    )
    medians = table.groupby(pd.cut(np.log(table.degree), DEGREE_BINS)).median()
    return figure.add_scatter(
        x=medians.degree,
        y=medians.length,
        mode="lines",
        name="Median",
        line={"color": theme.CONTRAST, "width": 2.5},
        hoverinfo="skip",
    )


def overlap_bars(comparison: Comparison) -> go.Figure:
    """How many nodes keep each number of their nearest neighbours."""
    most = comparison.neighbours
    nodes = np.bincount((comparison.table.overlap * most).round().astype(int), minlength=most + 1)
    figure = theme.figure(
        height=190,
        xaxis={"title": f"Neighbours kept, of {most}", "dtick": max(1, most // 10)},
        yaxis_title="Nodes",
        margin={"t": 4},
    )
    return figure.add_bar(
        y=nodes,
        marker={"color": np.arange(most + 1), "colorscale": theme.SEQUENTIAL},
        hovertemplate="%{y:,} keep %{x}<extra></extra>",
    )
