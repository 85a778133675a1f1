"""A trial trains one setting with one seed, and scores it. Trials run on threads or on Dask."""

import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from cachetools import LRUCache, cached
from scipy import sparse

from deepwalk_viz.cores import ShouldStop, Stopped, cores, raise_if
from deepwalk_viz.embedding import Embedding
from deepwalk_viz.errors import InputError
from deepwalk_viz.evaluation import links
from deepwalk_viz.evaluation.methods import method_cost
from deepwalk_viz.evaluation.protocol import check_fractions
from deepwalk_viz.evaluation.scoring import (
    METRICS,
    Row,
    can_score,
    classify,
    make_split,
    require_labels,
    score_splits,
)
from deepwalk_viz.evaluation.tuning.decision import SWEPT
from deepwalk_viz.files import Checkpoints
from deepwalk_viz.graph import Graph
from deepwalk_viz.labels import Labels
from deepwalk_viz.model.cost import estimate
from deepwalk_viz.model.training import fit
from deepwalk_viz.params import Params
from deepwalk_viz.report import Report

TEST_SHARE = 0.3
CONNECT_SECONDS, WORKER_SECONDS = 10, 15  # how long to wait for a scheduler, and for a worker

_lock = threading.Lock()
_scores: LRUCache = LRUCache(50_000)
# So that a setting which is scored in a new way need not be trained again.
_vectors: LRUCache = LRUCache(128 * 2**20, getsizeof=lambda kept: kept[0].nbytes)


@dataclass(frozen=True)
class Protocol:
    """How a trial is scored. Every trial gets the same splits, or the same hidden edges."""

    fractions: tuple[float, ...] = (0.1,)  # with none, it is scored by link prediction
    repeats: int = 3
    reserve_test: bool = False  # keep some nodes or edges back, and score on them apart

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(METRICS) if self.fractions else ("auc", "recall_at_10")

    @property
    def columns(self) -> list[str]:
        tests = [f"test_{name}" for name in self.metrics if self.reserve_test]
        return [*self.metrics, "seconds", *tests]

    @property
    def rows_per_trial(self) -> int:
        return len(self.fractions) or 1


def make_protocol(graph: Graph, fractions: Any = None, repeats: int = 3) -> Protocol:
    """F1 if the graph has classes to tell apart or a share is asked for; else link prediction."""
    if fractions is None and not can_score(graph.labels):
        return Protocol((), 1)
    return Protocol(check_fractions(fractions, graph), repeats)


# A page asks again at each redraw, and on a directed graph an estimate samples walks.
@cached(LRUCache(20_000), lambda graph, *rest: (graph.digest, *rest), _lock)
def trial_seconds(graph: Graph, params: Params, splits: int) -> float:
    """Roughly how long one core takes to train a trial and score it on so many splits."""
    scoring = method_cost("deepwalk", graph, params, 1).seconds if can_score(graph.labels) else 0
    return estimate(graph, params).seconds + splits * scoring


def reserved_nodes(labels: Labels) -> np.ndarray:
    """The test nodes: no choice of settings may depend on their labels."""
    return make_split(labels, TEST_SHARE, seed=1).train


def reserved_count(graph: Graph, labelled: bool) -> int:
    """How many test nodes a search has, or how many test edges."""
    if labelled:
        return len(reserved_nodes(require_labels(graph.labels)))
    return _halves(_held_out(graph))[1].edges.shape[1]


def run_trial(
    graph: Graph, params: Params, protocol: Protocol, should_stop: ShouldStop = None
) -> np.ndarray:
    """The protocol's columns, in a row for each labelled share."""
    if not protocol.fractions:
        return _link_trial(graph, params, protocol, should_stop)
    labels = require_labels(graph.labels)
    vectors, seconds = _vectors_of(graph, params, should_stop)
    test = reserved_nodes(labels) if protocol.reserve_test else None
    splits = product(protocol.fractions, range(protocol.repeats))
    scorer = partial(classify, vectors, labels)
    rows = score_splits(scorer, labels, splits, test=test, threads=1, should_stop=should_stop)
    scores = [[(row | {"seconds": seconds})[name] for name in protocol.columns] for row in rows]
    return np.reshape(scores, (len(protocol.fractions), protocol.repeats, -1)).mean(axis=1)


def _link_trial(
    graph: Graph, params: Params, protocol: Protocol, should_stop: ShouldStop
) -> np.ndarray:
    held = _held_out(graph)
    embedding, seconds = _timed_fit(held.graph, params, should_stop)
    parts = _halves(held) if protocol.reserve_test else [held]
    scores = [
        score(embedding, part) for part in parts for score in (links.link_auc, links.link_recall)
    ]
    return np.array([[*scores[:2], seconds, *scores[2:]]])


