"""The panel beside the map: search results, a node, a region, or places to start from."""

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.analysis.neighbours import highest
from deepwalk_viz.analysis.regions import confident_mistakes, region_table
from deepwalk_viz.io.export import csv_bytes
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count
from deepwalk_viz.run import Run
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.explore import node
from deepwalk_viz.ui.explore.focus import Focus
from deepwalk_viz.ui.explore.picture import Picture
from deepwalk_viz.ui.explore.widgets import DECIMAL, WHOLE, node_list
from deepwalk_viz.views.colouring import Colouring
from deepwalk_viz.views.node_figures import class_mix

MOST_LISTED, STARTS, LINES = 1_000, 100, 15
FORMATS = {"Edges": WHOLE, "Confidence": DECIMAL | {"width": 84}}


def show(
    run: Run, focus: Focus, picture: Picture, color: Colouring, predictions: pd.DataFrame | None
) -> None:
    def nodes(rows: np.ndarray, key: str, lines: int = LINES) -> None:
        graph, columns = run.graph, {}
        if graph.labels:
            columns["Label"] = ["; ".join(graph.labels.of(row)) for row in rows]
        if predictions is not None:
            columns["Predicted"] = predictions.predicted.iloc[rows]
            columns["Confidence"] = predictions.confidence.iloc[rows]
        columns["Edges"] = graph.degrees[rows]
        node_list(graph, rows, columns, key=key, on_click=focus.go_to, formats=FORMATS, lines=lines)

    if focus.matches is not None:
        if len(focus.matches):
            st.subheader("Which one?", anchor=False)
            nodes(focus.matches, "matches")
        else:
            st.info("No node has that in its id or name.")
    elif focus.row is not None:
        node.show(run, focus.row, focus, predictions)
    elif len(focus.region):
        _region(run, focus.region, picture, color, predictions)
        nodes(focus.region[:MOST_LISTED], "region", lines=9)
        notes = ["Click an empty spot on the map to let go."]
        if len(focus.region) > MOST_LISTED:
            notes.insert(0, f"The table has the first {MOST_LISTED:,}; the export has them all.")
        if len(picture.rows) < run.trained.sum():
            notes.insert(0, "A region holds only the sampled nodes that are drawn.")
        st.caption(" ".join(notes))
    elif predictions is not None and len(wrong := confident_mistakes(run, predictions)):
        st.subheader("The most confident mistakes", anchor=False)
        st.caption(
            f"With its own label hidden, the classifier gets {count(len(wrong), 'node')} wrong. "
            "Click one, here or on the map, to see why. Or lasso a region."
        )
        nodes(wrong[:STARTS], "mistakes")
    else:
        st.subheader("The best connected nodes", anchor=False)
        st.caption(
            "The classifier makes no mistakes here. " * (predictions is not None)
            + "Click a node, here or on the map, to see why it is there. Or lasso a region."
        )
        nodes(highest(run.graph.degrees.astype(float), STARTS), "hubs")


def _region(
    run: Run, rows: np.ndarray, picture: Picture, color: Colouring, predictions: pd.DataFrame | None
) -> None:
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
    classes = color if isinstance(color, Labels) else run.graph.labels
    if classes and classes.per_node[rows].any():
        chart(class_mix(classes, rows), key="class mix")
