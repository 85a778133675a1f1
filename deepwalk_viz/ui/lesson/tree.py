"""Step 4: hierarchical softmax."""

from math import prod

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.claims import decimal, hubs_get_more
from deepwalk_viz.lesson.sentences import first_walk
from deepwalk_viz.lesson.softmax import (
    hops_from,
    leaf_chances,
    mean_by_hops,
    tree_positions,
    turns,
)
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.ui.widgets import mirror
from deepwalk_viz.views.lesson.softmax import cost_figure, distance, tree_figure

NAME, TITLE = "Tree", "The probability of a pair is a few yes-or-no turns down a tree"


def show(graph: Graph, params: Params) -> str:
    picture, words, controls = slide.areas()
    with picture:
        recording = slide.trained(graph, params)
    walk, _ = first_walk(graph, params)
    with controls:
        with st.container(horizontal=True):
            given = _pick(graph, "Given v", "v", walk[0])
            hops = hops_from(graph, given)
            target = _pick(graph, "Predict u", "u", walk[1], hops)
        untrained = st.toggle("Before training", key="untrained", bind="query-params")
    model = recording.models[0 if untrained else -1]
    steps, chances = turns(model, given, target), leaf_chances(model, given)
    mean_turns = np.average(tree_positions(model.tree)[1][: len(graph)], weights=recording.visits)

    left, right = picture.columns([7, 3])
    with left:
        figure = tree_figure(graph, model, given, target, hops, slide.narrow())
        slide.chart(figure, "The Huffman tree with one path lit, above each leaf's probability")
    with right:
        slide.chart(cost_figure(len(graph), mean_turns), "Cost against the number of nodes")

    v, u = (plain(graph.display_names[row]) for row in (given, target))
    factors = " × ".join(decimal(step.chance, 2) for step in steps)
    product = prod(step.chance for step in steps)
    hubs = "; hubs tend to get more" if hubs_get_more(graph, chances, hops) else ""
    means = [
        f"**{decimal(mean, 2)}** at {distance(far)}"
        for far, mean in mean_by_hops(chances, hops).items()
        if far < np.inf
    ]
    ends = " and ".join(dict.fromkeys(means[:1] + means[-1:]))
    slide.say(
        words,
        f"Scoring all {len(graph):,} nodes for every pair is slow, so they are leaves of a tree. "
        "At each fork, its vector Ψ and Φ(*v*) split the probability in two: "
        f"Pr({u} | Φ({v})) = {factors} = **{decimal(product, 3)}**. "
        f"The bars sum to **{chances.sum():.3f}**.",
        "Predict a near node, then a far one. "
        + (f"On average a node gets {ends}{hubs}." if ends else ""),
    )
    with slide.arithmetic():
        st.markdown(
            "Fork $b$ has a vector $Ψ(b)$ of its own. Its two turns have chances that sum to one, "
            "so the leaves' do too. Before training, every turn is a coin toss. "
            "It is a Huffman tree, with the often visited near the top. "
            f"Here a pair takes {mean_turns:.1f} turns on average."
        )
        st.latex(
            r"\Pr(u \mid \Phi(v)) = \prod_{b \text{ above } u} \sigma(\pm\, \Phi(v) \cdot \Psi(b))"
            r"\qquad \sigma(x) = \frac{1}{1 + e^{-x}} \qquad + \text{ for right}"
        )
        rows = [("right" if step.yes else "left", step.score, step.chance) for step in steps]
        table = pd.DataFrame(rows, columns=["Turn", "Φ(v) · Ψ(b)", "Chance"])
        st.dataframe(table.assign(Product=table.Chance.cumprod()), hide_index=True)
    return slide.source(graph.title, params, *PARAMETERS)


def _pick(graph: Graph, label: str, key: str, default: int, hops: np.ndarray | None = None) -> int:
    """A node, by name in the address. With `hops`, the box lists the nearest first."""
    # Nodes that share a name go by their ids.
    names = graph.display_names if len(set(graph.display_names)) == len(graph) else graph.nodes
    row = names.index(slide.in_address(key, names, names[default]))
    rows = list(range(len(graph))) if hops is None else np.argsort(hops, kind="stable").tolist()
    shown = (
        names
        if hops is None
        else [f"{n} ({distance(h)})" for n, h in zip(names, hops, strict=True)]
    )
    change = mirror(key, row, lambda chosen: slide.choose(key, names[chosen]), about=shown)
    st.selectbox(label, rows, rows.index(row), shown.__getitem__, **change)
    return row
