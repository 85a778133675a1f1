"""What the space encodes."""

import math

import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore import geometry
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.views.explore_figures import length_dots, similarity_boxes

HEIGHT = 400
FAINT = 0.2  # a rank correlation below this is called no trend


def similarity(embedding: Embedding) -> None:
    st.subheader("Does similarity follow distance?", anchor=False)
    table = job_result(
        ("hops", embedding),
        lambda task: geometry.similarity_by_hops(embedding, task.should_stop),
        "Measuring",
    )
    if table is None:
        return
    medians = table["median"]
    finding = f"Graph neighbours have a median similarity of **{medians[1]:.2f}**"
    if len(further := medians.loc[2:3]):
        finding += f"; nodes {further.index[-1]} hops apart, **{further.iloc[-1]:.2f}**"
    st.markdown(f"{finding}.")
    chart(similarity_boxes(table, embedding.params.window), key="hops", height=HEIGHT)
    sources = len(geometry.hop_sources(embedding))
    measured = "every node" if sources == embedding.trained.sum() else f"{sources} random nodes"
    ignoring = ", ignoring directions" * embedding.graph.directed
    st.caption(
        f"From {measured} to all others{ignoring}. A box holds "
        "the middle half of the pairs, and its whiskers nine in ten."
        + f" “Further” is more than {geometry.MAX_HOPS} hops, or no path at all."
        * (geometry.FURTHER in table.index)
        + " An odd number of hops crosses the sides." * bool(embedding.graph.sides)
        + " Smoothing also draws together nodes that no window spans."
        * bool(embedding.params.smoothing)
    )


def length(embedding: Embedding) -> None:
    st.subheader("Does length follow degree?", anchor=False)

    def measure(_task: object) -> tuple:
        table = geometry.length_by_degree(embedding)
        figure = length_dots(embedding.graph, table).to_dict()
        return figure, geometry.rank_correlation(table), geometry.lengths_vary(table)

    found = job_result(("lengths", embedding), measure, "Measuring")
    if found is None:
        return
    figure, correlation, varied = found
    smoothed = embedding.params.smoothing > 0
    if not varied:
        cause = "Smoothing gives every vector" if smoothed else "Every vector has"
        st.markdown(f"{cause} **the same length**, so length says nothing about degree.")
    elif math.isnan(correlation):
        st.markdown("Every node has the same degree, so there is nothing to tell.")
    else:
        trend = "longer" if correlation > 0 else "shorter"
        trend = trend if abs(correlation) >= FAINT else "neither longer nor shorter"
        st.markdown(
            f"Nodes with more edges have **{trend}** vectors: rank correlation {correlation:.2f}."
        )
    chart(figure, key="lengths", height=HEIGHT)
    cause = (
        "Train with smoothing at 0 to see the lengths that DeepWalk itself gives."
        if smoothed
        else "Two things tend to lengthen a vector: many visits, and always the same company in "
        "its windows."
    )
    st.caption(f"{cause} Cosine similarity ignores length; the classifier does not.")
