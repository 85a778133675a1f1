"""The user's own files: taking them, and the questions that they raise."""

from functools import partial

import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.errors import Hint
from deepwalk_viz.io.unpack import PASTED
from deepwalk_viz.live.source import File, Pending, Source
from deepwalk_viz.ui import shell
from deepwalk_viz.ui.visits import peek, workspace
from deepwalk_viz.ui.widgets import drop_zone, mirror, press

GRAPH_HELP = (
    "An edge list or matrix (CSV, text, Excel, Parquet), GraphML, GEXF, GML, Pajek, JSON, "
    "Matrix Market, .mat or .npz, zipped or not; or a run that you saved."
)
LABELS_HELP = "A node's id and its class on each row. Not every node needs one."
MAX_BUTTONS = 6


def drop_zones(columns: int = 2) -> None:
    """One for the graph and one for its labels. Under each stands the file that it holds."""
    here = workspace()
    source, pending = here.offered, here.pending
    with st.grid(columns, min_column_width=280):
        with st.container(gap="xsmall", key="edges-zone"):
            drop_zone("Graph file, or a saved run", "edges", here.take_edges, help=GRAPH_HELP)
            if source.edges:
                _held(source.edges, in_force=source.edges == here.source.edges)
        with st.container(gap="xsmall", key="labels-zone"):
            drop_zone("Label file (optional)", "labels", here.take_labels, help=LABELS_HELP)
            if labels := source.labels:
                with _held(labels, in_force=pending is None or labels == here.source.labels):
                    remove = press("remove labels", partial(here.remove_labels, labels), labels)
                    st.button("Remove", type="tertiary", icon=":material/close:", **remove)


def _held(file: File, in_force: bool) -> st.delta_generator.DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center", height=34, border=False)
    row.badge(
        *(("In use",) if in_force else ("Not in use",)), color="green" if in_force else "gray"
    )
    row.text(file.name)
    return row


def questions() -> None:
    """What went wrong with the files or is in doubt about them, with each answer as a button."""
    here = workspace()
    source, pending = here.source, here.pending
    if pending and pending.error:
        _refusal(pending)
        return
    if pending:
        st.info("The labels are ready. Now add the graph that they belong to.")
    if labels := here.spare_labels:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(plain(f"{labels.name} held the labels of the last graph, so it is left out."))
            use = press("spare labels", partial(here.use_spare_labels, source), source)
            st.button("Use it for this graph", **use)
    for number, doubt in enumerate(
        here.graph.report.doubts if source.edges and not source.is_run else ()
    ):
        with st.container(gap="xsmall"):
            # A browser would show two spaces as one, and they may be the whole difference.
            st.warning(plain(doubt.message.replace("  ", "␣␣")), icon=":material/help:")
            if doubt.hint:
                with st.container(horizontal=True, gap="xsmall"):
                    _answers(f"doubt {number}", source, doubt.hint)


def _refusal(pending: Pending) -> None:
    here, error = workspace(), pending.error
    assert error
    text = plain(f"{error.message}\n{here.graph.title} is still the current graph.")
    asks = error.hint is not None and bool(error.hint.values)
    with st.container(gap="xsmall"):
        if asks:
            st.warning(text, icon=":material/help:")
        else:
            st.error(text, icon=":material/error:")
        if error.preview:
            names, *rows = error.preview
            show_rows(names, rows)
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
            if error.hint and asks:
                _answers("refusal", pending.source, error.hint)
            dismiss = press("dismiss", partial(here.dismiss, pending.source), pending.source)
            st.button("Cancel", type="tertiary", icon=":material/close:", **dismiss)


def _answers(name: str, source: Source, hint: Hint) -> None:
    here, choices = workspace(), hint.choices

    def answer(value: str | bool | None) -> None:
        here.read_as(source, **{hint.keyword: value})

    if len(choices) > MAX_BUTTONS:
        st.selectbox(
            "Your answer",
            list(choices),
            None,
            format_func=choices.__getitem__,
            width=260,
            **mirror(name, None, answer, (source, hint)),
        )
        return
    for number, (value, words) in enumerate(choices.items()):
        label = plain(words[:1].upper() + words[1:] if hint.answers else words)
        st.button(label, **press(f"{name} {number}", partial(answer, value), (source, hint)))


def show_rows(names: tuple[str, ...] | list[str], rows: list | tuple) -> None:
    """The first rows of a table, which may be ragged and may repeat a column's name."""
    table = pd.DataFrame(rows).reindex(columns=range(len(names))).fillna("").astype(str)
    titles = {str(number): name or " " for number, name in enumerate(names)}
    st.dataframe(table.rename(columns=str), hide_index=True, row_height=26, column_config=titles)


def paste_box() -> None:
    here = workspace()

    def pasted(key: str) -> File | None:
        text = peek(key, "")
        return File(PASTED, text.encode()) if text.strip() else None

    def take() -> None:
        edges, labels = pasted("pasted edges"), pasted("pasted labels")
        if edges:
            here.take_files(edges, labels)
        elif labels:
            here.take_labels(labels)

    with (
        st.popover("Paste", icon=":material/content_paste:"),
        st.form("paste", border=False, width=420),
    ):
        st.text_area("Edges, one a line", placeholder="Ann, Bob\nBob, Cy", key="pasted edges")
        st.text_area("Their labels, if any", placeholder="Ann, red\nCy, blue", key="pasted labels")
        st.form_submit_button("Read", type="primary", on_click=take)


def upload_menu() -> bool:
    """The drop zones under a button, for a page with little room.

    Returns whether it is open. While it is not, the page must show `questions` itself.
    """
    menu = st.popover("Upload", icon=":material/upload:", key="upload menu", on_change="rerun")
    with menu, st.container(width=420):
        drop_zones(columns=1)
        if menu.open:
            questions()
        st.page_link(
            shell.page("graph"), label="See or change how it was read", icon=":material/hub:"
        )
    return bool(menu.open)
