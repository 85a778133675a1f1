"""How does DeepWalk work? Seven steps, each computed on the current graph."""

from pathlib import Path

import streamlit as st

from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.lesson.material import is_fit, lesson_graph, lesson_params
from deepwalk_viz.params import PARAMETERS
from deepwalk_viz.ui import controls, state
from deepwalk_viz.ui.lesson import (
    limits,
    problem,
    scoring,
    screen,
    slide,
    training,
    tree,
    walks,
    window,
)
from deepwalk_viz.ui.widgets import mirror

STEPS = dict(enumerate([problem, walks, window, tree, training, scoring, limits], 1))

st.html(Path(__file__).with_suffix(".css"))
number = slide.in_address("step", 1, len(STEPS))
step = STEPS[number]


def go_to(number: int) -> None:
    st.session_state["step"] = number


with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="steps"):
    heading = st.container(key="heading")
    buttons = st.container(horizontal=True, width="content", gap="xsmall")
    st.toggle("Present", key="present", bind="query-params")
screen.watch()
presenting = screen.presenting()

with buttons:
    if not presenting:
        heading.segmented_control(
            "Step",
            list(STEPS),
            format_func=lambda n: f"{n} {STEPS[n].NAME}",
            required=True,
            default=number,
            label_visibility="collapsed",
            **mirror("step", number, go_to),
        )
        with st.popover("Graph and settings", icon=":material/tune:"):
            controls.sample_picker()
            for name in PARAMETERS:
                if name not in getattr(step, "SLIDERS", ()):
                    controls.slider(name)
            controls.seed_input()
    for label, by in (("Back", -1), ("Next", 1)):
        st.button(
            label,
            on_click=go_to,
            args=(number + by,),
            disabled=number + by not in STEPS,
            key=label,
            type="tertiary" if presenting else "primary" if by > 0 else "secondary",
        )

with heading if presenting else st.container():
    st.header(f"{number}. {step.TITLE}" if presenting else step.TITLE, anchor=False)

graph = source = state.current_graph()
if not is_fit(source):
    graph = slide.worked_out(("lesson graph", source), "Preparing", lambda _: lesson_graph(source))
params = lesson_params(graph, state.current_params())

with st.container(key=f"step-{number}"):
    source_of_figures = step.show(graph, params)

notes = [source_of_figures]
if len(graph) < len(source):
    notes.append(f"The lesson uses the {len(graph):,} nodes nearest to the busiest one.")
if not can_score(source.labels):
    notes.append("The graph has no labels, so detected communities stand in for them.")
if str(params) != str(state.current_params()):
    notes.append("These settings are lower than yours, so that each step answers at once.")
st.container(key="foot").caption(" ".join(notes))
