"""Background work, as a page sees it: submit it, show its progress, read its results."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import streamlit as st

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.ui.job_queue import Job, JobQueue, Task, Work
from deepwalk_viz.ui.text import plain
from deepwalk_viz.ui.visits import current_visit
from deepwalk_viz.views.wording import duration

Key = tuple[Hashable, ...]
UNASKED_SECONDS = 3  # work up to this long starts by itself
CROWDED_TICK = 4.0
REDRAW_SECONDS = 2.5  # a chart is rebuilt at each redraw, and needs time to be seen

queue = JobQueue()


def submit(
    key: Key, work: Work, *, again: bool = False, memory: int = 0, last: bool = False
) -> Job:
    """Run the generator function `work` in the background, unless that is done or under way.

    The key's first item names the kind of work and the rest decide its result. A visitor has one
    job of each kind, so a new key replaces the job before it. A job that was stopped or failed
    starts afresh only with `again`. `memory` is the bytes that the work needs, if they are many.
    """
    job = find(key)
    if job is None or (again and (job.stopped or job.error)):
        visit = current_visit()
        visit.forget(key[0])
        job = visit.jobs[key[0]] = queue.submit(visit, key, work, memory, last)
    return job


def latest_job(kind: Hashable) -> Job | None:
    """The job of this kind, whatever the controls say now."""
    return current_visit().jobs.get(kind)


def find(key: Key) -> Job | None:
    """This visitor's job with this key, if there is one."""
    job = latest_job(key[0])
    return job if job and job.task.key == key else None


def forget(kind: Hashable) -> None:
    """Stop this visitor's job of this kind, and let go of its results."""
    current_visit().forget(kind)


def tick(seconds: float) -> float:
    """How often to look at a job. Every look takes the one interpreter, so a crowd looks less."""
    return CROWDED_TICK if queue.crowded else seconds


def status(job: Job, label: str) -> str:
    if job.stopped:
        return "Stopping…"
    if job.place:
        return f"Waiting: number {job.place} in the queue"
    if job.seconds_left is None:
        return f"{label}…"
    return f"{label}: {job.progress:.0%}, {duration(job.seconds_left)} left"


def show(job: Job, label: str, *, stoppable: bool = True) -> None:
    """Show the place in the queue, progress and Stop, or the error; nothing once all is well.

    The page reruns as the job yields and ends, so read `job.results` after this call.
    """
    if job.error:
        st.error(plain(job.error))
    if job.done:
        return
    drawn, drawn_at = len(job.results), time.monotonic()

    @st.fragment(run_every=tick(0.5))
    def progress() -> None:
        settled = not drawn or time.monotonic() - drawn_at > REDRAW_SECONDS
        if job.done or (len(job.results) != drawn and settled):
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(job.progress, status(job, label))
            if stoppable:
                st.button("Stop", key=f"stop {id(job)}", on_click=job.stop, icon=":material/stop:")

    progress()


def counted(rows: Callable[[ShouldStop], Iterable[Any]], total: int) -> Work:
    """Work that yields these rows, and reports its progress by their number."""

    def work(task: Task) -> Iterator[Any]:
        for done, row in enumerate(rows(task.should_stop), 1):
            task.on_progress(done / total)
            yield row

    return work


def keep_going(key: Key, work: Work, label: str, memory: int = 0) -> Job:
    """Start a job and show its progress. Once stopped, it waits to be asked again."""
    job = submit(key, work, memory=memory)
    show(job, label)
    if job.done and (job.stopped or job.error):
        again = st.button(f"{label}: start again", key=f"again {key[0]}", icon=":material/replay:")
        if again:
            submit(key, work, again=True, memory=memory)
            st.rerun()
    return job


def soon(key: Key, compute: Callable[[Task], Any], label: str, patience: float = 0.15) -> Any:
    """One value from the background, or None, under a line of progress, while it is on its way.

    A value that takes under `patience` seconds comes with the page, and no progress bar flashes.
    """
    earlier = find(key)
    job = submit(key, lambda task: [compute(task)], again=bool(earlier and earlier.stopped))
    deadline = time.monotonic() + (patience if job is not earlier else 0)
    while not job.done and time.monotonic() < deadline:
        time.sleep(0.005)
    show(job, label, stoppable=False)
    return job.latest
