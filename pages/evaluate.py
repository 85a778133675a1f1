"""Is it any good? The paper's evaluation, beside its baselines."""

import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.breakdown import break_down, label_notes
from deepwalk_viz.evaluation.protocol import paper_table, percent
from deepwalk_viz.evaluation.scoring import METRICS, can_score, require_labels, usual_fraction
from deepwalk_viz.evaluation.verdict import verdict
from deepwalk_viz.ui import controls, state
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.evaluate import links, methods, paper, predictions
from deepwalk_viz.ui.jobs import job_result, keep_going
from deepwalk_viz.ui.widgets import PERCENT, download, open_tab, show_table, show_verdict
from deepwalk_viz.views.score_figures import class_bars, confusion_matrix, score_curves

RULES = {"": "Top-k, as in the paper", "_thresholded": "Thresholded"}


def has_unlabelled(run: Embedding) -> bool:
    return not require_labels(run.graph.labels).per_node.all()


def scores(run: Embedding) -> None:
    headline, status = st.container(), st.container()
    charts, side = st.columns([7, 2], gap="medium")
    with side:
        st.markdown("**Compare with**")
        choices = st.container(gap="xsmall")
        fractions, fraction, repeats = methods.protocol(run)
    with choices:
        works = methods.chosen_jobs(run, fractions, repeats)
    with status:
        table = pd.DataFrame(keep_going(works))
    if table.empty:
        return
    arrived = table[table.fraction == fraction].method.value_counts()
    if arrived.get("deepwalk") == arrived.get("wvrn") == repeats:
        with headline:
            show_verdict(verdict(table, run.graph, fraction))
            if has_unlabelled(run):
                st.caption(
                    "This test hides most of your labels on purpose. The Predictions tab learns "
                    "from them all, and says how far to trust its guesses."
                )

    # A chart blinks when it changes, so it waits for all the splits of a point.
    complete = table[table.groupby(["method", "fraction"]).repeat.transform("size") == repeats]
    with charts:
        multi_label = require_labels(run.graph.labels).multi_label
        for rule in RULES if multi_label else [""]:
            if multi_label:
                st.subheader(RULES[rule], anchor=False)
                st.caption(
                    "Each node gets its best class and any other that scores over 0.5."
                    if rule
                    else "Each node gets as many classes as it truly has, which a user cannot know."
                )
            with st.grid(2, min_column_width=300):
                for metric in METRICS:
                    chart(score_curves(complete, metric + rule), key=metric + rule, height=400)
            for metric, title in METRICS.items():
                wide = paper_table(table, metric + rule).rename_axis(f"{title} (%)")
                show_table(wide.reset_index())
        spread = f"Means of {repeats} random splits; bands and ± show one standard deviation."
        st.caption(" ".join([spread] * (repeats > 1) + label_notes(run.graph, fraction)))
        methods.second_opinion(run, fraction)
        download("Scores", table, "scores")


def classes(run: Embedding) -> None:
    # With nodes to predict, what matters is how the classifier does on nearly all the labels.
    fraction = 0.8 if has_unlabelled(run) else usual_fraction(run.graph.labels)
    repeats = methods.usual_repeats(run)
    found = job_result(("classes", run), lambda _: break_down(run, fraction, repeats), "Scoring")
    if found is None:
        return
    given = f"With {percent(fraction)} of the labels known, pooled over {repeats} random splits."
    st.caption(" ".join([given, *label_notes(run.graph, fraction)]))
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("F1 of each class, largest first", anchor=False)
        chart(class_bars(found.per_class), key="classes")
    if found.confusion is not None:
        with right:
            st.subheader("Which classes are confused", anchor=False)
            chart(confusion_matrix(found.confusion), key="confusion")
    with right if found.confusion is None else st.container():
        formats = dict.fromkeys(["precision", "recall", "f1"], PERCENT)
        show_table(found.per_class, formats | {"nodes": {"alignment": "left"}})
        download("Scores by class", found.per_class, "scores-by-class")


top = st.container(horizontal=True, vertical_alignment="center")
top.title("Is it any good?", anchor=False)
settings = top.container(width="content")
with top:
    controls.sample_picker(width=220, label_visibility="collapsed")
graph = state.current_graph()
on_run = {"Scores": scores, "By class": classes, "Predictions": predictions.show}
name, tab = open_tab(
    [*(on_run if can_score(graph.labels) else ["Link prediction"]), "Reproduce the paper"]
)
with tab:
    if name in on_run:
        run = state.require_run()
        stopped = f", stopped at {run.progress:.0%}" * (run.progress < 1)
        settings.caption(f"Trained with {run.params}{stopped}")
        on_run[name](run)
    elif name == "Link prediction":
        links.link_prediction()
    else:
        paper.reproduce_paper()
