"""The state of a workspace's run in words, for the app and the notebook alike."""

from typing import NamedTuple

from deepwalk_viz.errors import InputError
from deepwalk_viz.live.jobs import Job
from deepwalk_viz.live.workspace import Workspace
from deepwalk_viz.model.cost import check_fits
from deepwalk_viz.views.live import cost, outcome, share
from deepwalk_viz.views.wording import duration


class Status(NamedTuple):
    kind: str  # "busy", "error", "untrained", "unfinished" or "trained"
    badge: str
    text: str


def job_status(job: Job, label: str) -> str:
    if job.stopped:
        return "Stopping…"
    if job.place:
        return f"Waiting: number {job.place} in the queue"
    if job.seconds_left is None:
        return f"{label}…"
    return f"{label}: {job.progress:.0%}, {duration(job.seconds_left)} left"


def refusal(workspace: Workspace) -> str | None:
    """Why training could not start, if it could not."""
    try:
        if not workspace.up_to_date:
            check_fits(workspace.graph, workspace.params)
    except InputError as error:
        return str(error)
    return None


def run_status(workspace: Workspace) -> Status:
    job = workspace.runs.training
    if job and not job.done:
        drawing = job.latest and job.latest.ended and not job.stopped
        return Status("busy", "", "Drawing…" if drawing else job_status(job, "Training"))
    if error := (job and workspace.up_to_date and job.error) or refusal(workspace):
        return Status("error", "", error)
    embedding = workspace.embedding
    if embedding is None or not workspace.up_to_date:
        takes = f"takes {cost(workspace.graph, workspace.params)}."
        if embedding is None:
            return Status("untrained", "", f"Training {takes}")
        return Status("unfinished", "Out of date", f"Training again {takes}")
    if embedding.progress < 1:
        stopped = f"Stopped at {share(embedding.progress)}"
        return Status("unfinished", stopped, "What was learnt is kept.")
    if embedding.newcomers is not None:
        return Status("unfinished", "Grown", "Train to learn every vector from the whole graph.")
    return Status("trained", "Trained", outcome(embedding))
