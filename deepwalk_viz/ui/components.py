"""Mount the walk player, the live scatter and Plotly figures in a Streamlit page."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from deepwalk_viz.graph import Graph
from deepwalk_viz.params import Params
from deepwalk_viz.views import browser
from deepwalk_viz.views.theme import PLOTLY_CONFIG
from deepwalk_viz.views.walk_player import walk_player_data

if TYPE_CHECKING:
    import plotly.graph_objects as go

_ADAPTER = """
export default ({ parentElement, data, setStateValue, setTriggerValue }) =>
  mount(parentElement, data, (name, value) =>
    (name === "missing" ? setTriggerValue : setStateValue)(name, value));
"""


@dataclass(frozen=True, eq=False)
class Picked:
    """What the user has chosen in a scatter, as rows of the graph."""

    row: int | None
    lassoed: np.ndarray


def chart(figure: "go.Figure", key: str | None = None, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config=PLOTLY_CONFIG, **options)


def scatter(
    data: browser.Data, *, key: str = "embedding", height: int = 400, report: bool = False
) -> Picked:
    """Draw `views.scatter.scatter_data`. With `report`, a click or a lasso reruns the script."""
    _mount("scatter", data | {"report": report}, key, height)
    picked = _said(key, "picked", data["graph"])
    return Picked(picked.get("row"), np.array(picked.get("lassoed", []), dtype=int))


@st.fragment
def walk_player(graph: Graph, params: Params, *, key: str = "walks", height: int = 400) -> None:
    """Play the walks that training with `params` uses."""
    request = _said(key, "request", graph.digest)
    walks = f"{params.window} {params.walks_per_node} {params.walk_length} {params.seed}"
    first = request.get("first", 0) if request.get("walks") == walks else 0
    wanted = (graph, walks, request.get("start"), first)
    made_for, data = st.session_state.get(f"{key}:data", (None, {}))
    if made_for != wanted:
        data = walk_player_data(graph, params, request.get("start"), first)
        st.session_state[f"{key}:data"] = wanted, data
    _mount("walk_player", data | {"echo": {"walks": walks}}, key, height)


def _said(key: str, event: str, digest: str) -> dict[str, Any]:
    """The component's last message of one kind, unless it was about another graph."""
    message = st.session_state.get(key, {}).get(event) or {}
    return message if message.get("graph") == digest else {}


def _mount(name: str, data: browser.Data, key: str, height: int) -> None:
    """Send only the parts that the last run did not. A browser that lacks one asks for all."""
    state = st.session_state.get(key)
    on_screen = state is not None and not state.get("missing")
    sent = st.session_state.get(f"{key}:sent", ()) if on_screen else ()
    component = st.components.v2.component(
        f"deepwalk_{name}", js=browser.module_source(name) + _ADAPTER, css=browser.STYLE
    )
    component(
        key=key,
        data=browser.without_parts(data, sent) | {"height": height},
        height=height,
        on_missing_change=lambda: None,
        on_picked_change=lambda: None,
        on_request_change=lambda: None,
    )
    st.session_state[f"{key}:sent"] = set(data["parts"])
