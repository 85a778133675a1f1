"""The search for good settings."""

import time
from collections.abc import Iterator
from dataclasses import replace

import streamlit as st

from deepwalk_viz.evaluation.scoring import usual_fraction
from deepwalk_viz.evaluation.tuning.search import Finding, search
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.params import Params
from deepwalk_viz.ui import jobs, shell, state
from deepwalk_viz.ui.jobs import latest_job

BUDGETS = {10: "10 s", 30: "30 s", 120: "2 min", 600: "10 min", 3600: "1 h"}


def find_settings() -> Finding | None:
    """The budget, the button and the search's progress. Returns the finding so far."""
    graph, current, job = state.current_graph(), state.current_params(), latest_job("search")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget = st.segmented_control(
            "Time budget", BUDGETS, default=30, required=True, format_func=BUDGETS.__getitem__
        )
        busy = bool(job and not job.done)
        pressed = st.button("Search", type="primary", icon=":material/search:", disabled=busy)

    def work(task: Task) -> Iterator[Finding]:
        began = time.monotonic()

        def stop() -> bool:
            task.on_progress((time.monotonic() - began) / budget)
            return task.should_stop()

        return search(graph, current, budget, usual_fraction(graph.labels), should_stop=stop)

    if pressed:  # always anew: it goes on from the trials that are known
        jobs.submit(("search", graph, current, budget, time.monotonic()), work)
        st.rerun()
    if job:
        jobs.show(job, "Searching")
    return job.latest if job else None


def apply(choice: Params) -> None:
    """Train with these w, d, γ and t in the Playground."""
    here = state.workspace()
    here.use_settings(here.graph, replace(choice, seed=here.params.seed))
    st.switch_page(shell.page("playground"))
