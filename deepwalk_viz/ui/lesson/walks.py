"""Step 2: walks are sentences."""

from functools import cache

import pandas as pd
import streamlit as st

from deepwalk_viz.graph import Graph
from deepwalk_viz.io.samples import load_sample
from deepwalk_viz.lesson.claims import slope_change
from deepwalk_viz.lesson.sentences import node_frequencies, rewired, word_frequencies
from deepwalk_viz.params import Params
from deepwalk_viz.ui import components
from deepwalk_viz.ui.lesson import slide
from deepwalk_viz.views.lesson.sentences import frequency_figure

NAME, TITLE = "Walks", "A random walk is a sentence whose words are nodes"


@cache
def _with_hubs() -> Graph:
    return load_sample("power_law")


def show(graph: Graph, params: Params) -> str:
    picture, words, controls = slide.areas()
    random = controls.toggle("Redraw the edges at random", key="random", bind="query-params")

    def count(_task: object) -> list:
        graphs = [_with_hubs(), graph]
        graphs += [rewired(each, params.seed) for each in graphs]
        return [graphs[-1], word_frequencies(), *(node_frequencies(g, params) for g in graphs)]

    with picture:
        key = ("lesson frequencies", graph, params.walk_length, params.seed)
        shuffled, text, *nodes = slide.worked_out(key, "Counting visits", count)
        names = ("Words", "Large graph", "This graph")
        curves = dict(zip(names, [text, *(nodes[2:] if random else nodes[:2])], strict=True))
        left, right = st.columns(2)
    with left:
        walked = shuffled if random else graph
        components.walk_player(
            walked, params, key="lesson-walks", height=slide.HEIGHT, windows=False
        )
    with right:
        figure = frequency_figure(curves, before=nodes[:2] if random else [])
        slide.chart(figure, "Frequency against rank, for words and for nodes, on log-log axes")

    ratios = " · ".join(f"{name} **{each.top_to_median:,.0f}×**" for name, each in curves.items())
    controls.markdown(f"How much commoner is the top one than the middle one?  \n{ratios}")
    slide.say(
        words,
        "Start at a node, step to a random neighbour, and write down the *t* nodes you meet. "
        "With hubs, a few nodes turn up constantly and most are rare, as words do. So a method "
        "that learns words from sentences should suit walks too.",
        f"Redraw the edges at random. The slope {slope_change(*nodes[::2])} on the large graph and "
        f"{slope_change(*nodes[1::2])} on this one.",
    )
    with slide.arithmetic():
        st.markdown(
            "On an undirected graph, a long walk spends its time at each node in proportion to "
            "that node's edges, so a heavy tail of degrees becomes a heavy tail of visits. "
            "A power law is a straight line on log-log axes."
        )
        st.latex(
            r"\Pr(\text{at } v) \to \frac{\deg v}{2|E|} \qquad\quad f \propto r^{-s} \iff "
            r"\log f = c - s \log r"
        )
        rows = [
            (name, each.names[0], each.counts[0] / each.counts.sum(), each.top_to_median)
            for name, each in curves.items()
        ]
        columns = ["Source", "Most frequent", "Its share", "Times the median"]
        st.dataframe(pd.DataFrame(rows, columns=columns).round(3), hide_index=True)
    others = "The words are those of Python's manual; the large graph is made up."
    return f"{slide.source(graph.title, params, 'walk_length')} {others}"
