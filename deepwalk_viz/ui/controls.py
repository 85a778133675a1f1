"""The widgets that choose the graph and set the parameters."""

from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from cachetools import cached

from deepwalk_viz.edit import class_attributes
from deepwalk_viz.io.samples import SAMPLES, Sample, load_sample
from deepwalk_viz.live.saved import recent_name
from deepwalk_viz.params import CHOICES, EXTENSIONS, NUMBERS, PARAMETERS, PRESETS, RANGES, preset_of
from deepwalk_viz.ui import state
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import mirror
from deepwalk_viz.views.live import slider_values

CHOICE_NAMES = {
    "hierarchical": "Hierarchical softmax",
    "negative": "Negative sampling",
    "native": "Built in",
    "gensim": "gensim",
}
CHOICE_HELP = {
    "objective": "The paper uses hierarchical softmax. Negative sampling is the quicker cousin.",
    "engine": "gensim trains the same walks, more slowly, as a reference to check against.",
}

_class_attributes = cached(WeakKeyDictionary(), key=lambda graph: graph)(class_attributes)


def sample_picker(stand_in: str | None = None, **options: Any) -> None:
    """Choose among the visitor's own recent graphs and the samples.

    `stand_in` is a sample that the page shows in place of the current graph.
    """
    here = workspace()
    current = stand_in or here.source.sample or recent_name(here.source)
    titles = _own_titles(here.saved.items("recent"))
    titles |= {name: _sample_title(sample) for name, sample in SAMPLES.items()}
    if current not in titles:
        titles = {current: f"Yours: {here.graph.title}"} | titles

    def choose(name: str) -> None:
        if name not in SAMPLES:
            return here.choose_recent(name)
        if not SAMPLES[name].at_hand:
            load_sample(name, download=True)
        return here.choose_sample(name)

    binding = mirror("graph", current, choose, about=titles)
    index = list(titles).index(current)
    st.selectbox("Graph", titles, index, format_func=titles.__getitem__, **binding, **options)


def _own_titles(recent: dict[str, Any]) -> dict[str, str]:
    """Newest first. The browser tells options apart by their text, so no two may be alike."""
    titles: dict[str, str] = {}
    for name, entry in recent.items():
        labels = entry["source"]["labels"]
        title = f"Yours: {entry['title']}" + (f" + {labels[0]}" if labels else "")
        if title in titles.values():
            title += f" (earlier, {entry['nodes']:,} nodes)"
        while title in titles.values():
            title += "′"
        titles[name] = title
    return titles


def class_picker(label: str = "Class", **options: Any) -> None:
    """Make a categorical attribute the class. Draws nothing if the graph has no other."""
    here = workspace()
    graph, own = here.graph, here.as_read.report.labels.column
    others = [name for name in _class_attributes(here.as_read) if name != own]
    if not others:
        return
    titles = {"": own or ("As labelled" if here.as_read.labels else "None")} | {
        n: n for n in others
    }
    current = here.class_attribute if here.class_attribute in others else ""
    st.selectbox(
        label,
        titles,
        list(titles).index(current),
        format_func=titles.__getitem__,
        **mirror("class", current, lambda name: here.set_class(graph, name or None), here.as_read),
        **options,
    )


def slider(name: str) -> None:
    """One of w, d, γ and t, with its symbol, its name and a line of help."""
    parameter, value = PARAMETERS[name], getattr(state.current_params(), name)
    label = f"{parameter.symbol} · {parameter.title}"
    values = slider_values(name, value)
    with st.container(gap=None, key=f"slider-{name}"):
        if isinstance(values, range):
            st.slider(label, values[0], values[-1], value, **_bound(name))
        else:
            st.select_slider(label, values, value, **_bound(name))
        st.caption(parameter.help)


def presets() -> None:
    here = workspace()
    matching = preset_of(here.params, here.graph)
    st.segmented_control(
        "Preset",
        list(PRESETS),
        format_func=lambda name: f"{name.capitalize()} settings",
        default=matching,
        label_visibility="collapsed",
        size="large",
        **mirror("preset", matching, lambda name: name and here.use_preset(name)),
    )


def number_box(name: str) -> None:
    """Takes any allowed value, also between and beyond a slider's stops."""
    parameter, whole = NUMBERS[name], NUMBERS[name].kind is int
    title = parameter.title
    st.number_input(
        title if parameter.symbol == name == title.lower() else f"{parameter.symbol} · {title}",
        parameter.kind(parameter.low),
        parameter.kind(parameter.high),
        state.current_params()[name],
        step=1 if whole else parameter.usual[0],
        format="%d" if whole else "%g",
        help=parameter.help,
        **_bound(name, "typed"),
    )


def seed_input() -> None:
    (low, high), seed = RANGES["seed"], state.current_params().seed
    hint = "The same seed gives the same result."
    st.number_input("Seed", low, high, seed, help=hint, **_bound("seed"))


def rare_settings() -> None:
    """Every setting, folded away: exact values for the sliders, and those that have no slider."""
    params = state.current_params()
    with st.popover("More", icon=":material/tune:", key="rare"), st.container(width=420):
        with st.grid(2, min_column_width=140, gap="xsmall"):
            for name in PARAMETERS:
                number_box(name)
            seed_input()
        st.caption("As they start, these give the paper's DeepWalk.")
        with st.grid(2, min_column_width=140, gap="xsmall"):
            for name in EXTENSIONS:
                number_box(name)
            for name, choices in CHOICES.items():
                st.radio(
                    name.capitalize(),
                    choices,
                    choices.index(params[name]),
                    format_func=CHOICE_NAMES.__getitem__,
                    help=CHOICE_HELP[name],
                    **_bound(name),
                )


def _sample_title(sample: Sample) -> str:
    if sample.at_hand:
        return sample.title
    return f"{sample.title} (download, {sample.download_bytes / 1e3:,.0f} kB)"


def _bound(name: str, kind: str = "setting") -> dict[str, Any]:
    here = workspace()

    def change(value: Any) -> None:
        if value is not None:  # an emptied box goes back to the value in force
            here.change_settings(**{name: value})

    return mirror(f"{kind} {name}", here.params[name], change)
