"""What did it learn, and why is this node here?"""

from functools import partial
from pathlib import Path

import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore.neighbours import cosines_to, highest
from deepwalk_viz.explore.surroundings import NEAREST
from deepwalk_viz.ui import components, controls, downloads, state
from deepwalk_viz.ui.explore import answers, compare, encodes, grow, panel
from deepwalk_viz.ui.explore import picture as pictures
from deepwalk_viz.ui.explore.focus import Focus, search_box, switch
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import open_tab
from deepwalk_viz.views.colouring import Colouring
from deepwalk_viz.views.explore_figures import cloud
from deepwalk_viz.views.scatter import Frame, scatter_data


def layout() -> tuple:
    """A toolbar over a picture over its small print, and a side. Each keeps its place."""
    left, side = st.columns([11, 9], gap="medium")
    toolbar = left.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    stage, small_print = left.container(key="stage"), left.container(gap="xxsmall")
    return toolbar, stage, small_print, side.container(gap="xsmall", key="side")


def the_map(embedding: Embedding) -> None:
    focus = Focus(workspace(), embedding.graph)
    toolbar, stage, small_print, side = layout()
    with toolbar:
        choice = pictures.colour_menu("colour", pictures.colour_choices(embedding.graph))
        dimensions = switch("Dimensions", "explore dimensions", {2: "2D", 3: "3D"})
        settings = pictures.method_controls()
        rows = pictures.rows_control(embedding)
    with small_print:
        picture = pictures.picture_of(embedding, settings, dimensions, rows)
        predictions = pictures.predictions_of(embedding)
        color = pictures.colours(embedding, choice, predictions)
    with stage:
        draw_map(embedding, focus, picture, color)
    with side:
        search_box(focus)
        panel.show(embedding, focus, picture, color, predictions)
    with small_print:
        pictures.show_faithfulness(embedding, picture)


def draw_map(
    embedding: Embedding, focus: Focus, picture: pictures.Picture, color: Colouring
) -> None:
    graph, row, note = embedding.graph, focus.row, pictures.left_out(embedding, picture)
    if picture.points.shape[1] == 3:
        note = f"{picture.caption}. Drag to turn; click and lasso in 2D.\n{note}"
        figure = cloud(graph, picture.rows, picture.points, color, row, note, focus.group)
        components.chart(figure, key="cloud", height="stretch")
        return
    ringed = []
    if row is not None and embedding.trained[row]:
        pool = answers.pool_for(embedding, row)
        ringed = [row, *pool[highest(cosines_to(embedding, row)[pool], NEAREST)]]
        note += " The chosen node is not among them." * (row not in picture.rows)
    data = scatter_data(
        graph,
        [Frame(picture.points, picture.caption)],
        rows=picture.rows,
        color=color,
        highlight=ringed,
        note=note,
        lasso=True,
        lassoed=focus.group,
        axes=picture.method == "vectors",
    )
    components.scatter(data, key="map", report=True, on_pick=partial(focus.take, picture.rows))


def what_it_encodes(embedding: Embedding) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        encodes.similarity(embedding)
    with right:
        encodes.length(embedding)


def compare_runs(embedding: Embedding) -> None:
    toolbar, stage, small_print, side = layout()
    with toolbar:
        label = {"label": "Label"} if embedding.graph.labels else {}
        choice = pictures.colour_menu("compare colour", {"stability": "Stability"} | label)
        settings = pictures.method_controls()
    with side:
        other = compare.other_run(embedding)
        found = other and compare.comparison_of(embedding, other)
    with small_print:
        if other and found:
            data = compare.morph(embedding, other, *found, settings, choice == "label")
        else:
            data = compare.nothing_yet(embedding)
    with stage:
        components.scatter(data, key="morph")
    if other and found:
        with side:
            compare.summary(embedding, other, found[0])


def grow_the_graph(embedding: Embedding) -> None:
    toolbar, stage, small_print, side = layout()
    with toolbar:
        label = {"label": "Label"} if embedding.graph.labels else {}
        choice = pictures.colour_menu("grow colour", label | {"age": "Old or new"})
        settings = pictures.method_controls()
    with small_print:
        picture = pictures.picture_of(embedding, settings)
    with side:
        placements = grow.show(embedding, picture)
    with stage:
        components.scatter(
            grow.growth_data(embedding, picture, placements, choice == "label"), key="growth"
        )


SECTIONS = {
    "Map": the_map,
    "What it encodes": what_it_encodes,
    "Compare runs": compare_runs,
    "Grow the graph": grow_the_graph,
}

st.html(Path(__file__).with_suffix(".css"))
top = st.container(horizontal=True, vertical_alignment="center")
top.title("What did it learn?", anchor=False)
trained_with = top.container(width="content")
with top:
    controls.sample_picker(width=220, label_visibility="collapsed")
    downloads.export_menu()
name, tab = open_tab(list(SECTIONS))
with tab:
    embedding = state.require_run()
    stopped = f", stopped at {embedding.progress:.0%}" * (embedding.progress < 1)
    grown, params = ", grown since" * (embedding.newcomers is not None), embedding.params
    trained_with.caption(f"Trained with {params}{stopped}{grown}", help=f"This is {params.method}.")
    SECTIONS[name](embedding)
