"""Mount the walk player, the live scatter and Plotly figures in a Streamlit page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from deepwalk_viz.graph import Graph
from deepwalk_viz.params import Params
from deepwalk_viz.ui.visits import peek
from deepwalk_viz.views import browser
from deepwalk_viz.views.colouring import Colouring
from deepwalk_viz.views.theme import PLOTLY_CONFIG
from deepwalk_viz.views.walk_player import walk_player_data

if TYPE_CHECKING:
    import plotly.graph_objects as go

# Plotly's toolbar covers legends on a phone. page.js offers the one thing missed: saving.
CHART_CONFIG = PLOTLY_CONFIG | {"displayModeBar": False}

# Streamlit resends a component's script with all new data, so this one only loads the real module.
_LOADER = """
export default async ({ name, parentElement, data, setStateValue, setTriggerValue }) => {
  clearTimeout(parentElement.asking);
  const emit = (event, value) => {
    if (event !== "missing") return setStateValue(event, value);
    if (!parentElement.isConnected) return;
    setTriggerValue(event, value);
    clearTimeout(parentElement.asking);
    parentElement.asking = setTimeout(emit, 2000, event, value); // a run cut short drops it
  };
  const modules = (window.deepwalkModules ??= {});
  if (data.source) {
    const file = new Blob([data.source], { type: "text/javascript" });
    modules[name] ??= import(URL.createObjectURL(file));
  }
  if (!modules[name]) return emit("missing", { module: name });
  const cleanup = (await modules[name]).mount(parentElement, data, emit);
  // Streamlit also cleans up after a call that newer data overtook, with the view still in use.
  return () => setTimeout(() => parentElement.isConnected || cleanup());
};
"""


@dataclass(frozen=True, eq=False)
class Picked:
    """What the user has chosen in a scatter, as rows of the graph."""

    row: int | None
    lassoed: np.ndarray


def chart(figure: "go.Figure", key: str | None = None, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config=CHART_CONFIG, **options)


def scatter(
    data: browser.Data,
    *,
    key: str = "embedding",
    height: int = 400,
    report: bool = False,
    on_pick: Callable[[Picked], object] = lambda picked: None,
) -> Picked:
    """Draw `views.scatter.scatter_data`, and return what was last picked in it.

    With `report`, each click or lasso calls `on_pick` and reruns the script.
    """

    def picked() -> Picked:
        message = _said(key, "picked", data["graph"])
        return Picked(message.get("row"), np.array(message.get("lassoed", []), dtype=int))

    def tell_once() -> None:
        # The browser sends its last message again after the scatter has left the page.
        time = _said(key, "picked", data["graph"]).get("time")
        if time is not None and time not in told:
            told.add(time)
            on_pick(picked())

    told = st.session_state.setdefault(f"{key}:told", set())
    _mount("scatter", data | {"report": report}, key, height, tell_once)
    return picked()


@st.fragment
def walk_player(
    graph: Graph,
    params: Params,
    *,
    key: str = "walks",
    height: int = 400,
    windows: bool = True,
    color: Colouring = None,
) -> None:
    """Play the walks that training with `params` uses, with their windows or without."""
    request = _said(key, "request", graph.digest)
    walks = f"{params.window} {params.walks_per_node} {params.walk_length} {params.seed}"
    walks += f" {params.p} {params.q}"
    first = request.get("first", 0) if request.get("walks") == walks else 0
    wanted = (graph, walks, request.get("start"), first, color)
    made_for, data = st.session_state.get(f"{key}:data", (None, {}))
    if made_for != wanted:
        data = walk_player_data(graph, params, request.get("start"), first, color=color)
        st.session_state[f"{key}:data"] = wanted, data
    _mount("walk_player", data | {"echo": {"walks": walks}, "windows": windows}, key, height)


def _said(key: str, event: str, digest: str) -> dict[str, Any]:
    """The component's last message of one kind, unless it was about another graph."""
    message = peek(key, {}).get(event) or {}
    return message if message.get("graph") == digest else {}


def _mount(
    name: str, data: browser.Data, key: str, height: int, on_pick: Callable = lambda: None
) -> None:
    """Send only the parts that the last run did not. A browser that lacks one asks for all."""
    state = st.session_state.get(key)
    on_screen = state is not None and not state.get("missing")
    sent = st.session_state.get(f"{key}:sent", ()) if on_screen else ()
    source = None if sent else browser.module_source(name)
    st.components.v2.component(f"deepwalk_{name}", js=_LOADER, css=browser.STYLE)(
        key=key,
        data=browser.without_parts(data, sent) | {"height": height, "source": source},
        height=height,
        on_picked_change=on_pick,
        on_missing_change=lambda: None,
        on_request_change=lambda: None,
    )
    st.session_state[f"{key}:sent"] = set(data["parts"])
