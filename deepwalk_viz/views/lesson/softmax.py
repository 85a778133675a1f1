"""The Huffman tree with one path lit, and what the tree saves."""

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.softmax import Model, leaf_chances, tree_positions, turns
from deepwalk_viz.views import theme
from deepwalk_viz.views.lesson.graphs import EDGE
from deepwalk_viz.views.theme import BARE, segments

_MAX_NAMED = 40


def distance(hops: float) -> str:
    return {0: "itself", 1: "1 hop", np.inf: "no path"}.get(hops, f"{hops:.0f} hops")


def tree_figure(
    graph: Graph, model: Model, given: int, target: int, hops: np.ndarray, narrow: bool
) -> go.Figure:
    """The tree above; under each leaf, its probability given one node's vector."""
    count = len(graph)
    across, depth = tree_positions(model.tree)
    if count > _MAX_NAMED:  # squeeze the levels below the path, to leave room for its labels
        depth = np.minimum(depth, depth[target] + 0.2 * (depth - depth[target]))
    points = np.column_stack([across, -depth])
    names = np.array([theme.escape(name[:16]) for name in graph.display_names], dtype=object)
    all_fit = not narrow and count <= _MAX_NAMED and max(map(len, names)) <= 2
    spare = 0.16 if narrow else 0.07  # room for the labels of a path along the edge
    named = np.arange(count) if all_fit else np.array([target])
    figure = theme.figure(
        xaxis={
            "range": [-spare * count - 0.5, (1 + spare) * count - 0.5],
            "tickvals": across[named],
            "ticktext": names[named],
            "tickangle": 0,
            "anchor": "y2",
            "showgrid": False,
            "fixedrange": True,
        },
        yaxis=BARE | {"domain": [0.27, 1]},
        yaxis2={
            "domain": [0, 0.25],
            "anchor": "x",
            "nticks": 3,
            "title": "Pr",
            "exponentformat": "none",
            "fixedrange": True,
        },
        legend={
            "y": 1,
            "yanchor": "top",
            "orientation": "v",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        barmode="overlay",
        margin_t=8,
    )
    figure.add_trace(
        segments(points[:-1], points[model.tree.parent[: 2 * count - 2]], color=EDGE, width=1.2)
    )
    steps = turns(model, given, target)
    path = points[[*(step.classifier for step in steps), target]]
    figure.add_trace(
        segments(
            path[-1:],
            np.array([[path[-1, 0], -depth.max() - 0.5]]),
            color=theme.ACCENT,
            dash="dot",
            width=1.5,
        )
    )
    figure.add_scatter(
        x=across[:count],
        y=-depth[:count],
        mode="markers",
        marker={"size": float(np.clip(400 / count, 2, 8)), "color": theme.UNLABELLED},
        text=names,
        hoverinfo="text",
    )
    figure.add_scatter(
        x=path[:, 0],
        y=path[:, 1],
        mode="lines+markers",
        line={"color": theme.ACCENT, "width": 4},
        marker={"size": 11, "symbol": ["square"] * len(steps) + ["circle"], "line_width": 0},
        hoverinfo="skip",
    )
    for step, (x, y) in zip(steps, (path[:-1] + path[1:]) / 2, strict=True):
        figure.add_annotation(
            x=x,
            y=y,
            text=f"<b>{step.chance:.2f}</b>",
            showarrow=False,
            bgcolor=theme.ACCENT,
            font_color="#FFFFFF",
            xanchor="left" if step.yes else "right",
            xshift=9 if step.yes else -9,
            yshift=4,
        )
    figure.update_traces(showlegend=False)
    chances, chosen = leaf_chances(model, given), np.arange(count) == target
    for mask, name, color, least in (
        (~chosen & (hops != 1), "", theme.UNLABELLED, count / 800),
        (~chosen & (hops == 1), "1 hop from v", theme.PLAIN, count / 400),
        (chosen, "u", theme.ACCENT, count / 200),
    ):
        rows = np.flatnonzero(mask)
        figure.add_bar(
            x=across[rows],
            y=chances[rows],
            yaxis="y2",
            name=name,
            showlegend=bool(name),
            width=np.full(len(rows), max(0.8, least)),
            marker={"color": color, "line_width": 0},
            hovertext=[f"{names[row]}, {distance(hops[row])}" for row in rows],
            hovertemplate="%{hovertext}: %{y:.3r}<extra></extra>",
        )
    return figure


def cost_figure(nodes: int, mean_turns: float) -> go.Figure:
    """Dot products for one probability, against the size of the graph."""
    sizes = np.geomspace(2, 1e6, 40)
    figure = theme.figure(
        xaxis={"type": "log", "dtick": 2, "title": "Nodes, |V|"},
        yaxis={"type": "log", "dtick": 2, "title": "Dot products a pair"},
    )
    for name, cost, ours, color in (
        ("Plain softmax, |V|", sizes, nodes, theme.CONTRAST),
        ("Tree, about log₂|V|", np.log2(sizes), mean_turns, theme.ACCENT),
    ):
        hover = "%{y:,.0f} at %{x:,.0f} nodes<extra></extra>"
        figure.add_scatter(
            x=sizes, y=cost, name=name, line={"color": color, "width": 3}, hovertemplate=hover
        )
        figure.add_scatter(
            x=[nodes],
            y=[ours],
            text=[f"{ours:,.1f}".removesuffix(".0")],
            mode="markers+text",
            showlegend=False,
            textposition="top left" if ours == nodes else "bottom right",
            marker={"size": 11, "color": color},
            hoverinfo="skip",
        )
    return figure
