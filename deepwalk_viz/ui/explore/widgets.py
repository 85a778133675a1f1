"""What the sections of the Explore page share."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.graph import Graph
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.job_queue import Task
from deepwalk_viz.views.colouring import node_colors

PATIENCE = 0.15  # seconds; a result this quick comes with the page, and no progress bar flashes
ROW_HEIGHT = 24
DECIMAL = st.column_config.NumberColumn(format="%.2f", width=48)
WHOLE = st.column_config.NumberColumn(format="localized", width=56)


def soon(key: jobs.Key, compute: Callable[[Task], Any], label: str) -> Any:
    """One value from the background, or None, under a line of progress, while it is on its way."""
    fresh = jobs.find(key) is None
    job = jobs.submit(key, lambda task: [compute(task)])
    deadline = time.monotonic() + PATIENCE * fresh
    while not job.done and time.monotonic() < deadline:
        time.sleep(0.005)
    jobs.show(job, label, stoppable=False)
    return job.latest


def names_of(graph: Graph, rows: Sequence[int] | np.ndarray) -> list[str]:
    return [graph.display_names[row] for row in rows]


def node_list(
    graph: Graph,
    rows: np.ndarray,
    columns: dict[str, Any],
    *,
    key: str,
    on_click: Callable[[int], object] | None = None,
    formats: dict[str, Any] | None = None,
    lines: int = 10,
) -> None:
    """A compact table of nodes, each after a dot in its class's colour."""
    table = pd.DataFrame({"dot": "●", "Node": names_of(graph, rows)})
    table = table.assign(**{name: list(values) for name, values in columns.items()})
    inks = [f"color: {color}" for color in node_colors(graph.labels, rows)]
    key = f"{key} {hash(rows.tobytes())}"  # other nodes, so nothing is selected yet

    def click() -> None:
        for place, _ in st.session_state[key].selection.cells if on_click else []:
            on_click(int(rows[place]))  # type: ignore[misc]

    st.dataframe(
        table.style.apply(lambda _: inks, subset=["dot"]),
        key=key,
        hide_index=True,
        column_config={"dot": st.column_config.TextColumn("", width=26, pinned=True)}
        | (formats or {}),
        row_height=ROW_HEIGHT,
        height=37 + ROW_HEIGHT * max(1, min(lines, len(rows))),
        placeholder="",
        on_select=click if on_click else "ignore",
        selection_mode="single-cell",
    )
