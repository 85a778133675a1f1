"""The address holds the sample and the settings, so that a link restores them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from deepwalk_viz.errors import InputError
from deepwalk_viz.live.workspace import DEFAULT_SAMPLE, Workspace
from deepwalk_viz.params import CHOICES, EXTENSIONS, PARAMETERS, Params
from deepwalk_viz.ui.visits import workspace

ALWAYS = {p.flag.lstrip("-"): name for name, p in PARAMETERS.items()} | {"seed": "seed"}
SETTINGS = ALWAYS | {name: name for name in (*EXTENSIONS, *CHOICES)}


def read() -> list[str]:
    """Take up what the address says, on opening a tab or a link.

    Returns what was wrong in it, until the graph or the settings change.
    """
    here = workspace()
    if "link faults" not in st.session_state or "visit" not in st.query_params:
        faults = _follow(here, st.query_params.to_dict())
        faults[:0] = filter(None, [st.session_state.pop("opening fault", None)])
        st.session_state["link faults"] = faults, (here.source, here.params)
    faults, then = st.session_state["link faults"]
    return faults if then == (here.source, here.params) else []


def _follow(here: Workspace, query: dict[str, str]) -> list[str]:
    faults: list[str] = []

    def attempt(command: Callable[[], object], opening: str = "") -> None:
        try:
            command()
        except InputError as error:
            faults.append(opening + error.worded(lambda _: "choose it in the list of graphs"))

    if "share" in query:
        attempt(partial(here.open_shared, query["share"]))
    sample = query.get("sample")
    # The app writes the default sample into the address too, which is not a choice of it.
    if sample and (sample != here.source.sample or "visit" not in query or "chosen" in query):
        attempt(partial(here.choose_sample, sample))
    if sample and sample == here.source.sample:
        attempt(partial(here.keep_largest_component, here.source, "largest" in query))
        attempt(partial(here.set_class, here.graph, query.get("class")))
    if "preset" in query:
        attempt(partial(here.use_preset, query["preset"]), "In this link, ")
    for key in [key for key in SETTINGS if key in query]:
        setting = {SETTINGS[key]: query[key] if key in CHOICES else _number(query[key])}
        attempt(partial(here.change_settings, **setting), "In this link, ")
    here.recall_run()
    return faults


def _number(text: str) -> float | str:
    """Text that is no number is left for the settings to refuse, by name."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def write() -> None:
    here, defaults = workspace(), Params()
    source = here.source
    wanted = {
        "sample": source.sample,
        "chosen": "1" if here.graph_chosen and source.sample == DEFAULT_SAMPLE else None,
        "class": source.sample and source.class_attribute,
        "largest": "1" if source.sample and source.largest_component else None,
        "share": None,
        "preset": None,
    }
    for key, name in SETTINGS.items():
        value = getattr(here.params, name)
        text = f"{value:.12g}" if isinstance(value, float) else str(value)
        wanted[key] = text if key in ALWAYS or value != getattr(defaults, name) else None
    wanted["visit"] = here.id
    query = st.query_params.to_dict()
    changed = {key: value for key, value in wanted.items() if query.get(key) != value}
    for key in [key for key, value in changed.items() if value is None]:
        del st.query_params[key], changed[key]
    if changed:
        st.query_params.update(changed)  # type: ignore[arg-type]
