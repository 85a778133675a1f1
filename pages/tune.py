"""Which settings should I use? Sweeps and a search that know about noise."""

import streamlit as st

from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.scoring import METRICS, can_score, usual_fraction
from deepwalk_viz.evaluation.tuning.sweeps import SENSITIVITY, SENSITIVITY_FRACTIONS
from deepwalk_viz.params import PARAMETERS, Params
from deepwalk_viz.ui import controls, shell, state
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.tune import history, search, sweeps
from deepwalk_viz.ui.widgets import download, open_tab
from deepwalk_viz.views.sweep_figures import sweep_curves, sweep_heat_map, time_tradeoff

BANDS = "Bands and whiskers show one standard deviation over seeds."


def choose_metric() -> str:
    return top.segmented_control(
        "Score",
        METRICS,
        default="micro_f1",
        required=True,
        format_func=METRICS.__getitem__,
        label_visibility="collapsed",
    )


def held(base: Params, swept: list[str]) -> str:
    others = (p for name, p in PARAMETERS.items() if name not in swept)
    return ", ".join(f"{p.symbol}={getattr(base, p.name)}" for p in others)


def sweep() -> None:
    fraction = usual_fraction(graph.labels)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = sweeps.grid_controls()
        seeds = st.number_input("Seeds", 1, 20, 3, key="seeds", persist_state="session", width=80)
        grid = {name: sweeps.numbers(text) for name, text in typed.items()}
        sweeps.offer_sweep("sweep", "Sweep", [grid], seeds, (fraction,))
    if (result := sweeps.swept("sweep")) is None:
        st.caption("Each value is trained with each seed, and its F1 and its time are drawn here.")
        return
    trials, grid, base = result
    metric, charts = choose_metric(), st.container()
    limit = sweeps.netmf_line(grid, base, fraction, metric)
    x, by = [*grid, None][:2]
    if by == "walks_per_node":  # the line for endless walks belongs on γ's axis
        x, by = by, x
    assert x is not None
    with charts, st.grid(3 if by else 2, min_column_width=320):
        chart(sweep_curves(trials, x, by, metric, limit), key="curves", height=380)
        if by:
            chart(sweep_heat_map(trials, x, by, metric), key="heat", height=380)
        chart(time_tradeoff(trials, metric), key="time", height=380)
    charts.caption(f"{held(base, list(grid))}; {percent(fraction)} of the labels known. {BANDS}")
    download("Trials", trials, "sweep")


def sensitivity() -> None:
    st.markdown(
        "How F1 depends on γ and on d, by the share of labels known, as the paper plots it."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        grids = [{name: values} for name, values in SENSITIVITY.items()]
        sweeps.offer_sweep("sensitivity", "Draw", grids, 3, SENSITIVITY_FRACTIONS)
    if (result := sweeps.swept("sensitivity")) is None:
        return
    trials, _, base = result
    metric = choose_metric()
    for column, x, other in zip(st.columns(2), SENSITIVITY, reversed(SENSITIVITY), strict=True):
        rows = trials[(trials[other] == getattr(base, other)) & trials[x].isin(SENSITIVITY[x])]
        with column:
            chart(sweep_curves(rows, x, "fraction", metric), key=x, height=400)
            st.caption(f"{held(base, [x])}. {BANDS}")
    download("Trials", trials, "sensitivity")


def find_settings() -> None:
    st.markdown("Finds the cheapest w, d, γ and t that score within noise of the best.")
    if (finding := search.find_settings()) is None:
        return
    st.success(finding.sentence, icon=":material/star:")
    if st.button("Use in the Playground", icon=":material/play_circle:"):
        search.apply(finding.params)
    chart(time_tradeoff(finding.trials, chosen=finding.params), key="search", height=340)
    st.caption(
        f"The chart shows the validation nodes. "
        f"Gaps of up to {100 * finding.noise:.1f} points there count as noise. {BANDS}"
    )
    download("Trials", finding.trials, "search")


top = st.container(horizontal=True, vertical_alignment="center")
top.title("Which settings should I use?", anchor=False)
with top:
    controls.sample_picker(width=220, label_visibility="collapsed")
graph = state.current_graph()
parts = {"Sweep": sweep, "The paper's figures": sensitivity, "Find good settings": find_settings}
name, tab = open_tab([*parts, "History"])
with tab:
    if name == "History":
        history.show()
    elif can_score(graph.labels):
        parts[name]()
    else:
        st.info(f"Settings are judged by F1, which needs labels. {plain(graph.title)} has none.")
        st.page_link(
            shell.page("graph"),
            label="Add labels, or choose another graph",
            icon=":material/label:",
        )
        st.page_link(
            shell.page("evaluate"),
            label="Judge these settings by link prediction",
            icon=":material/link:",
        )
