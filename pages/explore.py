"""What did it learn, and why is this node here?"""

from pathlib import Path

import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.ui import components, controls, downloads, jobs, state
from deepwalk_viz.ui.explore import compare, encodes, grow, panel
from deepwalk_viz.ui.explore import picture as pictures
from deepwalk_viz.ui.explore.focus import current_focus, search_box
from deepwalk_viz.ui.widgets import open_tab
from deepwalk_viz.views.explore_figures import cloud


def layout() -> tuple:
    """A toolbar over a picture over its small print, and a side. Each keeps its place."""
    left, side = st.columns([11, 9], gap="medium")
    toolbar = left.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    stage, small_print = left.container(key="stage"), left.container(gap="xxsmall")
    return toolbar, stage, small_print, side.container(gap="xsmall", key="side")


def the_map(run: Embedding) -> None:
    graph, focus = run.graph, current_focus(run.graph)
    toolbar, stage, small_print, side = layout()
    with toolbar:
        choice = pictures.colour_control(graph)
        dimensions = pictures.dimensions_control()
        settings = pictures.method_controls()
    with small_print:
        picture = pictures.picture_of(run, settings, dimensions)
        predictions = pictures.predictions_of(run)
        color = pictures.colours(graph, choice, predictions)
    with stage:
        if dimensions == 3:
            hint = f"{picture.caption}. Drag to turn; click and lasso in 2D."
            note = f"{hint}\n{pictures.left_out(run, picture)}"
            figure = cloud(graph, picture.rows, picture.points, color, focus.row, note)
            components.chart(figure, key="cloud", height="stretch")
        else:
            data = pictures.map_data(run, picture, color, focus.row)
            components.scatter(data, key=f"map {focus.drawing}", report=True, on_pick=focus.take)
    with side:
        search_box(focus)
        panel.show(run, focus, picture, color, predictions)
    with small_print:
        pictures.show_faithfulness(run, picture)


def what_it_encodes(run: Embedding) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        encodes.similarity(run)
    with right:
        encodes.length(run)


def compare_runs(run: Embedding) -> None:
    toolbar, stage, small_print, side = layout()
    with toolbar:
        choice = pictures.colour_menu(["Stability", *["Label"] * bool(run.graph.labels)])
        settings = pictures.method_controls()
    with side:
        other = compare.other_run(run)
        found = other and compare.comparison_of(run, other)
    with small_print:
        if other and found:
            data = compare.morph(run, other, *found, settings, choice == "Label")
        else:
            data = compare.nothing_yet(run)
    with stage:
        components.scatter(data, key="morph")
    if other and found:
        with side:
            compare.summary(run, other, found[0])


def grow_the_graph(run: Embedding) -> None:
    toolbar, stage, small_print, side = layout()
    with toolbar:
        choice = pictures.colour_menu([*["Label"] * bool(run.graph.labels), "Old or new"])
        settings = pictures.method_controls()
    with small_print:
        picture = pictures.picture_of(run, settings)
    with side:
        if job := grow.growing_job(run):
            jobs.show(job, "Placing the newcomers")
        moments = job.results if job and not job.stopped else []
        if moments and moments[-1].embedding:
            grow.outcome(run, moments[-1].embedding)
        elif job is None or job.done:
            grow.form(run, picture)
    with stage:
        components.scatter(grow.growth_data(run, picture, moments, choice == "Label"), key="growth")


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
    run = state.require_run()
    stopped = f", stopped at {run.progress:.0%}" * (run.progress < 1)
    trained_with.caption(f"Trained with {run.params}{stopped}")
    SECTIONS[name](run)
