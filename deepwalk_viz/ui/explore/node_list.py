"""A compact, clickable table of nodes, which node_list.js draws."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.views.colouring import node_marks

NUMBERS = {"f": "{:.2f}", "i": "{:,}"}
GLYPHS = {
    "circle": "●",
    "square": "■",
    "triangle-up": "▲",
    "diamond": "◆",
    "triangle-down": "▼",
    "cross": "✚",
}

_SCRIPT, _STYLE = (
    Path(__file__).with_name(name).read_text("utf-8") for name in ("node_list.js", "node_list.css")
)


def names_of(graph: Graph, rows: Iterable[int]) -> list[str]:
    return [graph.display_names[row] for row in rows]


def node_list(
    label: str,
    graph: Graph,
    rows: np.ndarray,
    columns: Mapping[str, Any],
    *,
    on_click: Callable[[int], object] | None = None,
    classes: Labels | None = None,
    lines: int = 10,
) -> None:
    """A compact table of nodes, each after the mark of its label, or else of its `classes`."""
    table = pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})
    table.insert(0, "Node", pd.Series(names_of(graph, rows), dtype=object))
    formats = [NUMBERS.get(dtype.kind, "{}") for dtype in table.dtypes]
    nodes = [
        {"row": row, "color": color, "mark": GLYPHS[symbol]}
        | {"cells": list(map(str.format, formats, cells))}
        for row, color, symbol, cells in zip(
            rows.tolist(),
            *node_marks(graph.labels or classes, rows),
            table.itertuples(index=False),
            strict=True,
        )
    ]

    def click() -> None:
        if on_click and (chosen := st.session_state[label].get("chosen")):
            on_click(chosen["row"])

    data = {
        "label": label,
        "titles": list(table),
        "numeric": [format != "{}" for format in formats],
        "nodes": nodes,
        "lines": lines,
        "clickable": on_click is not None,
    }
    component = st.components.v2.component("deepwalk_node_list", js=_SCRIPT, css=_STYLE)
    component(key=label, data=data, on_chosen_change=click)
