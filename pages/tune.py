"""Which settings should I use? What matters on this graph, sweeps, and a search."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import pandas as pd
import streamlit as st

from deepwalk_viz.cores import cores
from deepwalk_viz.display import duration, plain
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.protocol import percent
from deepwalk_viz.evaluation.scoring import Row
from deepwalk_viz.evaluation.tuning import search
from deepwalk_viz.evaluation.tuning.decision import (
    SWEPT,
    along,
    best_settings,
    describe,
    gap,
    what_matters,
)
from deepwalk_viz.evaluation.tuning.sweeps import (
    SENSITIVITY,
    SENSITIVITY_FRACTIONS,
    plan_overview,
    sweep_seconds,
    sweep_table,
)
from deepwalk_viz.evaluation.tuning.trials import Protocol, make_protocol
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.params import CHOICES, NUMBERS, PARAMETERS, Params
from deepwalk_viz.report import count
from deepwalk_viz.ui import controls, jobs, state
from deepwalk_viz.ui.tune import history, sweeps
from deepwalk_viz.ui.tune.sweeps import Form, Grid, Sweep, clickable
from deepwalk_viz.ui.visits import queue
from deepwalk_viz.ui.widgets import open_tab, press
from deepwalk_viz.views import sweep_figures as figures

# The overview begins with so many seconds of trials, unasked, if that is at least so many trials.
FIRST_LOOK_SECONDS, FIRST_LOOK_TRIALS = 20, 8
BUDGETS = {10: "10 s", 30: "30 s", 120: "2 min", 600: "10 min", 3600: "1 h"}
USUAL: dict[str, Any] = {name: p.usual for name, p in NUMBERS.items()} | CHOICES
PLAY: dict[str, Any] = {"type": "primary", "icon": ":material/play_arrow:"}


def overview() -> None:
    base = here.params
    whole = Sweep("overview", graph, tuple(plan_overview(graph, base)), protocol)
    spent = accumulate(sweep_seconds(graph, [trial], protocol) / cores() for trial in whole.trials)
    quick = sum(seconds <= FIRST_LOOK_SECONDS for seconds in spent)
    first = replace(whole, trials=whole.trials[: max(quick, FIRST_LOOK_TRIALS)])
    shown = whole if whole.job else first
    has_room = not queue.crowded or first.seconds <= jobs.UNASKED_SECONDS
    if shown.job is None and quick >= FIRST_LOOK_TRIALS and has_room:
        first.start()
    if (job := shown.job) is None:
        st.info(
            f"Training with one of w, d, γ and t changed at a time, around {describe(base)}, shows "
            "which matters on this graph. With the fast settings it takes far less time."
        )
        label = f"Take a first look (about {duration(first.seconds)})"
        st.button(label, **PLAY, **press("first look", first.start, first))
        return

    headline = st.container()
    if not (rows := shown.rows("Trying settings")):
        return
    trials, charts, choice = sweep_table(rows), st.container(), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        metric = sweeps.choose_metric(protocol)
        if job.done and not job.stopped and (more := len(whole.trials) - len(shown.trials)):
            label = f"Run {more} more trials (about {duration(whole.seconds - shown.seconds)})"
            st.button(label, **press("all", partial(whole.start, rows), whole))
        st.caption(f"Around {describe(base)}, which is ringed. {method(trials)}")
    with charts, st.grid(4, min_column_width=250):
        for name in PARAMETERS:
            if len(along(trials, base, name)):
                clickable(figures.overview_curve(trials, base, name, metric), "overview", name, 270)
    decision = best_settings(trials, metric)
    with headline:
        so_far = "So far: " * (len(trials) < len(shown.trials))
        st.info(
            so_far + (what_matters(trials, base, metric) or decision.sentence),
            icon=":material/tune:",
        )
    with choice:
        st.markdown(decision.sentence)
        sweeps.offer("overview", trials, decision)


def method(trials: pd.DataFrame) -> str:
    """How these trials were scored, and what their charts show."""
    seeds = trials.groupby([name for name in SWEPT if name in trials]).seed.nunique()
    over = count(seeds.max(), "seed") if seeds.nunique() == 1 else f"up to {seeds.max()} seeds"
    judged = "Judged by finding hidden edges, as there are no classes to predict."
    if "fraction" in trials:
        shares = trials.fraction.unique()
        judged = f"With {percent(shares[0])} of the labels known." * (len(shares) == 1)
    return f"{judged} Means of {over}, ± one standard deviation. Click a point to choose it."


def typed_grid(form: Form) -> Grid:
    names = form.value("sweep first", "walks_per_node"), form.value("sweep second", "")
    grid: Grid = {}
    for name in filter(None, names):
        typed = form.value(f"values of {name}", ", ".join(map(str, USUAL[name])))
        words = re.findall(r"[^\s,;]+", typed)
        try:
            grid[name] = sorted(
                {NUMBERS[name].check(float(w)) if name in NUMBERS else w for w in words}
            )
        except InputError:
            raise
        except ValueError:
            example = ", ".join(map(str, USUAL[name][:3]))
            raise InputError(f"Write the values as numbers, such as {example}.") from None
    return grid


def sweep() -> None:
    form = Form()

    def as_typed() -> Sweep:
        grid, seeds = typed_grid(form), form.value("sweep seeds", 3) or 3
        return Sweep.of("sweep", graph, [grid], seeds, here.params, protocol)

    def start() -> None:
        planned = as_typed()
        seeds = len({trial.seed for trial in planned.trials})
        sweeps.keep_order("sweep", graph, here.params, grid=typed_grid(form), seeds=seeds)
        sweeps.forget_pick("sweep")
        planned.start()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = axis_fields(form, "Vary", "sweep first", "walks_per_node", [*SWEPT])
        axis_fields(form, "And", "sweep second", "", ["", *SWEPT], taken=first)
        seeds, binding = form.field("sweep seeds", 3)
        st.number_input("Seeds", 1, 20, seeds or 3, width=80, **binding)
        try:
            seconds, fault = as_typed().seconds, ""
        except InputError as error:
            seconds, fault = float("inf"), error.message
        label = "Sweep" if fault else f"Sweep (about {duration(seconds)})"
        st.button(label, **PLAY, **press("sweep", start, graph))
    with st.container():
        if fault:
            st.error(plain(fault))
    if not sweeps.last_order("sweep") and seconds <= jobs.UNASKED_SECONDS:
        start()
    if last := sweeps.last_order("sweep"):
        order, base = last
        ordered = Sweep.of("sweep", graph, [order["grid"]], order["seeds"], base, protocol)
        if rows := ordered.rows("Sweeping"):
            show_sweep(sweep_table(rows, order["grid"]), order["grid"], base)
            return
    st.caption("Each value is trained with each seed, and its score and its time are drawn here.")


def axis_fields(
    form: Form, label: str, name: str, default: str, options: list[str], taken: str = ""
) -> str:
    """A setting to vary, and a box for its values."""
    chosen, binding = form.field(name, default)

    def title(option: str) -> str:
        return figures.title_of_setting(option) if option else "Nothing else"

    with st.container(horizontal=True, width="content"):
        st.selectbox(label, options, options.index(chosen), title, width=165, **binding)
        if chosen and chosen != taken:
            typed, binding = form.field(f"values of {chosen}", ", ".join(map(str, USUAL[chosen])))
            symbol = NUMBERS[chosen].symbol if chosen in NUMBERS else chosen
            st.text_input(f"Values of {symbol}", typed, width=175, **binding)
    return chosen


def show_sweep(trials: pd.DataFrame, grid: Grid, base: Params) -> None:
    headline, charts = st.container(), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        metric = sweeps.choose_metric(protocol)
        held = [name for name in SWEPT if name in trials and name not in grid]
        st.caption(f"At {describe(base, held)}. {method(trials)}")
    limit, decision = sweeps.netmf_line(grid, base, protocol, metric), best_settings(trials, metric)
    x, *others = sorted(grid, key=lambda name: name != "walks_per_node")  # γ's axis takes that line
    by = next(iter(others), None)
    with charts, st.grid(3 if by else 2, min_column_width=320):
        clickable(figures.sweep_curves(trials, x, by, metric, limit), "sweep", "curves", 340)
        if by:
            clickable(figures.sweep_heat_map(trials, x, by, metric), "sweep", "heat", 340)
        clickable(figures.time_tradeoff(trials, metric, decision.params), "sweep", "time", 340)
    with headline:
        st.success(decision.sentence, icon=":material/star:")
        sweeps.offer("sweep", trials, decision)


def sensitivity() -> None:
    grids = [{name: list(values)} for name, values in SENSITIVITY.items()]
    around = partial(
        Sweep.of, "sensitivity", graph, grids, 3, protocol=Protocol(SENSITIVITY_FRACTIONS)
    )
    planned = around(here.params)

    def start() -> None:
        sweeps.keep_order("sensitivity", graph, here.params)
        around(here.params).start()

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Draw (about {duration(planned.seconds)})", **PLAY, **press("draw", start, graph)
        )
        st.markdown("How F1 depends on γ and on d, by the share of labels known, as in the paper.")
    if not sweeps.last_order("sensitivity") and planned.seconds <= jobs.UNASKED_SECONDS:
        start()
    if not (last := sweeps.last_order("sensitivity")) or not (
        rows := around(last[1]).rows("Sweeping")
    ):
        return
    trials, base, headline, charts = sweep_table(rows), last[1], st.container(), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        metric = sweeps.choose_metric(protocol)
        st.caption(f"Around {describe(base)}. {method(trials)}")
    with charts, st.grid(2, min_column_width=320):
        for name in SENSITIVITY:
            if len(part := along(trials, base, name)):
                clickable(
                    figures.sweep_curves(part, name, "fraction", metric), "sensitivity", name, 360
                )
    with headline:
        decision = best_settings(trials, metric, protocol.fractions[0])
        known = f"Judged with {percent(protocol.fractions[0])} of the labels known."
        st.success(f"{decision.sentence} {known}", icon=":material/star:")
        sweeps.offer("sensitivity", trials, decision)


def find_settings() -> None:
    form = Form()

    def key_of(order: dict[str, Any], base: Params) -> jobs.Key:
        return "search", graph, base, order["budget"], order["held"], order["attempt"]

    def start() -> None:
        last, base = sweeps.last_order("search"), here.params
        budget, held = form.value("search budget", 30), form.value("search holds", False)
        running = jobs.latest_job("search")
        if graph is not here.graph or (running and not running.done):
            return
        # Each attempt is a new job, which gets further as it meets trials that are already known.
        order = {"budget": budget, "held": held, "attempt": last[0]["attempt"] + 1 if last else 0}
        rows = partial(search.search_rows, graph, base, search.search_protocol(graph), budget)

        def work(task: Task) -> Iterator[Row]:
            began = time.monotonic()

            def stop() -> bool:
                task.on_progress((time.monotonic() - began) / budget)
                return task.should_stop()

            return rows(search.RECIPE if held else (), should_stop=stop)

        sweeps.keep_order("search", graph, base, **order)
        sweeps.forget_pick("search")
        jobs.submit(key_of(order, base), work, again=True, keep=True)

    last = sweeps.last_order("search")
    job = jobs.find(key_of(*last), keep=True) if last else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget, binding = form.field("search budget", 30)
        st.segmented_control(
            "Time budget",
            BUDGETS,
            default=budget,
            required=True,
            format_func=BUDGETS.__getitem__,
            **binding,
        )
        busy, button = bool(job and not job.done), press("search", start, graph)
        st.button("Search", type="primary", icon=":material/search:", disabled=busy, **button)
        held, binding = form.field("search holds", False)
        hint = "Otherwise it also tries the other objective, learning rates and smoothing."
        st.checkbox("Vary only w, d, γ and t", held, help=hint, **binding)
    if not (last and job):
        st.caption("Finds the cheapest setting that scores within noise of the best.")
        return
    with st.container():
        jobs.show(job, "Searching")
        if job.done and job.stopped:
            spent, tried = job.progress * last[0]["budget"], count(len(job.results), "trial")
            st.markdown(
                f"Stopped after {tried}, and {duration(spent)} of {BUDGETS[last[0]['budget']]}."
            )
    found = search.finding(graph, last[1], job.results, "stopped" * (job.done and job.stopped))
    if found is None:
        if job.done and not (job.stopped or job.error):
            st.warning("No setting could be tried in that time. Allow more.")
        return
    headline, metric = st.container(), protocol.metrics[0]
    clickable(figures.time_tradeoff(found.trials, chosen=found.params), "search", "found", 320)
    noise = "" if pd.isna(found.noise) else f"Gaps up to {gap(found.noise, metric)} count as noise."
    st.caption(f"These are the scores on which the choice was made. {noise} {method(found.trials)}")
    with headline:
        st.success("So far: " * (not job.done) + found.sentence, icon=":material/star:")
        sweeps.offer("search", found.trials, found)


here = state.workspace()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Which settings should I use?", anchor=False)
    controls.sample_picker(width=220, label_visibility="collapsed")
graph = here.graph
protocol = make_protocol(graph)
tabs = {"What matters": overview, "Sweep": sweep, "Find good settings": find_settings}
if protocol.fractions:
    tabs["The paper's figures"] = sensitivity
tabs["History"] = history.show
name, tab = open_tab(list(tabs))
with tab:
    tabs[name]()
