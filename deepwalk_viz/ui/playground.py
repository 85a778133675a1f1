"""The parts of the Playground that follow a run as it trains."""

from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.samples import SAMPLES
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.live.subset import subset_of
from deepwalk_viz.report import count
from deepwalk_viz.ui import components, jobs, room, shell, state
from deepwalk_viz.ui.widgets import mirror, press
from deepwalk_viz.views import colouring
from deepwalk_viz.views import live as views
from deepwalk_viz.views.guide import guide
from deepwalk_viz.views.live import refusal, run_status

QUICK_TICK, SLOW_TICK = 0.3, 1.0  # seconds
_CHART_SOURCE = Path(__file__).with_name("live_chart.js").read_text()
_colourings: WeakKeyDictionary[Graph, dict[str, colouring.Colouring]] = WeakKeyDictionary()


def pace() -> tuple[float | None, bool]:
    """Seconds between looks at the run (None if it is at rest), and whether it is training."""
    runs = state.workspace().runs
    # Only the last picture is missing: waiting for it here shows it a tick sooner.
    patience = QUICK_TICK if runs.ended and not runs.queue.crowded else 0
    if runs.training and not runs.training.wait(patience):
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


def sentence() -> None:
    happening, suggestion = guide(state.workspace())
    st.markdown(f"{plain(happening)} **{plain(suggestion)}**")


def colour_picker(width: int) -> None:
    """The choice is kept under the name that Explore uses, so both show the same colours."""
    here = state.workspace()
    titles, key = _colour_choice()
    binding = mirror("colour", key, partial(here.choose, "colour"), titles)
    index = list(titles).index(key)
    st.selectbox("Colour", titles, index, titles.__getitem__, width=width, **binding)


def _colour_choice() -> tuple[dict[str, str], str]:
    graph = state.current_graph()
    titles = colouring.choices(graph)
    if graph.labels:  # communities take seconds, and a run finds them only where labels are missing
        titles["label"] = "By class"
        del titles["community"]
    key = state.workspace().choice("colour")
    return titles, key if key in titles else next(iter(titles))


def _colours() -> colouring.Colouring:
    graph, key = state.current_graph(), _colour_choice()[1]
    if key == "community":
        return subset_of(graph).communities
    known = _colourings.setdefault(graph, {})
    return known.get(key) or known.setdefault(key, colouring.by_choice(graph, key))


def walks() -> None:
    graph = state.current_graph()
    size = f"on {count(len(graph), 'node')} and {count(graph.edge_count, 'edge')}"
    sample = SAMPLES.get(graph.report.sample or "")
    heading("Walks", f"{size} · {sample.credit}" if sample else size)
    with st.container(key="panel-walks"):
        components.walk_player(graph, state.current_params(), color=_colours())


def embedding() -> None:
    here = state.workspace()
    live, job = here.live or LiveRun(here.graph, here.params), here.runs.training
    hint = "Drawing…" if live.embedding else "No vectors yet."
    if job and (job.error or not job.done):
        hint = "No picture." if job.error else "Training…"
    heading("Embedding", views.embedding_caption(live))
    with st.container(key="panel-embedding"):
        components.scatter(views.embedding_data(live, hint, _colours()))


def score() -> None:
    here = state.workspace()
    live = here.live or LiveRun(here.graph, here.params)
    scored = live.subset.split is not None
    heading("Score", f"with {views.known_share(live)} of the labels known" if scored else "")
    with st.container(key="panel-score", border=True, gap="xsmall"):
        if scored:
            with st.container(horizontal=True):
                for name, text in views.score_texts(live).items():
                    st.metric(name, text, help=views.MEASURE_HELP[name])
            figure = views.score_figure(live, here.runs.previous())
            _live_chart(figure, "Micro- and Macro-F1 over training")
        else:
            st.markdown(views.score_note(live))
            st.page_link(shell.page("graph"), label="Add labels", icon=":material/label:")
            st.page_link(
                shell.page("evaluate"), label="Or test on hidden edges", icon=":material/link:"
            )
        st.caption(f"{views.score_note(live) if scored else ''} This is {live.params.method}.")


def heading(title: str, remark: str) -> None:
    st.markdown(f"**{title}** &nbsp;:small[:gray[{remark or '&nbsp;'}]]", wrap=False)


def _live_chart(figure: dict[str, Any], description: str) -> None:
    chart = st.components.v2.component("deepwalk_chart", js=_CHART_SOURCE, isolate_styles=False)
    data = {
        "figure": figure | {"config": components.CHART_CONFIG},
        "description": description,
        "script": f"{room.base_path()}plotly.min.js",
    }
    chart(key="score-chart", data=data, height="stretch")
