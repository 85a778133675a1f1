"""Two runs, one morphing into the other."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.comparison import MAX_MEASURED, Comparison, both_runs, measure_overlap
from deepwalk_viz.io.saved_run import load_run
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.live.run import is_quick
from deepwalk_viz.live.saved import run_name
from deepwalk_viz.live.source import structure
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.model.training import train
from deepwalk_viz.report import count
from deepwalk_viz.ui import components, jobs, state
from deepwalk_viz.ui.explore.focus import menu, switch
from deepwalk_viz.ui.explore.node_list import node_list
from deepwalk_viz.ui.explore.picture import PROJECTION_TITLES, projected, turned_like_playground
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import download, drop_zone, press
from deepwalk_viz.views.explore_figures import overlap_bars
from deepwalk_viz.views.live import cost
from deepwalk_viz.views.scatter import Frame, Scale, scatter_data

LISTED = 200
MAX_PAIRS = 2_000_000_000  # a large graph has fewer of its nodes measured, each against all
SOURCES = {"seed": "Another seed", "earlier": "An earlier run", "saved": "A saved run"}


def other_run(embedding: Embedding) -> Embedding | None:
    """Let the user choose a run to set against this one."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Compare with", width="content")
        source = switch("Compare with", "compare with", SOURCES)
    if source == "saved":
        return _saved()
    return _another_seed(embedding) if source == "seed" else _earlier(embedding)


def _another_seed(embedding: Embedding) -> Embedding | None:
    graph, params = embedding.graph, embedding.params.with_next_seed()

    def work(task: Task) -> Iterator[Embedding]:
        hooks: dict[str, Any] = {"should_stop": task.should_stop, "on_progress": task.on_progress}
        yield from train(graph, params, snapshots=1, **hooks)

    def start() -> None:
        jobs.submit(key, work, again=True, memory=estimate(graph, params).bytes)

    key = ("another seed", graph, params)
    if jobs.find(key) is None and is_quick(graph, params):
        start()
    job = jobs.find(key)
    if job:
        jobs.show(job, f"Training with seed {params.seed}")
    if job is None or (job.done and (job.stopped or job.error)):
        st.button(f"Train with seed {params.seed}", type="primary", **press("seed", start, key))
        st.caption(f"The same settings, with other random numbers. It takes {cost(graph, params)}.")
        return None
    return job.latest


def _earlier(embedding: Embedding) -> Embedding | None:
    runs = {run_name(other): other for other in reversed(state.run_history())}
    runs.pop(run_name(embedding), None)
    if not runs:
        st.info("This is your first run. Change a setting in the Playground, then return.")
        return None
    titles = {
        name: f"{len(runs) - place}. {other.graph.title}: {_settings(other)}"
        for place, (name, other) in enumerate(runs.items())
    }
    return runs[menu("Earlier run", "compare with run", titles)]


def _saved() -> Embedding | None:
    here, name = workspace(), "compare with file"
    drop_zone("A run saved from the Export menu, as .npz", name, partial(here.attach, name))
    if not (entry := here.choice(name)):
        return None

    def read(_task: Task) -> Embedding | None:
        file = here.saved.file(entry)
        return load_run(file.open()) if file else None

    st.caption(f"Comparing with {plain(entry[0])}.")
    return job_result(("saved run", *entry), read, "Reading")


def _settings(embedding: Embedding) -> str:
    params, progress = embedding.params, embedding.progress
    notes = [f"{params}, seed {params.seed}"]
    notes += ["negative sampling"] * (params.objective == "negative")
    notes += ["gensim"] * (params.engine == "gensim")
    return ", ".join(notes + [f"stopped at {progress:.0%}"] * (progress < 1))


def comparison_of(embedding: Embedding, other: Embedding) -> tuple[Comparison, Embedding] | None:
    """The comparison, and a run of both runs' vectors, so that one projection places them all."""

    def compute(task: Task) -> tuple[Comparison, Embedding]:
        limit = min(MAX_MEASURED, max(1_000, MAX_PAIRS // len(embedding.graph)))
        comparison = measure_overlap(embedding, other, None, limit, task.should_stop)
        vectors = both_runs(embedding, comparison)
        return comparison, replace(embedding, vectors=vectors, trained=np.ones(len(vectors), bool))

    return job_result(("comparison", embedding, other), compute, "Comparing")


def nothing_yet(embedding: Embedding) -> dict[str, Any]:
    return scatter_data(
        embedding.graph, [], rows=np.empty(0, int), note="Both runs will appear here."
    )


def morph(
    embedding: Embedding,
    other: Embedding,
    comparison: Comparison,
    both: Embedding,
    settings: dict[str, Any],
    by_label: bool,
) -> dict[str, Any]:
    points, method = projected(both, "both runs", **settings)
    rows, kept = comparison.table.index.to_numpy(), np.full(len(embedding.graph), np.nan)
    if method == "umap":
        points = turned_like_playground(embedding, rows, points)
    ours, theirs = np.split(points, 2)
    kept[rows] = comparison.table.overlap * comparison.neighbours
    return scatter_data(
        embedding.graph,
        [Frame(theirs, f"Other: {_settings(other)}"), Frame(ours, f"This: {_settings(embedding)}")],
        rows=rows,
        color=None
        if by_label
        else Scale("Neighbours kept", kept, limits=(0, comparison.neighbours)),
        highlight=np.intersect1d(workspace().choice(_ringed(embedding), []), rows),
        note=f"{PROJECTION_TITLES[method]} of both runs, aligned by Procrustes. Play to morph.",
        axes=method == "vectors",
        steady=True,
    )


def _ringed(embedding: Embedding) -> str:
    return f"unstable node {structure(embedding.graph)}"


def summary(embedding: Embedding, other: Embedding, comparison: Comparison) -> None:
    table, most = comparison.table, comparison.neighbours
    if comparison.caution:
        st.warning(comparison.caution, icon=":material/warning:")
    st.markdown(
        f"**{comparison.overlap:.0%}** of a node's {count(most, 'nearest vector')} are the same in "
        f"both runs. Chance would give {comparison.chance:.1%}."
    )
    components.chart(overlap_bars(comparison), key="overlap")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("The least stable nodes", anchor=False)
        download("Overlaps", table, "overlap")
    worst = table.overlap.nsmallest(LISTED)
    rows = worst.index.to_numpy()
    node_list(
        "Least stable",
        embedding.graph,
        rows,
        {"Kept": (worst * most).round().astype(int), "Edges": embedding.graph.degrees[rows]},
        on_click=lambda row: workspace().choose(_ringed(embedding), [row]),
        lines=8,
    )
    ours, theirs = (int(one.trained.sum()) - comparison.common for one in (embedding, other))
    notes = [f"The runs have {count(comparison.common, 'node')} in common."]
    notes += [f"{ours:,} only in this run and {theirs:,} only in the other are left out."] * bool(
        ours or theirs
    )
    notes += [f"A random {len(table):,} are measured."] * (len(table) < comparison.common)
    st.caption(" ".join(notes))
