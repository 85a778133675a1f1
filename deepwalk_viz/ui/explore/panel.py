"""The panel beside the map: search results, a node, a group, or lists to start from."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.predictions import confident_mistakes
from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.explore.neighbours import find_nodes, like_basket
from deepwalk_viz.export.tables import region_table
from deepwalk_viz.export.writers import table_bytes
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.explore import answers, node
from deepwalk_viz.ui.explore.answers import LISTED, Listing
from deepwalk_viz.ui.explore.focus import Focus, switch
from deepwalk_viz.ui.explore.node_list import node_list
from deepwalk_viz.ui.explore.picture import Picture
from deepwalk_viz.ui.widgets import press
from deepwalk_viz.views.colouring import Colouring
from deepwalk_viz.views.explore_figures import class_mix

MAX_LISTED, LINES = 1_000, 14
STARTS = {"similar": "Similar", "links": "Suggested links", "clusters": "Clusters"}


def show(
    embedding: Embedding,
    focus: Focus,
    picture: Picture,
    color: Colouring,
    predictions: pd.DataFrame | None,
) -> None:
    graph = embedding.graph
    classes = color if isinstance(color, Labels) else graph.labels
    listing = partial(node_list, on_click=focus.go_to, classes=classes)
    if focus.text:
        if len(rows := find_nodes(graph, focus.text)):
            st.subheader("Which one?", anchor=False)
            listing("Matches", graph, rows, _facts(graph, rows), lines=LINES)
        else:
            st.info("No node has that in its id or name. In a list, each must fit just one node.")
    elif focus.row is not None:
        node.show(embedding, focus.row, focus, classes, predictions)
    elif len(focus.group):
        _group(embedding, focus, picture, listing, predictions)
    else:
        _start(embedding, focus, listing, predictions)


def _facts(graph: Graph, rows: np.ndarray) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    if graph.sides:
        columns["Side"] = [graph.sides[row] for row in rows]
    if graph.labels:
        columns["Label"] = ["; ".join(graph.labels.of(row)) for row in rows]
    return columns | {"Edges": graph.degrees[rows]}


def _start(
    embedding: Embedding, focus: Focus, listing: Listing, predictions: pd.DataFrame | None
) -> None:
    graph, here = embedding.graph, focus.here

    def choose(name: str) -> None:
        here.choose("explore list", name)
        if name == "clusters" or here.choice("colour") == "cluster":
            here.choose("colour", "cluster" if name == "clusters" else None)

    titles = ({"mistakes": "Mistakes"} if can_score(graph.labels) else {}) | STARTS
    name = switch("List", "explore list", titles, choose)
    if name == "similar":
        answers.similar(embedding, listing)
    elif name == "links":
        answers.links(embedding, listing)
    elif name == "clusters":
        answers.clusters(embedding, focus, here.choice("colour") == "cluster")
    elif predictions is not None:
        wrong = confident_mistakes(embedding, predictions)
        result = f"gets {len(wrong):,} wrong" if len(wrong) else "makes no mistakes"
        st.caption(
            f"Guessing each label from the others, a classifier {result}. "
            "Click a node, here or on the map, to see why it is there. Or lasso a region."
        )
        if len(rows := wrong[:LISTED]):
            table = predictions.iloc[rows]
            columns = {"Label": table.label, "Predicted": table.predicted, "Sure": table.confidence}
            listing("Mistakes", graph, rows, columns, lines=LINES)


def _group(
    embedding: Embedding,
    focus: Focus,
    picture: Picture,
    listing: Listing,
    predictions: pd.DataFrame | None,
) -> None:
    graph, rows = embedding.graph, focus.group
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{count(len(rows), 'node')} in {focus.group_name}", anchor=False)
        close = press("close group", focus.gather, focus)
        st.button("Close", type="tertiary", icon=":material/close:", **close)
    controls = st.container(horizontal=True, vertical_alignment="center")
    with controls:
        titles = {"members": "Members", "more": "More like these"}
        wants_more = switch("Show", "explore group", titles) == "more"
    if wants_more:
        _more_like(embedding, rows[embedding.trained[rows]], listing, controls)
        return

    def content() -> bytes:
        return table_bytes(region_table(embedding, rows, picture.rows, picture.points, predictions))

    controls.download_button("Export region", content, "region.csv", "text/csv", **answers.DOWNLOAD)
    listed = rows[np.argsort(-graph.degrees[rows], kind="stable")[:MAX_LISTED]]
    listing("Members", graph, listed, _facts(graph, listed), lines=8)
    if len(rows) > MAX_LISTED:
        st.caption(f"The table has the {MAX_LISTED:,} best connected; the export has them all.")
    if focus.group_name == "the lasso" and len(picture.rows) < embedding.trained.sum():
        st.caption("A lasso holds only the sampled nodes that are drawn.")
    if graph.labels and graph.labels.per_node[rows].any():
        chart(class_mix(graph.labels, rows), key="class mix")


def _more_like(embedding: Embedding, basket: np.ndarray, listing: Listing, controls: Any) -> None:
    graph = embedding.graph
    if not len(basket):
        st.info("These nodes have no edges, so their vectors mean nothing.")
        return
    answers.among_menu(graph)
    # In a two-mode graph, a basket is taken to be about the side that has most of it.
    sides = graph.side_codes[basket]
    typical = basket[np.argmax(sides == np.bincount(sides).argmax())]
    table = like_basket(embedding, basket, LISTED, answers.pool_for(embedding, typical))
    with controls:
        answers.download("Download", "more-like-these", graph, lambda: table)
    rows = graph.rows(table.other)
    listing("More like these", graph, rows, _facts(graph, rows) | {"Cosine": table.cosine})
    st.caption("The other nodes nearest to the mean direction of these.")
