"""A trial trains one setting with one seed, and scores it. Trials run on threads or on Dask."""

import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil
from cachetools import LRUCache
from scipy import sparse

from deepwalk_viz.cores import ShouldStop, Stopped, cores, raise_if
from deepwalk_viz.evaluation.scoring import Split, make_split, require_labels, score_vectors
from deepwalk_viz.evaluation.tuning.dask_cluster import connect, result_from_cluster
from deepwalk_viz.files import Checkpoints
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params

TEST_SHARE = 0.3
COLUMNS = ("micro_f1", "macro_f1", "seconds", "test_micro_f1", "test_macro_f1")

_lock = threading.Lock()
_scores: LRUCache = LRUCache(50_000)
# So that a setting which is scored in a new way need not be trained again.
_vectors: LRUCache = LRUCache(128 * 2**20, getsizeof=lambda kept: kept[0].nbytes)


@dataclass(frozen=True)
class Protocol:
    """How a trial is scored. Every trial gets the same splits."""

    fractions: tuple[float, ...] = (0.1,)
    repeats: int = 3
    reserve_test: bool = False  # keep some nodes out of the splits, and score on them apart


def reserved_nodes(labels: Labels) -> np.ndarray:
    """The test nodes: no choice of settings may depend on their labels."""
    return make_split(labels, TEST_SHARE, seed=1).train


def run_trial(
    graph: Graph, params: Params, protocol: Protocol, should_stop: ShouldStop = None
) -> np.ndarray:
    """A row for each fraction, of `COLUMNS`. Test scores are NaN unless nodes were reserved."""
    labels = require_labels(graph.labels)
    vectors, seconds = _trained(graph, params, should_stop)
    test = reserved_nodes(labels) if protocol.reserve_test else np.array([], int)
    others = ~np.isin(np.arange(len(graph)), test)
    open_labels = replace(labels, matrix=(labels.matrix * others[:, None]).tocsr())
    open_labels.matrix.eliminate_zeros()

    def score(fraction: float, repeat: int) -> list[float]:
        raise_if(should_stop)
        split = make_split(open_labels, fraction, repeat)
        on_test = score_vectors(vectors, labels, Split(split.train, test)) if len(test) else None
        return [*score_vectors(vectors, open_labels, split), 0, *(on_test or [np.nan] * 2)]

    rows = [[score(f, repeat) for repeat in range(protocol.repeats)] for f in protocol.fractions]
    result = np.mean(rows, axis=1)
    result[:, COLUMNS.index("seconds")] = seconds
    return result


def _trained(graph: Graph, params: Params, should_stop: ShouldStop) -> tuple[np.ndarray, float]:
    with _lock:
        if kept := _vectors.get((graph.digest, params)):
            return kept
    _load_trainer(params)
    began = time.thread_time()
    if (run := fit(graph, params, should_stop)).progress < 1:
        raise Stopped
    # This thread's own time, where it did all the work: the clock also counts waiting for a core.
    alone = params.workers == 1 and params.engine == "native"
    kept = run.vectors, time.thread_time() - began if alone else run.seconds
    if run.vectors.nbytes <= _vectors.maxsize:
        with _lock:
            _vectors[graph.digest, params] = kept
    return kept


def _load_trainer(params: Params) -> None:
    """Train on two nodes, so that no trial is charged for compiling."""
    pair = Graph(("a", "b"), sparse.csr_array(1 - np.eye(2, dtype=np.float32)))
    fit(pair, replace(params, walks_per_node=1, walk_length=2))


class TrialRunner(ExitStack):
    """Runs trials on one graph while open: on local cores, or on the cluster at `scheduler`."""

    def __init__(
        self, graph: Graph, scheduler: str | None = None, folder: str | Path | None = None
    ) -> None:
        super().__init__()
        require_labels(graph.labels)
        self._graph, self._saved = graph, Checkpoints(folder)
        self._submit = None if scheduler is None else self.enter_context(connect(scheduler, graph))

    def run(
        self, trials: Iterable[Params], protocol: Protocol, should_stop: ShouldStop = None
    ) -> Iterator[tuple[Params, np.ndarray]]:
        """Yield each trial with its scores: those known already, then the rest as they finish."""
        todo = []
        for params in dict.fromkeys(trials):
            if (known := self._recall(params, protocol)) is None:
                todo.append(params)
            else:
                yield params, known
        if not todo:
            return

        closed = threading.Event()

        def stop() -> bool:
            return closed.is_set() or bool(should_stop and should_stop())

        def run_here(params: Params) -> np.ndarray:
            raise_if(stop)
            # Kept at once, as nobody may be left to collect it.
            return self._keep(params, protocol, run_trial(self._graph, params, protocol, stop))

        pool = ThreadPoolExecutor(self._threads(todo))
        if self._submit:
            waiting = {self._submit(run_trial, params, protocol): params for params in todo}
        else:
            waiting = {pool.submit(run_here, params): params for params in todo}
        try:
            while waiting and not stop():
                for future in wait(waiting, 0.2, FIRST_COMPLETED).done:
                    params = waiting.pop(future)
                    if self._submit:
                        yield params, self._keep(params, protocol, result_from_cluster(future))
                    elif not isinstance(future.exception(), Stopped):
                        yield params, future.result()
        finally:
            closed.set()
            for future in waiting:
                future.cancel()
            pool.shutdown(wait=False)

    def _threads(self, trials: list[Params]) -> int:
        largest = max(estimate(self._graph, params).bytes for params in trials)
        by_cores = cores() // max(params.workers or 1 for params in trials)
        return max(1, min(by_cores, psutil.virtual_memory().available // (2 * largest)))

    def _recall(self, params: Params, protocol: Protocol) -> np.ndarray | None:
        key = (self._graph.digest, params, protocol)
        with _lock:
            known = _scores.get(key)
        return self._saved.get(key) if known is None else self._keep(params, protocol, known)

    def _keep(self, params: Params, protocol: Protocol, scores: np.ndarray) -> np.ndarray:
        key = (self._graph.digest, params, protocol)
        with _lock:
            _scores[key] = scores
        self._saved.get_or_make(key, lambda: scores)
        return scores
