"""A trial trains one setting with one seed, and scores it. Trials run on threads or on Dask."""

import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from cachetools import LRUCache
from scipy import sparse

from deepwalk_viz.cores import ShouldStop, Stopped, cores, raise_if
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation.scoring import classify, make_split, require_labels, score_splits
from deepwalk_viz.files import Checkpoints
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params

TEST_SHARE = 0.3
CONNECT_SECONDS = 10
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
    test = reserved_nodes(labels) if protocol.reserve_test else None
    splits = product(protocol.fractions, range(protocol.repeats))
    scorer = partial(classify, vectors, labels)
    rows = score_splits(scorer, labels, splits, test=test, threads=1, should_stop=should_stop)
    scores = [[(row | {"seconds": seconds}).get(name, np.nan) for name in COLUMNS] for row in rows]
    return np.reshape(scores, (len(protocol.fractions), protocol.repeats, -1)).mean(axis=1)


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


class _Opaque:
    """Hides a value from Dask, which would take a dataclass apart to look for tasks in it."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> Any:
        return self.value


@contextmanager
def connect(scheduler: str, graph: Graph) -> Iterator[Callable[..., Future]]:
    """Send the graph, and give `submit(work, *rest)`, which runs `work(graph, *rest)` there."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install "deepwalk-viz[dask]".') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}. Start one with `dask scheduler`, and "
            "give its address, such as tcp://127.0.0.1:8786."
        ) from error

    with client:
        # Names and attributes play no part in a trial, so they stay here.
        bare = Graph(
            graph.nodes, graph.adjacency, graph.directed, graph.labels, sequences=graph.sequences
        )
        # As a task, which the scheduler keeps: scattered data is lost with the worker that has it.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            sent = client.submit(_Opaque(bare).open, key=f"graph-{uuid.uuid4().hex}")
        executor = client.get_executor(pure=False)
        try:
            yield lambda work, *rest: executor.submit(work, sent, *rest)
        finally:
            executor.shutdown(wait=False)


def result_from_cluster(future: Future) -> Any:
    try:
        return future.result()
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The Dask cluster could not finish a trial ({error!r:.200}). Check that it is running "
            "and has this version of deepwalk-viz, then run the sweep again."
        ) from error
