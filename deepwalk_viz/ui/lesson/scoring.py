"""Step 6: what Micro- and Macro-F1 count."""

import pandas as pd
import streamlit as st

from deepwalk_viz.analysis.lesson.marks import marks, micro_weights
from deepwalk_viz.analysis.scores.scoring import make_split, require_labels
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import Params
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.views.lesson.scoring import averages_figure, youtube_figure

NAME, TITLE = "Scoring", "Micro-F1 counts every node alike; Macro-F1, every class"


def show(graph: Graph, params: Params) -> None:
    picture, words, controls = slide.areas()
    with picture:
        vectors = slide.trained(graph, params).models[-1].phi
    with controls:
        share = slide.known_share()
        lazy = st.toggle("Always guess the commonest class", key="majority", bind="query-params")
        st.caption("Right: published figures, not ours. Perozzi, Al-Rfou and Skiena 2014, Table 4.")
    labels = require_labels(graph.labels)
    split = make_split(labels, share, seed=params.seed)
    counts = marks(graph, split, None if lazy else vectors)

    left, right = picture.columns(2, gap="medium")
    with left:
        slide.chart(averages_figure(counts, labels.classes), "Each class's F1, averaged two ways")
    with right:
        slide.chart(youtube_figure(), "The paper's published F1 on YouTube, for four methods")
    guesser = "Always naming the commonest class" if lazy else "A classifier on this run's vectors"
    slide.say(
        words,
        f"{guesser} gets **{counts.right.sum():,} of {counts.actual.sum():,}** hidden labels "
        "right. A class's F1 is high only if its members are found and few others are mistaken "
        "for them. Both scores average those bars, so they differ when large classes fare better "
        "than small ones, as they do on YouTube.",
        "Always guess the commonest class. Both scores fall, but Macro-F1 ends far lower.",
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
