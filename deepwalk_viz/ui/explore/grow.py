"""Add edges to the graph, and watch the new nodes settle among the old."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.newcomers import (
    Placement,
    describe_newcomers,
    example_edges,
    place_among,
    place_newcomers,
)
from deepwalk_viz.io.edit import add_edges
from deepwalk_viz.io.unpack import PASTED
from deepwalk_viz.live.jobs import Job, Task
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.report import count
from deepwalk_viz.ui import jobs, state
from deepwalk_viz.ui.explore.node_list import names_of, node_list
from deepwalk_viz.ui.explore.picture import KEPT, Picture, left_out
from deepwalk_viz.ui.jobs import job_result, latest_job
from deepwalk_viz.ui.text import plain
from deepwalk_viz.views.colouring import by_age
from deepwalk_viz.views.scatter import Frame, scatter_data

TEXT, FILE = "new edges", "new edges file"
NO_ROWS = np.empty(0, int)


def growing_job(run: Embedding) -> Job | None:
    job = latest_job("grow")
    return job if job and job.task.key[1] is run else None  # type: ignore[index]


def _start(run: Embedding, picture: Picture, content: bytes, name: str = PASTED) -> None:
    def work(task: Task) -> Iterator[Placement]:
        file = BytesIO(content)
        file.name = name
        for moment in place_newcomers(
            run, add_edges(run.graph, file), picture.rows, task.should_stop
        ):
            task.on_progress(moment.progress)
            yield moment

    needed = estimate(run.graph, run.params).bytes
    jobs.submit(("grow", run, content, name), work, again=True, memory=needed)


def form(run: Embedding, picture: Picture) -> None:
    what = "edges" if run.graph.sequences is None else "sequences"
    st.subheader(f"Add {what}, without training again", anchor=False)
    st.caption(
        "Walks start only from the new nodes. The old vectors stay exactly as they are, so a "
        "classifier that was trained on them keeps working."
    )
    if run.params.engine != "native":
        st.info("Only a run of the native engine can grow. Choose that in the Playground.")
        return

    def paste() -> None:
        if text := st.session_state[TEXT].strip():
            _start(run, picture, text.encode())
        else:
            st.toast(f"Type or paste some {what} first, or try the example.")

    def example() -> None:
        st.session_state[TEXT] = example_edges(run.graph)
        paste()

    def upload() -> None:
        if file := st.session_state[FILE]:
            _start(run, picture, file.getvalue(), file.name)

    hint = f"newcomer, {run.nodes[0]}\nnewcomer, {run.nodes[1]}"
    st.text_area(f"New {what}, one a line", placeholder=hint, height=140, key=TEXT, **KEPT)
    with st.container(horizontal=True):
        st.button("Add them", on_click=paste, type="primary", icon=":material/add:")
        st.button("Try an example", on_click=example)
    st.file_uploader("Or a file of them", key=FILE, on_change=upload)


def outcome(run: Embedding, grown: Embedding) -> None:
    assert grown.newcomers is not None
    graph, placed = grown.graph, len(grown.newcomers)
    st.subheader(f"{count(placed, 'newcomer')} placed", anchor=False)
    added = plain(graph.report.notes[-1])
    st.markdown(f"{added} It took {grown.seconds:.2f} s, and no old vector has changed.")
    with st.container(horizontal=True):
        st.button(
            "Keep", on_click=_keep, args=[run, grown], type="primary", icon=":material/check:"
        )
        st.button("Discard", on_click=jobs.forget, args=["grow"])
    st.caption("Keeping makes this the current graph and run, on every page.")
    if not placed:
        st.info("These edges only join old nodes. To learn from them, keep them and train again.")
        return
    table = job_result(("newcomers", grown), lambda _: describe_newcomers(run, grown), "Describing")
    if table is not None:
        _newcomers(grown, table)


def _newcomers(grown: Embedding, table: pd.DataFrame) -> None:
    assert grown.newcomers is not None
    if adrift := int((~table.joined).sum()):
        st.warning(
            f"No path ties {count(adrift, 'newcomer')} to an old node, so where they land means "
            "nothing. Check the spelling of the ids."
        )
    columns = {"Nearest old node": pd.Series(names_of(grown.graph, table.nearest), table.index)}
    if "predicted" in table:
        columns["Predicted"] = table.predicted
    columns = {name: values.where(table.joined, "") for name, values in columns.items()}
    node_list("Newcomers", grown.graph, table.index.to_numpy(), columns | {"Edges": table.edges})
    if len(table) < len(grown.newcomers):
        st.caption(f"A random {len(table):,} of the newcomers are drawn and listed.")


def _keep(run: Embedding, grown: Embedding) -> None:
    if not state.workspace().keep_grown(run, grown):
        return
    st.session_state[TEXT] = ""
    st.toast("The grown graph and its vectors are now current.")


def growth_data(
    run: Embedding, picture: Picture, moments: list[Placement], by_label: bool
) -> dict[str, Any]:
    """The picture as it is, then with the newcomers at each moment."""
    graph, newcomers = (moments[0].graph, moments[0].rows) if moments else (run.graph, NO_ROWS)
    exact, note = picture.method == "vectors", left_out(run, picture)
    absent = np.full((len(newcomers), 2), np.nan)
    frames = [Frame(np.vstack([picture.points, absent]), "Before" if moments else picture.caption)]
    for moment in moments:
        new = moment.vectors if exact else place_among(picture.points, moment.anchors)
        caption = f"{moment.progress:.0%} settled" if moment.progress else "First guess"
        frames.append(Frame(np.vstack([picture.points, new]), caption))
    if len(newcomers) and not exact:
        note = f"A newcomer is drawn amid its nearest old vectors. {note}"
    return scatter_data(
        graph,
        frames,
        rows=np.concatenate([picture.rows, newcomers]),
        color=None if by_label else by_age(graph, newcomers),
        highlight=newcomers,
        note=note,
        axes=exact,
        steady=True,
    )
