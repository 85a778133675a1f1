"""What belongs to one visitor, and how a refreshed page finds it again."""

import secrets
import time
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from deepwalk_viz.analysis.live import LiveRun
from deepwalk_viz.graph import Graph
from deepwalk_viz.params import Params
from deepwalk_viz.ui.job_queue import Job
from deepwalk_viz.ui.shelf import Shelf, size_of

_visits = Shelf(budget=128 * 2**20)  # an open tab holds its own visit, whatever the budget


@dataclass(eq=False)
class Visit:
    session: str = ""
    id: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    graph: Graph | None = None
    sample: str | None = None  # the graph's name among the samples; None for an upload
    params: Params = field(default_factory=Params)
    live: LiveRun | None = None
    history: tuple[LiveRun, ...] = ()  # oldest first
    jobs: dict[Any, Job] = field(default_factory=dict)  # one of each kind
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def connected(self) -> bool:
        return not runtime.exists() or runtime.get_instance().is_active_session(self.session)

    def seconds_away(self) -> float:
        if self.connected:
            self.last_seen = time.monotonic()
        return time.monotonic() - self.last_seen


def current_visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state.visit = _begin(_visits.get(st.query_params.get("visit")))
    return st.session_state.visit


def remember(visit: Visit) -> None:
    results = [(job.task.key, job.results) for job in visit.jobs.values()]
    _visits.put(visit.id, visit, size_of((visit.graph, visit.live, visit.history, results)))


def _begin(linked: Visit | None) -> Visit:
    """Opening a link gives a copy under a new id, so a class can share one without colliding."""
    context = get_script_run_ctx()
    fresh = Visit(context.session_id if context else "")
    if linked is None:
        return fresh
    visit = replace(linked, session=fresh.session, id=fresh.id, last_seen=fresh.last_seen)
    visit.jobs = {kind: job.shared_with(visit) for kind, job in linked.jobs.items()}
    if not linked.connected:  # a refresh: the old page must not keep a job going after Stop
        for job in linked.jobs.values():
            job.task.watchers.discard(linked)
    return visit
