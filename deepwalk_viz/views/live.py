"""A live run as the Playground and the notebook widget show it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from deepwalk_viz.analysis.live import LiveRun
from deepwalk_viz.analysis.scoring import F1
from deepwalk_viz.graph import Graph
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.run import Run
from deepwalk_viz.views import theme
from deepwalk_viz.views.scatter import Frame, scatter_data
from deepwalk_viz.views.wording import duration, memory

if TYPE_CHECKING:
    import plotly.graph_objects as go

METHOD_NAMES = {"umap": "UMAP", "pca": "PCA", "vectors": "The vectors"}
MEASURES = {"micro": "Micro-F1", "macro": "Macro-F1"}
MEASURE_HELP = {
    "Micro-F1": "Of the hidden labels, the share guessed right. Large classes count for more.",
    "Macro-F1": "F1 of each class, averaged. A small class counts as much as a large one.",
}
USUAL_DIMENSIONS = (2, 3, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512)
BASELINES = {"wvrn": ("Neighbour vote", theme.CONTRAST), "majority": ("Majority", theme.MUTED)}


def slider_values(name: str, value: int) -> Sequence[int]:
    """Where a parameter's slider can rest: the usual values, and `value` wherever it lies."""
    parameter = PARAMETERS[name]
    if name == "dimensions":  # on an even scale, 2 to 16 would share a few pixels
        return sorted({*USUAL_DIMENSIONS, value})
    return range(parameter.low, max(parameter.slider_high, value) + 1)


def cost(graph: Graph, params: Params) -> str:
    needs = estimate(graph, params)
    return f"about {duration(needs.seconds)} and {memory(needs.bytes)}"


def outcome(run: Run) -> str:
    took = f"{run.seconds:.2f} s" if run.seconds < 10 else duration(run.seconds)
    return f"{run.walks_done:,} walks in {took}"


def embedding_caption(live: LiveRun) -> str:
    method = live.frames[-1].method if live.frames else None
    if method == "pca" and live.incomplete:
        return "PCA until UMAP is ready"
    if method == "vectors":
        return "the vectors themselves"
    if method:
        return f"{live.params.dimensions} dimensions, flattened by {METHOD_NAMES[method]}"
    return "a point for each node's vector"


def embedding_data(live: LiveRun, hint: str = "Training…") -> dict[str, Any]:
    """What the scatter component needs to draw the frames so far, or `hint` if there are none."""
    frames = live.frames
    if any(frame.method == "umap" for frame in frames):  # motion must not mean a change of method
        frames = tuple(frame for frame in frames if frame.method == "umap")
    return scatter_data(
        live.graph,
        [
            Frame(f.points, f"{METHOD_NAMES[f.method]} · {_share(f.progress)} trained")
            for f in frames
        ],
        rows=live.rows,
        color=live.communities,
        note=embedding_note(live) if frames else hint,
        axes=live.params.dimensions == 2,
    )


def embedding_note(live: LiveRun) -> str:
    trained = int(np.count_nonzero(live.graph.degrees))
    isolated = len(live.graph) - trained
    notes = []
    if live.communities:
        notes.append("No labels: coloured by detected communities.")
    if len(live.rows) < trained:
        notes.append(f"A random sample of {len(live.rows):,} of {trained:,} nodes.")
    if isolated:
        notes.append(f"{isolated:,} isolated node{'s' * (isolated > 1)} left out.")
    return " ".join(notes)


def score_texts(live: LiveRun) -> dict[str, str]:
    """The newest scores, by their names."""
    f1 = live.f1
    return {name: f"{getattr(f1, key):.1%}" if f1 else "–" for key, name in MEASURES.items()}


def score_note(live: LiveRun) -> str:
    if live.split is None or live.scored is None:
        return "F1 needs labelled nodes, and this graph has none to test on."
    train, test = map(len, live.scored)
    labelled = sum(map(len, live.split))
    sampled = f", sampled from {labelled:,}" if train + test < labelled else ""
    return f"Learnt from {train:,} labelled nodes, tested on {test:,} others{sampled}."


def score_figure(live: LiveRun, previous: LiveRun | None = None) -> "go.Figure":
    """Micro- and Macro-F1 over training, against the baselines and the run before.

    It always has the same traces, some perhaps empty, so that a widget can update it in place.
    """
    longest = max(run.params.walks_per_node for run in (live, previous) if run)
    curves = []
    for name, (label, color) in BASELINES.items():
        level = [(x, live.baselines[name]) for x in (0, longest) if name in live.baselines]
        curves.append((label, level, "lines", {"color": color, "width": 1.5, "dash": "dot"}))
    ghost = {"color": theme.translucent(theme.ACCENT, 0.35), "width": 2}
    curves.append(("Previous run", _scores(previous), "lines", ghost))
    curves.append(("DeepWalk", _scores(live), "lines+markers", {"color": theme.ACCENT, "width": 2}))

    traces, layout = [], {}
    for number, (measure, title) in enumerate(MEASURES.items(), start=1):
        highest = 10.0
        for rank, (label, points, mode, line) in enumerate(curves):
            values = [100 * getattr(f1, measure) for _, f1 in points]
            highest = max([highest, *values])
            traces.append(
                {
                    "type": "scatter",
                    "name": label,
                    "x": [math.sqrt(walks) for walks, _ in points],  # gives the early rise room
                    "y": values,
                    "customdata": [walks for walks, _ in points],
                    "hovertemplate": "%{y:.1f}% after %{customdata:.3~r} walks per node",
                    "yaxis": f"y{number}",
                    "mode": mode,
                    "line": line,
                    "marker": {"size": 5},
                    "cliponaxis": False,
                    "showlegend": number == 1,
                    "legendgroup": label,
                    "legendrank": -rank,
                }
            )
        layout[f"yaxis{number}"] = {
            "title": {"text": title},
            "domain": [0.54, 1] if number == 1 else [0, 0.46],
            "range": [0, min(1.15 * highest, 103)],
            "ticksuffix": "%",
            "nticks": 6,
            "fixedrange": True,
        }
    ticks = [float(f"{longest * share:.2g}") for share in (0, 1 / 16, 1 / 4, 1 / 2)] + [longest]
    layout["xaxis"] = {
        "title": {"text": "Walks per node so far"},
        "range": [0, math.sqrt(longest) * 1.03],
        "tickvals": [math.sqrt(tick) for tick in ticks],
        "ticktext": [f"{tick:,g}" for tick in ticks],
        "anchor": "y2",
        "fixedrange": True,
    }
    legend = {"tracegroupgap": 0, "font": {"size": 12}, "y": 1.03}
    return theme.figure(**layout, legend=legend, showlegend=True).add_traces(traces)


def _scores(live: LiveRun | None) -> list[tuple[float, F1]]:
    if live is None:
        return []
    return [(f.progress * live.params.walks_per_node, f.f1) for f in live.frames if f.f1]


def _share(progress: float) -> str:
    return f"{100 * progress:.2g}%" if 0 < progress < 0.01 else f"{progress:.0%}"
