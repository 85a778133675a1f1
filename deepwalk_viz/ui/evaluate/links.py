"""Judging a graph without labels, by hidden edges."""

import pandas as pd
import streamlit as st

from deepwalk_viz.evaluation.links import link_scores, link_verdict
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.ui import jobs, state
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.jobs import UNASKED_SECONDS, counted, keep_going
from deepwalk_viz.ui.widgets import download, show_verdict
from deepwalk_viz.views.score_figures import link_bars
from deepwalk_viz.views.wording import duration


def link_prediction() -> None:
    graph, params = state.current_graph(), state.current_params()
    each = estimate(graph, params).seconds
    repeats = 5 if 5 * each <= UNASKED_SECONDS else 3 if each < 20 else 1
    key = ("links", graph, params)
    st.markdown(
        "Without labels there is no F1. Instead, a tenth of the edges are hidden before any walk "
        f"is taken, and DeepWalk ({params}) must tell them from pairs that are not joined."
    )
    if repeats * each > UNASKED_SECONDS and not jobs.find(key):
        label = f"Hide edges and train (about {duration(repeats * each)})"
        if not st.button(label, type="primary", icon=":material/play_arrow:"):
            return
    work = counted(lambda stop: link_scores(graph, params, repeats, stop), 2 * repeats)
    rows = keep_going({"Predicting links": (key, work, estimate(graph, params).bytes)})
    if len(rows) >= 2:
        scores = pd.DataFrame(rows)
        show_verdict(link_verdict(scores))
        chart(link_bars(scores), key="links")
        st.caption(
            "AUC is the chance that a hidden edge outranks a pair that is not joined. Whiskers "
            f"show the standard deviation of {len(rows) // 2} draws of {rows[0]['hidden']:,} edges."
        )
        download("Scores", scores, "link-prediction")
