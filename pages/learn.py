"""How does DeepWalk work? Seven steps, each computed on the current graph."""

from functools import partial
from pathlib import Path

import streamlit as st

from deepwalk_viz.evaluation.scoring import can_score
from deepwalk_viz.lesson.material import (
    FIRST_SAMPLE,
    first_graph,
    is_fit,
    lesson_graph,
    lesson_params,
)
from deepwalk_viz.params import PARAMETERS
from deepwalk_viz.ui import controls, room
from deepwalk_viz.ui.lesson import (
    limits,
    problem,
    scoring,
    slide,
    training,
    tree,
    walks,
    window,
)
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import mirror

STEPS = dict(enumerate([problem, walks, window, tree, training, scoring, limits], 1))

here = workspace()
st.html(Path(__file__).with_suffix(".css"))
number = slide.in_address("step", range(1, len(STEPS) + 1))
step, limit = STEPS[number], limits.current_limit()
ends = {-1: number == 1, 1: step is limits and limit == list(limits.EXPERIMENTS)[-1]}


def turn(by: int) -> None:
    """Each of the last step's limits is a slide of its own."""
    now, names = slide.chosen("step", 1), list(limits.EXPERIMENTS)
    place = names.index(slide.chosen("limit", names[0])) + by
    if now >= len(STEPS) and place >= 0:
        slide.choose("limit", names[min(place, len(names) - 1)])
    else:
        slide.choose("step", max(now + by, 1))
        slide.choose("limit", None)


with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="steps"):
    heading = st.container(key="heading")
    buttons = st.container(horizontal=True, width="content", gap="xsmall")
    st.toggle("Present", key="present", bind="query-params")
slide.watch_screen()
presenting = slide.presenting()

with buttons:
    if not presenting:
        heading.segmented_control(
            "Step",
            list(STEPS),
            format_func=lambda n: f"{n} {STEPS[n].NAME}",
            required=True,
            default=number,
            label_visibility="collapsed",
            **mirror("step", number, partial(slide.choose, "step")),
        )
        with st.popover("Graph and settings", icon=":material/tune:"):
            controls.sample_picker(stand_in=None if here.graph_chosen else FIRST_SAMPLE)
            for name in PARAMETERS:
                if name not in getattr(step, "SLIDERS", ()):
                    controls.slider(name)
            controls.seed_input()
    origin = room.origin()
    invitation = origin and st.popover("Join", icon=":material/qr_code_2:", type="tertiary")
    for label, by in (("Back", -1), ("Next", 1)):
        st.button(
            label,
            on_click=turn,
            args=(by,),
            disabled=ends[by],
            key=label,
            type="tertiary" if presenting else "primary" if by > 0 else "secondary",
        )

below = st.empty()
with heading if presenting else below:
    st.header(f"{number}. {step.TITLE}" if presenting else step.TITLE, anchor=False)

graph = source = here.graph if here.graph_chosen else first_graph()
if not is_fit(source):
    graph = slide.worked_out(("lesson graph", source), "Preparing", lambda _: lesson_graph(source))
params = lesson_params(graph, here.params)

with st.container(key=f"step-{number}"):
    source_of_figures = step.show(graph, params)

notes = [source_of_figures]
if len(graph) < len(source):
    notes.append(f"The lesson uses the {len(graph):,} nodes nearest to the busiest one.")
if not can_score(source.labels):
    notes.append("The graph has no labels, so detected communities stand in for them.")
if not here.params.is_deepwalk:
    notes.append("The lesson runs the paper's DeepWalk, without your other settings.")
if any(params[name] != here.params[name] for name in PARAMETERS):
    notes.append("These settings are lower than yours, so that each step answers at once.")
st.container(key="foot").caption(" ".join(notes))
if invitation:
    with invitation:
        slide.invite(f"{origin}learn", own_graph=not source.report.sample)
