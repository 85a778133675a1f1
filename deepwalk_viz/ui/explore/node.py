"""Why is this node here?"""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.neighbours import highest
from deepwalk_viz.explore.surroundings import NEAREST, Surroundings, shared_windows, surroundings
from deepwalk_viz.labels import Labels
from deepwalk_viz.report import count
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.explore import answers
from deepwalk_viz.ui.explore.answers import Listing
from deepwalk_viz.ui.explore.focus import Focus, menu
from deepwalk_viz.ui.explore.node_list import node_list
from deepwalk_viz.ui.jobs import job_result
from deepwalk_viz.ui.visits import peek
from deepwalk_viz.ui.widgets import press
from deepwalk_viz.views.explore_figures import neighbourhood

UNASKED_STEPS = 50_000_000  # of the walks; more are counted on request
MAX_LISTED = 500
LISTS = {
    "neighbours": "Graph neighbours",
    "windows": "Shared its windows",
    "links": "Suggested links",
}


def show(
    embedding: Embedding,
    row: int,
    focus: Focus,
    classes: Labels | None,
    predictions: pd.DataFrame | None,
) -> None:
    graph = embedding.graph
    with st.container(horizontal=True, vertical_alignment="center"):
        name = graph.display_names[row][:200]
        st.subheader(plain(f"Node {name}" if name.isdigit() else name), anchor=False)
        back = f"Back to {focus.group_name}" if len(focus.group) else "Close"
        close = press("close node", partial(focus.go_to, None), focus)
        st.button(back, type="tertiary", icon=":material/close:", **close)
    if not embedding.trained[row]:
        st.info("This node has no edges. No walk met it, so its vector means nothing.")
        return
    st.markdown(" · ".join(_facts(embedding, row, predictions)))
    with st.grid(2, min_column_width=200, gap="xsmall"):
        left, right = st.container(gap="xxsmall"), st.container(gap="xxsmall")
    with left:
        among = answers.among_menu(graph)
        around = job_result(
            ("surroundings", embedding, row, among),
            lambda _: surroundings(embedding, row, answers.pool_for(embedding, row, among)),
            "Looking around",
        )
    with right:
        kind = menu("Beside them", "explore node list", LISTS)
    if around is None:
        return
    listing = partial(node_list, on_click=focus.go_to, classes=classes)
    with left:
        listing(
            "Nearest vectors", graph, around.nearest, {"Cosine": around.cosines[around.nearest]}
        )
    with right:
        if kind == "windows":
            note = _shared_windows(embedding, row, focus, listing)
        elif kind == "links":
            note = _suggested_links(embedding, row, listing)
        else:
            rows = around.neighbours[:MAX_LISTED]
            listing(LISTS[kind], graph, rows, {"Cosine": around.cosines[rows]})
            cut = len(around.neighbours) > MAX_LISTED
            note = f"The list has its {MAX_LISTED} most similar neighbours." * cut
    if note:
        st.caption(note)
    _drawing(embedding, around, focus, classes)
    linked = int(np.isin(around.nearest, around.neighbours).sum())
    # Nodes of one side are never joined, so there it says nothing that none is a neighbour.
    joined = f", {linked} of them among its neighbours" if linked or not graph.sides else ""
    st.caption(f"Ringed: its {count(len(around.nearest), 'nearest vector')}{joined}.")


def _facts(embedding: Embedding, row: int, predictions: pd.DataFrame | None) -> list[str]:
    graph = embedding.graph
    facts = [plain(graph.sides[row].capitalize())] if graph.sides else []
    if graph.display_names[row] != graph.nodes[row]:
        facts.append(f"Id {plain(graph.own_ids[row])}")
    facts.append(count(int(graph.degrees[row]), "edge"))
    if not graph.on_labelled_side[row]:
        return facts
    if graph.labels:
        own = "; ".join(graph.labels.of(row))
        facts.append(f"Label **{plain(own)}**" if own else "No label")
    if predictions is not None:
        guess = predictions.iloc[row]
        said = f"Predicted **{plain(guess.predicted)}** ({guess.confidence:.0%})"
        if not pd.isna(guess.correct):
            said += " :green-badge[Right]" if guess.correct else " :orange-badge[Wrong]"
        facts.append(said)
        likely = guess.get("all_predicted")
        if isinstance(likely, str) and likely != guess.predicted:
            facts.append(f"All likely: {plain(likely)}")
    return facts


def _suggested_links(embedding: Embedding, row: int, listing: Listing) -> str:
    if (suggester := answers.suggester_of(embedding)) is None:
        return ""
    others, scores = suggester.best(np.array([row]))
    listing(LISTS["links"], embedding.graph, others[others >= 0], {"Score": scores[others >= 0]})
    return suggester.note


def _shared_windows(embedding: Embedding, row: int, focus: Focus, listing: Listing) -> str:
    """Draw the list, and return a sentence on how it was counted."""
    if embedding.newcomers is not None:
        st.caption("This run has grown since it was trained, so its walks cannot be replayed.")
        return ""
    graph, params = embedding.graph, embedding.params
    wish = [graph.digest, repr(params), row]
    steps = None if focus.here.choice("count all walks") == wish else UNASKED_STEPS
    shared = job_result(
        ("windows", embedding, row, steps),
        lambda task: shared_windows(embedding, row, steps, task.should_stop, task.on_progress),
        "Counting",
    )
    if shared is None:
        return ""
    rows = highest(np.where(shared.counts > 0, shared.counts, np.nan), NEAREST)
    listing(LISTS["windows"], graph, rows, {"Times": shared.counts[rows]})
    walks = count(embedding.walks_done, "walk" if graph.sequences is None else "replayed sequence")
    notes = [f"Windows were counted in all {walks}."]
    if shared.walks < embedding.walks_done:
        notes = [f"Windows were counted in only the first {shared.walks:,} of the {walks}."]
        count_all = press("count all", partial(focus.here.choose, "count all walks", wish), wish)
        st.button("Count all walks", type="tertiary", **count_all)
    if params.engine == "gensim":
        notes.append("gensim drew its own window sizes, so the counts are close but not exact.")
    if params.smoothing:
        notes.append(
            f"Smoothing then averaged it with nodes up to {count(params.smoothing, 'hop')} away, "
            "so a node can be near it without having shared a window."
        )
    return " ".join(notes)


def _drawing(
    embedding: Embedding, around: Surroundings, focus: Focus, classes: Labels | None
) -> None:
    def click() -> None:
        # The browser repeats an old selection after the page has gone on to another node.
        if focus.row == around.row:
            for point in peek(key)["selection"]["points"][:1]:
                focus.go_to(point.get("customdata", around.row))

    key, on_click = press("neighbourhood", click, (focus, around.row)).values()
    figure = neighbourhood(embedding.graph, around, classes)
    chart(figure, key=key, height=250, on_select=on_click, selection_mode="points")
