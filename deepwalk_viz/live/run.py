"""A run as it is watched: its snapshots scored and drawn, without holding the trainer up."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from deepwalk_viz.cores import in_background, one_blas_thread
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.evaluation.scoring import F1
from deepwalk_viz.explore import umap_process
from deepwalk_viz.explore.layout import on_coordinates
from deepwalk_viz.explore.projection import align, linear_points, method_used
from deepwalk_viz.graph import Graph
from deepwalk_viz.live.subset import subset_of
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.model.training import train
from deepwalk_viz.params import Params

SMALL_NODES, QUICK_SECONDS = 2_000, 10.0
SNAPSHOTS, SNAPSHOT_BYTES = 20, 200 * 2**20  # fewer are taken if that many would not fit
EPOCHS_BETWEEN, EPOCHS_AT_END = 40, 100
MIN_DIST = 0.5  # wider than UMAP's default, so that points do not hide each other
BRIEF_SECONDS = 1.5  # in a shorter run, a UMAP on the way would only delay the last one
# After drawing or scoring a snapshot, a thread sleeps for up to this many times as long as that
# took, to leave the cores to training. It sleeps least at the start, when vectors change most.
REST_AFTER_DRAWING, REST_AFTER_SCORING = 10.0, 30.0


@dataclass(frozen=True, eq=False)
class Frame:
    points: np.ndarray  # one for each plotted node, aligned with the pictures before and after
    method: str  # "umap", "pca" or "vectors"


def is_quick(graph: Graph, params: Params) -> bool:
    """Whether a run is short enough to start without being asked for, on any number of nodes."""
    return estimate(graph, params).seconds <= QUICK_SECONDS


class LiveRun:
    """Filled in by `train` and then `complete`, while any thread may read it.

    Its dicts are ordered by their keys, the share of training done. They are replaced and never
    changed, so a reader always has a consistent one.
    """

    def __init__(self, graph: Graph, params: Params) -> None:
        self.graph, self.params, self.subset = graph, params, subset_of(graph)
        self.embedding: Embedding | None = None  # the newest snapshot
        self.ended = False  # finished or stopped: `embedding` will not change again
        self.pictures: dict[float, Frame] = {}
        self.scores: dict[float, F1] = {}
        self._snapshots: dict[float, np.ndarray] = {}  # vectors that may yet be drawn or scored
        self._best_method = method_used((len(self.subset.plotted), params.dimensions), "umap")
        self._completing = threading.Lock()
        self._is_brief = False

    @classmethod
    def of(cls, embedding: Embedding) -> "LiveRun":
        """A run that was trained elsewhere. `complete` draws and scores it."""
        live = cls(embedding.graph, embedding.params)
        live._take(embedding)
        live.ended = True
        return live

    def on(self, graph: Graph) -> "LiveRun":
        """The run up to now, on a graph that differs only in its labels. `complete` scores it."""
        assert self.embedding
        twin = LiveRun.of(replace(self.embedding, graph=graph))
        twin.ended, twin.pictures = self.ended, self.pictures
        if np.array_equal(twin.subset.kept, self.subset.kept):
            twin._snapshots = self._snapshots | twin._snapshots
        return twin

    def __copy__(self) -> "LiveRun":
        """The run up to now, as one that has ended."""
        twin = LiveRun(self.graph, self.params)
        vars(twin).update(vars(self), ended=True, _completing=threading.Lock())
        return twin

    @property
    def is_trained(self) -> bool:
        """Whether the vectors are final. The last picture may still be on its way."""
        return self.ended and self.embedding is not None

    @property
    def f1(self) -> F1 | None:
        """The newest score."""
        return next(reversed(self.scores.values()), None)

    @property
    def awaits_umap(self) -> bool:
        return self._best_method == "umap" and not umap_process.ready()

    @property
    def method(self) -> str:
        """How a picture would be drawn now: PCA stands in while UMAP compiles."""
        return "pca" if self.awaits_umap else self._best_method

    @property
    def incomplete(self) -> bool:
        """Whether `complete` has anything to do, now or once UMAP is ready."""
        return bool(self._snapshots)

    def points_of(self, embedding: Embedding) -> np.ndarray | None:
        """This snapshot's picture in the form that `project` gives, if it shows every node."""
        picture = self.pictures.get(embedding.progress)
        if picture is None or len(picture.points) < embedding.trained.sum():
            return None
        return self.placed(picture)

    def placed(self, picture: Frame) -> np.ndarray:
        """A picture with a row for each node of the graph, and NaN where none is drawn."""
        points = np.full((len(self.graph), 2), np.nan, np.float32)
        points[self.subset.plotted] = picture.points
        return points

    def train(
        self, should_stop: Callable[[], bool], on_progress: Callable[[float], None] | None = None
    ) -> None:
        """Train to the end or until stopped, while other threads follow the newest snapshot."""
        over = threading.Event()
        self._is_brief = estimate(self.graph, self.params).seconds < BRIEF_SECONDS
        in_background(self.subset.fill, self.graph)
        followers = [
            in_background(self._follow, self._score, REST_AFTER_SCORING, over),
            in_background(
                self._follow, lambda at: self._draw(at, over.is_set), REST_AFTER_DRAWING, over
            ),
        ]
        size = 4 * len(self.subset.kept) * self.params.dimensions
        snapshots = int(np.clip(SNAPSHOT_BYTES // max(size, 1), 5, SNAPSHOTS))
        try:
            for embedding in train(
                self.graph,
                self.params,
                snapshots=snapshots,
                should_stop=should_stop,
                on_progress=on_progress,
            ):
                self._take(embedding)
        finally:
            self.ended = True
            over.set()
        scorer, drawer = followers
        scorer.join()
        scorer = in_background(self._score, max(self._snapshots))
        drawer.join()
        self._draw(max(self._snapshots), should_stop)
        scorer.join()

    def complete(self, should_stop: Callable[[], bool]) -> None:
        """Score and draw, from the end backwards, what was skipped or got only PCA."""
        while not self._completing.acquire(timeout=0.1):
            if should_stop():
                return
        try:
            draw = partial(self._draw, should_stop=should_stop, method=self.method)
            for step in (self._score, draw):
                for progress in reversed(self._snapshots):
                    if should_stop():
                        return
                    step(progress)
            self.subset.fill(self.graph)
            if all(self._is_drawn(progress, self._best_method) for progress in self._snapshots):
                self._snapshots = {}
        finally:
            self._completing.release()

    def _take(self, embedding: Embedding) -> None:
        self._snapshots = self._snapshots | {
            embedding.progress: embedding.vectors[self.subset.kept]
        }
        self.embedding = embedding

    def _follow(self, step: Callable[[float], None], rest: float, over: threading.Event) -> None:
        pause = 0.15  # a run shorter than this goes straight to its last picture
        while not over.wait(pause):
            if self._snapshots:
                began = time.monotonic()
                step(max(self._snapshots))
                pause = max(rest * max(self._snapshots) * (time.monotonic() - began), 0.05)

    def _score(self, progress: float) -> None:
        if self.subset.split and progress not in self.scores:
            f1 = self.subset.score(self._snapshots[progress])
            self.scores = dict(sorted((self.scores | {progress: f1}).items()))

    def _is_drawn(self, progress: float, method: str) -> bool:
        return progress in self.pictures and self.pictures[progress].method in (method, "umap")

    def _draw(
        self, progress: float, should_stop: Callable[[], bool], method: str | None = None
    ) -> None:
        method = method or self.method
        first_of_many = not self.pictures and len(self.graph) > SMALL_NODES
        if method == "umap" and not self.ended and (self._is_brief or first_of_many):
            method = "pca"  # there at once, while a UMAP may take seconds
        if self._is_drawn(progress, method):
            return
        # Start from the nearest picture of the same kind, so that only learning moves the points.
        alike = {at: other for at, other in self.pictures.items() if other.method == method}
        others = alike or self.pictures
        beside = others[min(others, key=lambda at: abs(at - progress))].points if others else None
        vectors = self.subset.to_plot(self._snapshots[progress])
        if method == "umap":
            last = self.ended and progress == max(self._snapshots)
            try:
                points = umap_process.umap_points(
                    vectors,
                    should_stop,
                    min_dist=MIN_DIST,
                    start=beside if alike else None,
                    epochs=EPOCHS_AT_END if last else EPOCHS_BETWEEN,
                )
            except CancelledError:
                return
        else:
            with one_blas_thread():
                points = linear_points(vectors)
        if on_map := on_coordinates(self.graph):  # the picture is only turned to face the same way
            beside = on_map.positions[self.subset.plotted].astype(np.float32)
            beside -= beside.mean(axis=0)
        if beside is not None and method != "vectors":
            points = align(points, beside)
        self.pictures = dict(sorted((self.pictures | {progress: Frame(points, method)}).items()))
