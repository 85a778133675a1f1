"""The current graph, settings and run, which all pages share."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from weakref import WeakValueDictionary

import streamlit as st

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.samples import SAMPLES, load_sample
from deepwalk_viz.live.jobs import Job, Task
from deepwalk_viz.live.run import LiveRun, is_small
from deepwalk_viz.model.cost import check_fits, estimate
from deepwalk_viz.params import Params
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.visits import current_visit
from deepwalk_viz.views import live as views

DEFAULT_SAMPLE = "karate"

_graphs: WeakValueDictionary[tuple, Graph] = WeakValueDictionary()
_graphs_lock, _sample_lock = threading.Lock(), threading.Lock()


def current_graph() -> Graph:
    visit = current_visit()
    if visit.graph is None:
        set_sample(DEFAULT_SAMPLE)
    assert visit.graph is not None
    return visit.graph


def current_sample() -> str | None:
    """The current graph's name among the samples, or None for any other graph."""
    current_graph()
    return current_visit().sample


def set_graph(graph: Graph) -> None:
    """Make this the current graph. The run on the graph before it goes to the history."""
    graph = _shared(graph)
    current_visit().set_graph(graph, _sample_name(graph))


def set_sample(name: str) -> None:
    """Make a sample current, if it is on this machine."""
    with _sample_lock:  # a class opening one link loads it once
        graph = _sample(name)
    set_graph(graph)


def current_params() -> Params:
    return current_visit().params


def set_params(params: Params) -> None:
    current_visit().params = params


def training_job() -> Job | None:
    return current_visit().jobs.get("train")


def current_live() -> LiveRun | None:
    return current_visit().current_live()


def current_run() -> Embedding | None:
    """The newest snapshot on the current graph."""
    live = current_live()
    return live.run if live else None


def set_run(run: Embedding) -> None:
    """Make a run from elsewhere current, with its graph and settings."""
    graph = _shared(run.graph)
    current_visit().set_run(replace(run, graph=graph), _sample_name(graph))


def run_history() -> list[Embedding]:
    """This visit's runs that have ended, on any graph, oldest first."""
    lives = [*current_visit().history, *filter(None, [current_visit().ended_live()])]
    return [live.run for live in dict.fromkeys(lives) if live.run]


def previous_live() -> LiveRun | None:
    """The run on this graph before the current one."""
    graph, live = current_graph(), current_live()
    earlier = (e for e in reversed(current_visit().history) if e.graph is graph and e is not live)
    return next(earlier, None)


def is_up_to_date() -> bool:
    """Whether the current settings are those of the run that is shown or under way."""
    job, live, params = training_job(), current_live(), current_params()
    if job:
        return job.task.key == ("train", current_graph(), params)
    return live is not None and replace(live.params, workers=None) == params


def cost() -> str:
    return views.cost(current_graph(), current_params())


def start_training() -> None:
    """Train the current graph with the current settings, in the background."""
    graph, params = current_graph(), current_params()
    check_fits(graph, params)

    def work(task: Task) -> Iterator[LiveRun]:
        live = LiveRun(graph, params)
        yield live
        live.train(task.should_stop, task.on_progress)

    current_visit().retire_run()
    needed = estimate(graph, params).bytes
    jobs.submit(("train", graph, params), work, again=True, memory=needed)


def train_if_small() -> None:
    if not is_up_to_date() and is_small(current_graph(), current_params()):
        with suppress(InputError):  # Train is offered instead, and says why it cannot start
            start_training()


def require_run() -> Embedding:
    """A run on the current graph that has ended. Without one, train or offer to, and stop there."""
    train_if_small()
    live = current_visit().ended_live()
    if live is None or live.run is None:
        _offer_training()
        st.stop()
    return live.run


def _offer_training() -> None:
    job, title = training_job(), plain(current_graph().title)
    if job:
        jobs.show(job, f"Training on {title}")
    if current_visit().ended_live():
        st.rerun()
    if job is None or job.done:
        st.info(f"{title} has no vectors yet. Training with {current_params()} takes {cost()}.")
        st.button("Train", type="primary", on_click=start_training, icon=":material/play_arrow:")


@cache
def _sample(name: str) -> Graph:
    return _shared(load_sample(name))


def _sample_name(graph: Graph) -> str | None:
    name = graph.report.sample
    return name if name in SAMPLES and SAMPLES[name].at_hand and _sample(name) is graph else None


def _shared(graph: Graph) -> Graph:
    """One object for graphs alike in all that a page shows, so that their jobs are shared too."""
    with _graphs_lock:
        twin = _graphs.setdefault((graph.digest, graph.title, graph.names, graph.report), graph)
    if twin.attributes is None or graph.attributes is None:
        return twin if twin.attributes is graph.attributes else graph
    return twin if twin is graph or twin.attributes.equals(graph.attributes) else graph
