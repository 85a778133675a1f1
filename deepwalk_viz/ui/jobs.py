"""Background work, as a page sees it: submit it, show its progress, read its results."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import streamlit as st

from deepwalk_viz.cores import ShouldStop
from deepwalk_viz.display import plain
from deepwalk_viz.live.jobs import Job, Task, Work
from deepwalk_viz.ui.visits import queue, workspace
from deepwalk_viz.views.live import job_status

Key = tuple[Hashable, ...]
UNASKED_SECONDS = 3  # work up to this long starts by itself
CROWDED_TICK = 4.0
REDRAW_SECONDS = 2.5  # a chart is rebuilt at each redraw, and needs time to be seen


def submit(key: Key, work: Work, **options: Any) -> Job:
    """Start work in the background for this tab, as `Runs.submit` describes."""
    return workspace().runs.submit(key, work, **options)


def latest_job(kind: Hashable) -> Job | None:
    """The job of this kind, whatever the controls say now."""
    return workspace().runs.jobs.get(kind)


def find(key: Key, keep: bool = False) -> Job | None:
    """This tab's job with this key. With `keep`, it may be from before a restart."""
    return workspace().runs.find(key, keep)


def forget(kind: Hashable) -> None:
    """Stop this tab's job of this kind, and let go of its results."""
    workspace().runs.forget(kind)


def tick(seconds: float) -> float:
    """How often to look at a job. Every look takes the one interpreter, so a crowd looks less."""
    return CROWDED_TICK if queue.crowded else seconds


def show(job: Job, label: str, *, stoppable: bool = True) -> None:
    """Show the place in the queue, progress and Stop, or the error; nothing once all is well.

    The page reruns as the job yields and ends, so read `job.results` after this call.
    """
    show_together({label: job}, stoppable=stoppable)


def show_together(jobs: dict[str, Job], *, stoppable: bool = True) -> None:
    """`show` for several jobs, by their labels, on one line and with one Stop."""
    for job in jobs.values():
        if job.error:
            st.error(plain(job.error))
    if not (busy := {label: job for label, job in jobs.items() if not job.done}):
        return

    def arrived() -> int:
        return sum(len(job.results) + job.done for job in jobs.values())

    def stop() -> None:
        for job in busy.values():
            job.stop()

    drawn, drawn_at = arrived(), time.monotonic()

    @st.fragment(run_every=tick(0.5))
    def progress() -> None:
        going = [(label, job) for label, job in busy.items() if not job.done]
        settled = not drawn or time.monotonic() - drawn_at > REDRAW_SECONDS
        if not going or (arrived() != drawn and settled):
            st.rerun()
        label, job = min(going, key=lambda entry: entry[1].place)
        if len(going) > 1:
            label = f"{label} (and {len(going) - 1} more)"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(job.progress, job_status(job, label))
            if stoppable:
                key = f"stop {[id(job) for job in jobs.values()]}"
                st.button("Stop", key=key, on_click=stop, icon=":material/stop:")

    progress()


def counted(rows: Callable[[ShouldStop], Iterable[Any]], total: int) -> Work:
    """Work that yields these rows, and reports its progress by their number."""

    def work(task: Task) -> Iterator[Any]:
        for done, row in enumerate(rows(task.should_stop), 1):
            task.on_progress(done / total)
            yield row

    return work


def keep_going(works: dict[str, tuple[Key, Work, int]], keep: bool = False) -> list[Any]:
    """Start jobs, each a key, work and memory under its label, and return their results so far.

    Once stopped, they wait to be asked again.
    """

    def start(again: bool = False) -> dict[str, Job]:
        return {
            label: submit(key, work, again=again, memory=memory, keep=keep)
            for label, (key, work, memory) in works.items()
        }

    jobs = start()
    show_together(jobs)
    if left := [label for label, job in jobs.items() if job.done and (job.stopped or job.error)]:
        label = f"Start again: {', '.join(left)}"
        if st.button(label, icon=":material/replay:"):
            start(again=True)
            st.rerun()
    return [result for job in jobs.values() for result in job.results]


def job_result(key: Key, compute: Callable[[Task], Any], label: str, patience: float = 0.15) -> Any:
    """One value from the background, or None, under a line of progress, while it is on its way.

    A value that takes under `patience` seconds comes with the page, and no progress bar flashes.
    """
    earlier = find(key)
    job = submit(key, lambda task: [compute(task)], again=bool(earlier and earlier.stopped))
    job.wait(patience if job is not earlier else 0)
    show(job, label, stoppable=False)
    return job.latest
