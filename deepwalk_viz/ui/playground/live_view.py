"""The parts of the Playground that follow a run as it trains."""

from pathlib import Path
from typing import Any

import streamlit as st

from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.ui import components, jobs, room, shell, state
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.widgets import press
from deepwalk_viz.views import live as views
from deepwalk_viz.views.status import refusal, run_status

QUICK_TICK, SLOW_TICK = 0.3, 1.0  # seconds
_CHART_SOURCE = Path(__file__).with_name("live_chart.js").read_text()


def pace() -> tuple[float | None, bool]:
    """Seconds between looks at the run (None if it is at rest), and whether it is training."""
    runs = state.workspace().runs
    if runs.training and not runs.training.done:
        return jobs.tick(QUICK_TICK), True
    if not runs.complete():
        return None, False
    return jobs.tick(SLOW_TICK if runs.live and runs.live.awaits_umap else QUICK_TICK), False


def train_or_stop() -> None:
    here = state.workspace()
    graph, job = here.graph, here.runs.training
    busy = job is not None and not job.done
    if not (busy and here.up_to_date):

        def train() -> None:
            if here.can_train or (here.runs.training and not here.runs.training.done):
                here.train(graph)
            else:
                st.toast(
                    "The same settings give the same result. Move a slider or change the seed."
                )

        st.button(
            "Train",
            type="primary" if here.can_train else "secondary",
            icon=":material/play_arrow:",
            width=104,
            disabled=refusal(here) is not None,
            **press("train", train, graph),
        )
    if job and busy:
        st.button("Stop", icon=":material/stop:", width=104, **press("stop", job.stop, job))


def status() -> None:
    """The state of the run, and what to do next."""
    here = state.workspace()
    (kind, badge, text), job = run_status(here), here.runs.training
    if job and kind == "busy":
        st.progress(job.progress, text)
    elif kind == "error":
        st.markdown(f":red[:material/error: {plain(text)}]")
    else:
        color = "green" if kind == "trained" else "orange"
        st.markdown(f":{color}-badge[{badge}] {text}" if badge else text)


def embedding() -> None:
    live, job = state.current_live(), state.workspace().runs.training
    if live is None:
        live = LiveRun(state.current_graph(), state.current_params())
    hint = "Training…" if live.run or (job and not job.done) else "Press Train to learn vectors."
    heading("Embedding", views.embedding_caption(live))
    with st.container(key="panel-embedding"):
        components.scatter(views.embedding_data(live, hint))


def score() -> None:
    graph, live = state.current_graph(), state.current_live()
    here = state.workspace()
    previous, stale = here.runs.previous(), live is not None and not here.up_to_date
    heading(
        "Score", f"of the last run: {live.params}" if live and stale else "labels guessed right"
    )
    live = live or LiveRun(graph, state.current_params())
    with st.container(key="panel-score", border=True, gap="xsmall"):
        with st.container(horizontal=True):
            for name, text in views.score_texts(live).items():
                st.metric(name, text, help=views.MEASURE_HELP[name])
        if live.subset.split:
            _live_chart(views.score_figure(live, previous), "Micro- and Macro-F1 over training")
        st.caption(f"{views.score_note(live)} This is {live.params.method}.")
        if not live.subset.split:
            st.page_link(shell.page("graph"), label="Add labels", icon=":material/label:")
            st.page_link(
                shell.page("evaluate"), label="Or test on hidden edges", icon=":material/link:"
            )


def heading(title: str, remark: str) -> None:
    st.markdown(f"**{title}** &nbsp;:small[:gray[{remark}]]", wrap=False)


def _live_chart(figure: dict[str, Any], description: str) -> None:
    chart = st.components.v2.component("deepwalk_chart", js=_CHART_SOURCE, isolate_styles=False)
    data = {
        "figure": figure | {"config": components.CHART_CONFIG},
        "description": description,
        "script": f"{room.base_path()}plotly.min.js",
    }
    chart(key="score-chart", data=data, height="stretch")
