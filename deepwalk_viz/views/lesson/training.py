"""Algorithm 1 with its running line, and the loss so far."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from deepwalk_viz.lesson.recording import Moment, Recording
from deepwalk_viz.report import count
from deepwalk_viz.views import theme
from deepwalk_viz.views.browser import Data
from deepwalk_viz.views.scatter import Frame, scatter_data

# Name, indent and text of each line.
ALGORITHM = (
    ("start", 0, "draw Φ at random; build the tree"),
    ("passes", 0, "<b>repeat</b> γ times:"),
    ("shuffle", 1, "shuffle the nodes"),
    ("nodes", 1, "<b>for each</b> node:"),
    ("walk", 2, "walk t nodes from it"),
    ("positions", 2, "<b>for each</b> centre u on the walk:"),
    ("loss", 3, "J = −log Pr(u | Φ(v)), each v in window"),
    ("descend", 3, "Φ −= α ∂J/∂Φ, and Ψ likewise"),
    ("end", 0, "<b>return</b> Φ"),
)
_LETTERS = 90  # room for the part of the walk round its centre


def running_lines(recording: Recording, position: int) -> tuple[str, ...]:
    """The lines that run next, after this many positions."""
    length = recording.params.walk_length
    if position in (0, recording.total):
        return ("end",) if position else ("start",)
    if position % length:
        return ("loss", "descend")
    return ("walk",) if position % (length * len(recording.graph)) else ("shuffle",)


def algorithm_html(recording: Recording, now: Moment) -> str:
    params, nodes = recording.params, len(recording.graph)
    number, place = divmod(min(now.position, recording.total - 1), params.walk_length)
    counters = {
        "passes": f"{number // nodes + 1} of {params.walks_per_node}",
        "nodes": f"{number % nodes + 1:,} of {nodes:,}",
        "positions": f"{place + 1} of {params.walk_length}",
    }
    running = running_lines(recording, now.position)
    lines = "".join(
        f'<li style="padding-left: {0.5 + 0.8 * indent}em"'
        f' aria-current="{str(name in running).lower()}">'
        f"<span>{text}</span><small>{counters.get(name, '')}</small></li>"
        for name, indent, text in ALGORITHM
    )
    names = [recording.graph.display_names[row][:16] for row in now.walk]
    room = int(_LETTERS / (np.mean([len(name) for name in names]) + 2))
    first = max(0, min(now.place - room // 2, len(names) - room))
    roles = {int(place): "context" for place in now.window} | {now.place: "centre"}
    words = "".join(
        f'<span class="{roles.get(place, "")}">{escape(name)}</span>'
        for place, name in enumerate(names[first : first + room], first)
    )
    return f'<div class="algorithm"><ol>{lines}</ol><p class="words">{words}</p></div>'


def vectors_data(recording: Recording, now: Moment) -> Data:
    """The vectors at each checkpoint so far and now, with the window's nodes ringed."""
    rows = np.flatnonzero(recording.graph.degrees)
    states = [*zip(recording.positions, recording.models, strict=True)]
    states = [state for state in states if state[0] < now.position] + [(now.position, now.model)]
    frames = [Frame(model.phi[rows], f"Φ after {count(done, 'step')}") for done, model in states]
    lit = now.walk[[now.place, *now.window] if len(now.window) else []]
    return scatter_data(recording.graph, frames, rows=rows, highlight=dict.fromkeys(lit), axes=True)


def loss_figure(recording: Recording, now: Moment) -> go.Figure:
    past = recording.positions < now.position
    steps = np.r_[recording.positions[past], now.position] + 1
    losses = np.r_[recording.losses[past], now.loss]
    low, high = recording.losses.min(), recording.losses.max()
    margin = 0.12 * (high - low) + 1e-3
    figure = theme.figure(
        xaxis={
            "type": "log",
            "dtick": 1,
            "range": [-0.1, np.log10(recording.total) + 0.2],
            "title": "Steps",
        },
        yaxis={"range": [low - margin, high + margin], "title": "Mean loss J of all windows"},
        showlegend=False,
    )
    figure.add_scatter(
        x=steps,
        y=losses,
        mode="lines",
        line={"color": theme.ACCENT, "width": 3},
        hovertemplate="%{y:.3f}<extra></extra>",
    )
    figure.add_scatter(
        x=steps[-1:],
        y=losses[-1:],
        mode="markers",
        hoverinfo="skip",
        marker={"size": 11, "color": theme.ACCENT},
    )
    above = {"x": 0.5, "xref": "paper", "y": 1, "yref": "paper", "yanchor": "bottom"}
    return figure.add_annotation(text=f"<b>Loss {now.loss:.3f}</b>", showarrow=False, **above)
