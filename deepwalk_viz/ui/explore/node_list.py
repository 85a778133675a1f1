"""A compact, clickable table of nodes, which node_list.js draws."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.live.source import structure
from deepwalk_viz.ui.visits import peek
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
    first: tuple[str, Iterable[str]] | None = None,
) -> None:
    """A table of nodes, each after the mark of its class among `classes`, or else of its label.

    `first` is a title and texts to stand in place of the nodes' names.
    """
    title, names = first or ("Node", names_of(graph, rows))
    cells = [list(names), *map(_texts, columns.values())]
    colors, symbols = node_marks(classes or graph.labels, rows)
    data = {
        "label": label,
        "titles": [title, *columns],
        "numeric": [False, *(np.asarray(v).dtype.kind in NUMBERS for v in columns.values())],
        "nodes": [
            {"row": row, "color": color, "mark": GLYPHS[symbol], "cells": texts}
            for row, color, symbol, *texts in zip(
                rows.tolist(), colors, symbols, *cells, strict=True
            )
        ],
        "lines": lines,
        "clickable": on_click is not None,
    }
    key = f"{label} {structure(graph)[:12]}"  # a late click must not name a row of another graph

    def click() -> None:
        if on_click and (chosen := peek(key, {}).get("chosen")):
            on_click(chosen["row"])

    component = st.components.v2.component("deepwalk_node_list", js=_SCRIPT, css=_STYLE)
    component(key=key, data=data, on_chosen_change=click)


def _texts(values: Any) -> list[str]:
    values = np.asarray(values)
    form = NUMBERS.get(values.dtype.kind, "{}")
    return ["" if pd.isna(value) else form.format(value) for value in values]
