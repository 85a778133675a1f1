"""A run as it is watched: each snapshot scored and drawn, without holding the trainer up."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from deepwalk_viz.analysis import umap_process
from deepwalk_viz.analysis.baselines import score_baseline
from deepwalk_viz.analysis.cores import one_blas_thread
from deepwalk_viz.analysis.projection import align, linear_points, method_used
from deepwalk_viz.analysis.scoring import F1, Split, can_score, make_split, score_vectors
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.model.training import train
from deepwalk_viz.params import Params
from deepwalk_viz.run import Run

SMALL_NODES, SMALL_SECONDS = 2_000, 10.0
SNAPSHOTS = 20
MOST_POINTS = 12_000
MOST_TRAINING_NODES, MOST_TEST_NODES = 2_000, 10_000
BACKLOG_BYTES = 48 * 2**20
REST = 1.5  # after drawing a frame, leave the cores to the trainer for this many times as long
EPOCHS_BETWEEN, EPOCHS_AT_END = 40, 150


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The part of a run that the live view needs."""

    progress: float
    plotted: np.ndarray  # the vectors of LiveRun.rows
    scored: np.ndarray | None  # of the split's training nodes, then its test nodes


@dataclass(frozen=True, eq=False)
class LiveFrame:
    progress: float
    points: np.ndarray  # a point for each of LiveRun.rows, aligned with the frames beside it
    method: str  # "umap", "pca" or "vectors"
    f1: F1 | None


