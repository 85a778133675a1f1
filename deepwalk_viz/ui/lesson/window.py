"""Step 3: the window turns a walk into pairs."""

import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.sentences import first_walk, window_pairs
from deepwalk_viz.params import Params
from deepwalk_viz.report import count
from deepwalk_viz.ui import controls as settings
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.views.lesson.sentences import window_figure

NAME, TITLE = "Window", "A sliding window turns one walk into many pairs"
SLIDERS = ("window",)
_LETTERS = 40  # room for the list of pairs


def show(graph: Graph, params: Params) -> str:
    picture, words, controls = slide.areas()
    walk, radii = first_walk(graph, params)
    pairs = window_pairs(radii)
    left, right = controls.columns(2, gap="medium")
    with left:
        settings.slider("window")
    with right:
        middle = (len(walk) + 1) // 2
        centre = st.slider("Centre", 1, len(walk), middle, key="centre", bind="query-params") - 1
    names = [graph.display_names[row] for row in walk]
    own = [
        f"({names[place]},\N{NO-BREAK SPACE}{names[centre]})"
        for place in pairs[pairs[:, 0] == centre, 1]
    ]
    with picture:
        figure = window_figure(graph, walk, radii, centre, params.window, slide.narrow())
        slide.chart(figure, "One walk from left to right, with an arc for every pair")
    fit = max(1, _LETTERS // (max(map(len, own), default=0) + 1))
    listed = plain(" ".join(own[:fit])) + (f" and {len(own) - fit} more" if own[fit:] else "")
    slide.say(
        words,
        "Each node of the walk takes a turn as the :primary[**centre**] *u*. Every node *v* within "
        "a radius, drawn from 1 to *w*, is its **context** and must predict it. This centre drew "
        f"{radii[centre]}, which gives the pairs (*v*, *u*) = {listed}.",
        f"Drag *w*. At *w* = {params.window} this one walk yields **{count(len(pairs), 'pair')}**, "
        "an arc each. At *w* = 1 they are just the edges it crossed.",
    )
    with slide.arithmetic():
        st.markdown(
            "Drawing the radius makes near nodes count for more: a node $k$ steps from the centre "
            "is in the window with the chance below. Away from the walk's ends, a centre has "
            "$w + 1$ pairs on average. Skip-gram then seeks vectors that make the pairs likely."
        )
        st.latex(
            r"\Pr(\text{radius} \ge k) = \frac{w - k + 1}{w} \qquad\quad "
            r"\min_\Phi \sum_{\text{pairs } (v, u)} -\log \Pr(u \mid \Phi(v))"
        )
        rows = [(a + 1, radii[a], names[a], names[b], abs(a - b)) for a, b in pairs]
        columns = ["Position", "Radius", "Centre u", "Context v", "Steps apart"]
        st.dataframe(pd.DataFrame(rows, columns=columns), hide_index=True, height=240)
    return slide.source(graph.title, params, "window", "walk_length")
