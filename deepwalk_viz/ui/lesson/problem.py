"""Step 1: guess the hidden labels."""

import numpy as np
import streamlit as st

from deepwalk_viz.evaluation.scoring import make_split, require_labels
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.lesson.material import drawable, without_known_neighbour
from deepwalk_viz.params import Params
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.views.lesson.graphs import problem_figure

NAME, TITLE = "Problem", "Some labels are hidden. Can the edges tell us what they are?"


def show(graph: Graph, params: Params) -> str:
    picture, words, controls = slide.areas()
    if sample := SAMPLES.get(graph.report.sample or ""):
        picture.markdown(f"**{sample.title}:** {sample.description}")
    with controls:
        share = slide.known_share()
        reveal = st.toggle("Reveal the answers", key="reveal", bind="query-params")
    labels = require_labels(graph.labels)
    split = make_split(labels, share, seed=params.seed)
    stranded = without_known_neighbour(graph, split)

    drawn, rows = drawable(graph)
    with picture:
        hidden, ringed = np.isin(rows, split.test), np.isin(rows, stranded)
        figure = problem_figure(drawn, hidden, ringed, reveal, slide.narrow())
        slide.chart(figure, "The graph, with the nodes whose label is hidden marked")
    slide.say(
        words,
        f"We know the class of {len(split.train):,} nodes and want the other {len(split.test):,}. "
        "A classifier needs a row of numbers for each node *v*. DeepWalk learns that row, Φ(*v*), "
        "from the edges alone: **training never sees the colours.**",
        "Guess each grey node from its neighbours, then know fewer labels. "
        f"Now **{len(stranded):,}** of the hidden nodes have no known neighbour to ask.",
    )
    with slide.arithmetic():
        st.markdown(
            f"The graph $G = (V, E)$ has $|V|$ = {len(graph):,} nodes and $|E|$ = "
            f"{graph.edge_count:,} edges, in {len(labels.classes):,} classes. A node's row of the "
            f"adjacency matrix has {len(graph):,} entries, of which on average "
            f"{graph.adjacency.nnz / len(graph):.1f} are not zero. DeepWalk gives it $d$ = "
            f"{params.dimensions} numbers however large the graph is, and then labels enter:"
        )
        st.latex(
            r"G \xrightarrow{\text{DeepWalk}} \Phi \in \mathbb{R}^{|V| \times d}"
            r"\xrightarrow{\text{classifier, fitted on the known labels}} \text{guesses}"
        )
    cut = "" if drawn is graph else f" Drawn: {len(drawn)} nodes, round the busiest one."
    return slide.source(graph.title, params) + cut
