"""Figures of the space as a whole: what it encodes, what a picture keeps, what two runs share."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from deepwalk_viz.explore.comparison import Comparison
from deepwalk_viz.explore.geometry import FURTHER
from deepwalk_viz.graph import Graph, sample_rows
from deepwalk_viz.views import theme

MAX_DOTS, DEGREE_BINS = 3_000, 12
DASHED = {"color": theme.MUTED, "dash": "dot", "width": 1.5}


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
        marker_cmin=np.flatnonzero(nodes)[0],  # the range that the scatter gives the same colours
        marker_cmax=np.flatnonzero(nodes)[-1],
        hovertemplate="%{y:,} keep %{x}<extra></extra>",
    )
