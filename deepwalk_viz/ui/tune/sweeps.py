"""The jobs behind Tune's tabs, and the way from a result to the Playground."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from deepwalk_viz.cores import cores
from deepwalk_viz.display import duration
from deepwalk_viz.evaluation.methods import method_cost, why_unfit
from deepwalk_viz.evaluation.scoring import Row
from deepwalk_viz.evaluation.tuning.decision import (
    TRIAL_METRICS,
    Decision,
    by_setting,
    describe,
    with_setting,
)
from deepwalk_viz.evaluation.tuning.sweeps import plan_trials, sweep_rows, sweep_seconds
from deepwalk_viz.evaluation.tuning.trials import Protocol
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.jobs import Job
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.params import Params
from deepwalk_viz.report import count
from deepwalk_viz.ui import jobs, shell, state
from deepwalk_viz.ui.components import chart
from deepwalk_viz.ui.evaluate.scores import Splits, scoring_job
from deepwalk_viz.ui.jobs import UNASKED_SECONDS, counted, keep_going
from deepwalk_viz.ui.visits import peek
from deepwalk_viz.ui.widgets import download, mirror, press, remembered

Grid = dict[str, list[Any]]


@dataclass(frozen=True)
class Sweep:
    """Trials on one graph, as a job whose rows are stored as they arrive."""

    kind: str
    graph: Graph
    trials: tuple[Params, ...]
    protocol: Protocol

    @classmethod
    def of(
        cls,
        kind: str,
        graph: Graph,
        grids: Sequence[Grid],
        seeds: int,
        base: Params,
        protocol: Protocol,
    ) -> "Sweep":
        trials = (trial for grid in grids for trial in plan_trials(grid, seeds, base))
        return cls(kind, graph, tuple(dict.fromkeys(trials)), protocol)

    @property
    def key(self) -> jobs.Key:
        return self.kind, self.graph, self.trials, self.protocol

    @property
    def job(self) -> Job | None:
        return jobs.find(self.key, keep=True)

    @cached_property
    def seconds(self) -> float:
        return sweep_seconds(self.graph, self.trials, self.protocol)

    def start(self, known: Sequence[Row] = ()) -> None:
        """Start it, or go on from where it stopped. A sweep for an earlier graph does nothing."""
        if self.graph is not state.current_graph():
            return
        known = job.results if (job := self.job) else known
        work = counted(
            lambda stop: sweep_rows(
                self.graph, self.trials, self.protocol, known=known, should_stop=stop
            ),
            len(self.trials) * self.protocol.rows_per_trial,
        )
        size = cores() * max(estimate(self.graph, trial).bytes for trial in self.trials)
        jobs.submit(self.key, work, again=True, memory=size, keep=True)

    def rows(self, label: str) -> list[Row]:
        """Show its progress, or how far it got and a way to go on. Returns the rows so far."""
        if (job := self.job) is None:
            return []
        with st.container():  # always there, so that the charts below are not remounted
            jobs.show(job, label)
            done = len(job.results) // self.protocol.rows_per_trial
            if job.done and done < len(self.trials):
                with st.container(horizontal=True, vertical_alignment="center"):
                    resume = press(f"resume {self.kind}", self.start, self)
                    st.button("Resume", icon=":material/play_arrow:", **resume)
                    st.markdown(f"Stopped after {done:,} of {count(len(self.trials), 'trial')}.")
        return job.results


def last_order(kind: str) -> tuple[dict[str, Any], Params] | None:
    """What was last asked for on this graph, and the settings that were in force then."""
    here = state.workspace()
    order = here.choice(f"{kind} {here.graph.digest}")
    return (order, Params(**order["base"])) if order else None


def keep_order(kind: str, graph: Graph, base: Params, **order: Any) -> None:
    state.workspace().choose(f"{kind} {graph.digest}", order | {"base": asdict(base)})


class Form:
    """Remembered choices. A button can read them before their own callbacks have run."""

    def __init__(self) -> None:
        self._here, self._keys = state.workspace(), dict[str, str]()

    def field(self, name: str, default: Any) -> tuple[Any, dict[str, Any]]:
        value, binding = remembered(name, default)
        self._keys[name] = binding["key"]
        return value, binding

    def value(self, name: str, default: Any) -> Any:
        kept = self._here.choice(name, default)
        return peek(self._keys[name], kept) if name in self._keys else kept


def choose_metric(protocol: Protocol) -> str:
    metric, binding = remembered(f"tune by {protocol.metrics[0]}", protocol.metrics[0])
    st.segmented_control(
        "Score",
        protocol.metrics,
        default=metric,
        required=True,
        format_func=TRIAL_METRICS.__getitem__,
        label_visibility="collapsed",
        **binding,
    )
    return metric


def clickable(figure: Figure, kind: str, key: str, height: int) -> None:
    """A chart in which a click on a point chooses that setting."""
    event = chart(figure, key=key, height=height, on_select="rerun", selection_mode="points")
    notes = (point["customdata"] for point in event.selection.points if point.get("customdata"))
    # Plotly gives a point's customdata as a list, or as a dict by position.
    clicked = next(([*(n.values() if isinstance(n, dict) else n)][-1] for n in notes), None)
    if clicked != st.session_state.get(f"{key} clicked"):
        st.session_state[f"{key} clicked"] = clicked
        if clicked:
            state.workspace().choose(_pick_name(kind), clicked)


def offer(kind: str, trials: pd.DataFrame, decision: Decision) -> None:
    """Any setting that was tried, the cheapest good one first, and a button that trains it."""
    here, graph = state.workspace(), state.current_graph()
    settings = {
        describe(s): s for s in (decision.params, decision.best, *by_setting(trials, "seconds"))
    }
    tags = {describe(decision.best): "Highest: ", describe(decision.params): "Cheapest good: "}
    if len(settings) == 1 or pd.isna(decision.noise):
        tags = {}
    picked = here.choice(_pick_name(kind))
    picked = picked if picked in settings else next(iter(settings))
    send = partial(here.choose, _pick_name(kind))
    binding = mirror(f"{kind} pick", picked, send, (graph, list(settings), tags))

    def use() -> None:
        here.use_settings(graph, with_setting(here.params, settings[peek(binding["key"], picked)]))
        st.switch_page(shell.page("playground"))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Setting",
            settings,
            list(settings).index(picked),
            lambda name: tags.get(name, "") + name,
            label_visibility="collapsed",
            width=520,
            **binding,
        )
        button = press(f"{kind} use", use, (graph, binding["key"]))
        st.button("Use in the Playground", type="primary", icon=":material/play_circle:", **button)
        download("Trials", trials, kind)


def forget_pick(kind: str) -> None:
    state.workspace().choose(_pick_name(kind), None)


def _pick_name(kind: str) -> str:
    return f"{kind} pick {state.current_graph().digest}"


def netmf_line(grid: Grid, base: Params, protocol: Protocol, metric: str) -> float | None:
    """NetMF's score on a sweep's splits, where γ alone is swept."""
    graph, splits = state.current_graph(), Splits(protocol.fractions, protocol.repeats)
    if "walks_per_node" not in grid or {"window", "dimensions"} & {*grid} or not protocol.fractions:
        return None
    if reason := why_unfit("netmf", graph, base, splits.total):
        st.caption(f"There is no line for endless walks. {reason}")
        return None
    seconds = method_cost("netmf", graph, base, splits.total).seconds
    wanted, binding = remembered(f"endless {graph.digest}", seconds <= UNASKED_SECONDS)
    st.checkbox(
        "Show what endless walks would give"
        + f" (about {duration(seconds)})" * (seconds > UNASKED_SECONDS),
        wanted,
        help="NetMF: the limit of DeepWalk with negative sampling, in closed form.",
        **binding,
    )
    if not wanted:
        jobs.forget("endless")
        return None
    rows = keep_going({"Scoring NetMF": scoring_job("endless", "netmf", graph, base, splits)})
    return pd.DataFrame(rows)[metric].mean() if len(rows) == splits.total else None