@lru_cache(maxsize=2)
def _held_out(graph: Graph) -> links.HeldOut:
    return links.hold_out(graph, np.random.default_rng([0, 0]))  # as `evaluate_links` begins


def _halves(held: links.HeldOut) -> list[links.HeldOut]:
    """The hidden edges for validation, and those for the test."""
    if min(held.edges.shape[1], held.non_edges.shape[1]) < 2:
        raise InputError("This graph has too few edges to hide for a search. Sweep it instead.")
    return [
        replace(held, edges=held.edges[:, half::2], non_edges=held.non_edges[:, half::2])
        for half in (0, 1)
    ]


def _vectors_of(graph: Graph, params: Params, should_stop: ShouldStop) -> tuple[np.ndarray, float]:
    with _lock:
        if kept := _vectors.get((graph.digest, params)):
            return kept
    embedding, seconds = _timed_fit(graph, params, should_stop)
    if embedding.vectors.nbytes <= _vectors.maxsize:
        with _lock:
            _vectors[graph.digest, params] = embedding.vectors, seconds
    return embedding.vectors, seconds


def _timed_fit(graph: Graph, params: Params, should_stop: ShouldStop) -> tuple[Embedding, float]:
    _compile(params)
    clock, processor = time.perf_counter(), time.thread_time()
    if (embedding := fit(graph, params, should_stop)).progress < 1:
        raise Stopped
    elapsed, own = time.perf_counter() - clock, time.thread_time() - processor
    # This thread's own time leaves out waiting for a core. But it also leaves out other workers,
    # and on Windows it moves in ticks of 16 ms, so that it often reads 0.
    alone = params.workers == 1 and params.engine == "native"
    return embedding, min(own, elapsed) if alone and own else elapsed


def _compile(params: Params) -> None:
    """Train on two nodes, so that no trial is charged for compiling."""
    pair = Graph(("a", "b"), sparse.csr_array(1 - np.eye(2, dtype=np.float32)))
    fit(pair, replace(params, walks_per_node=1, walk_length=2))


class TrialRunner(ExitStack):
    """Runs trials on one graph while open: on local cores, or on the cluster at `scheduler`."""

    def __init__(
        self, graph: Graph, scheduler: str | None = None, folder: str | Path | None = None
    ) -> None:
        super().__init__()
        self._graph, self._saved = graph, Checkpoints(folder)
        self._cluster = None if scheduler is None else self.enter_context(connect(scheduler, graph))

    def warm_up(self, params: Params) -> None:
        """Compile the trainer now, so that a time budget is not spent on it."""
        if not self._cluster:
            _compile(params)

    def run(
        self, trials: Iterable[Params], protocol: Protocol, should_stop: ShouldStop = None
    ) -> Iterator[Row]:
        """Yield each trial's rows: those known already, then the rest as they finish."""
        for params, scores in self._run(trials, protocol, should_stop):
            setting = {name: params[name] for name in (*SWEPT, "seed")}
            shares = [{"fraction": fraction} for fraction in protocol.fractions] or [{}]
            for share, values in zip(shares, scores.tolist(), strict=True):
                yield setting | share | dict(zip(protocol.columns, values, strict=True))

    def _run(
        self, trials: Iterable[Params], protocol: Protocol, should_stop: ShouldStop
    ) -> Iterator[tuple[Params, np.ndarray]]:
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
        if self._cluster:
            waiting = {self._cluster.submit(run_trial, params, protocol): params for params in todo}
        else:
            waiting = {pool.submit(run_here, params): params for params in todo}
        try:
            while waiting and not stop():
                if self._cluster:
                    self._cluster.await_worker()
                for future in wait(waiting, 0.2, FIRST_COMPLETED).done:
                    params = waiting.pop(future)
                    if self._cluster:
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


class Cluster(NamedTuple):
    submit: Callable[..., Future]  # submit(work, *rest) runs work(graph, *rest) there
    await_worker: Callable[[], None]


@contextmanager
def connect(scheduler: str, graph: Graph) -> Iterator[Cluster]:
    """Send the graph to a Dask cluster, once."""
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

    def await_worker() -> None:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler at {scheduler} has had no workers for {WORKER_SECONDS} s. "
                f"Start one with `dask worker {scheduler}`."
            ) from None
        except OSError as error:
            raise InputError(f"The Dask scheduler at {scheduler} no longer answers.") from error

    with client:
        # Names and attributes play no part in a trial, so they stay here.
        bare = replace(graph, names=None, attributes=None, report=Report())
        # As a task, which the scheduler keeps: scattered data is lost with the worker that has it.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            sent = client.submit(_Opaque(bare).open, key=f"graph-{uuid.uuid4().hex}")
        executor = client.get_executor(pure=False)
        try:
            yield Cluster(lambda work, *rest: executor.submit(work, sent, *rest), await_worker)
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
