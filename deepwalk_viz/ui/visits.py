"""What belongs to one visitor, and how a refreshed page finds it again."""

import secrets
import time
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.cache import SizedCache, size_of
from deepwalk_viz.live.jobs import Job
from deepwalk_viz.live.run import LiveRun
from deepwalk_viz.params import Params

HISTORY_RUNS, HISTORY_BYTES = 20, 64 * 2**20

_visits = SizedCache(budget=128 * 2**20)  # an open tab holds its own visit, whatever the budget


@dataclass(eq=False)
class Visit:
    """Streamlit may cut a callback short at any call into it, so these methods make none."""

    session: str = ""
    id: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    graph: Graph | None = None
    sample: str | None = None  # the graph's name among the samples; None for an upload
    params: Params = field(default_factory=Params)
    live: LiveRun | None = None
    history: tuple[LiveRun, ...] = ()  # oldest first
    jobs: dict[Any, Job] = field(default_factory=dict)  # one of each kind
    upload: Any = None  # the files behind the graph
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def connected(self) -> bool:
        return not runtime.exists() or runtime.get_instance().is_active_session(self.session)

    def seconds_away(self) -> float:
        if self.connected:
            self.last_seen = time.monotonic()
        return time.monotonic() - self.last_seen

    def forget(self, kind: Hashable) -> None:
        if job := self.jobs.pop(kind, None):
            job.stop()

    def current_live(self) -> LiveRun | None:
        """The current run with its frames and scores. It stays until the next one has begun."""
        job = self.jobs.get("train")
        if job and job.latest and job.latest.run:
            self.live = job.latest
        return self.live

    def ended_live(self) -> LiveRun | None:
        """The current run, if it has learnt something and will not change again."""
        live, job = self.current_live(), self.jobs.get("train")
        if live is None or live.run is None or not live.run.walks_done:
            return None
        return live if job is None or job.done or (live is job.latest and live.ended) else None

    def retire_run(self) -> None:
        """Put the current run in the history, and drop the oldest that no longer fit."""
        if live := self.ended_live():
            history = [*(earlier for earlier in self.history if earlier is not live), live]
            history = history[-HISTORY_RUNS:]
            while len(history) > 2 and size_of(history, {id(self.graph)}) > HISTORY_BYTES:
                del history[0]
            self.history = tuple(history)

    def set_graph(self, graph: Graph, sample: str | None) -> None:
        if graph is not self.graph:
            self.retire_run()
            for kind in list(self.jobs):
                self.forget(kind)
            self.live = None
        self.graph, self.sample = graph, sample

    def set_run(self, run: Embedding, sample: str | None) -> None:
        self.set_graph(run.graph, sample)
        self.retire_run()
        self.forget("train")
        self.live, self.params = LiveRun.of(run), replace(run.params, workers=None)


def current_visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state.visit = _begin(_visits.get(st.query_params.get("visit")))
    return st.session_state.visit


def remember(visit: Visit) -> None:
    results = [(job.task.key, job.results) for job in visit.jobs.values()]
    _visits.put(
        visit.id, visit, size_of((visit.graph, visit.live, visit.history, visit.upload, results))
    )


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
