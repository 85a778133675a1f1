"""A workspace's background jobs, its current run and the runs before it."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from deepwalk_viz.errors import InputError
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.jobs import Job, JobQueue, Task, Work, size_of
from deepwalk_viz.live.run import LiveRun, is_quick
from deepwalk_viz.live.saved import MAX_RESULTS, MAX_RUNS, SavedWork, fingerprint, run_name
from deepwalk_viz.live.source import structure
from deepwalk_viz.model.cost import check_fits, estimate
from deepwalk_viz.params import Params

HISTORY_BYTES = 64 * 2**20

Key = tuple[Any, ...]  # the kind of work, and then all that decides its result


class Runs:
    """Only its workspace changes the graph or starts training. Any thread may read it."""

    def __init__(self, graph: Graph, queue: JobQueue, saved: SavedWork) -> None:
        self.graph, self.queue, self.saved = graph, queue, saved
        self.lock = threading.RLock()
        self.jobs: dict[Hashable, Job] = {}  # one of each kind
        self.is_watched: Callable[[], bool] = lambda: True
        self.on_run_ended: Callable[[], object] = lambda: None
        self._last_watched = time.monotonic()
        self._live: LiveRun | None = None
        self._relabelled_from: object = None
        self._history: list[LiveRun | str] = []  # oldest first; a name, until it is first needed
        self._erased = False

    def seconds_away(self) -> float:
        """How long nobody has been looking. The queue stops jobs that have been abandoned."""
        if self.is_watched():
            self._last_watched = time.monotonic()
        return time.monotonic() - self._last_watched

    # Jobs

    def submit(
        self,
        key: Key,
        work: Work,
        *,
        again: bool = False,
        memory: int = 0,
        last: bool = False,
        keep: bool = False,
    ) -> Job:
        """Run the generator function `work` in the background, unless that is done or under way.

        There is one job of each kind, so a new key replaces the job before it. A job that was
        stopped or failed starts afresh only with `again`. `memory` is the bytes that the work
        needs, if they are many. With `keep`, what it yields is stored as JSON as it arrives.
        """
        with self.lock:
            job = self.find(key, keep)
            if job is None or (again and (job.stopped or job.error)):
                self.forget(key[0])
                job = self.jobs[key[0]] = self.queue.submit(self, key, work, memory, last)
                if keep:
                    job.listen(self._store_results)
            return job

    def find(self, key: Key, keep: bool = False) -> Job | None:
        """The job with this key. With `keep`, that may be one that ended before a restart."""
        with self.lock:
            job = self.jobs.get(key[0])
            if job and job.task.key == key:
                return job
            if not keep or not (kept := self.saved.get(f"results/{fingerprint(key)}")):
                return None
            found = Job.ended(self.queue, key, **kept)
            if job is None or job.done:  # looking at an old result must not stop a new one
                self.jobs[key[0]] = found
            return found

    def forget(self, kind: Hashable) -> None:
        """Stop the job of this kind, and let go of its results."""
        with self.lock:
            if job := self.jobs.pop(kind, None):
                job.stop()

    def _store_results(self, job: Job) -> None:
        def write() -> None:
            name, results = f"results/{fingerprint(job.task.key)}", job.results
            finished = job.done and not (job.stopped or job.error)
            # A job that starts again must not replace what it had reached before with less.
            if finished or len(results) > len((self.saved.get(name) or {}).get("results", ())):
                kept = {"results": job.results, "progress": job.progress, "stopped": not finished}
                self.saved.put(name, kept, MAX_RESULTS)

        if not self._erased:
            self.saved.store.later((self.saved.owner, id(job)), write)

    # The current run

    @property
    def training(self) -> Job | None:
        return self.jobs.get("train")

    @property
    def live(self) -> LiveRun | None:
        """The current run with its pictures and scores. It stays until the next one has begun."""
        with self.lock:
            newest = self.training and self.training.latest
            if newest and newest.embedding and newest.graph is self.graph:
                self._live, self._relabelled_from = newest, None
            elif newest and newest.embedding:  # the classes were changed after training began
                state = (self.graph, newest.embedding, newest.pictures, newest.ended)
                if state != self._relabelled_from:
                    self._live, self._relabelled_from = newest.on(self.graph), state
            return self._live

    @property
    def ended(self) -> LiveRun | None:
        """The current run, if it has learnt something and will not change again."""
        with self.lock:
            job = self.training
            if job and not job.done and not (job.latest and job.latest.is_trained):
                return None
            live = self.live
            return live if live and live.embedding and live.embedding.walks_done else None

    def are_for(self, params: Params) -> bool:
        """Whether these are the settings of the run that is shown or under way."""
        if job := self.training:
            return job.task.key[2] == params  # type: ignore[index]
        return self._live is not None and params in (
            self._live.params,
            replace(self._live.params, workers=None),
        )

    def train(self, params: Params) -> None:
        graph = self.graph
        check_fits(graph, params)

        def work(task: Task) -> Iterator[LiveRun]:
            live = LiveRun(graph, params)
            yield live
            live.train(task.should_stop, task.on_progress)

        self._retire()
        self.forget("replay")  # the last run's pictures must not hold up this one's
        memory = estimate(graph, params).bytes
        self.submit(("train", graph, params), work, again=True, memory=memory).listen(self._trained)

    def _trained(self, job: Job) -> None:
        """Store a run as it ends. One that was overtaken is worth keeping only if it was slow."""
        live = job.latest
        if not (job.done and live):
            return
        with self.lock:
            if job is self.training:
                self._store(self.live)
                self.on_run_ended()
            elif not is_quick(live.graph, live.params):
                self._store(live)

    def complete(self) -> bool:
        """Have an ended run's missing pictures and scores made. True while there are some."""
        live = self.live
        if live is None or not live.incomplete:
            return False

        def work(task: Task) -> Iterator[None]:
            live.complete(task.should_stop)
            self._store(live)
            yield None

        with suppress(InputError):  # the queue is full: the next look asks again
            key = ("replay", live, live.method)
            earlier = self.find(key)
            again = bool(earlier and earlier.stopped)
            return not self.submit(key, work, last=True, again=again).error
        return True

    def move_to(self, graph: Graph) -> None:
        """Go on to another graph. The run comes too if only the labels differ."""
        if graph is self.graph:
            return
        live, alike = self.live, structure(graph) == structure(self.graph)
        if not alike:
            self._retire()
        for kind in list(self.jobs):
            if not (alike and kind == "train"):
                self.forget(kind)
        self.graph, self._live = graph, live.on(graph) if live and alike else None
        self._relabelled_from = None

    def adopt(self, live: LiveRun) -> None:
        """Make a run from elsewhere the current one. It must be on the current graph."""
        self._retire()
        self.forget("train")
        self._live = live
        self._store(live)

    def _store(self, live: LiveRun | None) -> None:
        if live and not self._erased:
            self.saved.put_run(live)

    # The runs before it

    def history(self) -> list[LiveRun]:
        """The runs that have ended, on any graph, oldest first, with the current one."""
        with self.lock:
            if any(isinstance(entry, str) for entry in self._history):
                newest_first, self._history = self._history[::-1], []
                for entry in newest_first:
                    live = self.saved.run(entry, self.graph) if isinstance(entry, str) else entry
                    self._history[:0] = [live] if live else []
                    if self._is_too_long():
                        break
            current = self.ended
            earlier = [e for e in self._history if isinstance(e, LiveRun) and not _same(e, current)]
            return [*earlier, current] if current else earlier

    def previous(self) -> LiveRun | None:
        """The run on this graph before the current one, if it is in memory."""
        live = self.live
        earlier = (e for e in reversed(self._history) if isinstance(e, LiveRun))
        return next((e for e in earlier if e.graph is self.graph and not _same(e, live)), None)

    def recall(self, params: Params | None) -> LiveRun | None:
        """The last run on the current graph, or the last with these settings."""
        for entry in reversed(self._history):
            if (
                isinstance(entry, LiveRun)
                and structure(entry.graph) == structure(self.graph)
                and params in (None, replace(entry.params, workers=None))
            ):
                return entry if entry.graph is self.graph else entry.on(self.graph)
        return self.saved.newest_run(self.graph, params)

    def _retire(self) -> None:
        """Put the current run in the history, and drop the oldest that no longer fit."""
        if live := self.ended:
            self._store(live)
            earlier = [entry for entry in self._history if not _same(entry, live)]
            self._history = [*earlier, live][-MAX_RUNS:]
            while self._is_too_long():
                del self._history[0]

    def _is_too_long(self) -> bool:
        return len(self._history) > 2 and size_of(self._history, {id(self.graph)}) > HISTORY_BYTES

    # From one tab, or one start of the server, to the next

    def names(self) -> dict[str, Any]:
        """What `restore` needs."""
        live = self.live
        current = _name(live) if live and live.ended else None
        return {"current": current, "history": [_name(entry) for entry in self._history]}

    def restore(self, current: str | None, history: list[str]) -> None:
        self._history = list(history)
        live = self.saved.run(current, self.graph) if current else None
        self._live = live if live and live.graph is self.graph else None

    def copy_from(self, other: "Runs") -> None:
        """Share another tab's runs and jobs. Stopping one here does not stop it there."""
        self._live, self._history = other.live, list(other._history)
        self.jobs = {kind: job.shared_with(self) for kind, job in other.jobs.items()}
        for kind, job in self.jobs.items():
            if kind == "train" and not job.done:
                job.listen(self._trained)

    def erase(self) -> None:
        """Stop everything, and store nothing more."""
        self._erased = True
        for kind in list(self.jobs):
            self.forget(kind)

    def size(self) -> int:
        results = [(job.task.key, job.results) for job in list(self.jobs.values())]
        return size_of((self.graph, self._live, self._history, results))


def _name(entry: LiveRun | str | None) -> str | None:
    if isinstance(entry, LiveRun):
        return run_name(entry.embedding) if entry.embedding else None
    return entry


def _same(entry: LiveRun | str, live: LiveRun | None) -> bool:
    return _name(entry) == _name(live)
