"""A live run as the Playground and the notebook widget show it."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from deepwalk_viz.display import duration, memory
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.scoring import F1
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.jobs import Job
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.live.workspace import Workspace
from deepwalk_viz.model.cost import check_fits, estimate
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.report import count
from deepwalk_viz.views import theme
from deepwalk_viz.views.colouring import Colouring
from deepwalk_viz.views.scatter import Frame, scatter_data

METHOD_NAMES = {"umap": "UMAP", "pca": "PCA", "vectors": "The vectors"}
MEASURES = {"micro": "Micro-F1", "macro": "Macro-F1"}
MEASURE_HELP = {
    "Micro-F1": "Of the hidden labels, the share guessed right. Large classes count for more.",
    "Macro-F1": "F1 of each class, averaged. A small class counts as much as a large one.",
}
USUAL_DIMENSIONS = (2, 3, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512)


class Baseline(NamedTuple):
    title: str
    phrase: str
    color: str
    dash: str


BASELINES = {
    "wvrn": Baseline("Neighbour vote", "a vote of neighbours", theme.CONTRAST, "dash"),
    "degree": Baseline("Degree alone", "a guess by degree alone", "#B5566A", "dashdot"),
    "majority": Baseline("Majority", "the commonest class", theme.MUTED, "dot"),
}


def slider_values(name: str, value: int) -> Sequence[int]:
    """Where a parameter's slider can rest: the usual values, and `value` wherever it lies."""
    parameter = PARAMETERS[name]
    if name == "dimensions":  # on an even scale, 2 to 16 would share a few pixels
        return sorted({*USUAL_DIMENSIONS, value})
    return range(parameter.low, max(parameter.slider_high, value) + 1)


def cost(graph: Graph, params: Params) -> str:
    needs = estimate(graph, params)
    return f"about {duration(needs.seconds)} and {memory(needs.bytes)}"


def outcome(embedding: Embedding) -> str:
    took = f"{embedding.seconds:.2f} s" if embedding.seconds < 10 else duration(embedding.seconds)
    return f"{count(embedding.walks_done, 'walk')} in {took}"


def embedding_caption(live: LiveRun) -> str:
    method = next((picture.method for picture in reversed(live.pictures.values())), None)
    if method == "pca" and live.awaits_umap:
        return "PCA until UMAP is ready"
    if method == "vectors":
        return "the vectors themselves"
    if method:
        return f"{live.params.dimensions} dimensions, flattened by {METHOD_NAMES[method]}"
    return "a point for each node's vector"


def shown_frames(live: LiveRun) -> dict[float, Frame]:
    """The timeline so far, by the share of training done."""
    pictures = live.pictures
    umaps = {at: picture for at, picture in pictures.items() if picture.method == "umap"}
    return {
        at: Frame(picture.points, f"{METHOD_NAMES[picture.method]} · {share(at)} trained")
        for at, picture in (umaps or pictures).items()  # never tween from PCA to UMAP
    }


def embedding_data(
    live: LiveRun, hint: str = "Training…", color: Colouring = None
) -> dict[str, Any]:
    """What the scatter component needs to draw the pictures so far, or `hint` if there are none."""
    frames = list(shown_frames(live).values())
    return scatter_data(
        live.graph,
        frames,
        rows=live.subset.plotted,
        color=color or live.subset.communities,
        note=embedding_note(live, color) if frames else hint,
        axes=live.params.dimensions == 2,
    )


def embedding_note(live: LiveRun, color: Colouring = None) -> str:
    plotted, trained = len(live.subset.plotted), int(np.count_nonzero(live.graph.degrees))
    isolated = len(live.graph) - trained
    notes = []
    if live.subset.communities and color in (None, live.subset.communities):
        notes.append("No labels: coloured by detected communities.")
    if plotted < trained:
        notes.append(f"A random sample of {plotted:,} of {trained:,} nodes.")
    if isolated:
        notes.append(f"{count(isolated, 'isolated node')} left out.")
    return " ".join(notes)


def score_texts(live: LiveRun) -> dict[str, str]:
    """The newest scores, by their names."""
    f1 = live.f1
    return {name: f"{getattr(f1, key):.1%}" if f1 else "–" for key, name in MEASURES.items()}


def score_note(live: LiveRun) -> str:
    if live.subset.split is None or live.graph.labels is None:
        return "F1 needs labelled nodes, and this graph has none to test on."
    train, test = map(len, live.subset.split)
    labelled = len(live.graph.labels.labelled)
    sampled = f", sampled from {labelled:,}" if train + test < labelled else ""
    return f"One split: given {count(train, 'labelled node')}, tested on {test:,} more{sampled}."


def known_share(live: LiveRun) -> str:
    """The share of the labelled nodes that the classifier learns from."""
    assert live.subset.split and live.graph.labels
    known = len(live.subset.split.train) / len(live.graph.labels.labelled)
    return f"{100 * known:.2g}%"


def strongest_baseline(live: LiveRun) -> str | None:
    scores = live.subset.baselines
    return max(scores, key=scores.__getitem__, default=None)


