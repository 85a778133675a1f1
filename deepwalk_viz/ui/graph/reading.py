"""The parts of the graph page: how a file was read, and the choices that change it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.graph import Graph
from deepwalk_viz.io.components import component_of, largest_component
from deepwalk_viz.io.options import FORMATS, LABEL_FORMATS, SPELLINGS
from deepwalk_viz.io.table.delimited import DELIMITERS
from deepwalk_viz.report import Report, count
from deepwalk_viz.ui import state
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.upload import Upload, current_upload, read
from deepwalk_viz.ui.visits import current_visit

# A change to one of these gives other columns, so that earlier choices among them lapse.
_RESHAPING = ("member", "format", "delimiter", "header")


_ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "mac_roman": "Mac Roman",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}


def _choice(upload: Upload, option: str, label: str, choices: Mapping[Any, str], now: Any) -> None:
    """A list that shows what is in force for one option of read_graph, and changes it."""
    key, now = f"reading {option}", upload.options.get(option, now)

    def change() -> None:
        options = upload.options | {option: st.session_state[key]}
        if option in _RESHAPING:
            options = {name: value for name, value in options.items() if "_column" not in name}
        if option == "member":
            options.pop("label_member", None)
        if option in ("label_format", "label_member"):
            options.pop("label_column", None)
        read(replace(upload, options={n: v for n, v in options.items() if v is not None}))

    st.session_state[key] = now if now in choices else None
    st.selectbox(
        label,
        list(choices),
        format_func=choices.__getitem__,
        placeholder="Automatic",
        key=key,
        on_change=change,
    )


def _key_of(words: str, table: Mapping[str, str]) -> str | None:
    return next((key for key, value in table.items() if value == words), None)


def _titled(table: Mapping[str, str]) -> dict[str, str]:
    bare = {key: words.removeprefix("an ").removeprefix("a ") for key, words in table.items()}
    return {key: words[0].upper() + words[1:] for key, words in bare.items()}


def choices(upload: Upload, report: Report) -> None:
    """Only the choices that this kind of file leaves open."""
    format = _key_of(report.format, FORMATS)
    columns = {name: name for name in report.columns}
    labels = report.labels
    with st.grid(3, min_column_width=150, gap=("xsmall", "small")):
        if len(report.members) > 1:
            members = {name: name for name in sorted(report.members)}
            _choice(upload, "member", "File or sheet", members, format and report.members[0])
            if not format and "member" not in upload.options:
                return
        _choice(upload, "format", "Format", _titled(FORMATS), format)
        if report.encoding or not format or "encoding" in upload.options:
            _choice(upload, "encoding", "Letters", _ENCODINGS, None)
        if report.delimiter or not format:
            _choice(upload, "delimiter", "Delimiter", DELIMITERS, report.delimiter)
        if report.header is not None or not format:
            _choice(upload, "header", "First row", {True: "Header", False: "Data"}, report.header)
        if report.source_column:
            _choice(upload, "source_column", "From", columns, report.source_column)
            _choice(upload, "target_column", "To", columns, report.target_column)
        if report.source_column or report.weight_column or report.unused:
            ends = (report.source_column, report.target_column)
            weights = {False: "None"} | {name: name for name in columns if name not in ends}
            now = None if upload.error else report.weight_column or False
            _choice(upload, "weight_column", "Weight", weights, now)
        elif report.weighted or "weight_column" in upload.options or (upload.error and format):
            _choice(
                upload, "weight_column", "Weight", {True: "As in the file", False: "None"}, True
            )
        _choice(upload, "directed", "Direction", {False: "Undirected", True: "Directed"}, False)
        if len(labels.members) > 1:
            sheets = {name: name for name in sorted(labels.members)}
            _choice(upload, "label_member", "Labels from", sheets, labels.members[0])
        if labels.layout or upload.labels:
            layout = _key_of(labels.layout, LABEL_FORMATS)
            _choice(upload, "label_format", "Label layout", _titled(LABEL_FORMATS), layout)
        if labels.columns:
            classes = {False: "None"} | {name: name for name in labels.columns}
            now = labels.column or (None if labels.classes else False)
            _choice(upload, "label_column", "Class", classes, now)
        if labels.classes or report.doubts or "spelling" in upload.options:
            _choice(upload, "spelling", "Spelling", _titled(SPELLINGS), "classes")
    if upload.options:
        st.button(
            "Undo my changes",
            on_click=read,
            args=[replace(upload, options={})],
            type="tertiary",
            icon=":material/undo:",
        )


def preview(report: Report, graph: Graph | None) -> None:
    """A table's first rows under the part that each column plays; else the first edges."""
    roles = {
        report.source_column: "from",
        report.target_column: "to",
        report.weight_column: "weight",
    }
    if report.source_column or (report.preview and graph is None):
        names = [
            name if roles.get(name, name.lower()) == name.lower() else f"{name} ({roles[name]})"
            for name in report.columns
        ]
        table = pd.DataFrame(report.preview).reindex(columns=range(len(names))).fillna("")
        st.caption("The first rows, as they were split")
        st.dataframe(table.set_axis(names, axis=1), hide_index=True, row_height=26)
    elif graph:
        edges, names = graph.adjacency, list(graph.display_names)
        sources = np.searchsorted(edges.indptr, np.arange(min(edges.nnz, 16)), side="right") - 1
        rows = [
            (names[source], names[target], weight)
            for source, target, weight in zip(sources, edges.indices, edges.data, strict=False)
            if graph.directed or source < target
        ]
        table = pd.DataFrame(rows[:5], columns=["From", "To", "Weight"])
        st.caption("The first edges, as they were understood")
        st.dataframe(table.iloc[:, : 2 + graph.weighted], hide_index=True, row_height=26)


def show_doubts(report: Report) -> None:
    for doubt in report.doubts:
        text = doubt.worded(lambda _: "see Spelling")
        # A browser would show two spaces as one, and they may be the whole difference.
        st.warning(plain(text.replace("  ", "␣␣")), icon=":material/help:")


def show_report(report: Report) -> None:
    for topic, lines in replace(report, doubts=()).sections().items():
        name, text = st.columns([1, 7], gap="xsmall")
        name.markdown(f"**{topic}**")
        text.markdown(plain("\n".join(lines)))


def component_sizes(graph: Graph) -> np.ndarray:
    return np.bincount(component_of(graph))


def whole_of(graph: Graph) -> Graph | None:
    """The graph that this one was cut from."""
    return st.session_state.get("whole graph", {}).get(graph.digest)


def offer_largest_component(graph: Graph, sizes: np.ndarray) -> None:
    """Walks never cross between components, so their vectors cannot be compared."""
    whole = whole_of(graph)

    def switch(to: Graph) -> None:
        upload = current_upload()
        state.set_graph(to)
        current_visit().upload = replace(upload, graph=state.current_graph())
        st.session_state["whole graph"] = {} if whole else {to.digest: graph}

    if whole:
        st.button("Bring the rest back", on_click=switch, args=[whole], icon=":material/undo:")
    elif len(sizes) > 1:
        st.button(
            "Keep the largest component",
            on_click=lambda: switch(largest_component(graph)),
            help=f"Leaves out {count(len(graph) - int(sizes.max()), 'node')}. No walk crosses "
            "from one component to another, so the distance between them means nothing.",
            icon=":material/content_cut:",
        )
