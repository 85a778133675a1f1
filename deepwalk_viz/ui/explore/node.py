"""Why is this node here?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.neighbours import highest
from deepwalk_viz.explore.surroundings import NEAREST, Surroundings, shared_windows, surroundings
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.explore.focus import Focus
from deepwalk_viz.ui.explore.node_list import node_list
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.text import plain
from deepwalk_viz.views.explore_figures import neighbourhood

UNASKED_STEPS = 50_000_000  # of the walks; more are counted on request
MAX_LISTED = 500


def show(
    run: Embedding, row: int, focus: Focus, classes: Labels | None, predictions: pd.DataFrame | None
) -> None:
    graph = run.graph
    with st.container(horizontal=True, vertical_alignment="center"):
        name = graph.display_names[row][:200]
        st.subheader(plain(f"Node {name}" if name.isdigit() else name), anchor=False)
        back = "Back to the region" if len(focus.region) else "Close"
        st.button(back, on_click=focus.go_to, args=[None], type="tertiary", icon=":material/close:")
    if not run.trained[row]:
        st.info("This node has no edges. No walk met it, so its vector means nothing.")
        return
    st.markdown(" · ".join(_facts(run, row, predictions)))
    around = job_result(
        ("surroundings", run, row), lambda _: surroundings(run, row), "Looking around"
    )
    if around is None:
        return
    listing = partial(node_list, on_click=focus.go_to, classes=classes)
    lists = {"Nearest vectors": around.nearest, "Graph neighbours": around.neighbours[:MAX_LISTED]}
    with st.grid(3, min_column_width=150, gap="xsmall"):
        for title, rows in lists.items():
            with st.container(gap="xxsmall"):
                st.markdown(f"**{title}**")
                listing(title, graph, rows, {"Cosine": around.cosines[rows]})
        with st.container(gap="xxsmall"):
            st.markdown("**Shared its windows**")
            counted = _shared_windows(run, row, listing)
    _drawing(run, around, focus, classes)
    linked = int(np.isin(around.nearest, around.neighbours).sum())
    cut = f" The list has its {MAX_LISTED} most similar neighbours."
    st.caption(
        f"Ringed: its {count(len(around.nearest), 'nearest vector')}, {linked} of them among its "
        f"neighbours. {counted}{cut * (len(around.neighbours) > MAX_LISTED)}"
    )


def _facts(run: Embedding, row: int, predictions: pd.DataFrame | None) -> list[str]:
    graph = run.graph
    facts = [count(int(graph.degrees[row]), "edge")]
    if graph.display_names[row] != graph.nodes[row]:
        facts.insert(0, f"Id {plain(graph.nodes[row])}")
    if graph.labels:
        own = "; ".join(graph.labels.of(row))
        facts.append(f"Label **{plain(own)}**" if own else "No label")
    if predictions is not None:
        guess = predictions.iloc[row]
        said = f"Predicted **{plain(guess.predicted)}** ({guess.confidence:.0%})"
        if not pd.isna(guess.correct):
            said += " :green-badge[Right]" if guess.correct else " :orange-badge[Wrong]"
        facts.append(said)
        if guess.get("all_predicted", guess.predicted) != guess.predicted:
            facts.append(f"All likely: {plain(guess.all_predicted)}")
    return facts


def _shared_windows(run: Embedding, row: int, listing: Callable[..., None]) -> str:
    """Draw the list, and return a sentence on how it was counted."""
    if run.newcomers is not None:
        st.caption("This run has grown since it was trained, so its walks cannot be replayed.")
        return ""
    steps = None if st.session_state.get("count all") == (id(run), row) else UNASKED_STEPS
    shared = job_result(
        ("windows", run, row, steps),
        lambda task: shared_windows(run, row, steps, task.should_stop, task.on_progress),
        "Counting",
    )
    if shared is None:
        return ""
    rows = highest(np.where(shared.counts > 0, shared.counts, np.nan), NEAREST)
    listing("Shared its windows", run.graph, rows, {"Times": shared.counts[rows]})
    walks = f"{run.walks_done:,} {'walks' if run.graph.sequences is None else 'replayed sequences'}"
    which = f"all {walks}"
    if shared.walks < run.walks_done:
        which = f"only the first {shared.walks:,} of the {walks}"
        wish = {"count all": (id(run), row)}
        st.button("Count all walks", on_click=st.session_state.update, args=[wish], type="tertiary")
    drawn = " gensim drew its own window sizes, so the counts are close but not exact."
    return f"Windows were counted in {which}.{drawn * (run.params.engine == 'gensim')}"


def _drawing(run: Embedding, around: Surroundings, focus: Focus, classes: Labels | None) -> None:
    key = f"neighbourhood {around.row}"

    def click() -> None:
        for point in st.session_state[key].selection.points[:1]:
            focus.go_to(point.get("customdata", around.row))

    figure = neighbourhood(run.graph, around, classes)
    chart(figure, key=key, height=250, on_select=click, selection_mode="points")
