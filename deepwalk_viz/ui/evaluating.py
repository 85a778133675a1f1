"""The background jobs behind the Evaluate and Tune pages."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from deepwalk_viz.analysis.cores import ShouldStop
from deepwalk_viz.analysis.evaluation import method_scores
from deepwalk_viz.analysis.methods import method_cost
from deepwalk_viz.analysis.verdict import Verdict
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.export import csv_bytes
from deepwalk_viz.params import Params
from deepwalk_viz.run import Run
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.job_queue import Job, Task, Work
from deepwalk_viz.ui.visits import current_visit

UNASKED_SECONDS = 3  # work up to this long starts by itself
PATIENCE = 0.15  # seconds; a result this quick comes with the page, and no progress bar flashes


def counted(rows: Callable[[ShouldStop], Iterable[Any]], total: int) -> Work:
    """Work that yields these rows, and reports its progress by their number."""

    def work(task: Task) -> Iterator[Any]:
        for done, row in enumerate(rows(task.should_stop), 1):
            task.on_progress(done / total)
            yield row

    return work


def keep_going(key: jobs.Key, work: Work, label: str, memory: int = 0) -> Job:
    """Start a job and show its progress. Once stopped, it waits to be asked again."""
    job = jobs.submit(key, work, memory=memory)
    jobs.show(job, label)
    if job.done and (job.stopped or job.error):
        again = st.button(f"{label}: start again", key=f"again {key[0]}", icon=":material/replay:")
        if again:
            jobs.submit(key, work, again=True, memory=memory)
            st.rerun()
    return job


def soon(key: jobs.Key, compute: Callable[[Task], Any], label: str) -> Any:
    """One value from the background, or None, under a line of progress, while it is on its way."""
    fresh = jobs.find(key) is None
    job = jobs.submit(key, lambda task: [compute(task)])
    deadline = time.monotonic() + PATIENCE * fresh
    while not job.done and time.monotonic() < deadline:
        time.sleep(0.005)
    jobs.show(job, label, stoppable=False)
    return job.latest


def result_of(key: jobs.Key, compute: Callable[[], Any], label: str) -> Any:
    """`soon`, for work that neither stops early nor reports its progress."""
    return soon(key, lambda _: compute(), label)


def latest_job(kind: str) -> Job | None:
    """The job of this kind, whatever the controls say now."""
    return current_visit().jobs.get(kind)


def scoring_job(
    kind: str,
    name: str,
    graph: Graph,
    params: Params,
    fractions: tuple[float, ...],
    repeats: int,
    run: Run | None = None,
) -> tuple[jobs.Key, Work, int]:
    """The key, work and memory to score one method. A baseline's job outlasts a new run."""
    depends_on = {"deepwalk": run, "netmf": (params.window, params.dimensions)}.get(name)
    splits = len(fractions) * repeats
    work = counted(
        lambda stop: method_scores(
            name, graph, params, fractions, repeats, run=run, should_stop=stop
        ),
        splits,
    )
    memory = method_cost(name, graph, params, splits).bytes
    return (kind, graph, depends_on, fractions, repeats), work, memory


def open_tab(names: list[str]) -> tuple[str, DeltaGenerator]:
    """Draw tabs, and give the one that is open: the others must start no work."""
    tabs = st.tabs(names, key="tab", on_change="rerun", bind="query-params")
    return next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)


def show_verdict(verdict: Verdict) -> None:
    box, icon = {
        "better": (st.success, "trending_up"),
        "level": (st.info, "drag_handle"),
        "worse": (st.warning, "trending_down"),
        "no signal": (st.warning, "casino"),
    }[verdict.outcome]
    box(verdict.sentence, icon=f":material/{icon}:")


def show_table(table: pd.DataFrame, columns: dict[str, Any] | None = None) -> None:
    height: Any = "content" if len(table) <= 20 else 560
    st.dataframe(table, hide_index=True, height=height, column_config=columns, placeholder="")


def download(label: str, table: pd.DataFrame, name: str) -> None:
    st.download_button(
        label,
        lambda: csv_bytes(table),
        f"{name}.csv",
        "text/csv",
        key=f"download {name}",
        on_click="ignore",
        icon=":material/download:",
    )
