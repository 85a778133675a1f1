"""What every step is made of: a picture, a few sentences, something to try, the arithmetic."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.recording import Recording, record
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui import components, jobs
from deepwalk_viz.ui.lesson import screen
from deepwalk_viz.ui.text import plain
from deepwalk_viz.views.lesson.magnify import magnified

if TYPE_CHECKING:
    import plotly.graph_objects as go

T = TypeVar("T")
Areas = tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]
HEIGHT = 370
PATIENCE = 1.0  # seconds; most work is done sooner than a progress bar could be read


def areas() -> Areas:
    """The places for the picture, the words and the controls, to be filled in any order."""
    picture = st.container(key="picture")
    words, controls = st.columns([3, 2], gap="large")
    return picture, words.container(key="words"), controls.container(key="controls")


def say(words: DeltaGenerator, text: str, attempt: str) -> None:
    words.markdown(text)
    words.markdown(f":primary[**Try it.**] {attempt}")


def chart(figure: "go.Figure", description: str) -> None:
    size = 17 if screen.presenting() else 13
    figure.update_layout(font_size=size, legend_font_size=size)
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(tickfont_size=size - 1, title_font_size=size)
    figure = magnified(figure, screen.magnification())
    with st.container(height=HEIGHT, border=False, key=f"plot-{description}"):
        components.chart(figure, alt=description, height="stretch")


def source(title: str, params: Params, *names: str) -> str:
    """The line for the foot of a slide: its data, and those settings that it depends on."""
    settings = [f"{PARAMETERS[name].symbol}={getattr(params, name)}" for name in names]
    return f"{plain(title)}: {', '.join([*settings, f'seed {params.seed}'])}."


@contextmanager
def arithmetic() -> Iterator[None]:
    with st.container(key="arithmetic"), st.expander("The arithmetic", icon=":material/function:"):
        yield


def known_share() -> float:
    """The slider for the share of labels that are known. The first and sixth steps share it."""
    percent = st.slider(
        "Labels known",
        10,
        90,
        30,
        10,
        "%d%%",
        key="known",
        bind="query-params",
        persist_state="page",
    )
    return percent / 100


def in_address(key: str, low: int, high: int) -> int:
    """A whole number that starts as the address has it, and that the address then follows."""
    if key not in st.session_state:
        text = st.query_params.get(key, "")
        st.session_state[key] = int(text) if text.isdecimal() and len(text) < 20 else low
    value = st.session_state[key] = min(max(st.session_state[key], low), high)
    if st.query_params.get(key) != str(value):
        st.query_params[key] = str(value)
    return value


def worked_out(key: tuple[Any, ...], label: str, compute: Callable[[Task], T]) -> T:
    """The result of background work. Until it is there, show progress and draw no further."""
    result = jobs.job_result(key, compute, label, PATIENCE)
    if result is None:
        st.stop()
    return result


def trained(graph: Graph, params: Params, checkpoints: int = 2) -> Recording:
    key = (f"lesson run of {checkpoints}", graph, params)
    recording = worked_out(
        key, "Training", lambda task: record(graph, params, checkpoints, task.should_stop)
    )
    assert recording is not None
    return recording
