"""Step 4: hierarchical softmax."""

from math import prod

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.analysis.lesson.sentences import first_walk
from deepwalk_viz.analysis.lesson.softmax import leaf_chances, tree_positions, turns
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import Params
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.ui.text import plain
from deepwalk_viz.views.lesson.softmax import cost_figure, tree_figure

NAME, TITLE = "Tree", "The probability of a pair is a few yes-or-no turns down a tree"


def show(graph: Graph, params: Params) -> None:
    picture, words, controls = slide.areas()
    with picture:
        recording = slide.trained(graph, params)
    walk, _ = first_walk(graph, params)
    with controls:
        with st.container(horizontal=True):
            given = _pick(graph, "Given *v*", "v", walk[0])
            target = _pick(graph, "Predict *u*", "u", walk[1])
        untrained = st.toggle("Before training", key="untrained", bind="query-params")
    model = recording.models[0 if untrained else -1]
    steps = turns(model, given, target)
    mean_turns = np.average(tree_positions(model.tree)[1][: len(graph)], weights=recording.visits)

    left, right = picture.columns([7, 3])
    with left:
        figure = tree_figure(graph, model, given, target)
        slide.chart(figure, "The Huffman tree with one path lit, above each leaf's probability")
    with right:
        slide.chart(cost_figure(len(graph), mean_turns), "Cost against the number of nodes")

    v, u = (plain(graph.display_names[row]) for row in (given, target))
    factors = " × ".join(f"{step.chance:.2f}" for step in steps)
    slide.say(
        words,
        f"Scoring all {len(graph):,} nodes for every pair would be slow, so the nodes are the "
        "leaves of a Huffman tree, with the often visited near the top. At each fork a small "
        f"classifier reads Φ({v}) and splits the probability between left and right. "
        f"Pr({u} | Φ({v})) = {factors} = **{prod(step.chance for step in steps):.3g}**, and the "
        f"bars of all the leaves sum to **{leaf_chances(model, given).sum():.3f}**.",
        "Predict a node far from *v* in the graph, and the product falls. "
        "Before training, every turn is a coin toss.",
    )
    with slide.arithmetic():
        st.markdown(
            "Fork $b$ has a vector $Ψ(b)$ of its own. Its two turns have chances that sum to one, "
            f"so the leaves' do too. Here a pair takes {mean_turns:.1f} turns on average."
        )
        st.latex(
            r"\Pr(u \mid \Phi(v)) = \prod_{b \text{ above } u} \sigma(\pm\, \Phi(v) \cdot \Psi(b))"
            r"\qquad \sigma(x) = \frac{1}{1 + e^{-x}} \qquad + \text{ for right}"
        )
        rows = [("right" if step.yes else "left", step.score, step.chance) for step in steps]
        table = pd.DataFrame(rows, columns=["Turn", "Φ(v) · Ψ(b)", "Chance"])
        st.dataframe(table.assign(Product=table.Chance.cumprod()), hide_index=True)


def _pick(graph: Graph, label: str, key: str, default: int) -> int:
    # The address holds what the box shows, so nodes that share a name go by their ids.
    names = graph.display_names if len(set(graph.display_names)) == len(graph) else graph.nodes
    return names.index(st.selectbox(label, names, int(default), key=key, bind="query-params"))
