"""The panel beside the map: search results, a node, a region, or places to start from."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.predictions import confident_mistakes
from deepwalk_viz.explore.neighbours import highest
from deepwalk_viz.export.tables import region_table
from deepwalk_viz.export.writers import csv_bytes
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.explore import node
from deepwalk_viz.ui.explore.focus import Focus
from deepwalk_viz.ui.explore.node_list import node_list
from deepwalk_viz.ui.explore.picture import Picture
from deepwalk_viz.views.colouring import Colouring
from deepwalk_viz.views.explore_figures import class_mix

MAX_LISTED, STARTS, LINES = 1_000, 100, 16


def show(
    run: Embedding,
    focus: Focus,
    picture: Picture,
    color: Colouring,
    predictions: pd.DataFrame | None,
) -> None:
    classes = color if isinstance(color, Labels) else run.graph.labels

    def nodes(rows: np.ndarray, label: str, lines: int = LINES) -> None:
        graph = run.graph
        columns: dict[str, Any] = {}
        if graph.labels:
            columns["Label"] = ["; ".join(graph.labels.of(row)) for row in rows]
        if predictions is not None:
            columns["Predicted"] = predictions.predicted.iloc[rows]
            columns["Confidence"] = predictions.confidence.iloc[rows]
        columns["Edges"] = graph.degrees[rows]
        node_list(label, graph, rows, columns, on_click=focus.go_to, classes=classes, lines=lines)

    if focus.matches is not None:
        if len(focus.matches):
            st.subheader("Which one?", anchor=False)
            nodes(focus.matches, "Matches")
        else:
            st.info("No node has that in its id or name.")
    elif focus.row is not None:
        node.show(run, focus.row, focus, classes, predictions)
    elif len(focus.region):
        _region(run, focus, picture, classes, predictions)
        nodes(focus.region[:MAX_LISTED], "Nodes in the lasso", lines=10)
        if len(focus.region) > MAX_LISTED:
            st.caption(f"The table has the first {MAX_LISTED:,}; the export has them all.")
        if len(picture.rows) < run.trained.sum():
            st.caption("A region holds only the sampled nodes that are drawn.")
    elif predictions is not None and len(wrong := confident_mistakes(run, predictions)):
        st.subheader("The most confident mistakes", anchor=False)
        st.caption(
            f"Guessing each label from the others, a classifier gets {len(wrong):,} wrong. "
            "Click a node, here or on the map, to see why it is there. Or lasso a region."
        )
        nodes(wrong[:STARTS], "Mistakes")
    else:
        st.subheader("The best connected nodes", anchor=False)
        st.caption(
            "The classifier makes no mistakes here. " * (predictions is not None)
            + "Click a node, here or on the map, to see why it is there. Or lasso a region."
        )
        nodes(highest(run.graph.degrees.astype(float), STARTS), "Best connected")


def _region(
    run: Embedding,
    focus: Focus,
    picture: Picture,
    classes: Labels | None,
    predictions: pd.DataFrame | None,
) -> None:
    rows = focus.region
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{count(len(rows), 'node')} in the lasso", anchor=False)
        st.download_button(
            "Export region",
            lambda: csv_bytes(region_table(run, rows, picture.rows, picture.points, predictions)),
            "region.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
        st.button("Close", on_click=focus.let_go, type="tertiary", icon=":material/close:")
    if classes and classes.per_node[rows].any():
        chart(class_mix(classes, rows), key="class mix")
