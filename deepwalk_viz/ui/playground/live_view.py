"""The parts of the Playground that follow a run as it trains."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from deepwalk_viz.errors import InputError
from deepwalk_viz.live.jobs import Job, Task
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.model.cost import check_fits
from deepwalk_viz.ui import components, jobs, shell, state
from deepwalk_viz.ui.text import plain
from deepwalk_viz.views import live as views
from deepwalk_viz.views.theme import PLOTLY_CONFIG

QUICK_TICK, SLOW_TICK = 0.3, 1.0  # seconds
_CHART_SOURCE = Path(__file__).with_name("live_chart.js").read_text()


def pace() -> tuple[float | None, bool]:
    """Seconds between looks at the run (None if it is at rest), and whether it is training."""
    job, live = state.training_job(), state.current_live()
    if job and not job.done:
        return jobs.tick(QUICK_TICK), True
    if live is None or not live.incomplete:
        return None, False
    with suppress(InputError):  # the queue is full: ask again at the next look
        if _complete(live).error:
            return None, False
    return jobs.tick(SLOW_TICK if live.awaits_umap else QUICK_TICK), False


def train_or_stop() -> None:
    job, fresh = state.training_job(), state.is_up_to_date()
    if job and not job.done and fresh:
        st.button("Stop", on_click=job.stop, icon=":material/stop:", width=104)
        return
    finished = fresh and not (job and (job.stopped or job.error))
    pressed = st.button(
        "Train",
        type="secondary" if finished else "primary",
        icon=":material/play_arrow:",
        width=104,
        disabled=_refusal() is not None,
        on_click=None if finished else state.start_training,
    )
    if job and not job.done:
        st.button("Stop", on_click=job.stop, icon=":material/stop:", width=104)
    elif pressed and finished:
        st.toast("The same settings give the same result. Move a slider or change the seed.")


def status() -> None:
    """One line on the state of the run, and on what to do next."""
    job, run = state.training_job(), state.current_run()
    if job and not job.done:
        ended = job.latest and job.latest.ended and not job.stopped
        st.progress(job.progress, "Drawing…" if ended else jobs.status(job, "Training"))
    elif job and job.error and state.is_up_to_date():
        st.markdown(f":red[:material/error: {plain(job.error)}]")
    elif refusal := _refusal():
        st.markdown(f":red[:material/error: {plain(refusal)}]")
    elif run is None:
        st.markdown(f"Training takes {state.cost()}.")
    elif not state.is_up_to_date():
        st.markdown(f":orange-badge[Out of date] Training again takes {state.cost()}.")
    elif run.progress < 1:
        st.markdown(
            f":orange-badge[Stopped at {views.share(run.progress)}] What was learnt is kept."
        )
    else:
        st.markdown(f":green-badge[Trained] {views.outcome(run)}")


def embedding() -> None:
    live, job = state.current_live(), state.training_job()
    if live is None:
        live = LiveRun(state.current_graph(), state.current_params())
    hint = "Training…" if live.run or (job and not job.done) else "Press Train to learn vectors."
    heading("Embedding", views.embedding_caption(live))
    with st.container(key="panel-embedding"):
        components.scatter(views.embedding_data(live, hint))


def score() -> None:
    graph, live = state.current_graph(), state.current_live()
    previous, stale = state.previous_live(), live is not None and not state.is_up_to_date()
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
        st.caption(views.score_note(live))
        if not live.subset.split:
            st.page_link(shell.page("graph"), label="Add labels", icon=":material/label:")
            st.page_link(
                shell.page("evaluate"), label="Or test on hidden edges", icon=":material/link:"
            )


def heading(title: str, remark: str) -> None:
    st.markdown(f"**{title}** &nbsp;:small[:gray[{remark}]]", wrap=False)


def _live_chart(figure: dict[str, Any], description: str) -> None:
    chart = st.components.v2.component("deepwalk_chart", js=_CHART_SOURCE, isolate_styles=False)
    data = {"figure": figure | {"config": PLOTLY_CONFIG}, "description": description}
    chart(key="score-chart", data=data, height="stretch")


def _refusal() -> str | None:
    try:
        check_fits(state.current_graph(), state.current_params())
    except InputError as error:
        return None if state.is_up_to_date() else str(error)
    return None


def _complete(live: LiveRun) -> Job:
    def work(task: Task) -> Iterator[None]:
        live.complete(task.should_stop)
        yield None

    key = ("replay", live, live.method)
    earlier = jobs.find(key)
    return jobs.submit(key, work, last=True, again=bool(earlier and earlier.stopped))
