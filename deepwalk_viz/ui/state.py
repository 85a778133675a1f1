"""What most pages need from the workspace, in one call each."""

import streamlit as st

from deepwalk_viz.display import plain
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.params import Params
from deepwalk_viz.ui import jobs
from deepwalk_viz.ui.visits import workspace
from deepwalk_viz.ui.widgets import press
from deepwalk_viz.views import live as views


def current_graph() -> Graph:
    return workspace().graph


def current_params() -> Params:
    return workspace().params


def current_live() -> LiveRun | None:
    return workspace().live


def run_history() -> list[Embedding]:
    """The runs that have ended, on any graph, oldest first."""
    return [live.embedding for live in workspace().runs.history() if live.embedding]


def cost() -> str:
    return views.cost(current_graph(), current_params())


def require_run() -> Embedding:
    """A run on the current graph that has ended. Without one, train or offer to, and stop there."""
    workspace().train_if_quick()
    live = workspace().runs.ended
    if live is None or live.embedding is None:
        _offer_training()
        st.stop()
    return live.embedding


def _offer_training() -> None:
    here, graph = workspace(), current_graph()
    job, title = here.runs.training, plain(graph.title)
    if job:
        jobs.show(job, f"Training on {title}")
    if here.runs.ended:
        st.rerun()
    if job is None or job.done:
        st.info(f"{title} has no vectors yet. Training with {here.params} takes {cost()}.")
        train = press("train", lambda: here.train(graph), graph)
        st.button("Train", type="primary", icon=":material/play_arrow:", **train)
