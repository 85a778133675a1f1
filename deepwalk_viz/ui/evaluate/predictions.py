"""The Predictions tab: a class for each node that lacks one, and how far to trust it."""

from functools import partial

import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.predictions import by_confidence, predict, trust
from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.explore.answers import with_names
from deepwalk_viz.explore.neighbours import similar
from deepwalk_viz.export.tables import filled_in
from deepwalk_viz.export.writers import table_bytes
from deepwalk_viz.report import count
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.widgets import download, show_table

SHOWN_ROWS, SIMILAR_NODES = 10_000, 100
LEFT = {"alignment": "left"}
# Streamlit's own percent format cuts digits off, where this one rounds.
PERCENT = st.column_config.NumberColumn(format="%.1f%%", alignment="left")
BAR = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f")
NO_GUESS = {
    "no path to a labelled node": "that no path joins to a labelled one",
    "in no edge": "in the label file but in no edge",
}


def show(embedding: Embedding) -> None:
    if not can_score(embedding.graph.labels):
        _like_the_marked(embedding)
        return
    tables = job_result(
        ("prediction tables", embedding), lambda _: _tables(embedding), "Predicting"
    )
    if tables is None:
        return
    predictions, table = tables
    st.info(trust(predictions), icon=":material/fact_check:")
    main, side = st.columns([3, 2], gap="large")
    with main:
        with st.container(horizontal=True, vertical_alignment="center"):
            if "predicted" in table:
                st.markdown("Every node has a label, so each is guessed as if its own were hidden.")
            else:
                guesses = count(int((table.basis == "guessed").sum()), "node")
                st.markdown(f"**Guesses for {guesses} without a label**, and then the known ones")
            workbook, icon = partial(table_bytes, table, ".xlsx"), ":material/download:"
            st.download_button("Excel", workbook, "predictions.xlsx", on_click="ignore", icon=icon)
            download("CSV", table, "predictions")
        show_table(table[:SHOWN_ROWS], {"confidence": BAR})
        left = table.basis[table.label.isna()].value_counts()
        notes = [
            f"No guess for {count(left[b], 'node')} {NO_GUESS[b]}." for b in NO_GUESS if b in left
        ]
        notes += [f"These are the first {SHOWN_ROWS:,} rows."] * (len(table) > SHOWN_ROWS)
        st.caption(" ".join(notes))
    with side:
        st.markdown("**Which guesses to check**")
        bands = by_confidence(predictions).rename(columns=str.capitalize)
        bands = bands if bands.Guesses.any() else bands.drop(columns="Guesses")
        formats = {"Guesses": LEFT, "Checked": LEFT, "Right": PERCENT}
        show_table(bands.assign(Right=100 * bands.Right), formats)
        st.caption(
            "Checked are the labelled nodes that were guessed with that confidence. Their record "
            "holds for the others only as far as the two are alike."
        )


def _tables(embedding: Embedding) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`predict`'s table, and the one to show, with the most confident guesses first."""
    predictions = predict(embedding)
    if predictions.label.isna().any():
        table = filled_in(embedding, predictions)
        table = table.sort_values("basis", key=lambda basis: basis == "known", kind="stable")
    else:
        table = predictions.drop(columns="node")
    return predictions, table.sort_values("confidence", ascending=False, kind="stable")


def _like_the_marked(embedding: Embedding) -> None:
    graph = embedding.graph
    assert graph.labels
    marked = graph.labels.labelled
    st.info(
        "Two classes are needed to predict one, and the labels have only "
        f"“{plain(graph.labels.of(marked[0])[0])}”. Here instead are the nodes most like the "
        f"{count(len(marked), 'node')} that you marked.",
        icon=":material/join_inner:",
    )

    def nearest() -> pd.DataFrame:
        basket = graph.index[marked[embedding.trained[marked]]]
        found = similar(
            embedding, SIMILAR_NODES, graph.index[graph.on_labelled_side], basket=basket
        )
        return with_names(found.drop(columns="id").rename(columns={"other": "id"}), graph)

    table = job_result(("like the marked", embedding), lambda _: nearest(), "Searching")
    if table is not None:
        download("CSV", table, "most-like-the-marked")
        show_table(table, {"cosine": BAR})
