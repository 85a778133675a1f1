"""The address holds the sample, the settings and the visit, so that a link restores them."""

from dataclasses import replace

import streamlit as st

from deepwalk_viz.errors import InputError
from deepwalk_viz.params import CHOICES, PARAMETERS, Params
from deepwalk_viz.ui import state
from deepwalk_viz.ui.visits import current_visit

NUMBERS = {p.flag.lstrip("-"): name for name, p in PARAMETERS.items()} | {"seed": "seed"}
SETTINGS = NUMBERS | {name: name for name in CHOICES}


def read() -> list[str]:
    """Take up what the address says, on opening a tab or a link.

    Returns what was wrong in it, until the graph or the settings change.
    """
    if "link faults" not in st.session_state or "visit" not in st.query_params:
        st.session_state["link faults"] = _follow_link(), _choices()
    faults, then = st.session_state["link faults"]
    return faults if then == _choices() else []


def _choices() -> tuple[str, Params]:
    return state.current_graph().digest, state.current_params()


def _follow_link() -> list[str]:
    faults: list[str] = []
    visit, query = current_visit(), st.query_params
    if "visit" in query and "sample" not in query and visit.graph is None:
        faults.append("The graph of this link is no longer on the server. Please upload it again.")
    try:
        if "sample" in query and query["sample"] != visit.sample:
            state.set_sample(query["sample"])
    except InputError as error:
        faults.append(error.worded(lambda _: "choose it in the list of graphs"))
    for key in SETTINGS.keys() & query.keys():
        text = query[key]
        value = int(text) if key in NUMBERS and text.isdecimal() and len(text) < 20 else text
        try:
            state.set_params(replace(state.current_params(), **{SETTINGS[key]: value}))  # type: ignore[arg-type]
        except InputError as error:
            faults.append(f"In this link, {error}")
    return faults


def write() -> None:
    params, defaults = state.current_params(), Params()
    wanted = {"sample": state.current_sample()}
    for key, name in SETTINGS.items():
        value = getattr(params, name)
        wanted[key] = str(value) if key in NUMBERS or value != getattr(defaults, name) else None
    wanted["visit"] = current_visit().id
    changed = {key: value for key, value in wanted.items() if st.query_params.get(key) != value}
    for key in [key for key, value in changed.items() if value is None]:
        del st.query_params[key], changed[key]
    if changed:
        st.query_params.update(changed)  # type: ignore[arg-type]
