"""Step 6: what Micro- and Macro-F1 count."""

import pandas as pd
import streamlit as st

from deepwalk_viz.evaluation.scoring import make_split, require_labels
from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.marks import PATIENT_CLASSES, PATIENTS, marks, micro_weights
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.views.lesson.scoring import averages_figure, youtube_figure

NAME, TITLE = "Scoring", "Micro-F1 counts every node alike; Macro-F1, every class"


def show(graph: Graph, params: Params) -> str:
    picture, words, controls = slide.areas()
    with picture:
        vectors = slide.trained(graph, params).models[-1].phi
    with controls:
        share = slide.known_share()
        lazy = st.toggle("Always guess the commonest class", key="majority", bind="query-params")
        youtube = st.toggle("Show the paper's YouTube scores", key="youtube", bind="query-params")
    labels = require_labels(graph.labels)
    split = make_split(labels, share, seed=params.seed)
    counts = marks(graph, split, None if lazy else vectors)

    left, right = picture.columns(2, gap="medium")
    with left:
        figure = averages_figure(counts, labels.classes, "F1 on this graph")
        slide.chart(figure, "Each class's F1, averaged two ways")
    with right:
        if youtube:
            slide.chart(youtube_figure(), "The paper's published F1 on YouTube, for four methods")
        else:
            figure = averages_figure(PATIENTS, PATIENT_CLASSES, "F1 on 100 made-up patients", 4)
            slide.chart(figure, "The two averages where one class is rare")
    guesser = "Always naming the commonest class" if lazy else "A classifier on this run's vectors"
    example = "as on YouTube" if youtube else "as the ill patients do"
    slide.say(
        words,
        f"{guesser} gets **{counts.right.sum():,} of {counts.actual.sum():,}** hidden labels "
        "right. A class's F1 is high if its members are found and few others are taken for them. "
        f"Both scores average those bars. They part when a small class fares badly, {example}.",
        "Always guess the commonest class. Which score falls further?",
    )
    with slide.arithmetic():
        st.latex(
            r"F_1(c) = \frac{2\,\text{right}_c}{\text{guessed}_c + \text{actual}_c} \qquad "
            r"\text{Micro} = \frac{2 \sum_c \text{right}_c}{\sum_c (\text{guessed}_c + "
            r"\text{actual}_c)} \qquad \text{Macro} = \operatorname{mean}_c F_1(c)"
        )
        table = {
            "Class": labels.classes,
            "Actual": counts.actual,
            "Guessed": counts.guessed,
            "Right": counts.right,
            "F1": counts.per_class,
            "Weight in Micro-F1": micro_weights(counts),
        }
        st.dataframe(pd.DataFrame(table), hide_index=True)
        st.markdown(
            "As in the paper, the classifier is logistic regression, one class against the rest, "
            "and a node that has $k$ labels is given its $k$ likeliest."
        )
    credit = " YouTube: from Perozzi, Al-Rfou and Skiena 2014, Table 4." if youtube else ""
    return slide.source(graph.title, params, *PARAMETERS) + credit
