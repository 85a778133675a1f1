"""Two runs, one morphing into the other."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.comparison import MAX_MEASURED, Comparison, both_runs, measure_overlap
from deepwalk_viz.io.saved_run import load_run
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.live.run import is_small
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.model.training import train
from deepwalk_viz.report import count
from deepwalk_viz.ui import components, jobs, state
from deepwalk_viz.ui.explore.node_list import node_list
from deepwalk_viz.ui.explore.picture import KEPT, PROJECTION_TITLES, projected
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.widgets import download
from deepwalk_viz.views.explore_figures import overlap_bars
from deepwalk_viz.views.live import cost
from deepwalk_viz.views.scatter import Frame, Scale, scatter_data

LISTED = 200
MAX_PAIRS = 2_000_000_000  # a large graph has fewer of its nodes measured, each against all
SOURCES = ("Another seed", "An earlier run", "A saved run")


def other_run(run: Embedding) -> Embedding | None:
    """Let the user choose a run to set against this one."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Compare with", width="content")
        source = st.segmented_control(
            "Compare with",
            SOURCES,
            default=SOURCES[0],
            required=True,
            label_visibility="collapsed",
            key="compare with",
            **KEPT,
        )
    return (_another_seed, _earlier, _saved)[SOURCES.index(source)](run)


def _another_seed(run: Embedding) -> Embedding | None:
    graph, params = run.graph, run.params.with_next_seed()

    def work(task: Task) -> Iterator[Embedding]:
        hooks: dict[str, Any] = {"should_stop": task.should_stop, "on_progress": task.on_progress}
        yield from train(graph, params, snapshots=1, **hooks)

    def start() -> None:
        jobs.submit(key, work, again=True, memory=estimate(graph, params).bytes)

    key = ("another seed", graph, params)
    if jobs.find(key) is None and is_small(graph, params):
        start()
    job = jobs.find(key)
    if job:
        jobs.show(job, f"Training with seed {params.seed}")
    if job is None or (job.done and (job.stopped or job.error)):
        st.button(f"Train with seed {params.seed}", on_click=start, type="primary")
        st.caption(f"The same settings, with other random numbers. It takes {cost(graph, params)}.")
        return None
    return job.latest


def _earlier(run: Embedding) -> Embedding | None:
    numbered = enumerate(state.run_history(), 1)
    runs = {f"{n}. {other.graph.title}: {_settings(other)}": other for n, other in numbered}
    runs = {name: other for name, other in reversed(runs.items()) if other is not run}
    if not runs:
        st.info(
            "This is the first run of your visit. Change a setting in the Playground, then return."
        )
        return None
    return runs[st.selectbox("Earlier run", runs, label_visibility="collapsed")]


def _saved(_run: Embedding) -> Embedding | None:
    file = st.file_uploader("A run saved from the Export menu, as .npz")
    if file is None:
        return None
    return job_result(("saved run", file.file_id), lambda _: load_run(file), "Reading")


def _settings(run: Embedding) -> str:
    notes = [f"{run.params}, seed {run.params.seed}"]
    notes += ["negative sampling"] * (run.params.objective == "negative")
    notes += ["gensim"] * (run.params.engine == "gensim")
    return ", ".join(notes + [f"stopped at {run.progress:.0%}"] * (run.progress < 1))


def comparison_of(run: Embedding, other: Embedding) -> tuple[Comparison, Embedding] | None:
    """The comparison, and a run of both runs' vectors, so that one projection places them all."""

    def compute(task: Task) -> tuple[Comparison, Embedding]:
        limit = min(MAX_MEASURED, max(1_000, MAX_PAIRS // len(run.graph)))
        comparison = measure_overlap(run, other, None, limit, task.should_stop)
        vectors = both_runs(run, comparison)
        return comparison, replace(run, vectors=vectors, trained=np.ones(len(vectors), bool))

    return job_result(("comparison", run, other), compute, "Comparing")


def nothing_yet(run: Embedding) -> dict[str, Any]:
    return scatter_data(run.graph, [], rows=np.empty(0, int), note="Both runs will appear here.")


def morph(
    run: Embedding,
    other: Embedding,
    comparison: Comparison,
    both: Embedding,
    settings: dict[str, Any],
    by_label: bool,
) -> dict[str, Any]:
    points, method = projected(both, kind="both runs", **settings)
    ours, theirs = np.split(points, 2)
    rows, kept = comparison.table.index.to_numpy(), np.full(len(run.graph), np.nan)
    kept[rows] = comparison.table.overlap * comparison.neighbours
    return scatter_data(
        run.graph,
        [Frame(theirs, f"Other: {_settings(other)}"), Frame(ours, f"This: {_settings(run)}")],
        rows=rows,
        color=None if by_label else Scale("Neighbours kept", kept),
        highlight=np.intersect1d(st.session_state.get("unstable", []), rows),
        note=f"{PROJECTION_TITLES[method]} of both runs, aligned by Procrustes. Play to morph.",
        axes=method == "vectors",
        steady=True,
    )


def summary(run: Embedding, other: Embedding, comparison: Comparison) -> None:
    table, most = comparison.table, comparison.neighbours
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
        run.graph,
        rows,
        {"Kept": (worst * most).round().astype(int), "Edges": run.graph.degrees[rows]},
        on_click=lambda row: st.session_state.update(unstable=[row]),
        lines=8,
    )
    ours, theirs = (int(one.trained.sum()) - comparison.common for one in (run, other))
    notes = [f"The runs have {comparison.common:,} nodes in common."]
    notes += [f"{ours:,} only in this run and {theirs:,} only in the other are left out."] * bool(
        ours or theirs
    )
    notes += [f"A random {len(table):,} are measured."] * (len(table) < comparison.common)
    st.caption(" ".join(notes))
