"""A projection for a page, without making the page wait for UMAP."""

from functools import partial
from typing import Any

import numpy as np

from deepwalk_viz.embedding import Embedding
from deepwalk_viz.explore import umap_process
from deepwalk_viz.explore.projection import method_used, project
from deepwalk_viz.live.jobs import Task
from deepwalk_viz.ui import jobs


def projected(
    run: Embedding,
    method: str = "umap",
    *,
    kind: str = "projection",
    rows: np.ndarray | None = None,
    dimensions: int = 2,
    **options: Any,
) -> tuple[np.ndarray, str]:
    """The points of `project`, and the method that made them.

    That is PCA, under a line of progress, until the UMAP arrives and the page reruns. Two
    projections on one page need different values of `kind`.
    """
    draw = partial(project, run, rows=rows, dimensions=dimensions, **options)
    count = int((run.trained if rows is None else run.trained[rows]).sum())
    method = method_used((count, run.vectors.shape[1]), method, dimensions)
    if method != "umap":
        return draw(method="pca"), method

    def compute(task: Task) -> np.ndarray:
        return draw(umap=partial(umap_process.umap_elsewhere, should_stop=task.should_stop))

    chosen = None if rows is None else np.asarray(rows).tobytes()
    key = (kind, run, chosen, dimensions, *sorted(options.items()))
    doing = "UMAP is being worked out" if umap_process.ready() else "UMAP compiles"
    points = jobs.job_result(key, compute, f"Showing PCA while {doing}")
    return (draw(method="pca"), "pca") if points is None else (points, "umap")
