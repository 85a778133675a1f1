"""A class for each node that lacks one, and how far to trust it."""

from io import BytesIO

import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.predictions import by_confidence, predict, trust
from deepwalk_viz.export.tables import filled_in
from deepwalk_viz.export.writers import write_excel
from deepwalk_viz.report import Tally, count
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.widgets import PERCENT, download, show_table

SHOWN_ROWS = 10_000
LEFT = {"alignment": "left"}


def show(run: Embedding) -> None:
    table = job_result(("predictions", run), lambda _: predict(run), "Predicting")
    if table is None:
        return
    st.info(trust(table), icon=":material/fact_check:")
    main, side = st.columns([3, 2], gap="large")
    if table.label.isna().any():
        with main:
            _guesses(run, table)
    else:
        with main:
            st.markdown("Every node has a label, so each is predicted as if its own were hidden.")
            named = table.assign(name=run.graph.names) if run.graph.names else table
            download("Predictions for all nodes", named, "predictions")
            _most_confident(named)
    with side:
        st.markdown("**Which guesses to check**")
        bands = by_confidence(table).rename(columns=str.capitalize)
        bands = bands if bands.Guesses.any() else bands.drop(columns="Guesses")
        show_table(bands, {"Guesses": LEFT, "Checked": LEFT, "Right": PERCENT})
        st.caption(
            "Checked are the labelled nodes that were guessed with that confidence. Their record "
            "holds for the others only as far as the two are alike."
        )


def _guesses(run: Embedding, predictions: pd.DataFrame) -> None:
    table = job_result(("filled in", run), lambda _: filled_in(run, predictions), "Predicting")
    if table is None:
        return
    guessed, labels = table[table.basis == "guessed"], run.graph.report.labels

    def workbook() -> bytes:
        write_excel(table, file := BytesIO())
        return file.getvalue()

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Guesses for {count(len(guessed), 'node')} without a label**")
        icon = ":material/download:"
        st.download_button("Excel", workbook, "predictions.xlsx", on_click="ignore", icon=icon)
        download("CSV", table, "predictions")
    notes = ["The files list every node, with its known label or else its guess."]
    if adrift := int(table.label.isna().sum()):
        notes.append(f"No guess for {count(adrift, 'node')} that no path joins to a labelled one.")
    if labels.unmatched:
        absent = Tally(
            "in the label file but in no edge", labels.unmatched, labels.unmatched_examples
        )
        notes.append(f"Not listed: {plain(absent)}.")
    st.caption(" ".join(notes))
    _most_confident(guessed.drop(columns="basis").rename(columns={"label": "guess"}))


def _most_confident(table: pd.DataFrame) -> None:
    bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f")
    show_table(table.nlargest(SHOWN_ROWS, "confidence"), {"confidence": bar})
    if len(table) > SHOWN_ROWS:
        st.caption(f"These are the {SHOWN_ROWS:,} most confident. The download has them all.")
