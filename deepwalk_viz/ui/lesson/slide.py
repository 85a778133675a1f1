"""What every step is made of: a picture, a few sentences, something to try, the arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from deepwalk_viz.display import plain
from deepwalk_viz.graph import Graph
from deepwalk_viz.lesson.recording import Recording, record
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui import components, jobs
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.views.lesson import magnified

if TYPE_CHECKING:
    import plotly.graph_objects as go

T = TypeVar("T")
Areas = tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]
HEIGHT = 370
PATIENCE = 1.0  # seconds; most work is done sooner than a progress bar could be read
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_REM = 18  # pixels in the presenter view at 1280 x 720, which the figures are drawn for


def watch_screen() -> None:
    """Have the browser report its size, and turn the presenter's slides by key."""
    st.components.v2.component("deepwalk_screen", js=_SCRIPT)(
        key="screen", data=_size() | {"presenting": presenting()}, on_size_change=lambda: None
    )


def narrow() -> bool:
    return bool(_size()["narrow"])


def presenting() -> bool:
    """A presenter's link gives the ordinary page on a phone."""
    return bool(st.session_state.get("present")) and not narrow()


def magnification() -> float:
    return _size()["rem"] / _REM if presenting() else 1


def _size() -> dict[str, Any]:
    return st.session_state.get("screen", {}).get("size") or {"narrow": False, "rem": _REM}


def areas() -> Areas:
    """The places for the picture, the words and the controls, to be filled in any order."""
    # The picture comes last, so that Tab reaches the controls first. The style sheet lifts it.
    words, controls = st.columns([3, 2], gap="large")
    picture = st.container(key="picture")
    return picture, words.container(key="words"), controls.container(key="controls")


def say(words: DeltaGenerator, text: str, attempt: str) -> None:
    words.markdown(text)
    words.markdown(f":primary[**Try it.**] {attempt}")


def chart(figure: "go.Figure", description: str) -> None:
    size = 17 if presenting() else 13
    figure.update_layout(font_size=size, legend_font_size=size)
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(tickfont_size=size - 1, title_font_size=size)
    figure = magnified(figure, magnification())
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


def in_address(key: str, values: Sequence[T], default: T | None = None) -> T:
    """The lesson's choice among `values`. The address follows it; a link or Back sets it."""
    default = values[0] if default is None else default

    def allowed(value: Any) -> T:
        if isinstance(values, range) and str(value).isdecimal() and len(str(value)) < 20:
            value = min(max(int(value), values.start), values.stop - 1)
        return value if value in values else default

    linked = f"linked {key}" not in st.session_state
    if linked or getattr(get_script_run_ctx(), "is_history_navigation", False):
        choose(key, allowed(st.query_params[key]) if key in st.query_params else None)
        st.session_state[f"linked {key}"] = True
    value = allowed(chosen(key, default))
    # Each write adds to the browser's history, so a default that is left out stays out.
    if st.query_params.get(key, str(default)) != str(value):
        st.query_params[key] = str(value)
    return value


def chosen(key: str, default: Any) -> Any:
    value = workspace().choice(f"lesson {key}")
    return default if value is None else value


def choose(key: str, value: object) -> None:
    workspace().choose(f"lesson {key}", value)


def invite(page: str, own_graph: bool) -> None:
    """A QR code that leads to this slide."""
    import segno

    left_out = ("present", "visit", "chosen" if workspace().graph_chosen else "sample")
    query = {key: text for key, text in st.query_params.items() if key not in left_out}
    code = segno.make_qr(f"{page}?{urlencode(query)}")
    with st.container(key="invitation"):
        st.image(code.png_data_uri(scale=12), width="stretch")
        st.text(page, text_alignment="center", width="stretch")
        if own_graph:
            st.caption("The code holds the slide and the settings, but not your graph.")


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