def score_figure(live: LiveRun, previous: LiveRun | None = None) -> dict[str, Any]:
    """Micro- and Macro-F1 over training, against the baselines and the run before.

    This is a Plotly figure as a plain dict, which is cheap enough to make at every tick. It always
    has the same traces, some perhaps empty, so that it can be updated in place.
    """
    longest = max(run.params.walks_per_node for run in (live, previous) if run)
    baselines, curves = dict(live.subset.baselines), []
    if strongest_baseline(live) != "degree":
        baselines.pop("degree", None)  # it earns a line only where it is the one to beat
    for name, (label, _, color, dash) in BASELINES.items():
        level = [(x, baselines[name]) for x in (0.0, longest) if name in baselines]
        curves.append((label, level, "lines", {"color": color, "width": 1.5, "dash": dash}))
    ghost = {"color": theme.translucent(theme.ACCENT, 0.5), "width": 2}
    curves.append(("Previous run", _scores(previous), "lines", ghost))
    curves.append(("DeepWalk", _scores(live), "lines+markers", {"color": theme.ACCENT, "width": 2}))

    traces, layout = [], {**_plain_layout(), "annotations": []}
    for axis, (measure, title), top in zip(("", "2"), MEASURES.items(), (1, 0.44), strict=True):
        lines = [_trace(measure, *curve) for curve in curves]
        for rank, line in enumerate(lines):
            traces.append(line | {"yaxis": f"y{axis}", "showlegend": not axis, "legendrank": -rank})
        highest = max((value for line in lines for value in line["y"]), default=100)
        layout[f"yaxis{axis}"] = {
            "domain": [top - 0.44, top],
            "range": [0, min(max(1.15 * highest, 10), 103)],
            "ticksuffix": "%",
            "nticks": 4,
            "ticklabelstandoff": 4,
            "fixedrange": True,
        }
        place = {"x": 0, "y": top, "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        layout["annotations"].append(place | {"text": f"<b>{title}</b>", "showarrow": False})

    ticks = [0]
    for tick in [digit * 10**power for power in range(6) for digit in (1, 2, 5)]:
        if min(tick**0.5 - ticks[-1] ** 0.5, longest**0.5 - tick**0.5) > 0.14 * longest**0.5:
            ticks.append(tick)
    layout["xaxis"] = {
        "title": {"text": "Walks per node so far", "font": {"size": 12}},
        "range": [0, math.sqrt(longest) * 1.03],
        "tickvals": [math.sqrt(tick) for tick in (*ticks, longest)],
        "ticktext": [f"{tick:,}" for tick in (*ticks, longest)],
        "anchor": "y2",
        "showgrid": False,
        "ticklabelstandoff": 4,
        "fixedrange": True,
    }
    return {"data": traces, "layout": layout}


def _trace(measure: str, label: str, points: list, mode: str, line: dict) -> dict[str, Any]:
    return {
        "type": "scatter",
        "name": label,
        "x": [math.sqrt(walks) for walks, _ in points],  # gives the early rise room
        "y": [100 * getattr(f1, measure) for _, f1 in points],
        "customdata": [walks for walks, _ in points],
        "hovertemplate": "%{y:.1f}% after %{customdata:.3~r} walks per node",
        "mode": mode,
        "line": line,
        "marker": {"size": 5},
        "cliponaxis": False,
    }


@cache
def _plain_layout() -> dict[str, Any]:
    figure = theme.figure(
        font={"size": 12},
        legend={"x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top"},
        legend_font_size=11,
        legend_itemclick=False,
        legend_tracegroupgap=0,
        margin={"l": 40, "t": 64, "r": 4},
        showlegend=True,
    )
    return figure.to_plotly_json()["layout"]


def _scores(live: LiveRun | None) -> list[tuple[float, F1]]:
    return [(at * live.params.walks_per_node, f1) for at, f1 in live.scores.items()] if live else []


def share(progress: float) -> str:
    return f"{100 * progress:.1g}%" if progress < 0.01 else f"{int(100 * progress)}%"


class Status(NamedTuple):
    kind: str  # "busy", "error", "untrained", "unfinished" or "trained"
    badge: str
    text: str


def job_status(job: Job, label: str) -> str:
    if job.stopped:
        return "Stopping…"
    if job.place:
        return f"Waiting: number {job.place} in the queue"
    if job.seconds_left is None:
        return f"{label}…"
    return f"{label}: {job.progress:.0%}, {duration(job.seconds_left)} left"


def refusal(workspace: Workspace) -> str | None:
    """Why training could not start, if it could not."""
    try:
        if not workspace.up_to_date:
            check_fits(workspace.graph, workspace.params)
    except InputError as error:
        return str(error)
    return None


def run_status(workspace: Workspace) -> Status:
    job = workspace.runs.training
    if job and not job.done:
        drawing = job.latest and job.latest.ended and not job.stopped
        return Status("busy", "", "Drawing…" if drawing else job_status(job, "Training"))
    if error := (job and workspace.up_to_date and job.error) or refusal(workspace):
        return Status("error", "", error)
    embedding = workspace.embedding
    if embedding is None or not workspace.up_to_date:
        takes = f"takes {cost(workspace.graph, workspace.params)}."
        if embedding is None:
            return Status("untrained", "", f"Training {takes}")
        return Status("unfinished", "Out of date", f"Training again {takes}")
    if embedding.progress < 1:
        stopped = f"Stopped at {share(embedding.progress)}"
        return Status("unfinished", stopped, "What was learnt is kept.")
    if embedding.newcomers is not None:
        return Status("unfinished", "Grown", "Train to learn every vector from the whole graph.")
    return Status("trained", "Trained", outcome(embedding))
