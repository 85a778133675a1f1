"""The widgets that choose the graph and set the parameters."""

from dataclasses import replace
from typing import Any

import streamlit as st

from deepwalk_viz.errors import InputError
from deepwalk_viz.io.samples import SAMPLES, Sample, load_sample
from deepwalk_viz.params import CHOICES, PARAMETERS, PRESETS, RANGES, make_params
from deepwalk_viz.ui import state
from deepwalk_viz.ui.text import plain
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


def sample_picker(**options: Any) -> None:
    """Choose among the samples. One that is not on this machine says that it is a download."""
    graph = state.current_graph()
    titles = {name: _sample_title(sample) for name, sample in SAMPLES.items()}
    current = state.current_sample() or ""
    if not current:
        titles = {"": f"Yours: {graph.title}"} | titles

    def choose(name: str) -> None:
        try:
            if not SAMPLES[name].at_hand:
                load_sample(name, download=True)
            state.set_sample(name)
        except InputError as error:
            st.toast(plain(error), icon=":material/error:", duration="infinite")

    binding = mirror(f"sample {titles.get('')}", current, choose)
    index = list(titles).index(current)
    st.selectbox("Graph", titles, index, format_func=titles.__getitem__, **binding, **options)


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
    params = state.current_params()
    own = {"seed": params.seed, "engine": params.engine}
    matching = next((name for name in PRESETS if make_params(name, **own) == params), None)

    def apply(name: str | None) -> None:
        if name:
            state.set_params(make_params(name, **own))

    st.segmented_control(
        "Preset",
        list(PRESETS),
        format_func=lambda name: f"{name.capitalize()} settings",
        default=matching,
        label_visibility="collapsed",
        size="large",
        **mirror("preset", matching, apply),
    )


def seed_input() -> None:
    (low, high), seed = RANGES["seed"], state.current_params().seed
    hint = "The same seed gives the same result."
    st.number_input("Seed", low, high, seed, help=hint, **_bound("seed"))


def rare_settings() -> None:
    """The seed, the objective and the engine, folded away under the seed's value."""
    with st.popover(f"Seed {state.current_params().seed}", icon=":material/tune:", key="rare"):
        seed_input()
        for name, choices in CHOICES.items():
            st.radio(
                name.capitalize(),
                choices,
                choices.index(getattr(state.current_params(), name)),
                format_func=CHOICE_NAMES.__getitem__,
                help=CHOICE_HELP[name],
                **_bound(name),
            )


def _sample_title(sample: Sample) -> str:
    if sample.at_hand:
        return sample.title
    return f"{sample.title} (download, {sample.download_bytes / 1e3:,.0f} kB)"


def _bound(name: str) -> dict[str, Any]:
    def change(value: Any) -> None:
        state.set_params(replace(state.current_params(), **{name: value}))

    return mirror(name, getattr(state.current_params(), name), change)