class LiveRun:
    """Filled in by `train` and `complete`; any thread may read its attributes meanwhile."""

    def __init__(self, graph: Graph, params: Params) -> None:
        self.graph, self.params = graph, params
        self.run: Run | None = None  # the newest snapshot
        self.ended = False  # finished or stopped: `run` will not change again
        self.frames: tuple[LiveFrame, ...] = ()  # in order of progress
        self.baselines: dict[str, F1] = {}
        self.communities: Labels | None = None  # to colour a graph that has no labels
        self._backlog: tuple[Snapshot, ...] = ()  # not drawn yet, or only by PCA
        self._lock = threading.Lock()

    @classmethod
    def of(cls, run: Run) -> "LiveRun":
        """A run that was trained elsewhere. `complete` draws it."""
        live = cls(run.graph, run.params)
        live._take(run)
        live.ended = True
        return live

    @cached_property
    def rows(self) -> np.ndarray:
        """The nodes that are plotted: those with edges, or a random sample of them."""
        return _sample(np.flatnonzero(self.graph.degrees), MOST_POINTS)

    @cached_property
    def split(self) -> Split | None:
        """The paper's 10% to learn from, or half where that would be too few to mean anything."""
        labels = self.graph.labels
        if not can_score(labels):
            return None
        return make_split(labels, 0.1 if len(labels.labelled) >= 1_000 else 0.5)

    @cached_property
    def scored(self) -> Split | None:
        """The split as scored: on a large graph, a random sample of each side."""
        return self.split and Split(
            _sample(self.split.train, MOST_TRAINING_NODES),
            _sample(self.split.test, MOST_TEST_NODES),
        )

    @property
    def f1(self) -> F1 | None:
        """The newest score."""
        return self.frames[-1].f1 if self.frames else None

    @property
    def method(self) -> str:
        """How a frame would be drawn now: PCA stands in while UMAP compiles."""
        wanted = method_used((len(self.rows), self.params.dimensions), "umap")
        return "pca" if wanted == "umap" and not umap_process.ready() else wanted

    @property
    def incomplete(self) -> bool:
        """Whether `complete` has anything to do, now or once UMAP is ready."""
        return bool(self._backlog)

    @property
    def can_complete(self) -> bool:
        return self.ended and bool(self._undrawn())

    def train(
        self, should_stop: Callable[[], bool], on_progress: Callable[[float], None] | None = None
    ) -> None:
        """Train to the end or until stopped, while a second thread draws the newest snapshot."""
        over = threading.Event()
        follower = threading.Thread(target=self._follow, args=(over,), daemon=True)
        follower.start()
        try:
            for run in train(
                self.graph,
                self.params,
                snapshots=SNAPSHOTS,
                should_stop=should_stop,
                on_progress=on_progress,
            ):
                self._take(run)
        finally:
            self.ended = True
            over.set()
        follower.join()
        self._draw_newest()

    def complete(self, should_stop: Callable[[], bool]) -> None:
        """Draw, from the end backwards, the snapshots that were skipped or got only PCA."""
        self._add_context()
        while (undrawn := self._undrawn()) and not should_stop():
            self._draw(undrawn[-1], should_stop)

    def _take(self, run: Run) -> None:
        plotted = run.vectors[self.rows]
        scored = self.scored and run.vectors[np.concatenate(self.scored)]
        with self._lock:
            backlog = [s for s in self._backlog if s.progress != run.progress]
            size = plotted.nbytes + (0 if scored is None else scored.nbytes)
            if len(backlog) > 2 and len(backlog) * size > BACKLOG_BYTES:
                del backlog[1::2]
            self._backlog = (*backlog, Snapshot(run.progress, plotted, scored))
            self.run = run

    def _follow(self, over: threading.Event) -> None:
        threading.Thread(target=self._add_context, daemon=True).start()
        rest = 0.15  # a run shorter than this goes straight to its last frame
        while not over.wait(rest):
            began = time.monotonic()
            self._draw_newest(over.is_set)
            rest = max(REST * (time.monotonic() - began), 0.05)

    def _add_context(self) -> None:
        if self.graph.labels is None and self.communities is None:
            from deepwalk_viz.analysis.communities import detect_communities

            self.communities = detect_communities(self.graph)
        if self.scored and not self.baselines:
            names = ("majority", "wvrn")
            self.baselines = {name: score_baseline(name, self.graph, self.scored) for name in names}

    def _undrawn(self) -> list[Snapshot]:
        method = self.method
        drawn = {frame.progress for frame in self.frames if frame.method in (method, "umap")}
        return [snapshot for snapshot in self._backlog if snapshot.progress not in drawn]

    def _draw_newest(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        undrawn = self._undrawn()
        if undrawn and self.run and undrawn[-1].progress == self.run.progress:
            self._draw(undrawn[-1], should_stop)

    def _draw(self, snapshot: Snapshot, should_stop: Callable[[], bool]) -> None:
        method = self.method
        # Start from the nearest frame of the same kind, so that only learning moves the points.
        beside = min(
            self.frames,
            key=lambda frame: (frame.method != method, abs(frame.progress - snapshot.progress)),
            default=None,
        )
        if method == "umap":
            last = self.ended and self.run is not None and snapshot.progress == self.run.progress
            try:
                points = umap_process.umap_elsewhere(
                    snapshot.plotted,
                    should_stop,
                    start=beside.points if beside and beside.method == method else None,
                    epochs=EPOCHS_AT_END if last else EPOCHS_BETWEEN,
                )
            except CancelledError:
                return
        else:
            with one_blas_thread():
                points = linear_points(snapshot.plotted)
        if beside and method != "vectors":
            points = align(points, beside.points)
        frame = LiveFrame(snapshot.progress, points, method, self._score(snapshot))
        with self._lock:
            others = (other for other in self.frames if other.progress != frame.progress)
            self.frames = tuple(sorted((*others, frame), key=lambda frame: frame.progress))
            if method == method_used(snapshot.plotted.shape, "umap"):
                self._backlog = tuple(s for s in self._backlog if s is not snapshot)

    def _score(self, snapshot: Snapshot) -> F1 | None:
        if snapshot.scored is None or self.scored is None or self.graph.labels is None:
            return None
        rows = np.concatenate(self.scored)
        labels = replace(self.graph.labels, matrix=self.graph.labels.matrix[rows])
        sides = np.split(np.arange(len(rows)), [len(self.scored.train)])
        return score_vectors(snapshot.scored, labels, Split(*sides))


def is_small(graph: Graph, params: Params) -> bool:
    """Whether a run is light enough to start without being asked for."""
    return len(graph) <= SMALL_NODES and estimate(graph, params).seconds <= SMALL_SECONDS


def _sample(rows: np.ndarray, most: int) -> np.ndarray:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
