"""Choosing a graph: a sample, or the user's own files."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BytesIO
from typing import Any

import streamlit as st

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.parts import open_parts
from deepwalk_viz.io.read import read_graph
from deepwalk_viz.io.saved_run import holds_run, load_run
from deepwalk_viz.io.unpack import PASTED
from deepwalk_viz.report import Report
from deepwalk_viz.ui import shell, state
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.visits import current_visit

GRAPH_HELP = (
    "An edge list or matrix (CSV, text, Excel, Parquet), GraphML, GEXF, GML, Pajek, JSON, "
    "Matrix Market, .mat or .npz, zipped or not; or a run that you saved."
)
LABELS_HELP = "A node's id and its class on each row. Not every node needs one."


@dataclass(frozen=True)
class Upload:
    """The user's files, kept because a drop zone forgets them when the page changes or reloads."""

    source: Any = None
    labels: Any = None
    options: dict[str, Any] = field(default_factory=dict)  # for read_graph
    graph: Graph | None = None  # the current graph when these files were last read
    report: Report | None = None  # after an error, as much as could be read
    error: str | None = None


def current_upload() -> Upload:
    """The files behind the current graph, or those that have just failed to replace it."""
    upload = current_visit().upload or Upload()
    if upload.graph not in (None, state.current_graph()):  # a sample has taken their place
        upload = _clear()
    return upload


def read(upload: Upload) -> None:
    """Make these files the current graph. If they cannot be read, nothing else changes."""
    report = error = None
    if upload.source is not None:
        try:
            with st.spinner("Reading…"):
                report = _open(upload)
        except InputError as fault:
            report, error = _without_the_fault(upload), fault.message
    current_visit().upload = replace(
        upload, graph=state.current_graph(), report=report, error=error
    )


def _open(upload: Upload) -> Report | None:
    if holds_run(upload.source.getvalue()):
        run = load_run(upload.source)
        graph = read_graph(upload.source, upload.labels) if upload.labels else run.graph
        state.set_run(replace(run, graph=graph))
        return None
    graph = read_graph(upload.source, upload.labels, **upload.options)
    state.set_graph(graph)
    return graph.report


def _without_the_fault(upload: Upload) -> Report:
    """Enough about the file to offer the choices that could mend it."""
    with suppress(InputError):
        lenient: dict[str, Any] = upload.options | {"weight_column": False, "label_column": False}
        return read_graph(upload.source, **lenient).report
    with suppress(InputError):
        return Report(members=tuple(part.name for part in open_parts(upload.source)))
    return Report()


def _clear() -> Upload:
    current_visit().upload = Upload()
    st.session_state.drops = st.session_state.get("drops", 0) + 1  # new keys empty the zones
    return current_visit().upload


def drop_zones(side_by_side: bool = True) -> None:
    """One for the graph and one for its labels, and what went wrong with them."""
    upload = current_upload()
    source, labels = (f"{zone} {st.session_state.get('drops', 0)}" for zone in ("source", "labels"))

    def take_source() -> None:
        read(Upload(st.session_state[source], st.session_state.get(labels)))

    def take_labels() -> None:
        options = {key: value for key, value in upload.options.items() if "label" not in key}
        read(Upload(upload.source, st.session_state[labels], options))

    with st.grid(2 if side_by_side else 1, min_column_width=280):
        st.file_uploader(
            "Graph file, or a saved run", key=source, on_change=take_source, help=GRAPH_HELP
        )
        st.file_uploader(
            "Label file (optional)", key=labels, on_change=take_labels, help=LABELS_HELP
        )
    if upload.error:
        kept = f"{state.current_graph().title} is still the current graph."
        st.error(plain(f"{upload.error}\n{kept}"), icon=":material/error:")
    elif upload.source is not None and upload.report is None:
        st.success("Reopened the run, with its graph, settings and vectors.")
    elif upload.labels is not None and upload.source is None:
        st.info("The labels are ready. Now add the graph that they belong to.")


def paste_box() -> None:
    def named(key: str) -> BytesIO | None:
        file = BytesIO(st.session_state[key].encode())
        file.name = PASTED
        return file if st.session_state[key].strip() else None

    def take() -> None:
        _clear()
        read(Upload(named("pasted source"), named("pasted labels")))

    with (
        st.popover("Paste", icon=":material/content_paste:"),
        st.form("paste", border=False, width=420),
    ):
        st.text_area("Edges, one a line", placeholder="Ann, Bob\nBob, Cy", key="pasted source")
        st.text_area("Their labels, if any", placeholder="Ann, red\nCy, blue", key="pasted labels")
        st.form_submit_button("Read", type="primary", on_click=take)


def upload_menu() -> None:
    """The drop zones under a button, for a page with little room."""
    with st.popover("Upload", icon=":material/upload:", key="upload menu"), st.container(width=400):
        drop_zones(side_by_side=False)
        st.page_link(
            shell.page("graph"), label="See or change how it was read", icon=":material/hub:"
        )
