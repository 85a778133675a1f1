"""Is it any good? The paper's evaluation beside its baselines, and link prediction."""

from functools import partial

import pandas as pd
import streamlit as st

from deepwalk_viz.display import duration
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.breakdown import break_down, label_notes
from deepwalk_viz.evaluation.links import LINK_METHODS, link_methods, link_scores, link_verdict
from deepwalk_viz.evaluation.predictions import to_predict
from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.scoring import can_score, usual_fraction
from deepwalk_viz.evaluation.tuning.decision import TRIAL_METRICS, describe
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.report import count
from deepwalk_viz.ui import controls, jobs, state
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.evaluate import paper, predictions, scores
from deepwalk_viz.ui.widgets import open_tab, press, show_verdict
from deepwalk_viz.views.score_figures import class_bars, confusion_matrix, link_bars

UNASKED_LINK_SECONDS = 10


def classes(embedding: Embedding) -> None:
    # With nodes to predict, what matters is how the classifier does on nearly all the labels.
    graph, repeats = embedding.graph, scores.usual_repeats(embedding)
    fraction = 0.8 if to_predict(graph).mean() > 0.05 else usual_fraction(graph.labels)
    work = partial(break_down, embedding, fraction, repeats)
    if (found := jobs.job_result(("classes", embedding), lambda _: work(), "Scoring")) is None:
        return
    pooled = count(repeats, "random split")
    given = f"With {percent(fraction)} of the labels known, pooled over {pooled}."
    st.caption(" ".join([given, *label_notes(graph, fraction)]))
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("F1 of each class, largest first", anchor=False)
        chart(class_bars(found.per_class), key="classes")
    if found.confusion is not None:
        with right:
            st.subheader("Which classes are confused", anchor=False)
            chart(confusion_matrix(found.confusion), key="confusion")
    with right if found.confusion is None else st.container():
        shares = (100 * found.per_class[["precision", "recall", "f1"]]).round(1).add_suffix(" (%)")
        formats = dict.fromkeys(
            shares, st.column_config.NumberColumn(format="%.1f", alignment="left")
        )
        table = found.per_class[["class", "nodes"]].join(shares)
        scores.show_whole(table, "scores-by-class", formats | {"nodes": predictions.LEFT})


def links() -> None:
    graph, params = here.graph, here.params
    cost = estimate(graph, params)
    repeats = max(n for n in (1, 3, 5) if n == 1 or n * n * cost.seconds <= UNASKED_LINK_SECONDS)
    key, each = ("links", graph, params, repeats), len(link_methods(graph))
    work = jobs.counted(partial(link_scores, graph, params, repeats), repeats * each)
    headline = st.container()
    st.markdown(
        "A tenth of the edges are hidden before any walk is taken. DeepWalk "
        f"({describe(params)}) and some simple rivals must then find them. This needs no labels."
    )
    if cost.seconds > UNASKED_LINK_SECONDS and not jobs.find(key, keep=True):

        def start() -> None:
            if graph is here.graph:
                jobs.submit(key, work, memory=cost.bytes, keep=True)

        label = f"Hide edges and train (about {duration(cost.seconds)})"
        st.button(label, type="primary", icon=":material/play_arrow:", **press("links", start, key))
        return
    with st.container():
        rows = jobs.keep_going({"Predicting links": (key, work, cost.bytes)}, keep=True)
        draws = len(rows) // each
        if (job := jobs.find(key)) and job.done and job.stopped:
            st.caption(f"Stopped after {draws} of {count(repeats, 'draw')}.")
    if not draws:
        return
    table, measures = pd.DataFrame(rows[: draws * each]), ["auc", "recall_at_10"]
    with headline:
        show_verdict(link_verdict(table))
    with st.grid(2, min_column_width=320):
        for metric in measures:
            chart(link_bars(table, metric), key=metric)
    st.caption(
        "AUC is the chance that a hidden edge outranks a pair that is not joined. Recall@10 is the "
        "share of a node's hidden edges among its ten highest scores. From "
        f"{count(draws, 'draw')} of {count(rows[0]['hidden'], 'edge')}"
        + ("; whiskers show one standard deviation." if draws > 1 else ".")
    )
    means = table.groupby("method", sort=False)[measures].mean().round(3)
    means = means.rename(index=LINK_METHODS, columns=TRIAL_METRICS).rename_axis("Method")
    formats = dict.fromkeys(means, st.column_config.NumberColumn(format="%.3f", alignment="left"))
    scores.show_whole(means.reset_index(), "link-prediction", formats)
    st.caption("This tests the vectors alone. Explore's suggested links add paths and popularity.")


here = state.workspace()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Is it any good?", anchor=False)
    settings = st.container(width="content")
    controls.class_picker(width=140, label_visibility="collapsed")
    controls.sample_picker(width=220, label_visibility="collapsed")
labels = here.graph.labels
on_run = {"Scores": scores.show, "By class": classes} if can_score(labels) else {}
if labels and len(labels.labelled):
    on_run["Predictions"] = predictions.show
others = {"Link prediction": links, "Reproduce the paper": paper.show}
name, tab = open_tab([*on_run, *others])
with tab:
    if name in on_run:
        embedding = state.require_run()
        stopped = f", stopped at {embedding.progress:.0%}" * (embedding.progress < 1)
        settings.caption(f"Trained with {describe(embedding.params)}{stopped}")
        on_run[name](embedding)
    else:
        others[name]()
