"""The controls and jobs of a sweep."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from deepwalk_viz.cores import cores
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.methods import METHODS, method_cost
from deepwalk_viz.evaluation.tuning.sweeps import (
    SENSITIVITY,
    plan_trials,
    sweep_rows,
    sweep_seconds,
    sweep_table,
)
from deepwalk_viz.evaluation.tuning.trials import Protocol
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui import jobs, state
from deepwalk_viz.ui.evaluate.methods import scoring_job
from deepwalk_viz.ui.jobs import UNASKED_SECONDS, counted, keep_going, latest_job
from deepwalk_viz.views.wording import duration

Grid = dict[str, tuple[int, ...]]

SUGGESTED = {**SENSITIVITY, "window": (1, 2, 5, 10), "walk_length": (5, 10, 20, 40)}


def grid_controls() -> dict[str, str]:
    """One or two parameters, and their values as typed."""
    grid: dict[str, str] = {}
    for label, first in (("Vary", True), ("And", False)):
        options = [None] * (not first) + [name for name in SUGGESTED if name not in grid]
        with st.container(horizontal=True, width="content"):
            name = st.selectbox(
                label,
                options,
                format_func=lambda name: (
                    f"{PARAMETERS[name].title} {PARAMETERS[name].symbol}"
                    if name
                    else "Nothing else"
                ),
                placeholder="Nothing else",
                key=f"sweep {label}",
                persist_state="session",
                width=170,
            )
            if name:
                grid[name] = st.text_input(
                    f"Values of {PARAMETERS[name].symbol}",
                    ", ".join(map(str, SUGGESTED[name])),
                    key=f"values of {name}",
                    persist_state="session",
                    width=190,
                )
    return grid


def numbers(typed: str) -> tuple[int, ...]:
    try:
        return tuple(sorted({int(word) for word in re.findall(r"[^\s,;]+", typed)}))
    except ValueError:
        raise InputError("Write the values as whole numbers, such as 5, 10, 20.") from None


def offer_sweep(
    kind: str, label: str, grids: list[Grid], seeds: int, fractions: tuple[float, ...]
) -> None:
    """A button that starts a sweep. A visitor's first one starts by itself, if it is quick."""
    graph, base = state.current_graph(), state.current_params()
    trials = list(dict.fromkeys(t for grid in grids for t in plan_trials(grid, seeds, base)))
    protocol, seconds = Protocol(fractions), sweep_seconds(graph, trials)
    key = (kind, graph, tuple(tuple(grid.items()) for grid in grids), base, seeds, protocol)
    job = jobs.find(key)
    pressed = st.button(
        "Resume" if job and job.stopped else f"{label} (about {duration(seconds)})",
        type="primary",
        icon=":material/play_arrow:",
        disabled=bool(job and not job.done),
    )
    if pressed or (latest_job(kind) is None and seconds <= UNASKED_SECONDS):
        work = counted(
            lambda stop: sweep_rows(graph, trials, protocol, should_stop=stop),
            len(trials) * len(fractions),
        )
        memory = cores() * max(estimate(graph, params).bytes for params in trials)
        jobs.submit(key, work, again=True, memory=memory)
        st.rerun()


def swept(kind: str) -> tuple[pd.DataFrame, Grid, Params] | None:
    """The last sweep of this kind, as far as it has got: its trials, grid and other settings."""
    if (job := latest_job(kind)) is None:
        return None
    jobs.show(job, "Sweeping")
    key: Any = job.task.key
    if job.stopped and job.done:
        st.caption("Stopped. The finished trials are kept, and will not be computed again.")
    return (sweep_table(job.results), dict(key[2][0]), key[3]) if job.results else None


def netmf_line(grid: Grid, base: Params, fraction: float, metric: str) -> float | None:
    """NetMF's score on a sweep's splits, where γ is swept and w and d are not."""
    graph, repeats = state.current_graph(), Protocol().repeats
    if "walks_per_node" not in grid or {"window", "dimensions"} & set(grid):
        return None
    if len(graph) > (most := METHODS["netmf"].max_nodes):
        st.caption(f"The line for endless walks is offered up to {most:,} nodes.")
        return None
    seconds = method_cost("netmf", graph, base, repeats).seconds
    if not st.checkbox(
        "Show what endless walks would give"
        + f" :gray[about {duration(seconds)}]" * (seconds > UNASKED_SECONDS),
        seconds <= UNASKED_SECONDS,
        key=f"endless {graph.digest}",
        help="NetMF: the limit of DeepWalk with negative sampling, in closed form.",
        persist_state="session",
    ):
        jobs.forget("endless")
        return None
    work = scoring_job("endless", "netmf", graph, base, (fraction,), repeats)
    rows = keep_going({"Scoring NetMF": work})
    return pd.DataFrame(rows)[metric].mean() if len(rows) == repeats else None
