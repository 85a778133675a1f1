"""The parts of the graph page: how a file was read, and the choices that change it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.options import DELIMITERS, GRAPH_FORMATS, LABEL_FORMATS, SPELLINGS
from deepwalk_viz.live.source import Source
from deepwalk_viz.report import Report, count
from deepwalk_viz.ui.upload import show_rows
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import mirror, press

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


def _choice(source: Source, option: str, label: str, choices: Mapping[Any, str], now: Any) -> None:
    """A list that shows what is in force for one option of read_graph, and changes it."""
    here, now = workspace(), source.options.get(option, now)
    now = now if now in choices else None
    st.selectbox(
        label,
        list(choices),
        None if now is None else list(choices).index(now),
        format_func=choices.__getitem__,
        placeholder="Automatic",
        **mirror(
            f"reading {option}",
            now,
            lambda value: here.read_as(source, **{option: value}),
            (source.files, choices),
        ),
    )


def _key_of(words: str, table: Mapping[str, str]) -> str | None:
    return next((key for key, value in table.items() if value == words), None)


def _titled(table: Mapping[str, str]) -> dict[str, str]:
    bare = {key: words.removeprefix("an ").removeprefix("a ") for key, words in table.items()}
    return {key: words[0].upper() + words[1:] for key, words in bare.items()}


def choices(source: Source, report: Report, refused: bool = False) -> None:
    """Only the choices that this kind of file leaves open."""
    format = _key_of(report.format, GRAPH_FORMATS)
    columns = {name: name for name in report.columns}
    labels = report.labels
    with st.grid(3, min_column_width=150, gap=("xsmall", "small")):
        if len(report.members) > 1:
            members = {name: name for name in sorted(report.members)}
            _choice(source, "member", "File or sheet", members, format and report.members[0])
            if not format and "member" not in source.options:
                return
        _choice(source, "format", "Format", _titled(GRAPH_FORMATS), format)
        if report.encoding or not format or "encoding" in source.options:
            _choice(source, "encoding", "Letters", _ENCODINGS, None)
        if report.delimiter or not format:
            _choice(source, "delimiter", "Delimiter", DELIMITERS, report.delimiter)
        if report.header is not None or not format:
            _choice(source, "header", "First row", {True: "Header", False: "Data"}, report.header)
        if report.source_column:
            _choice(source, "source_column", "From", columns, report.source_column)
            _choice(source, "target_column", "To", columns, report.target_column)
        if report.source_column or report.weight_column or report.unused:
            ends = (report.source_column, report.target_column)
            weights = {False: "None"} | {name: name for name in columns if name not in ends}
            now = None if refused else report.weight_column or False
            _choice(source, "weight_column", "Weight", weights, now)
        elif report.weighted or "weight_column" in source.options or (refused and format):
            _choice(
                source, "weight_column", "Weight", {True: "As in the file", False: "None"}, True
            )
        _choice(source, "directed", "Direction", {False: "Undirected", True: "Directed"}, False)
        if report.source_column or "two_mode" in source.options:
            kinds = {False: "One kind", True: "Two kinds (two-mode)"}
            two_mode = not refused and workspace().graph.sides is not None
            _choice(source, "two_mode", "Nodes", kinds, None if refused else two_mode)
        if len(labels.members) > 1:
            sheets = {name: name for name in sorted(labels.members)}
            _choice(source, "label_member", "Labels from", sheets, labels.members[0])
        if labels.layout or source.labels:
            layout = _key_of(labels.layout, LABEL_FORMATS)
            _choice(source, "label_format", "Label layout", _titled(LABEL_FORMATS), layout)
        if labels.columns:
            classes = {False: "None"} | {name: name for name in labels.columns}
            now = labels.column or (None if labels.classes else False)
            if attribute := source.class_attribute:  # chosen in the Playground
                source = source.with_options({"label_column": attribute})
            _choice(source, "label_column", "Class", classes, now)
        if labels.multi_label or "split_labels" in source.options:
            cells = {True: "Several classes", False: "One class"}
            _choice(source, "split_labels", "A cell like “a, b”", cells, labels.multi_label)
        if "label_side" in source.options and not refused:
            sides = {side: side for side in workspace().graph.side_names or ()}
            _choice(source, "label_side", "Labelled side", sides, None)
        if labels.classes or report.doubts or "spelling" in source.options:
            _choice(source, "spelling", "Spelling", _titled(SPELLINGS), "classes")
    if source.options:
        automatic = partial(workspace().read_as, source, **dict.fromkeys(source.options))
        undo = press("undo reading", automatic, source)
        st.button("Undo my changes", type="tertiary", icon=":material/undo:", **undo)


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
        st.caption("The first rows, as they were split")
        show_rows(names, report.preview)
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


def show_report(report: Report) -> None:
    for topic, lines in replace(report, doubts=()).sections().items():
        name, text = st.columns([1, 7], gap="xsmall")
        name.markdown(f"**{topic}**")
        text.markdown(plain("\n".join(lines)))


def offer_largest_component(sizes: np.ndarray) -> None:
    """Walks never cross between components, so their vectors cannot be compared."""
    here = workspace()
    source, cut = here.source, here.source.largest_component
    switch = press("largest", lambda: here.keep_largest_component(source, not cut), source)
    if cut:
        st.button("Bring the rest back", icon=":material/undo:", **switch)
    else:
        st.button(
            "Keep the largest component",
            help=f"Leaves out {count(int(sizes.sum() - sizes.max()), 'node')}. No walk crosses "
            "from one component to another, so the distance between them means nothing.",
            icon=":material/content_cut:",
            **switch,
        )
